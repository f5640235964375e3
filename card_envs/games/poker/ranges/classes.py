"""The 64 classes of hand. Policy files are trained on these numbers, so they never change."""

import numpy as np

from card_envs.engine.bits import count
from card_envs.engine.jit import rule
from card_envs.games.poker.ranking.hands import STRENGTHS
from card_envs.games.poker.ranking.lookup import discard_in, expected_value_in, strength_in

# Hands that haven't been made, while a draw is to come: the cards that the advisor draws, and the least expected value.
DRAWS = {
    "nothing": (5, 0.0),
    "one low card": (4, 0.0),
    "one high card": (4, 0.163),
    "an ace": (4, 0.171),
    "two cards": (3, 0.0),
    "two high cards": (3, 0.174),
    "three-card draw": (2, 0.0),
    "weakest draw": (1, 0.0),
    "weak draw": (1, 0.2),
    "fair draw": (1, 0.22),
    "good draw": (1, 0.24),
    "best draw": (1, 0.27),
}
# All other hands, by the least strength.
MADE = {
    **{"jack high": 1, "queen high": 247, "king high": 456, "ace high": 785, "ace-king high": 1114},
    **{rank * 2: 1278 + 220 * place for place, rank in enumerate("23456789TJQK")},
    **{"KK, ace": 3863, "AA": 3918, "AA, king": 4083},
    **{"threes up": 4138, "sixes up": 4204, "eights up": 4303, "nines up": 4369, "tens up": 4446},
    **{"jacks up": 4534, "queens up": 4633, "kings up": 4743, "aces up": 4864, "aces and nines": 4941},
    **{rank * 3: 4996 + 66 * "23456789TJQKA".index(rank) for rank in "2468TJQKA"},
    **{"low straight": 5854, "8 straight": 5857, "J straight": 5860, "K straight": 5862},
    **{"low flush": 5864, "Q flush": 6110, "A flush": 6648, "AK flush": 6977},
    **{"twos full": 7141, "sixes full": 7189, "tens full": 7237, "kings full": 7273, "quads or better": 7297},
}
NAMES = (*DRAWS, *MADE)
"""From weak to strong. A made class runs up to the next one: "222" includes three threes."""
CLASSES = len(NAMES)
FIRST_MADE = len(DRAWS)

_DRAW_COUNTS, _DRAW_VALUES = (np.array(column) for column in zip(*DRAWS.values(), strict=True))
_BY_STRENGTH = (FIRST_MADE - 1 + np.searchsorted([*MADE.values()], range(STRENGTHS + 1), "right")).astype(np.int8)
_LOWEST_PAIR, _LOWEST_TWO_PAIR = MADE["22"], MADE["threes up"]


@rule
def classify(strength: int, advised_count: int, expected_value: float, final: bool) -> int:
    """`final` says that no draw is to come."""
    found = int(_BY_STRENGTH[strength])
    if not final and strength < (_LOWEST_TWO_PAIR if advised_count == 1 else _LOWEST_PAIR):
        for draw in range(FIRST_MADE):
            if _DRAW_COUNTS[draw] == advised_count and _DRAW_VALUES[draw] <= expected_value:
                found = draw
    return found


@rule
def class_of(profile: int, final: bool) -> int:
    return classify(strength_in(profile), count(discard_in(profile)), expected_value_in(profile), final)
