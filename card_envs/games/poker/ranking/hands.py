"""The ranking of five-card hands."""

import functools
from collections import Counter
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

from card_envs.games.poker.cards import HAND_SIZE, RANKS, Cards, parse_hand

CATEGORIES = (
    "high card",
    "pair",
    "two pair",
    "three of a kind",
    "straight",
    "flush",
    "full house",
    "four of a kind",
    "straight flush",
)
SHORT_CATEGORIES = ("high", "pair", "2pair", "trips", "str", "flush", "full", "quads", "sf")
HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH = range(len(CATEGORIES))
STRENGTHS = 7462

Shape = tuple[tuple[int, ...], bool]
"""All that matters about a hand: its ranks, ace (0) first, and whether it is of one suit."""

_BY_GROUP_SIZES: dict[tuple[int, ...], int] = {
    (1, 1, 1, 1, 1): HIGH_CARD,
    (2, 1, 1, 1): PAIR,
    (2, 2, 1): TWO_PAIR,
    (3, 1, 1): TRIPS,
    (3, 2): FULL_HOUSE,
    (4, 1): QUADS,
}
_WHEEL = tuple(RANKS.index(rank) for rank in "A5432")
_RANK_WORDS = ("ace", "king", "queen", "jack", "ten", "nine", "eight", "seven", "six", "five", "four", "three", "two")
_TITLES = (
    "{0} high",
    "pair of {0s}",
    "two pair, {0s} and {1s}",
    "three {0s}",
    "straight, {0} high",
    "flush, {0} high",
    "full house, {0s} over {1s}",
    "four {0s}",
    "straight flush, {0} high",
)


class Hand(NamedTuple):
    strength: int
    """1 to 7462. The higher wins."""
    category: str
    title: str
    """As a dealer would say it: "two pair, kings and fours"."""


def classify(shape: Shape) -> tuple[int, tuple[int, ...]]:
    """The category, and the ranks that break ties within it, in the order in which they count."""
    ranks, suited = shape
    deciding, sizes = zip(*Counter(ranks).most_common(), strict=True)
    if len(deciding) == HAND_SIZE and (ranks[-1] - ranks[0] == HAND_SIZE - 1 or ranks == _WHEEL):
        return STRAIGHT_FLUSH if suited else STRAIGHT, (ranks[1] if ranks == _WHEEL else ranks[0],)
    return FLUSH if suited else _BY_GROUP_SIZES[sizes], deciding


@functools.cache
def strengths() -> dict[Shape, int]:
    """Every shape with its strength, weakest first."""

    def merit(shape: Shape) -> tuple[int, list[int]]:
        category, deciding = classify(shape)
        return category, [-rank for rank in deciding]

    all_ranks = list(combinations_with_replacement(range(len(RANKS)), HAND_SIZE))
    shapes = [(ranks, False) for ranks in all_ranks if len(set(ranks)) > 1]
    shapes += [(ranks, True) for ranks in all_ranks if len(set(ranks)) == HAND_SIZE]
    return {shape: strength for strength, shape in enumerate(sorted(shapes, key=merit), start=1)}


@functools.cache
def _hand(shape: Shape) -> Hand:
    category, deciding = classify(shape)
    words = [_RANK_WORDS[rank] for rank in deciding]
    plurals = {f"{place}s": word + ("es" if word == "six" else "s") for place, word in enumerate(words)}
    return Hand(strengths()[shape], CATEGORIES[category], _TITLES[category].format(*words, **plurals))


def rank_cards(cards: Sequence[int]) -> Hand:
    """Rank five sorted card numbers."""
    return _hand((tuple([card >> 2 for card in cards]), len({card & 3 for card in cards}) == 1))


def evaluate_hand(cards: Cards) -> Hand:
    """Rank five cards.

    >>> evaluate_hand("As Ks Qs Js Ts")
    Hand(strength=7462, category='straight flush', title='straight flush, ace high')
    """
    return rank_cards(parse_hand(cards))
