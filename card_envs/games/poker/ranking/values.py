"""What a hand is worth to the advisor: a payoff for each strength. Index 0 is unused."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs import checks
from card_envs.games.poker.cards import RANKS
from card_envs.games.poker.ranking import hands
from card_envs.games.poker.ranking.hands import STRENGTHS

Payoffs = NDArray[np.float64]
Value = str | Sequence[float] | NDArray[Any] | Mapping[int, float] | Callable[[int], float] | None

# The worst and the best hand of each category: roughly the chance to win a showdown of four players who have drawn.
DEFAULT_SCALE = (
    (0.00, 0.04),
    (0.12, 0.30),
    (0.50, 0.65),
    (0.70, 0.80),
    (0.84, 0.88),
    (0.90, 0.94),
    (0.95, 0.98),
    (0.985, 0.995),
    (0.997, 1.00),
)
JACKS_OR_BETTER = (0, 1, 2, 3, 4, 6, 9, 25, 50)
ROYAL_FLUSH_PAYS = 800
MAX_PAYOFF = 1e100  # its square, summed over all simulations, stays finite

_GRAIN = 2.0**-24  # sums of multiples of this are exact, so that equally good discards tie exactly


@functools.cache
def categories() -> NDArray[np.uint8]:
    return np.array([0, *(hands.classify(shape)[0] for shape in hands.strengths())], np.uint8)


def along_categories(ranges: Sequence[tuple[float, float]]) -> Payoffs:
    """Rise evenly through each category, from the first number of its range to the second."""
    sizes = np.bincount(categories()[1:])
    return np.concatenate([[0.0], *(np.linspace(*span, size) for span, size in zip(ranges, sizes, strict=True))])


def default_payoffs() -> Payoffs:
    return np.round(along_categories(DEFAULT_SCALE) / _GRAIN) * _GRAIN


@functools.cache
def jacks_or_better() -> Payoffs:
    payoffs = np.array(JACKS_OR_BETTER, np.float64)[categories()]
    for shape, strength in hands.strengths().items():
        category, deciding = hands.classify(shape)
        if category == hands.PAIR and deciding[0] > RANKS.index("J"):
            payoffs[strength] = 0
    payoffs[STRENGTHS] = ROYAL_FLUSH_PAYS
    return payoffs


def payoffs_for(value: Value) -> Payoffs:
    """The payoffs that a caller of `advise` asks for."""
    if isinstance(value, str):
        checks.one_of("value", value, ["jacks-or-better"])
        return jacks_or_better()
    given: Any = value
    if callable(value):
        given = [value(strength) for strength in range(1, STRENGTHS + 1)]
    elif isinstance(value, Mapping):
        given = [value.get(strength) for strength in range(1, STRENGTHS + 1)]
    try:
        payoffs = np.array(given, np.float64)
    except (TypeError, ValueError, OverflowError):
        payoffs = np.empty(0)
    if payoffs.shape not in {(STRENGTHS,), (STRENGTHS + 1,)} or not (np.abs(payoffs[-STRENGTHS:]) <= MAX_PAYOFF).all():
        raise ValueError(f"value must give a number within ±{MAX_PAYOFF} for each of the {STRENGTHS:,} strengths")
    return np.concatenate([[0.0], payoffs[-STRENGTHS:]])
