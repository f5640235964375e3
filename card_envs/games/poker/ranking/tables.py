"""The look-up tables, among them the exact advice for every hand.

They ship ready-made, so that no first game waits for them. After a change to what `build` makes, call `save`.
"""

import functools
import io
from pathlib import Path
from typing import Any

import numpy as np

from card_envs._util.files import write_atomically
from card_envs.engine.bits import count, lowest
from card_envs.engine.jit import Array, Record, kernel, rule
from card_envs.games.poker.cards import DECK_SIZE, DISCARD_CHOICES, HAND_SIZE
from card_envs.games.poker.ranking import hands, values
from card_envs.games.poker.ranking.lookup import (
    ANY_RANKS,
    CARD_KEYS,
    CHOOSE,
    PATTERNS,
    RANK_KEYS,
    SUIT_PATTERNS,
    TABLES,
    numbers_of,
    pack_profile,
    strength_of_key,
)

FILE = Path(__file__).with_suffix(".npz")
ALL_PLACES = DISCARD_CHOICES - 1
FIRST_HAND = (1 << HAND_SIZE) - 1  # for `next_hand`
SUBSETS = int(CHOOSE[:, DECK_SIZE].sum())  # of up to five cards


@rule
def next_hand(hand: int) -> int:
    """The next larger number with as many bits set."""
    carried = hand + (hand & -hand)
    return carried | ((hand ^ carried) >> (lowest(hand) + 2))


@rule
def number_subsets(tables: Record, hand: int, numbers: Array) -> int:
    """Give each subset of the hand its number among all sets of up to five cards. Returns the hand's strength."""
    key = 0
    for place in range(HAND_SIZE):
        card = lowest(hand)
        hand &= hand - 1
        key += CARD_KEYS[card]
        for subset in range(1 << place):
            size = count(subset)
            numbers[subset | 1 << place] = numbers[subset] + CHOOSE[size, DECK_SIZE] + CHOOSE[size + 1, card]
    return strength_of_key(tables, key)


@rule
def sum_subsets(tables: Record, payoffs: Array, sums: Array, numbers: Array) -> None:
    """Sum the payoffs of all hands that contain each set of up to five cards."""
    hand = FIRST_HAND
    while hand < 1 << DECK_SIZE:
        payoff = payoffs[number_subsets(tables, hand, numbers)]
        for kept in range(DISCARD_CHOICES):
            sums[numbers[kept]] += payoff
        hand = next_hand(hand)


@rule
def value_discards(tables: Record, hand: int, sums: Array, numbers: Array, values: Array) -> int:
    """Write each discard's mean payoff, by taking out the hands that hold a thrown card. Returns the strength."""
    strength = number_subsets(tables, hand, numbers)
    for discard in range(DISCARD_CHOICES):
        values[discard] = sums[numbers[ALL_PLACES ^ discard]]
    for place in range(HAND_SIZE):  # inclusion–exclusion, a card at a time
        for discard in range(DISCARD_CHOICES):
            if discard & 1 << place:
                values[discard] -= values[discard ^ 1 << place]
    for discard in range(DISCARD_CHOICES):
        values[discard] /= CHOOSE[count(discard), DECK_SIZE - HAND_SIZE]
    return strength


@kernel
def fill_profiles(all_tables: Array, sums: Array, numbers: Array, values: Array, profiles: Array) -> None:
    """By ranks and pattern of suits."""
    tables = all_tables[0]
    sum_subsets(tables, tables.payoffs, sums, numbers)
    hand = FIRST_HAND
    while hand < 1 << DECK_SIZE:
        _, ranks, suits = numbers_of(hand)
        index = ranks, SUIT_PATTERNS[0, suits]
        if profiles[index] == 0:
            strength, best = value_discards(tables, hand, sums, numbers, values), 0
            for discard in range(DISCARD_CHOICES):
                best = discard if values[discard] > values[best] else best
            profiles[index] = pack_profile(strength, best, values[best])
        hand = next_hand(hand)


def _write_distinct(tables: Record, profiles: Array) -> None:
    kept: list[int] = []
    rows: dict[tuple[int, ...], int] = {}
    for ranks, by_suits in enumerate(profiles.tolist()):
        distinct = list(dict.fromkeys(filter(None, by_suits)))  # 0 is for suits that these ranks can't have
        variants = tuple(distinct.index(profile) if profile else 0 for profile in by_suits)
        tables["starts"][ranks] = len(kept), rows.setdefault(variants, len(rows) * PATTERNS)
        kept += distinct
    tables["profiles"][: len(kept)], tables["variants"][: len(rows) * PATTERNS] = kept, np.ravel(list(rows))


def build() -> Array:
    all_tables = np.zeros(1, TABLES)
    tables = all_tables[0]
    strengths = hands.strengths()
    for (ranks, suited), strength in strengths.items():
        if suited:
            tables["suited"][strengths[ranks, False]] = strength
        else:
            tables["unsuited"][sum(RANK_KEYS[rank] for rank in ranks)] = strength
    tables["payoffs"] = values.default_payoffs()
    tables["categories"] = values.categories()
    tables["category_starts"] = np.cumsum([1, *np.bincount(values.categories()[1:])])
    scratch = np.zeros(SUBSETS), np.zeros(DISCARD_CHOICES, np.int64), np.empty(DISCARD_CHOICES)
    fill_profiles(all_tables, *scratch, profiles := np.zeros((ANY_RANKS, PATTERNS), np.uint32))
    _write_distinct(tables, profiles)
    return all_tables


def save() -> None:
    built: Any = build()
    np.savez_compressed(content := io.BytesIO(), **{name: built[name] for name in built.dtype.names})
    write_atomically(FILE, content.getvalue())


@functools.cache
def load() -> Array:
    all_tables = np.zeros(1, TABLES)
    with np.load(FILE) as fields:
        for name in fields:
            all_tables[name] = fields[name]
    return all_tables
