"""Resuming: the matches that a record leaves unfinished, where each stood, and who played it."""

import contextlib
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from card_envs import checks, games
from card_envs._play.keeper import match_key, open_folder, read_open_deal
from card_envs._play.recorded_seats import recorded_seats, seats_in
from card_envs._play.seating import Lineup, Seat, unnumbered
from card_envs._util.files import expanded
from card_envs._util.limits import MAX_REVIEWED
from card_envs._util.words import listed
from card_envs.engine.ruleset import Ruleset
from card_envs.game import Step, ends_deal, steps_of
from card_envs.records.deal import Deal, checked_names
from card_envs.records.lines import RECORD, parse_line, read_lines
from card_envs.records.reading import Fault, deals_in, first_deal


class Unfinished(NamedTuple):
    key: str
    game: str
    seed: int
    names: list[str]
    deals: int
    """How many are finished."""
    is_open: bool
    """Whether the deal in progress was kept."""
    time: float
    """When it was last played, or 0 if nothing tells."""


@dataclass
class Resumed:
    seats: list[Seat]
    options: dict[str, Any]
    episodes: list[Sequence[Deal]]
    """The last deals of each who has had a turn with these cards. The last episode is the one that goes on."""
    first: Deal
    """Its start is that of the episode's first deal, or of any later one."""
    steps: list[Step]
    """Of the deal in progress."""


def unfinished(record: Path) -> list[Unfinished]:
    """The latest first. It plays no line, so that it is quick."""
    last: dict[str, dict[str, Any]] = {}
    latest: dict[str, str] = {}
    for _, line in read_lines(record):
        with contextlib.suppress(ValueError):
            fields = parse_line(line, RECORD)
            match = _listed(fields, is_open=False)
            last[match.key], latest[match.game] = fields, match.key
    written = expanded(record).stat().st_mtime
    found = {
        key: _listed(fields, is_open=False)._replace(time=written if key in latest.values() else 0)
        for key, fields in last.items()
        if fields.get("done") is False
    }
    for path in open_folder(record).glob("*.json"):
        with contextlib.suppress(ValueError, FileNotFoundError):
            fields, time = read_open_deal(path), path.stat().st_mtime
            match = _listed(fields, is_open=True)._replace(time=time)
            if _is_current(fields, last.get(match.key), is_newer=time >= written):
                found[match.key] = match
    return sorted(found.values(), key=lambda match: -match.time)


def _listed(fields: dict[str, Any], is_open: bool) -> Unfinished:
    game, names = games.find(fields.get("id", "")).name, fields.get("names")
    seed, deal = (checks.whole(name, fields.get(name), 0, 2**64) for name in ("seed", "deal"))
    names = checked_names(names, len(checks.as_list(names)))
    return Unfinished(match_key(game, seed), game, seed, names, deal - is_open, is_open, 0)


def _is_current(fields: dict[str, Any], last: dict[str, Any] | None, is_newer: bool) -> bool:
    """Whether an open deal is still to be finished. `last` is the record's last line with the same seed."""
    if fields["deal"] > 1:
        return last is not None and last["deal"] < fields["deal"]
    return last is None or last["names"] != fields["names"] or is_newer  # a seed may be played twice


def last_match(record: Path | None, game: str) -> str:
    """Its key."""
    if record is None:
        raise ValueError("--resume needs the match's record: add --record FILE")
    entry = games.find(game)
    for match in unfinished(record):
        if match.game == entry.name and match.time:
            return match.key
    cause = f"it has no finished deal of {entry.name}"
    for number, line in deque((each for each in read_lines(record) if entry.env_id in each[1]), maxlen=1):
        try:
            first_deal(number, parse_line(line, RECORD))
            cause = "its last match is finished"
        except ValueError as error:
            cause = f"line {number}: {error}"
    raise ValueError(f"there is nothing to resume in {record}: {cause}")


def find_match(record: Path, key: str) -> Unfinished:
    if not (found := [match for match in unfinished(record) if match.key == key]):
        raise ValueError("that match is over, or belongs to another record")
    return found[0]


def reopened(record: Path, key: str) -> Resumed:
    """Play the match again up to its last move. The caller holds its `Keeper`, so that it can't move on."""
    match = find_match(record, key)
    episodes, faults = _episodes(record, match)
    is_new = match.is_open and not match.deals
    deals = deque[Deal]() if is_new or not episodes else episodes.pop()
    sound = deals[-1].fields["deal"] if deals else 0
    is_spoiled = any("cut off" not in cause for _, cause in faults)  # a crash may cut a deal off before it is shown
    if sound < match.deals or (is_spoiled and not is_new):
        way_on = "mend it, or start a new match, as this one would deal cards that have been seen"
        where = "line {}: {}".format(*faults[0]) if faults else f"the line of deal {sound + 1:,} is missing"
        raise ValueError(f"can't resume {record}, {where}; {way_on}")
    path = open_folder(record) / f"{match.key}.json"
    try:
        return _with_open_deal(read_open_deal(path) if path.exists() else {}, match, episodes, deals)
    except ValueError as error:
        raise ValueError(f"can't resume from {path}: {error}; delete it to deal that hand or game anew") from None


def _episodes(record: Path, match: Unfinished) -> tuple[list[deque[Deal]], list[Fault]]:
    """Those with the match's seed, and the faults after the last sound line."""
    episodes, faults = list[deque[Deal]](), list[Fault]()
    own = re.compile(rf'"seed"\W+{match.seed}\b')
    lines = (entry for entry in read_lines(record) if own.search(entry[1]) or _is_cut(entry[1]))
    for deal in deals_in(lines):
        if isinstance(deal, Fault):
            faults.append(deal)
        elif match_key(deal.fields["id"], deal.fields["seed"]) == match.key:
            episodes += [deque(maxlen=MAX_REVIEWED)] * (deal.fields["deal"] == 1)
            episodes[-1].append(deal)
            faults.clear()
    return episodes, faults


def _is_cut(line: str) -> bool:
    return line.startswith('{"format') and '"done"' not in line


def _with_open_deal(kept: dict[str, Any], match: Unfinished, before: list[deque[Deal]], deals: deque[Deal]) -> Resumed:
    opened = first_deal(1, kept) if kept or not deals else deals[-1]
    first = deals[-1] if deals else opened
    result = Resumed(recorded_seats(first), first.fields["options"], [deals], first, [])
    if not match.is_open:
        return result
    if party := checks.known_keys("key", kept.get("party", {}), ["names", "agents", "options", "place"]):
        result.seats = seats_in(party, first.start.ruleset)
        result.options = checks.known_keys("option", party.get("options"), first.start.ruleset.defaults)
        place = checks.whole("the place", party.get("place"), 0, min(len(result.seats) - 1, len(before)))
        result.episodes[:0] = before[len(before) - place :]
    game = start = deals[-1].last_step().after if deals else first.start
    for entry in opened.fields["moves"]:
        if not checks.is_list(entry) or len(entry) != 2:
            raise ValueError("a move is a seat and some text")
        result.steps += steps_of(game, checks.text("a move", entry[1]))
        if ends_deal(start, game := result.steps[-1].after):
            raise ValueError("its moves finish the deal")
    return result


def check_options(played: Ruleset, options: dict[str, Any]) -> None:
    """They may repeat the match's own."""
    for name, value in options.items():
        if games.load(played.env_id, **played.options | {name: value}).options != played.options:
            before = (played.defaults | played.options)[name]
            raise ValueError(f"the match was played with {name}={before}, which --resume can't change")


def reseated(seats: list[Seat], ruleset: Ruleset, lineup: Lineup) -> list[Seat]:
    """`lineup` may repeat the first command's, or name just the opponents that the record can't."""
    for seat in seats:
        if not seat.spec and unnumbered(seat.name) in lineup.named:
            seat.spec = unnumbered(seat.name)
    people, unknown = [seat.name for seat in seats if seat.is_person], [seat for seat in seats if not seat.spec]
    given = [lineup.opponents] * len(unknown) if isinstance(lineup.opponents, str) else lineup.opponents or []
    agrees = lineup.players in (None, len(seats)) and not (lineup.watch and people)
    agrees &= [name.strip() for name in lineup.names] in ([], people)
    if unknown and len(given) == len(unknown):
        for seat, spec in zip(unknown, given, strict=True):
            seat.spec = spec
    elif agrees and (lineup.opponents or lineup.level):
        again = replace(lineup, names=people, players=len(seats), watch=not people).seats(ruleset, False)
        for seat, other in zip(seats, again, strict=True):
            seat.spec = seat.spec or other.spec
            agrees &= seat.spec == other.spec
    if not agrees:
        raise ValueError(f"the match was played by {_names(seats)}, which --resume can't change")
    if unknown := [seat for seat in seats if not seat.spec]:
        way = f"name {_names(unknown)} again with --opponents, or for the browser with --agent"
        raise ValueError(f"a record keeps only built-in opponents; {way}")
    return seats


def _names(seats: Sequence[Seat]) -> str:
    return listed([checks.brief(seat.name) for seat in seats])
