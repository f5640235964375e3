"""Narrower masks for policies. Policy files name them, so a released one never changes."""

import numpy as np

from card_envs.engine.driver import Array
from card_envs.games.poker import observation as seen
from card_envs.games.poker.cards import DISCARD_CHOICES, HAND_SIZE
from card_envs.games.poker.state import CALL, FOLD, LAST_BETS, LAST_DRAW, SMALLEST_RAISE, STAND

_PLACE_VALUES = (1 << np.arange(HAND_SIZE)).astype(np.uint8)


def _disguises(advised: int) -> Array:
    """The advised discard, and what is left of it as its cards are kept after all, the highest first."""
    allowed = np.zeros(DISCARD_CHOICES, np.int8)
    allowed[STAND] = 1
    while advised:
        allowed[advised] = 1
        advised &= advised - 1
    return allowed


# Row `advised` allows that discard alone; row `DISCARD_CHOICES + advised` its disguises too.
_ALLOWED = np.concatenate([np.eye(DISCARD_CHOICES, dtype=np.int8), [_disguises(d) for d in range(DISCARD_CHOICES)]])


def _advised(observations: Array, rows: Array | slice = slice(None)) -> Array:
    return (observations[rows, seen.ADVISED_DISCARD : seen.ADVISED_DISCARD + HAND_SIZE] > 0) @ _PLACE_VALUES


def sensible(observations: Array, masks: Array) -> Array:
    """Never fold for free, and never throw a card that the advisor keeps.

    Drawing fewer cards than advised can only serve to mislead, so it is left open while a betting round is to come.
    """
    narrowed = masks.copy()
    narrowed[:, FOLD] &= (observations[:, seen.TO_CALL] > 0) & (masks[:, CALL] > 0)
    may_mislead = observations[:, seen.EFFECTIVE_STACK] > 0
    narrowed[:, :DISCARD_CHOICES] &= _ALLOWED[_advised(observations) + DISCARD_CHOICES * may_mislead]
    return narrowed


def sound(observations: Array, masks: Array) -> Array:
    """As `sensible`, for opponents who never fold for free: no bets and no disguises for the optional round."""
    narrowed = sensible(observations, masks)
    optional = observations[:, seen.FINAL_CALL_REQUIRED] == 0
    narrowed[optional & (observations[:, seen.PHASE + LAST_BETS] > 0), SMALLEST_RAISE:] = 0
    rows = np.flatnonzero(optional & (observations[:, seen.PHASE + LAST_DRAW] > 0))
    narrowed[rows, :DISCARD_CHOICES] &= _ALLOWED[_advised(observations, rows)]
    return narrowed
