"""A place in a hand, with what to do there."""

import functools
from typing import Any

import numpy as np

from card_envs.engine.jit import Array
from card_envs.solving.analysis import Analysis, rival_of
from card_envs.solving.tree import CHANCE, END, NONE, Position

__all__ = ["Spot"]


class Spot:
    """What `card_envs.solve` returns. Each member is worked out when it is first asked for.

    Arrays have a row or a column for each of `classes`. Amounts are chips, netted over the whole hand.
    """

    def __init__(self, analysis: Analysis, position: Position, show: Any) -> None:
        """`show` has the functions `table(spot)` and `chart(spot)`."""
        self._analysis, self._position, self._show = analysis, position, show
        self._abstraction = analysis.abstraction
        self.classes = list(self._abstraction.names)
        self.categories = list(self._abstraction.categories)
        """For each class, the rank of what it has made so far: in poker, its place in `CATEGORIES`."""
        self.seat = position.seat if position.seat >= 0 else None
        """Who is to move. None at the end of the hand, and where a public card is due."""
        self.in_hand = position.in_hand
        self.solved = analysis.is_solved(position)

    @property
    def line(self) -> list[str]:
        return [words for _, words in self._abstraction.told(self._position)]

    @property
    def pot(self) -> int:
        return self._abstraction.pot(self._position)

    @property
    def stacks(self) -> list[int] | None:
        """What each seat has left, in a game that has stacks."""
        return self._abstraction.stacks(self._position)

    @property
    def legal(self) -> list[str]:
        """All that `after` takes, in words."""
        return [] if self._position.seat == END else self._abstraction.legal(self._position)

    @functools.cached_property
    def moves(self) -> list[str]:
        if self._position.seat == CHANCE:
            return self.legal
        return [self._abstraction.words(self._position, move) for move in self._turn[0]]

    @functools.cached_property
    def strategy(self) -> Array:
        """Classes × moves."""
        if self.seat is None:
            return np.full((len(self.classes), len(self.moves)), 1 / max(len(self.moves), 1))
        strategy = self._chances.copy()
        unreached = ~self._is_held if self.solved else np.isnan(strategy[:, 0])
        if unreached.any():
            best = np.nan_to_num(self.values[unreached], nan=-np.inf).argmax(axis=1)
            strategy[unreached] = np.eye(len(self.moves))[best]
        return strategy

    @functools.cached_property
    def ranges(self) -> Array:
        """Seats × classes."""
        ranges = np.zeros((self._abstraction.ruleset.players, len(self.classes)))
        for seat in self.in_hand:
            ranges[seat] = self._named(seat, self._held(seat))
        return ranges

    @functools.cached_property
    def assumed_range(self) -> Array | None:
        """The rival's range that `values` are against. After a rare move, the one that the mover guards against."""
        if self.seat is None or not self.solved:
            return None
        return self._named(rival_of(self._position, self.seat), self._analysis.assumed(self._position, self.seat))

    @functools.cached_property
    def off_path(self) -> bool:
        last_seen = {seat: step for step in self._position.path for seat in step.in_hand}
        seats = (self._analysis.root or self._position.opening).in_hand
        return any(self._analysis.belief(last_seen[seat], seat).off_path for seat in seats)

    @functools.cached_property
    def values(self) -> Array:
        """Classes × moves, with best play afterwards. NaN for a class that can't be held."""
        if self.seat is None or not self.solved:
            return np.full((len(self.classes), len(self.moves)), np.nan)
        columns = [self._value_before(move) for move in self._turn[0]]
        return self._averaged(np.column_stack(columns))

    @property
    def value(self) -> float:
        if self.seat is None or not self.solved:
            return float("nan")
        weights = self._named(self.seat, self._weights(self.seat))
        return float(np.nansum(weights * (self.strategy * self.values).sum(axis=1)))

    @functools.cached_property
    def exploitability(self) -> float | None:
        """The mean of what the two seats could gain from here on by best responses within the solves' trees."""
        position, seats = self._position, self.in_hand
        if not self.solved:
            return None
        if position.seat == END:
            return 0.0
        best = sum(np.nansum(self._weights(seat) * self._analysis.values(position, seat)) for seat in seats)
        return max(float(best - position.node["win"][seats[0]] - position.node["lose"][seats[1]]) / 2, 0.0)

    def class_of(self, cards: Any) -> int:
        """The place in `classes` of a hand of the seat to move."""
        return self._class_of(self._abstraction.parse_hand(self._position, cards))

    def for_hand(self, cards: Any) -> dict[str, float]:
        """The chance of each of `moves` with these cards, and with the discards named."""
        number = self._class_of(hand := self._abstraction.parse_hand(self._position, cards))
        if self.seat is None:
            return {}
        chances = self._chances if self._is_held[number] else self.strategy  # which needs the rival's solve too
        named = (self._abstraction.named_move(move, hand) for move in self._turn[0])
        return {
            own or words: chance for own, words, chance in zip(named, self.moves, chances[number].tolist(), strict=True)
        }

    def value_of(self, cards: Any, move: str) -> float:
        """Like one of `values`, for these very cards and any legal move: any size, and any discard."""
        after = self._abstraction.follow(self._position, [move])
        outcomes = self._abstraction.outcomes(self._position, move, self._abstraction.parse_hand(self._position, cards))
        if self.seat is None or not self.solved:
            return float("nan")
        values = self._analysis.values(self._position, self.seat, after.move)
        return float(outcomes[outcomes > 0] @ values[outcomes > 0])

    def after(self, move: str) -> "Spot":
        return Spot(self._analysis, self._abstraction.follow(self._position, [move]), self._show)

    def as_dict(self) -> dict[str, Any]:
        """Plain data for JSON, with None for NaN."""
        names = "line seat in_hand pot stacks legal moves solved off_path exploitability classes categories"
        numbers = {name: np.asarray(getattr(self, name)) for name in ("value", "ranges", "strategy", "values")}
        plain = {name: np.where(np.isnan(each), None, each).tolist() for name, each in numbers.items()}  # type: ignore[call-overload]
        return {name: getattr(self, name) for name in names.split()} | plain

    def chart(self) -> Any:
        """A Pillow image of the ranges and the strategy."""
        return self._show.chart(self)

    def __str__(self) -> str:
        return self._show.table(self)

    def __repr__(self) -> str:
        return f"<Spot {self._abstraction.where(self._position)}>"

    def _repr_png_(self) -> bytes:
        return self.chart()._repr_png_()

    @functools.cached_property
    def _turn(self) -> tuple[list[int], Array]:
        return ([], np.empty(0)) if self.seat is None else self._analysis.strategy_at(self._position)

    @functools.cached_property
    def _chances(self) -> Array:
        chances = self._averaged(self._turn[1].T.astype(float))
        return chances / chances.sum(axis=1, keepdims=True)

    @functools.cached_property
    def _is_held(self) -> Array:
        return self._named(self._position.seat, self._held(self._position.seat)) > 0

    def _class_of(self, hand: int) -> int:
        stage = self._stage(self.in_hand[0] if self.seat is None else self.seat)
        return self._abstraction.named.groups.item(stage, self._abstraction.fine_class(stage, hand))

    def _stage(self, seat: int) -> int:
        return self._abstraction.stage(self._position, seat)

    def _held(self, seat: int) -> Array:
        """The seat's range over the fine classes, without a public card."""
        fine = self._abstraction.fine
        held = self._analysis.belief(self._position, seat).range
        left = held * (fine.met(self._position.node["board"], np.ones(fine.width)) > 0)
        return left / left.sum() if left.any() else held

    def _weights(self, seat: int) -> Array:
        """How often the seat holds each fine class here, with the rival's cards allowed for."""
        rival = self._analysis.assumed(self._position, seat)
        weights = self._held(seat) * self._abstraction.fine.met(self._position.node["board"], rival)
        return weights / (weights.sum() or 1)

    def _named(self, seat: int, fine: Array) -> Array:
        named = self._abstraction.named.gather(self._stage(seat), fine)
        return named / (named.sum() or 1)

    def _averaged(self, fine: Array) -> Array:
        seat = self._position.seat
        return self._abstraction.named.average(self._stage(seat), fine, self._held(seat))

    def _value_before(self, move: int) -> Array:
        """For the classes that the mover holds before it."""
        values = self._analysis.values(self._position, self._position.seat, move)
        draw = self._position.after(move).node["draw"]
        return values if draw == NONE else values @ self._abstraction.fine.backward[draw]
