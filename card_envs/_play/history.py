"""The matches that people have played into a record. No line is played, so a long record is listed at once."""

import contextlib
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from card_envs import checks, games
from card_envs._play.keeper import match_key
from card_envs._play.recorded_seats import seats_in
from card_envs.records.deal import checked_names
from card_envs.records.lines import RECORD, parse_line, read_lines


class Played(NamedTuple):
    key: str
    game: str
    names: list[str]
    people: list[int]
    """Their seats. In a game that is played alone, their places among those who had these cards."""
    lines: list[int]


def played_matches(record: Path) -> list[Played]:
    """The one that was played last comes last."""
    matches: dict[str, Played] = {}
    for number, line in read_lines(record):
        with contextlib.suppress(ValueError, KeyError):  # a review names a faulty line
            fields = parse_line(line, RECORD)
            key = match_key(fields["id"], fields["seed"])
            names = checked_names(fields["names"], len(checks.as_list(fields["names"])))
            match = matches.pop(key, None) or Played(key, games.find(fields["id"]).name, [], [], [])
            matches[key] = match
            if names and (not match.names or (len(names) == 1 and names[0] not in match.names)):
                seats = seats_in(fields, games.load(match.game))
                match.people.extend(len(match.names) + place for place, seat in enumerate(seats) if seat.is_person)
                match.names.extend(names)
            match.lines.append(number)
    return [match for match in matches.values() if match.people]


def lines_of(record: Path, numbers: Collection[int]) -> bytes:
    """The record with all other lines blank, so that these keep their numbers."""
    wanted = set(numbers)
    lines = {number: line for number, line in read_lines(record) if number in wanted}
    return "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1)).encode()
