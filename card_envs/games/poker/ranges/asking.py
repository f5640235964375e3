"""Asking an agent what it would do with each class of hand."""

import functools
from typing import Any

import numpy as np

from card_envs._util.probabilities import played_chances
from card_envs.engine.bits import members
from card_envs.engine.jit import Array
from card_envs.games.poker import observation as seen
from card_envs.games.poker.cards import HAND_SIZE, WHOLE_DECK
from card_envs.games.poker.ranges import chances
from card_envs.games.poker.ranges.classes import CLASSES
from card_envs.games.poker.ranking import tables
from card_envs.games.poker.ranking.lookup import profile_of
from card_envs.games.poker.state import LAST_BETS, ROUNDS, STATE

CARD_FIELDS = seen.TWO_DRAWS  # the fields before this one are about the seat's own cards
MOST_THROWN = ROUNDS * HAND_SIZE


@functools.cache
def card_fields(advice: bool) -> Array:
    """Those fields for the typical hands, by `final`, by class, and by how many low cards have been thrown."""
    fields = np.zeros((2, CLASSES, MOST_THROWN + 1, CARD_FIELDS), np.float32)
    state, lookups = np.zeros(1, STATE)[0], tables.load()[0]
    state.advice = advice
    for (final, number), hand in np.ndenumerate(chances.load()[0].typical):
        if hand:
            state.hands[0], state.profiles[0] = hand, profile_of(lookups, int(hand))
            lowest = members(WHOLE_DECK ^ hand)[::-1]
            seen.write_cards(state, lookups, 0, fields[final, number, 0])
            fields[final, number] = fields[final, number, 0]
            for thrown in range(MOST_THROWN):
                fields[final, number, thrown + 1 :, seen.DISCARDS + lowest[thrown]] = 1
    return fields


def ask(agent: Any, observations: Array, masks: Array, advice: bool, ranges: Array | None = None) -> Array:
    """The agent's `played_chances` in some spots, as spots × classes × actions. The spots' own cards don't matter.

    Classes that don't exist at that point, or have no chance in the spot's row of `ranges`, get zeros unasked.
    `advice` is the option of the table that the agent was made for.
    """
    final = (observations[:, seen.PHASE + LAST_BETS] > 0).astype(int)
    thrown = np.count_nonzero(observations[:, seen.DISCARDS : seen.CATEGORY], axis=1)
    asked = chances.load()[0].typical[final] != 0
    spots, classes = np.nonzero(asked if ranges is None else asked & (ranges > 0))
    questions = observations.take(spots, axis=0)
    questions[:, :CARD_FIELDS] = card_fields(advice)[final[spots], classes, thrown[spots]]
    answers = np.zeros((len(observations), CLASSES, masks.shape[1]), np.float32)
    if len(spots):
        answers[spots, classes] = _checked_chances(agent, questions, masks.take(spots, axis=0))
    return answers


def _checked_chances(agent: Any, observations: Array, masks: Array) -> Array:
    given = np.asarray(played_chances(agent, observations, masks), np.float32)
    if given.shape != masks.shape:
        raise ValueError(f"an agent's probabilities must have the shape {masks.shape}, not {given.shape}")
    given = given * masks
    if not (given.min() >= 0 and np.allclose(given @ np.ones(masks.shape[1], np.float32), 1, atol=0.01)):
        raise ValueError("an agent's probabilities must be 0 or more, and sum to 1 over the legal actions")
    return given
