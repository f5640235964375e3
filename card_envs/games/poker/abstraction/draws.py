"""Where draws take the fine classes. That depends on which cards a player throws, given how many: on its discards."""

import functools

import numpy as np

from card_envs.engine import _cache as cache
from card_envs.engine import rng
from card_envs.engine.bits import count, has
from card_envs.engine.jit import Array, kernel, record_dtype
from card_envs.games.poker.abstraction import classes
from card_envs.games.poker.abstraction.classes import FINE, USUAL, WAYS
from card_envs.games.poker.cards import DECK_SIZE, DISCARD_CHOICES, DISCARD_SIZES, HAND_SIZE, cards_at
from card_envs.games.poker.ranking.lookup import profile_index

SAMPLES, SAMPLES_FOR_AN_AGENT = 16_384, 2048  # draws for each class and way
BEST, ADVISED, COUNTED = KNOWN = range(3)  # the discards whose matrices are kept
DRAWS = record_dtype([("matrices", np.float32, (len(KNOWN), 2 * WAYS, FINE, FINE))])  # by stage and way


@kernel
def _count_draws(all_classes: Array, hands: Array, discards: Array, streams: Array, tally: Array) -> None:
    """Draw once to each hand of each row, with its discard."""
    for row in range(len(hands)):
        for sample in range(hands.shape[1]):
            hand = hands[row, sample]
            drawn = hand ^ cards_at(hand, discards[row, sample])
            while count(drawn) < HAND_SIZE:
                card = rng.below(streams, rng.CARDS, DECK_SIZE)
                drawn |= (not has(hand, card)) << card
            index = profile_index(drawn)
            for stage in range(2):
                tally[stage, row, all_classes[0].of_profile[stage, index]] += 1


@kernel
def _index(hands: Array, indices: Array) -> None:
    for row in range(len(hands)):
        indices[row] = profile_index(hands[row])


def profiles_of(hands: Array) -> Array:
    indices = np.empty(hands.size, np.int64)
    _index(np.ascontiguousarray(hands).ravel(), indices)
    return indices.reshape(hands.shape)


def outcomes(hands: Array, discards: Array, samples: int) -> Array:
    """For each row of hands and their discards, the chance of each fine class: stages × rows × classes."""
    tally, streams = np.zeros((2, len(hands), FINE), np.float32), np.zeros(rng.STREAM_COUNT, np.uint64)
    hands, discards = (np.tile(each.astype(np.int64), samples // each.shape[1]) for each in (hands, discards))
    _count_draws(classes.load(), hands, discards, streams, tally)
    return tally / np.float32(hands.shape[1])


def matrices_for(discards: Array, samples: int) -> Array:
    hands = classes.load()[0].examples[0]
    thrown = discards[profiles_of(hands)]
    by_way = [outcomes(hands, thrown[..., way], samples) for way in range(WAYS)]
    return np.stack(by_way, axis=1).reshape(-1, FINE, FINE)


@functools.cache
def known_discards(kind: int) -> Array:
    """By profile and way. ADVISED are as the restriction "sound" has them, and COUNTED as that of the name."""
    table = classes.load()[0]
    discards = table.best.copy()
    if kind != BEST:
        discards[:, 1:USUAL] = (1 << table.thrown_first).cumsum(axis=1)
    if kind == COUNTED:
        np.copyto(discards[:, :USUAL], table.counted, where=table.counted > 0)
    return discards


def explains(kind: int, chances: Array, hands: Array) -> bool:
    """Whether those are the only discards that have a chance with these hands."""
    others = chances.copy()
    np.put_along_axis(others, known_discards(kind)[profiles_of(hands), :USUAL], 0, axis=1)
    return not others.any()


def discards_like(chances: Array, hands: Array) -> Array:
    """Discards for all hands, from the chances of each for one hand of each class.

    Another hand throws the cards that the advisor ranks alike. A mix of discards is spread over the hands of a class.
    """
    table, discards = classes.load()[0], known_discards(ADVISED)
    ranked = np.arange(DISCARD_CHOICES)[:, None] >> np.arange(HAND_SIZE) & 1
    by_rank = np.take_along_axis(chances, (1 << table.thrown_first[profiles_of(hands)]) @ ranked.T, axis=1)
    for size in range(1, HAND_SIZE):
        options = np.flatnonzero(np.equal(DISCARD_SIZES, size))  # the advisor's comes first
        if by_rank[:, options[1:]].any():
            discards, uniforms = discards.copy(), np.random.default_rng(size).random((len(discards), 1))
            totals = by_rank[:, options].cumsum(axis=1)[table.of_profile[0]]
            picks = options[(totals > uniforms * totals[:, -1:]).argmax(axis=1)]
            discards[:, size] = (ranked[picks] << table.thrown_first).sum(axis=1)
    return discards


def build() -> Array:
    all_draws = np.zeros(1, DRAWS)
    all_draws["matrices"] = [matrices_for(known_discards(kind), SAMPLES) for kind in KNOWN]
    return all_draws


@functools.cache
def load() -> Array:
    return cache.table(build, DRAWS)[0].matrices
