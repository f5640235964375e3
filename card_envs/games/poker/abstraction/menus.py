"""The bets and draws that solves and best responses consider. Sizes are shares of the pot, by the raises so far."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from card_envs.engine.bits import count
from card_envs.engine.jit import Array, Record
from card_envs.games.poker import betting
from card_envs.games.poker.abstraction.public import MENU, MOST_SIZES, RAISE_ROWS
from card_envs.games.poker.cards import HAND_SIZE
from card_envs.games.poker.state import FIRST_BETS, FIRST_DRAW, LAST_BETS, LAST_DRAW, is_drawing
from card_envs.solving.abstraction import Budget

Sizes = Sequence[Sequence[float]]

ONE_SIZE: Sizes = [0.75, inf], [inf]
NARROW: Sizes = [0.5, 1, inf], [1, inf], [inf]
FIRST_ROUND: Sizes = [0.5, 1, inf], [0.5, 1, inf], [0.6, inf], [inf]
WIDE: Sizes = [0.5, 1, 2, inf], [0.5, 1, inf], [1, inf], [inf]
LAST_ROUND: Sizes = [0.25, 0.5, 1, 2, 4, inf], [0.5, 1, 2, inf], [1, inf], [inf]
# The action space's sizes, from the smallest raise, and others between and beyond them.
ATTACKS: Sizes = [0, 0.33, 0.5, 0.75, 1, 1.5, 2, 3, 6, inf], [0, 0.5, 0.75, 1, 2, 4, inf], [0, 0.5, 1, 2, inf]


class Solve(NamedTuple):
    now: Sizes
    later: Sizes
    most_drawn: int
    """In later streets."""
    budget: Budget


# By the street at which a solve starts.
SOLVES = {
    FIRST_DRAW: Solve(NARROW, ONE_SIZE, 3, Budget(0.001, 35_000_000)),
    FIRST_BETS: Solve(FIRST_ROUND, NARROW, 4, Budget(0.001, 15_000_000)),
    LAST_DRAW: Solve(NARROW, WIDE, HAND_SIZE, Budget(0.001, 3_000_000)),
    LAST_BETS: Solve(LAST_ROUND, LAST_ROUND, HAND_SIZE, Budget(0.0005, 1_000_000)),
}
# Without a last round to speak of, the tree is so much smaller that the first can have all its sizes from the start.
FIRST_DRAW_WITHOUT_LAST_CALL = Solve(NARROW, FIRST_ROUND, HAND_SIZE, Budget(0.0005, 15_000_000))
# Two draws and two real rounds make 36 times as many spots, so each gets less.
WITH_TWO_DRAWS = {
    FIRST_BETS: Budget(0.002, 15_000_000, 600),
    LAST_DRAW: Budget(0.002, 1_500_000, 600),
    LAST_BETS: Budget(0.002, 500_000, 600),
}
HASTE = 3  # at a fuller table, where the ranges that a solve starts from are only a guess
ALL_IN_FROM = 0.7
LARGEST_SHARE = 100  # the regrets of a larger all-in would drown all others. It is still answered, by a re-solve.
MOST_RAISES = 4  # more in one street of a solve


def _menu(now: Sizes, later: Sizes, **fields: object) -> Array:
    menu = np.zeros(1, MENU)
    menu["sizes"], menu["largest_share"] = np.nan, inf
    for street, rows in enumerate([now, later]):
        for raises in range(RAISE_ROWS):
            sizes = rows[min(raises, len(rows) - 1)][:MOST_SIZES]
            menu["sizes"][0, street, raises, : len(sizes)] = sizes
    for name, value in fields.items():
        menu[name] = value
    return menu


def solve_at(state: Record) -> Solve:
    solve = SOLVES[street := min(int(state.phase), LAST_BETS)]
    if state.two_draws and state.final_call_required:
        solve = solve._replace(budget=WITH_TWO_DRAWS.get(street, solve.budget))
    elif street == FIRST_DRAW:
        solve = FIRST_DRAW_WITHOUT_LAST_CALL
    if count(state.dealt_in) > 2 and street != LAST_BETS:
        accuracy, effort, *rest = solve.budget
        later = NARROW if street == LAST_DRAW else solve.later
        solve = solve._replace(later=later, budget=Budget(accuracy * HASTE, effort // HASTE, *rest))
    return solve


def for_solve(state: Record, solve: Solve, sizes: Sequence[float] | None) -> Array:
    (now, later, most_drawn, _), street = solve, state.phase + solve.budget.further_streets
    raises = 0 if is_drawing(state) else int(betting.raises_so_far(state))
    limits = {"most_raises": (raises + MOST_RAISES, MOST_RAISES), "most_drawn": (HAND_SIZE, most_drawn)}
    if sizes is None:
        return _menu(now, later, all_in_from=ALL_IN_FROM, largest_share=LARGEST_SHARE, street=street, **limits)
    few = sorted({*sizes[:1], *sizes[-1:]})  # or the tree would grow with the eighth power of their number
    later = [few] if state.phase == FIRST_DRAW else [sizes, few]
    return _menu([sizes, sizes, few], later, all_in_from=1, street=street, **limits)


def for_response(sizes: Sequence[float] | None) -> Array:
    """An agent may fold even where nobody has to call, so it bets there too."""
    rows = ATTACKS if sizes is None else [sizes]
    return _menu(rows, rows, all_in_from=1, street=LAST_BETS, most_raises=2**15, most_drawn=HAND_SIZE, gifts=True)
