"""`--resume`: the match that a record leaves unfinished, and who played it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from card_envs import checks, games
from card_envs._play.recorded_seats import recorded_seats
from card_envs._play.seating import Lineup, Seat
from card_envs._util.limits import MAX_REVIEWED
from card_envs._util.words import listed
from card_envs.records.deal import Deal
from card_envs.records.reading import CheckedRecord


def unfinished_match(path: Path | None, game: str, options: dict[str, Any]) -> list[Deal]:
    """The last deals of the record's last match of `game`. `options` may repeat its own."""
    if path is None:
        raise ValueError("--resume needs the match's record: add --record FILE")
    entry, deals = games.find(game), deque[Deal](maxlen=MAX_REVIEWED)
    for deal in CheckedRecord(path):
        if deal.start.env_id == entry.env_id:
            if deals and (deal.fields["deal"] == 1 or deal.match != deals[-1].match):
                deals.clear()
            deals.append(deal)
    if not deals or deals[-1].fields["done"]:
        cause = "its last match is finished" if deals else f"it has no finished deal of {entry.name}"
        raise ValueError(f"there is nothing to resume in {path}: {cause}")
    played = deals[-1].start.ruleset
    for name, value in options.items():
        if games.load(game, **played.options | {name: value}).options != played.options:
            before = (played.defaults | played.options)[name]
            raise ValueError(f"the match was played with {name}={before}, which --resume can't change")
    return list(deals)


def reseated(deal: Deal, lineup: Lineup) -> list[Seat]:
    """`lineup` may repeat the first command's, or name just the opponents that the record can't."""
    seats = recorded_seats(deal)
    people, unknown = [seat.name for seat in seats if seat.is_person], [seat for seat in seats if not seat.spec]
    given = [lineup.opponents] * len(unknown) if isinstance(lineup.opponents, str) else lineup.opponents or []
    agrees = lineup.players in (None, len(seats)) and not (lineup.watch and people)
    agrees &= [name.strip() for name in lineup.names] in ([], people)
    if unknown and len(given) == len(unknown):
        for seat, spec in zip(unknown, given, strict=True):
            seat.spec = spec
    elif agrees and (lineup.opponents or lineup.level):
        again = replace(lineup, names=people, players=len(seats), watch=not people).seats(deal.start.ruleset, False)
        for seat, other in zip(seats, again, strict=True):
            seat.spec = seat.spec or other.spec
            agrees &= seat.spec == other.spec
    if not agrees:
        raise ValueError(f"the match was played by {_names(seats)}, which --resume can't change")
    if unknown := [seat for seat in seats if not seat.spec]:
        raise ValueError(f"a record keeps only built-in opponents; name {_names(unknown)} again with --opponents")
    return seats


def _names(seats: Sequence[Seat]) -> str:
    return listed([checks.brief(seat.name) for seat in seats])
