"""A poker player's style: how often it plays, raises, folds, shows down and wins there, and by position."""

from typing import Any

import numpy as np

from card_envs._util.limits import MAX_SEATS
from card_envs.engine.jit import Array
from card_envs.games.poker.state import CALL, FIRST_BETS, FOLD

__all__ = ["Statistics"]

SHARES = ("plays", "raises", "folds", "shows_down")  # of all hands
_SEATS = np.arange(MAX_SEATS)


class Statistics:
    """Follows one seat of a game, or one in each game of a batch. Only finished hands count."""

    def __init__(self, seats: int | Array) -> None:
        self.seats = np.atleast_1d(seats)
        self.this_hand = np.zeros((len(self.seats), 3), bool)  # has played, raised, folded
        self.totals = np.zeros((MAX_SEATS, 7), np.int64)  # for each position, the arguments of `_shares`
        self.is_batch = np.ndim(seats) > 0
        self.by_hand = np.zeros((0, 2), np.int64)  # by a hand's number in its match: how many, and their chips

    def add(self, before: Any, moves: Any, after: Any, rows: Any = 0) -> None:
        """Count anybody's move, with the states around it. For a batch, `rows` says which games these are."""
        before, moves, after, rows = np.atleast_1d(before, moves, after, rows)
        seats = self.seats[rows]
        own = before["seat"] == seats
        opens = own & (before["phase"] == FIRST_BETS)
        owes = before["highest_bet"] > before["bets"][np.arange(len(rows)), 0, seats]
        raises = opens & (moves > CALL)
        self.this_hand[rows] |= np.array([raises | opens & owes & (moves == CALL), raises, own & (moves == FOLD)]).T

        ends = (after["hands_played"] != before["hands_played"]) & (before["dealt_in"] >> seats & 1 == 1)
        if ends.any():
            self._add_hands(before[ends], after[ends], rows[ends])

    def _add_hands(self, before: Array, after: Array, rows: Array) -> None:
        """In a match `after` is in the next hand already, and keeps only how this one was settled."""
        seats, button = self.seats[rows, None], before["button"][:, None]
        distances = (_SEATS - button) % MAX_SEATS
        between = (distances > 0) & (distances <= (seats - button) % MAX_SEATS)
        positions = (between & (before["dealt_in"][:, None] >> _SEATS & 1 == 1)).sum(axis=1)
        shows = np.take_along_axis(after["shown"], seats, axis=1)[:, 0] != 0
        wins = ((after["pot_winners"] >> seats & 1 == 1) & (after["pot_count"][:, None] > _SEATS)).any(axis=1)
        chips = np.take_along_axis(after["net"], seats, axis=1)
        hands = np.column_stack([np.ones_like(rows), self.this_hand[rows], shows, shows & wins, chips])
        np.add.at(self.totals, positions, hands)
        self.this_hand[rows] = False
        if self.is_batch and before["is_match"].all():
            self._lengthen(before["hands_played"].max() + 1)
            np.add.at(self.by_hand, before["hands_played"], hands[:, [0, -1]])

    def _lengthen(self, hands: int) -> None:
        if hands > len(self.by_hand):  # to twice the length, so that a long match is copied only a few times
            self.by_hand = np.pad(self.by_hand, [(0, max(hands - len(self.by_hand), len(self.by_hand))), (0, 0)])

    def merge(self, other: "Statistics") -> None:
        self.totals += other.totals
        self._lengthen(len(other.by_hand))
        self.by_hand[: len(other.by_hand)] += other.by_hand

    def summary(self) -> dict[str, Any]:
        """Shares of the hands dealt, but `wins_at_showdown`, which is one of the showdowns. A share of none is None."""
        positions = {
            f"button+{place}" if place else "button": _shares(*totals)
            for place, totals in enumerate(self.totals.tolist())
            if totals[0]
        }
        curve = [chips / hands for hands, chips in self.by_hand.tolist() if hands]
        by_hand = {"chips_by_hand": curve} if curve else {}
        return _shares(*self.totals.sum(axis=0).tolist()) | by_hand | {"by_position": positions}


def _shares(hands: int, plays: int, raises: int, folds: int, showdowns: int, wins: int, chips: int) -> dict[str, Any]:
    counts = zip(SHARES, (plays, raises, folds, showdowns), strict=True)
    return {
        "hands": hands,
        **{name: count / hands if hands else None for name, count in counts},
        "wins_at_showdown": wins / showdowns if showdowns else None,
        "chips_per_hand": chips / hands if hands else None,
    }
