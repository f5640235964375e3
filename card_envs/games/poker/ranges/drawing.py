"""The classes of hand that know draws, and a discard for each number of cards.

Policy files are trained on these, so they never change.
"""

from itertools import combinations

import numpy as np

from card_envs.engine.bits import count, lowest
from card_envs.engine.jit import rule
from card_envs.games.poker.cards import HAND_SIZE, RANKS
from card_envs.games.poker.ranking.hands import STRENGTHS

CLASSES = 64
QUEEN_HIGH, ACE_HIGH, TWOS, EIGHTS, TENS, QUEENS, TWO_PAIR, STRAIGHT = 247, 785, 1278, 2598, 3038, 3478, 4138, 5854
_PAIRS = [TWOS + 220 * rank for rank in range(len(RANKS))]
_WITH_AN_ACE = [pair + 165 for pair in _PAIRS[:-1]]
# The least strength of each class of made hands: while a draw is to come, and after the last.
BEFORE = [
    1, 122, QUEEN_HIGH, 317, 456, 526, 666, ACE_HIGH, 910, 994, 1114, *_PAIRS, *_WITH_AN_ACE,
    TWO_PAIR, 4248, 4446, 4633, 4743, 4864, 4996, 5260, 5524, 5722, 5788, STRAIGHT, 5860, 5864, 6648, 7141,
]  # fmt: skip
AFTER = [
    1, 122, QUEEN_HIGH, 456, ACE_HIGH, 910, 1114, *_PAIRS, *_WITH_AN_ACE[-3:], 4038, 4083,
    TWO_PAIR, 4171, 4248, 4303, 4369, 4446, 4534, 4633, 4743, 4820, 4864, 4930, 4974,
    4996, 5128, 5260, 5326, 5392, 5458, 5524, 5590, 5656, 5722, 5788,
    STRAIGHT, 5857, 5860, 5862, 5864, 6110, 6319, 6648, 6977, 7141, 7189, 7225, 7261, 7297, 7405,
]  # fmt: skip
# The classes of draws come first: the kind, the least strength and the first too high. Later rows override earlier.
NO_DRAW, INSIDE, OPEN, FLUSH, BOTH = range(5)
DRAWS = [
    (INSIDE, 1, QUEEN_HIGH), (INSIDE, QUEEN_HIGH, ACE_HIGH), (OPEN, 1, TWOS), (OPEN, QUEEN_HIGH, TWOS),
    (FLUSH, 1, TWOS), (FLUSH, ACE_HIGH, TWOS), (BOTH, 1, TWOS), (OPEN, TWOS, TENS), (OPEN, TENS, TWO_PAIR),
    (FLUSH, TWOS, EIGHTS), (FLUSH, EIGHTS, QUEENS), (FLUSH, QUEENS, TWO_PAIR),
]  # fmt: skip


def _classes() -> tuple[np.ndarray, np.ndarray]:
    """By stage and strength, and below two pair by kind of draw. One table wouldn't fit a GPU's constant memory."""
    before, after = (np.searchsorted(sorted(least), range(STRENGTHS + 1), "right") - 1 for least in (BEFORE, AFTER))
    made = np.array([len(DRAWS) + before, after], np.int8)
    drawing = np.tile(made[0, :TWO_PAIR], (BOTH + 1, 1))
    for number, (kind, first, end) in enumerate(DRAWS):
        drawing[[kind, BOTH if kind == FLUSH else kind], first:end] = number
    return made, drawing


def _straight_draws() -> np.ndarray:
    """By the set of four cards' ranks: how many ranks would complete a straight."""
    table = np.zeros(1 << len(RANKS), np.int8)
    for straight in [range(top, top + HAND_SIZE) for top in range(len(RANKS) - 4)] + [(0, 9, 10, 11, 12)]:
        for ranks in combinations(straight, HAND_SIZE - 1):
            table[sum(1 << rank for rank in ranks)] += 1
    return table


(_MADE, _DRAWING), _STRAIGHT_DRAWS = _classes(), _straight_draws()
_ONE_SUIT = int("0001" * len(RANKS), 2)


@rule
def best_draw(hand: int) -> tuple[int, int]:
    """Its kind, and the place of the card that is in its way."""
    ranks = paired = best = spare = 0
    cards = hand
    for _ in range(HAND_SIZE):
        rank, cards = 1 << (lowest(cards) >> 2), cards & (cards - 1)
        ranks, paired = ranks | rank, paired | ranks & rank
    cards = hand
    for place in range(HAND_SIZE):
        card, cards = lowest(cards), cards & (cards - 1)
        kept, kind = hand ^ 1 << card, int(_STRAIGHT_DRAWS[ranks & ~(1 << (card >> 2) & ~paired) & 0x1FFF])
        if kept & _ONE_SUIT << (lowest(kept) & 3) == kept:
            kind = FLUSH + (kind > 0)
        if kind >= best:
            best, spare = kind, place
    return best, spare


@rule
def class_of(hand: int, strength: int, final: bool) -> int:
    if final or hand == 0 or strength >= TWO_PAIR:
        return int(_MADE[int(final or hand == 0), strength])  # only once, since a GPU keeps a copy for each use
    return int(_DRAWING[best_draw(hand)[0], strength])


@rule
def discards_of(hand: int, strength: int) -> int:
    """As a set of actions: the lowest few of the unmatched cards, or for one card the card in the way of a draw."""
    cards, unmatched = hand, 0
    for place in range(HAND_SIZE if hand and strength < STRAIGHT else 0):
        unmatched |= int(count(hand & 0b1111 << (lowest(cards) & ~3)) == 1) << place
        cards &= cards - 1
    discards = 1
    while count(unmatched) > 1:
        discards, unmatched = discards | 1 << unmatched, unmatched & (unmatched - 1)
    if unmatched and strength < TWO_PAIR:
        kind, spare = best_draw(hand)
        if kind > (NO_DRAW if strength < TWOS else INSIDE):
            unmatched = 1 << spare
    return discards | 1 << unmatched
