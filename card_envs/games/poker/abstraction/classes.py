"""The fine classes of hand, 256 before the last draw and 256 after it, and the ways to draw to them.

Each lies within one of the named classes and one of those that policy files read, so that the solver and `trained`
play all its hands alike.
"""

import functools

import numpy as np

from card_envs.engine import _cache as cache
from card_envs.engine.bits import members
from card_envs.engine.jit import Array, kernel, record_dtype
from card_envs.games.poker.abstraction import names
from card_envs.games.poker.cards import DECK_SIZE, DISCARD_CHOICES, DISCARD_SIZES, HAND_SIZE, RANKS
from card_envs.games.poker.ranges.classes import class_of
from card_envs.games.poker.ranking import tables, values
from card_envs.games.poker.ranking.lookup import (
    CHOOSE,
    PROFILES,
    discard_in,
    expected_value_in,
    profile_index,
    strength_in,
)

FINE, EXAMPLES = 256, 512
USUAL = HAND_SIZE + 1  # the way to draw as many cards as suits the hand; the others are numbers of cards
WAYS = USUAL + 1
# By category. Strong hands play big pots, so they get more classes than their share of the deals.
IMPORTANCE = np.array([0.3, 1, 5, 9, 14, 25, 40, 60, 60])
# The worst and the best hand of each category: about its chance against one rival, and more for what it can bet.
HEADS_UP = (0, 0.25), (0.27, 0.72), (0.76, 0.9), (0.95, 1.05), (1.15, 1.2), (1.22, 1.27), (1.3, 1.4), (1.5, 1.5), (2, 2)
STRAIGHTS = [0b11111 << top for top in range(len(RANKS) - 4)] + [0b1111 << 9 | 1]

# A leading 2 is the stage: before a hand's last draw, and after it. A profile is an index into the look-up tables.
CLASSES = record_dtype(
    [
        ("examples", np.int64, (2, FINE, EXAMPLES)),  # random hands, by rising strength
        ("shares", np.float64, (2, FINE)),
        ("named", np.int64, (2, FINE)),
        ("coarse", np.int64, (2, FINE)),  # the class that policy files read
        ("of_profile", np.uint8, (2, PROFILES)),
        ("best", np.int8, (PROFILES, WAYS)),  # the discard for each way to draw
        (
            "thrown_first",
            np.int8,
            (PROFILES, HAND_SIZE),
        ),  # places: the advised discard's from the lowest, then the rest
    ]
)


@kernel
def _list_hands(hands: Array, indices: Array) -> None:
    hand = tables.FIRST_HAND
    for row in range(len(hands)):
        hands[row], indices[row] = hand, profile_index(hand)
        hand = tables.next_hand(hand)


@kernel
def _study(
    all_tables: Array, payoffs: Array, hands: Array, sums: Array, numbers: Array, worth: Array, coarse: Array
) -> None:
    tables.sum_subsets(all_tables[0], payoffs, sums, numbers)
    for row in range(len(hands)):
        tables.value_discards(all_tables[0], hands[row], sums, numbers, worth[row])
        for stage in range(2):
            coarse[stage, row] = class_of(all_tables[0].profiles[profile_index(hands[row])], stage == 1)


def _draws(cards: Array) -> tuple[Array, Array]:
    """Each hand's kind of draw, and the place of the card that is in its way."""
    outs = np.zeros((2, HAND_SIZE, len(cards)), int)
    for place in range(HAND_SIZE):
        kept = np.delete(cards, place, axis=1)
        ranks = np.bitwise_or.reduce(1 << (kept >> 2), axis=1)
        missing = [(straight & ~ranks) * (np.bitwise_count(straight & ranks) == 4) for straight in STRAIGHTS]
        outs[:, place] = np.bitwise_count(np.bitwise_or.reduce(missing)), (kept & 3 == kept[:, :1] & 3).all(axis=1)
    kinds = np.where(outs[1], names.FLUSH + (outs[0] > 0), outs[0])[::-1]  # of equal draws, throw the lowest card
    return kinds.max(axis=0), HAND_SIZE - 1 - kinds.argmax(axis=0)


def _split(keys: Array, strengths: Array, weights: Array) -> list[Array]:
    """Groups of rows with equal keys. The heaviest is halved by strength until there are FINE."""

    def heft(rows: Array) -> float:
        return weights[rows].sum() * (strengths[rows[0]] < strengths[rows[-1]])

    order = np.argsort(strengths, kind="stable")
    groups = [order[keys[order] == key] for key in np.unique(keys)]
    hefts = list(map(heft, groups))
    while len(groups) < FINE:
        rows = groups.pop(heaviest := int(np.argmax(hefts)))
        cuts, below = np.flatnonzero(np.diff(strengths[rows])), weights[rows].cumsum()
        halves = np.split(rows, [cuts[np.abs(below[cuts] - hefts.pop(heaviest) / 2).argmin()] + 1])
        groups, hefts = groups + halves, hefts + list(map(heft, halves))
    return groups


def build() -> Array:
    all_classes, size = np.zeros(1, CLASSES), CHOOSE[HAND_SIZE, DECK_SIZE]
    table, generator = all_classes[0], np.random.default_rng(0)
    all_hands, all_indices = np.empty((2, size), np.int64)
    _list_hands(all_hands, all_indices)
    indices, firsts, counts = np.unique(all_indices, return_index=True, return_counts=True)
    hands, profiles = all_hands[firsts], tables.load()[0].profiles[indices].astype(np.int64)
    worth, coarse = np.empty((len(hands), DISCARD_CHOICES)), np.empty((2, len(hands)), np.int64)
    scratch = np.zeros(tables.SUBSETS), np.zeros(DISCARD_CHOICES, np.int64)
    _study(tables.load(), values.along_categories(HEADS_UP), hands, *scratch, worth, coarse)
    strengths, discards, expected = (
        np.asarray(read(profiles)) for read in (strength_in, discard_in, expected_value_in)
    )
    draws, spare = _draws(np.array([members(hand) for hand in hands.tolist()]))
    named = names.name_hands(strengths, draws)

    sizes = np.equal(DISCARD_SIZES, np.arange(USUAL)[:, None])
    best = np.column_stack([*(np.where(fits, worth, -1).argmax(axis=1) for fits in sizes), worth.argmax(axis=1)])
    best[:, 1] = np.where(named[0] < len(names.DRAWS), 1 << spare, best[:, 1])
    advised = discards[:, None] >> np.arange(HAND_SIZE) & 1
    table.best[indices], table.thrown_first[indices] = best, np.argsort(-8 * advised - np.arange(HAND_SIZE), axis=1)

    for stage, merits in enumerate([expected, strengths]):
        keys = (named[stage] * FINE + coarse[stage]) * WAYS + advised.sum(axis=1) * (stage == 0)
        groups = _split(keys, strengths, counts * IMPORTANCE[values.categories()[strengths]])
        groups.sort(key=lambda rows: np.average(merits[rows], weights=counts[rows]))
        for number, rows in enumerate(groups):
            table.of_profile[stage, indices[rows]], table.shares[stage, number] = number, counts[rows].sum() / size
            table.named[stage, number], table.coarse[stage, number] = named[stage, rows[0]], coarse[stage, rows[0]]
        ranked = np.lexsort([strengths[np.searchsorted(indices, all_indices)], table.of_profile[stage, all_indices]])
        places = (np.arange(EXAMPLES) + generator.random((FINE, EXAMPLES))) / EXAMPLES  # stratified
        starts = table.shares[stage].cumsum() - table.shares[stage]
        table.examples[stage] = all_hands[
            ranked[((starts[:, None] + places * table.shares[stage, :, None]) * size).astype(int)]
        ]
    return all_classes


@functools.cache
def load() -> Array:
    """An array of one record, as kernels take it."""
    return cache.table(build, CLASSES)
