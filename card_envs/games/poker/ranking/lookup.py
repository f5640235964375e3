"""Look-ups that rank a hand or advise on it in a few instructions. `tables.py` builds what they read."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np

from card_envs.engine.bits import count, lowest
from card_envs.engine.jit import Record, record_dtype, rule
from card_envs.games.poker.cards import DECK_SIZE, HAND_SIZE, RANKS
from card_envs.games.poker.ranking.hands import CATEGORIES, STRENGTHS

# Any five of these, none more than four times, have a sum of their own.
RANK_KEYS = (0, 1, 5, 22, 94, 312, 992, 2422, 5624, 12522, 19998, 43258, 79415)
RANK_SUMS = 4 * RANK_KEYS[-1] + RANK_KEYS[-2] + 1

# A hand's key is the sum of its cards' keys: the sum of the ranks below bit 32, and four bits a suit above it.
CARD_KEYS = np.array([RANK_KEYS[card >> 2] + (1 << (32 + 4 * (card & 3))) for card in range(DECK_SIZE)], np.int64)
RANK_PART = 0xFFFF_FFFF
THREE_MORE_OF_EACH_SUIT = 0x3333 << 32
EIGHT_OF_A_SUIT = 0x8888 << 32

CHOOSE = np.array([[math.comb(n, k) for n in range(DECK_SIZE + 1)] for k in range(HAND_SIZE + 1)], np.int32)


def _number_suits(what_matters: Callable[[tuple[int, ...]], object]) -> np.ndarray:
    """A number for each sequence of five suits, the same for those that agree in what matters."""
    patterns = [what_matters(suits) for suits in product(range(4), repeat=HAND_SIZE)]
    numbers = {pattern: number for number, pattern in enumerate(dict.fromkeys(patterns))}
    return np.array([numbers[pattern] for pattern in patterns], np.int32)


# Hands that are sure to get the same advice share a `profile_index`.
# Without a pair, it matters which cards share a suit. With one, the advisor heeds suits only if four cards share one.
_SHARED_SUITS = _number_suits(lambda suits: tuple(suits.index(suit) for suit in suits))
_FOUR_FLUSHES = _number_suits(lambda suits: tuple(suits.count(suit) == 4 for suit in suits))
SUIT_PATTERNS = np.array([_SHARED_SUITS, _FOUR_FLUSHES], np.uint8)
UNPAIRED_RANKS = math.comb(len(RANKS), HAND_SIZE)
ANY_RANKS = math.comb(len(RANKS) + HAND_SIZE - 1, HAND_SIZE)
PATTERNS = int(_SHARED_SUITS.max()) + 1
UNPAIRED_PROFILES = PATTERNS * UNPAIRED_RANKS
PROFILES = UNPAIRED_PROFILES + (int(_FOUR_FLUSHES.max()) + 1) * ANY_RANKS


def _place_key(place: int, card: int) -> int:
    rank, suit = divmod(card, 4)
    numbers = math.comb(rank, place + 1), math.comb(rank + place, place + 1), suit << 2 * (HAND_SIZE - 1 - place)
    return numbers[0] | numbers[1] << 16 | numbers[2] << 32


# Summed over a sorted hand, these give three 16-bit numbers: of its ranks if unpaired, of any ranks, and of its suits.
PLACE_KEYS = np.array([[_place_key(place, card) for card in range(DECK_SIZE)] for place in range(HAND_SIZE)], np.int64)
ONE_BIT_A_RANK = sum(1 << 4 * rank for rank in range(len(RANKS)))

# A profile packs all that the table needs to know of a hand into 32 bits: strength, advised discard, expected value.
STRENGTH_BITS, DISCARD_BITS, VALUE_BITS = 13, 5, 14
VALUE_STEPS = (1 << VALUE_BITS) - 1

TABLES = record_dtype(
    [
        ("payoffs", np.float64, STRENGTHS + 1),
        # Only the distinct profiles of each five ranks are kept, so that they stay in the processor's cache.
        ("profiles", np.uint32, 20_000),
        ("variants", np.uint8, 128 * PATTERNS),  # in rows: by pattern of suits, which of those a hand has
        ("starts", np.uint16, (ANY_RANKS, 2)),  # by ranks: of their profiles, and of their row of variants
        ("unsuited", np.uint16, RANK_SUMS),  # the strength for a sum of rank keys
        ("suited", np.uint16, STRENGTHS + 1),  # the strength of the same ranks in one suit
        ("categories", np.uint8, STRENGTHS + 1),
        ("category_starts", np.int32, len(CATEGORIES) + 1),
    ]
)


@rule
def strength_of_key(tables: Record, key: int) -> int:
    strength = tables.unsuited[key & RANK_PART]
    if (key + THREE_MORE_OF_EACH_SUIT) & EIGHT_OF_A_SUIT:
        return tables.suited[strength]
    return strength


@rule
def numbers_of(hand: int) -> tuple[int, int, int]:
    """The three of PLACE_KEYS."""
    key = 0
    for place in range(HAND_SIZE):
        key += PLACE_KEYS[place, lowest(hand)]
        hand &= hand - 1
    return key & 0xFFFF, key >> 16 & 0xFFFF, key >> 32 & 0xFFFF


@rule
def profile_index(hand: int) -> int:
    (unpaired, ranks, suits), merged = numbers_of(hand), hand | hand >> 1
    if count((merged | merged >> 2) & ONE_BIT_A_RANK) < HAND_SIZE:
        return UNPAIRED_PROFILES + int(SUIT_PATTERNS[1, suits]) * ANY_RANKS + ranks
    return int(SUIT_PATTERNS[0, suits]) * UNPAIRED_RANKS + unpaired


@rule
def profile_of(tables: Record, hand: int) -> int:
    _, ranks, suits = numbers_of(hand)
    variant = tables.variants[tables.starts[ranks, 1] + int(SUIT_PATTERNS[0, suits])]
    return tables.profiles[tables.starts[ranks, 0] + int(variant)]


@rule
def pack_profile(strength: int, discard: int, value: float) -> int:
    return strength | discard << STRENGTH_BITS | int(value * VALUE_STEPS + 0.5) << (STRENGTH_BITS + DISCARD_BITS)


@rule
def strength_in(profile: int) -> int:
    return profile & ((1 << STRENGTH_BITS) - 1)


@rule
def discard_in(profile: int) -> int:
    return (profile >> STRENGTH_BITS) & ((1 << DISCARD_BITS) - 1)


@rule
def expected_value_in(profile: int) -> float:
    return (profile >> (STRENGTH_BITS + DISCARD_BITS)) * (1 / VALUE_STEPS)
