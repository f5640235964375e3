"""`card_envs.solve`: from what a user gives to a `Spot`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from card_envs import checks, games
from card_envs._display import solution
from card_envs.agents import is_solvable, make_agent
from card_envs.agents._asking import asker_for
from card_envs.agents._solver import heads_up, resolver_of
from card_envs.engine.jit import Array
from card_envs.game import Game, new_game
from card_envs.solving.abstraction import Abstraction
from card_envs.solving.analysis import Analysis, Equilibrium, Exploit
from card_envs.solving.spot import Spot
from card_envs.solving.tree import Position

MOST_SIZES, LARGEST_SIZE, LONGEST_LINE = 8, 10**9, 200
RESPONSE_SIZES = 0, 0.5, 1, 2, math.inf


def solve(
    game: str | Game,
    line: str | Sequence[str] = (),
    *,
    accuracy: float | None = None,
    sizes: Sequence[float | str] | None = None,
    ranges: Any = None,
    against: Any = None,
    **options: Any,
) -> Spot:
    """The solution of the spot that `line` leads to, from the deal of a game id or from where a `Game` stands.

    `accuracy` is the exploitability in chips at which to stop. `sizes` are the bets to consider, as shares of the pot
    or "all-in". `ranges` are both players' at the end of the line. With `against`, the seat to move plays a best
    response to that agent.
    """
    game = _game_of(game, options)
    resolver = resolver_of(game.ruleset)
    abstraction = resolver.abstraction
    position = abstraction.follow(abstraction.position_of(game), _moves_in(line))
    accuracy = None if accuracy is None else checks.number("accuracy", accuracy, 0, math.inf)
    shares = None if sizes is None else _checked_sizes(sizes)
    for name, value in {"ranges": ranges, "against": against}.items():
        if value is not None and (len(position.in_hand) != 2 or position.seat < 0):
            where = abstraction.where(position)
            raise ValueError(f"{name} needs a turn with two players in the hand, and there is none {where}")
    given = {} if ranges is None else _checked_ranges(abstraction, position, ranges)

    analysis: Analysis
    if against is not None:
        asker = asker_for(make_agent(against, game, 0), game.ruleset)
        analysis = Exploit(asker, position, abstraction.full_menu(RESPONSE_SIZES if shares is None else shares), given)
    else:
        gather = abstraction.model.classes.gather
        held = {seat: gather(abstraction.stage(position, seat), fine) for seat, fine in given.items()}
        root = position if held else None
        analysis = Equilibrium(replace(resolver, accuracy=accuracy, sizes=shares, root=root, ranges=held))
    return Spot(analysis, position, solution)


def _game_of(game: Any, options: dict[str, Any]) -> Game:
    ruleset = game.ruleset if isinstance(game, Game) else games.load(game)
    if not is_solvable(ruleset):
        raise ValueError(f"only poker can be solved, not {ruleset.env_id}")
    if isinstance(game, Game):
        if options:
            raise ValueError(f"a Game has its options already, so {', '.join(options)} can't be set")
        return game
    ruleset = heads_up(game, options)
    if ruleset.options.get("stacks") == "random":
        raise ValueError("random stacks are no one spot: give the stacks, or a Game")
    return new_game(game, 0, setup=resolver_of(ruleset).abstraction.setups()[0], **ruleset.options)


def _moves_in(line: Any) -> list[str]:
    if not checks.is_list(line):
        line = [words for words in checks.text("a line", line or "").split(",") if words.strip()]
    if len(line) > LONGEST_LINE:
        raise ValueError(f"a line may have at most {LONGEST_LINE} moves, not {len(line):,}")
    return [
        checks.text("a move", move[1] if isinstance(move, tuple) and len(move) == 2 else move).strip() for move in line
    ]


def _checked_sizes(sizes: Any) -> tuple[float, ...]:
    if len(sizes := checks.as_list(sizes)) > MOST_SIZES:
        raise ValueError(f"sizes may list at most {MOST_SIZES} bets, not {len(sizes)}")
    name = "each of the sizes, unless it is 'all-in',"
    shares = (
        math.inf if size in ("all-in", math.inf) else checks.number(name, size, 0, LARGEST_SIZE) for size in sizes
    )
    return tuple(sorted(set(shares)))


def _checked_ranges(abstraction: Abstraction, position: Position, ranges: Any) -> dict[int, Array]:
    """Over the fine classes. There is a row for each seat or for the two in the hand: weights, or a dict of them."""
    names, seats = list(abstraction.names), position.in_hand
    rows = list(ranges) if isinstance(ranges, list | tuple | np.ndarray) and np.ndim(ranges[:0]) else []
    if len(rows) not in (2, abstraction.ruleset.players):
        raise ValueError(f"ranges must have a row for each seat, not {checks.brief(ranges)}")
    checked = {}
    for seat, row in zip(seats, rows if len(rows) == 2 else [rows[seat] for seat in seats], strict=True):
        if isinstance(row, Mapping):
            row = list((dict.fromkeys(names, 0) | checks.known_keys("class", row, names)).values())
        if not checks.is_list(row) or len(row) != len(names):
            raise ValueError(f"each of the ranges needs {len(names)} weights, one for each class, or a dict of them")
        weights = [
            checks.number("a weight in the ranges", weight, 0, 1e30) for weight in np.asarray(row, object).tolist()
        ]
        fine = abstraction.named.spread(abstraction.stage(position, seat), np.array(weights))
        if not fine.any():
            raise ValueError(f"the range of seat {seat} is empty: it needs a class that can be held here")
        checked[seat] = fine / fine.sum()
    if not checked[seats[0]] @ abstraction.fine.met(position.node["board"], checked[seats[1]]) > 0:
        raise ValueError("the two ranges can't be dealt together")
    return checked
