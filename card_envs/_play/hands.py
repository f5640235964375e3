"""The deals to review, from a record or from PokerStars hand histories."""

import io
import os
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypedDict, TypeVar

from card_envs import checks
from card_envs._util.limits import MAX_REVIEWED
from card_envs.records import pokerstars
from card_envs.records.deal import Deal
from card_envs.records.lines import lines_in, read_lines
from card_envs.records.reading import Fault, deals_in, raise_first_fault

Item = TypeVar("Item")
Lines = Iterable[tuple[int, str]]

OPENING_LINES = 50  # within which a file of hand histories has its first hand


class Skipped(TypedDict):
    deal: int
    cause: str


class Hands(NamedTuple):
    deals: list[Deal]
    seat: int
    skipped: list[Skipped]
    notes: list[str]
    faults: Sequence[Fault] = ()
    """The lines of a record that are damaged. They are among the skipped."""


def load(source: str | os.PathLike[str] | bytes, seat: int = 0, last: int | None = None, name: str = "") -> Hands:
    """From a path, or from a file's content. `name` is what messages call it."""
    if isinstance(source, bytes):
        lines, name = lines_in(io.BufferedReader(io.BytesIO(source))), name or "the file"
    else:
        lines, name = read_lines(source), name or str(source)
    last = last if last is None else checks.whole("--last", last, 1, MAX_REVIEWED)
    opening = list(islice(lines, OPENING_LINES))
    read = _histories if any(pokerstars.is_header(line) for _, line in opening) else _record
    return read(chain(opening, lines), seat, last, name)


def deals_of(deals: Sequence[Deal], seat: int) -> tuple[list[Deal], int]:
    """The deals of the last one's game in which `seat` plays, and its seat there.

    In a game that is played alone, the seats are the players' names in the order in which they first appear.
    """
    last = deals[-1].start
    alike = [deal for deal in deals if deal.start.env_id == last.env_id]
    if last.players > 1:
        checks.whole("the seat", seat, 0, max(deal.start.players for deal in alike) - 1)
        return [deal for deal in alike if seat < deal.start.players], seat
    names = list(dict.fromkeys(deal.fields["names"][0] for deal in alike))
    name = names[checks.whole("the seat", seat, 0, len(names) - 1)]
    return [deal for deal in alike if deal.fields["names"] == [name]], 0


def _record(lines: Lines, seat: int, last: int | None, name: str) -> Hands:
    deals, faults = deque[Deal](maxlen=last), list[Fault]()
    for entry in deals_in(lines if last else _within_limit(lines, name)):
        if isinstance(entry, Fault):
            faults.append(entry)
        else:
            deals.append(entry)
    if not deals:
        raise_first_fault(name, faults)
        raise ValueError(f"{name} has no finished deal to review")
    chosen, seat = deals_of(deals, seat)
    others = sorted({deal.line for deal in deals} - {deal.line for deal in chosen})
    causes = [*faults, *((line, "it is of another game or player") for line in others)]
    left_out = f"Left out, as they are of another game or player: {len(others):,} of {len(deals):,} deals."
    skipped = [Skipped(deal=line, cause=cause) for line, cause in sorted(causes)]
    return Hands(chosen, seat, skipped, [left_out] * bool(others), faults)


def _histories(lines: Lines, seat: int, last: int | None, name: str) -> Hands:
    if seat:
        raise ValueError("a hand history shows only the cards of the player who was dealt to, so it takes no --seat")
    hands = enumerate(pokerstars.hands_in(lines), start=1)
    deals, skipped = list[Deal](), list[Skipped]()
    for number, hand in deque(hands, last) if last else _within_limit(hands, name):
        try:
            deals.append(pokerstars.deal_from(hand, number))
        except ValueError as error:
            skipped.append(Skipped(deal=number, cause=str(error)))
    causes = [f"Skipped hand {each['deal']:,}, {each['cause']}." for each in skipped]
    if not deals:
        raise ValueError(f"{name} has no hand that can be reviewed. {causes[0]}")
    cents = " A chip is a cent." * any(deal.fields["is_money"] for deal in deals)
    more = [f"And {len(causes) - 5:,} more were skipped; --json lists them."] * (len(causes) > 5)
    notes = [f"Rake is ignored.{cents} Cards that the history doesn't show are made up, and affect no verdict."]
    return Hands(deals, 0, skipped, [*notes, *causes[:5], *more])


def _within_limit(items: Iterable[Item], name: str) -> list[Item]:
    if len(first := list(islice(items, MAX_REVIEWED + 1))) > MAX_REVIEWED:
        raise ValueError(f"a review takes at most {MAX_REVIEWED:,} deals, and {name} has more; add --last N")
    return first
