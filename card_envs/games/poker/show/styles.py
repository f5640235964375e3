"""The bad habits of the card room, for the opponents of `--level`."""

import functools

import numpy as np

from card_envs._display.presentation import Style
from card_envs.engine.jit import Array
from card_envs.games.poker import observation as seen
from card_envs.games.poker.state import ALL_IN, CALL, FOLD, HALF_POT, POT, SMALLEST_RAISE

RAISES = list(range(SMALLEST_RAISE, ALL_IN + 1))


def _instead(habit: list[int], sound: list[int], observations: Array, masks: Array, chances: Array) -> Array:
    """Make the first move of `habit` that is on offer, where a sound player would make one of `sound`."""
    on_offer = (masks != 0) & (masks[:, [CALL]] != 0)
    on_offer[:, FOLD] &= observations[:, seen.TO_CALL] > 0
    on_offer[seen.read_optional_round(observations.T), SMALLEST_RAISE:] = False
    rows = np.flatnonzero(on_offer[:, habit].any(axis=1))
    changed = chances.copy()
    changed[rows[:, None], sound] = 0
    changed[rows, np.take(habit, on_offer[rows][:, habit].argmax(axis=1))] += chances[rows][:, sound].sum(axis=1)
    return changed


STYLES = (
    Style("Station", "calls too much", 0.6, functools.partial(_instead, [CALL], [FOLD, *RAISES])),
    Style("Rock", "folds too much", 0.6, functools.partial(_instead, [FOLD], [CALL])),
    Style("Maniac", "raises too much", 0.4, functools.partial(_instead, [POT, SMALLEST_RAISE], [FOLD, CALL])),
    Style("Mouse", "seldom raises", 1.0, functools.partial(_instead, [CALL], RAISES)),
    Style("Gambler", "raises with hands to fold", 0.5, functools.partial(_instead, [HALF_POT, SMALLEST_RAISE], [FOLD])),
)
