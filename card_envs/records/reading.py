"""Reading a record, and checking each line by playing it."""

import json
import math
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from card_envs import checks, games
from card_envs._util.limits import MAX_COUNT
from card_envs.engine import rng
from card_envs.game import Game, Step, ends_deal, new_game, steps_of
from card_envs.records.lines import RECORD, parse_line, read_lines
from card_envs.records.writing import checked_names, rewards_between

FIELDS = ("id", "options", "names", "seed", "setup", "deal", "moves", "rewards", "done")
TOLERANCE = 1e-6
MAX_REWARD = 10**15


class Deal(NamedTuple):
    """A line that keeps to the rules."""

    line: int
    fields: dict[str, Any]
    start: Game

    def steps(self) -> Iterator[Step]:
        return _play(self.start, self.fields["moves"])


class Fault(NamedTuple):
    line: int
    cause: str


def read_record(path: str | os.PathLike[str]) -> Iterator[Deal | Fault]:
    """A fault spoils its own line and the rest of its match, and nothing else."""
    unfinished: dict[str, tuple[int, Game]] = {}  # for each match: the deals so far, and the start of the next one
    for number, line in read_lines(path):
        try:
            fields = _checked_fields(parse_line(line, RECORD))
            start = _follow(fields, unfinished)
        except ValueError as error:
            yield Fault(number, str(error))
        else:
            yield Deal(number, fields, start)


def _checked_fields(fields: dict[str, Any]) -> dict[str, Any]:
    if missing := [name for name in FIELDS if name not in fields]:
        raise ValueError(f"the line has no {missing[0]}")
    env_id = games.find(fields["id"]).env_id
    ruleset = games.load(env_id, **checks.known_keys("option", fields["options"], games.load(env_id).defaults))
    for name in ("moves", "rewards"):
        if not checks.is_list(fields[name]):
            raise ValueError(f"{name} must be a list, not {checks.brief(fields[name])}")
    rewards = [checks.number("a reward", reward, -MAX_REWARD, MAX_REWARD) for reward in fields["rewards"]]
    return {
        "id": env_id,
        "options": ruleset.options,
        "names": checked_names(fields["names"], ruleset.players),
        "seed": checks.whole("seed", fields["seed"], 0, rng.MAX_SEED),
        "setup": checks.known_keys("setup key", fields["setup"], ruleset.setup_keys),
        "deal": checks.whole("deal", fields["deal"], 1, MAX_COUNT),
        "moves": fields["moves"],
        "rewards": rewards,
        "done": checks.flag("done", fields["done"]),
    }


def _follow(fields: dict[str, Any], unfinished: dict[str, tuple[int, Game]]) -> Game:
    """Play a line and note where it leaves its match. Returns the position that it starts from."""
    start = new_game(fields["id"], fields["seed"], setup=fields["setup"], **fields["options"])
    match = json.dumps([fields[name] for name in ("id", "options", "seed", "setup")], sort_keys=True)
    if (deal := fields["deal"]) > 1:
        played, start = unfinished.get(match, (0, start))
        if played != deal - 1:
            raise ValueError(f"this is deal {deal:,} of a match, but no sound line for deal {deal - 1:,} leads to it")

    end = start
    for step in _play(start, fields["moves"]):
        end = step.after
    if not ends_deal(start, end):
        raise ValueError("the moves stop before the deal is over")
    paid, stated = rewards_between(start, end), fields["rewards"]
    if len(paid) != len(stated) or not all(
        math.isclose(*pair, abs_tol=TOLERANCE) for pair in zip(paid, stated, strict=True)
    ):
        raise ValueError(f"the rules give the rewards {paid}, not {checks.brief(stated)}")
    if end.done != fields["done"]:
        raise ValueError(f"done is wrong: by the rules the episode {'ends' if end.done else 'goes on'} here")

    if end.done:
        unfinished.pop(match, None)
    else:
        unfinished[match] = deal, end
    return start


def _play(start: Game, moves: list[Any]) -> Iterator[Step]:
    game = start
    for number, entry in enumerate(moves, start=1):
        try:
            if not (checks.is_list(entry) and len(entry) == 2 and checks.is_whole(entry[0])):
                raise ValueError("a move is a seat and some text")
            if ends_deal(start, game):
                raise ValueError("the deal is already over")
            if entry[0] != game.seat:
                raise ValueError(f"it is the turn of seat {game.seat}")
            steps = steps_of(game, checks.text("a move", entry[1]))
        except ValueError as error:
            raise ValueError(f"move {number:,}, {checks.brief(entry)}: {error}") from None
        yield from steps
        game = steps[-1].after
