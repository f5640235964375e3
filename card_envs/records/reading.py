"""Reading a record, and checking each line by playing it."""

import json
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from card_envs import checks, games
from card_envs._util.limits import MAX_COUNT
from card_envs._util.words import counted
from card_envs.engine import rng
from card_envs.game import Game, new_game
from card_envs.records.deal import Deal, checked_names, rewards_between
from card_envs.records.lines import RECORD, parse_line, read_lines

__all__ = ["CheckedRecord", "Deal", "Fault", "read_record"]

FIELDS = ("id", "options", "names", "seed", "setup", "deal", "moves", "rewards", "done")
MOST_STEPS_KEPT = 50  # so that an ordinary deal needn't be played again to be shown
TOLERANCE = 1e-6
MAX_REWARD = 10**15


class Fault(NamedTuple):
    line: int
    cause: str


class CheckedRecord:
    """The sound deals of a file. It keeps count of the last reading."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path, self.sound, self.faults = path, 0, list[Fault]()

    def __iter__(self) -> Iterator[Deal]:
        self.sound, self.faults = 0, []
        for entry in read_record(self.path):
            if isinstance(entry, Fault):
                self.faults.append(entry)
            else:
                self.sound += 1
                yield entry

    def raise_first_fault(self) -> None:
        raise_first_fault(self.path, self.faults)


def raise_first_fault(path: str | os.PathLike[str], faults: Sequence[Fault]) -> None:
    if faults:
        (line, cause), others = faults[0], len(faults) - 1
        more = f" (and {counted(others, 'more line')} can't be played)" * bool(others)
        raise ValueError(f"{path}, line {line}: {cause}{more}")


def read_record(path: str | os.PathLike[str]) -> Iterator[Deal | Fault]:
    """A fault spoils its own line and the rest of its match, and nothing else."""
    return deals_in(read_lines(path))


def deals_in(lines: Iterable[tuple[int, str]]) -> Iterator[Deal | Fault]:
    unfinished: dict[str, tuple[int, Game]] = {}  # for each match: the deals so far, and the start of the next one
    for number, line in lines:
        try:
            deal = _follow(first_deal(number, parse_line(line, RECORD)), unfinished)
        except ValueError as error:
            yield Fault(number, str(error))
        else:
            yield deal


def first_deal(number: int, fields: dict[str, Any]) -> Deal:
    """The checked fields, with the start of their episode."""
    if missing := [name for name in FIELDS if name not in fields]:
        raise ValueError(f"the line has no {missing[0]}")
    env_id = games.find(fields["id"]).env_id
    usual = games.load(env_id)
    options = checks.known_keys("option", fields["options"], usual.defaults)
    setup = checks.known_keys("setup key", fields["setup"], usual.setup_keys)
    start = new_game(env_id, checks.whole("seed", fields["seed"], 0, rng.MAX_SEED), setup=setup, **options)
    for name in ("moves", "rewards"):
        if not checks.is_list(fields[name]):
            raise ValueError(f"{name} must be a list, not {checks.brief(fields[name])}")
    checked = {
        "id": env_id,
        "options": start.ruleset.options,
        "names": checked_names(fields["names"], start.players),
        "seed": start.seed,
        "setup": setup,
        "deal": checks.whole("deal", fields["deal"], 1, MAX_COUNT),
        "moves": fields["moves"],
        "rewards": [checks.number("a reward", reward, -MAX_REWARD, MAX_REWARD) for reward in fields["rewards"]],
        "done": checks.flag("done", fields["done"]),
    }
    agents = fields.get("agents")  # others may have used this key for something else
    if isinstance(agents, list) and len(agents) == start.players and all(isinstance(spec, str) for spec in agents):
        checked["agents"] = agents
    return Deal(number, checked, start)


def _follow(deal: Deal, unfinished: dict[str, tuple[int, Game]]) -> Deal:
    """Play a line and note where it leaves its match. Returns it with the position that it starts from."""
    fields, match = deal.fields, json.dumps(deal.match, sort_keys=True)
    if (number := fields["deal"]) > 1:
        played, start = unfinished.get(match, (0, deal.start))
        if played != number - 1:
            raise ValueError(f"this is deal {number:,} of a match; no sound line for deal {number - 1:,} leads to it")
        deal = deal._replace(start=start)

    if len(fields["moves"]) <= MOST_STEPS_KEPT:
        deal = deal._replace(known_steps=list(deal.steps()))
    end = deal.last_step().after
    paid, stated = rewards_between(deal.start, end), fields["rewards"]
    if len(paid) != len(stated) or not all(
        math.isclose(*pair, abs_tol=TOLERANCE) for pair in zip(paid, stated, strict=True)
    ):
        raise ValueError(f"the rules give the rewards {paid}, not {checks.brief(stated)}")
    if end.done != fields["done"]:
        raise ValueError(f"done is wrong: by the rules the episode {'ends' if end.done else 'goes on'} here")

    if end.done:
        unfinished.pop(match, None)
    else:
        unfinished[match] = number, end
    return deal
