"""The fine classes of hand, 256 before the last draw and 256 after it, and the ways to draw to them.

Each lies within one of the named classes and one of each kind that policy files read, so that the solver and `trained`
play all its hands alike.
"""

import functools
from typing import Any

import numpy as np

from card_envs.engine import _cache as cache
from card_envs.engine.bits import count, has
from card_envs.engine.jit import Array, kernel, record_dtype
from card_envs.games.poker.abstraction import names
from card_envs.games.poker.cards import DECK_SIZE, DISCARD_CHOICES, DISCARD_SIZES, HAND_SIZE
from card_envs.games.poker.ranges import drawing
from card_envs.games.poker.ranges.classes import class_of
from card_envs.games.poker.ranking import tables, values
from card_envs.games.poker.ranking.lookup import (
    CHOOSE,
    PROFILES,
    discard_in,
    expected_value_in,
    profile_index,
    profile_of,
    strength_in,
)

FINE, EXAMPLES = 256, 512
USUAL = HAND_SIZE + 1  # the way to draw as many cards as suits the hand; the others are numbers of cards
WAYS = USUAL + 1
# By category. Strong hands play big pots, so they get more classes than their share of the deals.
IMPORTANCE = np.array([0.3, 1, 5, 9, 14, 25, 40, 60, 60])
# The worst and the best hand of each category: about its chance against one rival, and more for what it can bet.
HEADS_UP = (0, 0.25), (0.27, 0.72), (0.76, 0.9), (0.95, 1.05), (1.15, 1.2), (1.22, 1.27), (1.3, 1.4), (1.5, 1.5), (2, 2)
ENCODERS = "ranges", "draws"

# A leading 2 is the stage: before a hand's last draw, and after it. A profile is an index into the look-up tables.
CLASSES = record_dtype(
    [
        ("examples", np.int64, (2, FINE, EXAMPLES)),  # random hands, by rising strength
        ("shares", np.float64, (2, FINE)),
        ("named", np.int64, (2, FINE)),
        ("coarse", np.int64, (len(ENCODERS), 2, FINE)),  # the class that policy files read
        ("of_profile", np.uint8, (2, PROFILES)),
        ("best", np.int8, (PROFILES, WAYS)),  # the discard for each way to draw
        ("counted", np.int8, (PROFILES, USUAL)),  # the same under that restriction, or 0 where it allows none
        ("thrown_first", np.int8, (PROFILES, HAND_SIZE)),  # places: the advised ones from the lowest, then the rest
    ]
)
_STUDY = record_dtype(
    [
        ("worth", np.float64, DISCARD_CHOICES),
        ("coarse", np.int64, (len(ENCODERS), 2)),
        ("counted", np.int64, USUAL),
        ("profile", np.int64),
        ("draw", np.int64),
        ("spare", np.int64),
    ]
)


@kernel
def _list_hands(hands: Array, indices: Array) -> None:
    hand = tables.FIRST_HAND
    for row in range(len(hands)):
        hands[row], indices[row] = hand, profile_index(hand)
        hand = tables.next_hand(hand)


@kernel
def _study(all_tables: Array, payoffs: Array, hands: Array, sums: Array, numbers: Array, studies: Array) -> None:
    tables.sum_subsets(all_tables[0], payoffs, sums, numbers)
    for row in range(len(hands)):
        hand, study = hands[row], studies[row]
        profile = study.profile = profile_of(all_tables[0], hand)
        tables.value_discards(all_tables[0], hand, sums, numbers, study.worth[:])
        study.draw, study.spare = drawing.best_draw(hand)
        for stage in range(2):
            study.coarse[0, stage] = class_of(profile, stage == 1)
            study.coarse[1, stage] = drawing.class_of(hand, strength_in(profile), stage == 1)
        discards = drawing.discards_of(hand, strength_in(profile))
        for discard in range(DISCARD_CHOICES):
            study.counted[count(discard)] += discard * has(discards, discard)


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
    hands, studies = all_hands[firsts], np.zeros(len(firsts), _STUDY)
    scratch = np.zeros(tables.SUBSETS), np.zeros(DISCARD_CHOICES, np.int64)
    _study(tables.load(), values.along_categories(HEADS_UP), hands, *scratch, studies)
    profiles: Any = studies["profile"]
    strengths, discards, expected = (
        np.asarray(read(profiles)) for read in (strength_in, discard_in, expected_value_in)
    )
    worth, coarse, named = studies["worth"], studies["coarse"], names.name_hands(strengths, studies["draw"])

    sizes = np.equal(DISCARD_SIZES, np.arange(USUAL)[:, None])
    best = np.column_stack([*(np.where(fits, worth, -1).argmax(axis=1) for fits in sizes), worth.argmax(axis=1)])
    best[:, 1] = np.where(named[0] < len(names.DRAWS), 1 << studies["spare"], best[:, 1])
    advised = discards[:, None] >> np.arange(HAND_SIZE) & 1
    table.best[indices], table.thrown_first[indices] = best, np.argsort(-8 * advised - np.arange(HAND_SIZE), axis=1)
    table.counted[indices] = studies["counted"]

    for stage, merits in enumerate([expected, strengths]):
        keys = ((named[stage] * FINE + coarse[:, 0, stage]) * FINE + coarse[:, 1, stage]) * WAYS + advised.sum(
            axis=1
        ) * (stage == 0)
        groups = _split(keys, strengths, counts * IMPORTANCE[values.categories()[strengths]])
        groups.sort(key=lambda rows: np.average(merits[rows], weights=counts[rows]))
        for number, rows in enumerate(groups):
            table.of_profile[stage, indices[rows]], table.shares[stage, number] = number, counts[rows].sum() / size
            table.named[stage, number], table.coarse[:, stage, number] = (
                named[stage, rows[0]],
                coarse[rows[0], :, stage],
            )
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


def read_by(encoder: str) -> Array:
    """By stage, the encoder's class for each fine one."""
    return load()[0].coarse[ENCODERS.index(encoder)]
