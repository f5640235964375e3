"""The classes of hand that a solution is shown in. Unlike those that policy files read, they may change."""

import numpy as np

from card_envs.engine.jit import Array
from card_envs.games.poker.cards import RANKS
from card_envs.games.poker.ranges.drawing import BOTH, FLUSH, INSIDE, OPEN
from card_envs.games.poker.ranking import hands

# Each runs from this hand, with an s if it is suited, up to the next class: "222" includes three threes.
MADE = {
    **{"ten high": "75432", "jack high": "J5432", "queen high": "Q5432", "queen-ten high": "QT432"},
    **{"king high": "K5432", "king-ten high": "KT432", "king-queen high": "KQ432", "ace high": "A6432"},
    **{"ace-jack high": "AJ432", "ace-queen high": "AQ432", "ace-king high": "AK432"},
    **{
        name: pair + kickers
        for pair in (rank * 2 for rank in "23456789TJQK")
        for lowest in ["2345".replace(pair[0], "")]
        for name, kickers in {pair: lowest[:3], f"{pair}, ace": f"A{lowest[:2]}"}.items()
    },
    **{"AA": "AA432", "AA, queen": "AAQ32", "AA, king": "AAK32"},
    **{"threes up": "43322", "fives up": "55322", "sevens up": "77322", "eights up": "88322", "nines up": "99322"},
    **{"tens up": "TT322", "jacks up": "JJ322", "queens up": "QQ322", "kings up": "KK322", "kings and nines": "KK992"},
    **{"aces up": "AA322", "aces and eights": "AA882", "aces and queens": "AAQQ2"},
    **{"222": "43222"},
    **{rank * 3: f"{rank * 3}32" for rank in "46789TJQKA"},
    **{"low straight": "A5432", "8 straight": "87654", "J straight": "JT987", "K straight": "KQJT9"},
    **{"low flush": "75432s", "Q flush": "Q5432s", "K flush": "K5432s", "A flush": "A6432s", "AK flush": "AK432s"},
    **{"twos full": "33222", "sixes full": "66622", "nines full": "99922", "queens full": "QQQ22"},
    **{"quads": "32222", "JJJJ or better": "JJJJ2"},
}
# While a draw is to come, hands with a second future are set apart: the draw, and the weakest and the first too strong
# of the classes that they would otherwise be in. A later row takes its hands from the earlier ones.
DRAWS = {
    "inside draw": (INSIDE, "ten high", "queen high"),
    "high inside draw": (INSIDE, "queen high", "ace high"),
    "straight draw": (OPEN, "ten high", "22"),
    "high straight draw": (OPEN, "queen high", "22"),
    "flush draw": (FLUSH, "ten high", "22"),
    "ace flush draw": (FLUSH, "ace high", "22"),
    "straight flush draw": (BOTH, "ten high", "22"),
    "22-99, straight draw": (OPEN, "22", "TT"),
    "TT-AA, straight draw": (OPEN, "TT", "threes up"),
    "22-77, flush draw": (FLUSH, "22", "88"),
    "88-JJ, flush draw": (FLUSH, "88", "QQ"),
    "QQ-AA, flush draw": (FLUSH, "QQ", "threes up"),
}
NAMES = (*DRAWS, *MADE)
# The solver has room for 64 classes at a time, so these play like the class before them. Kickers matter most while
# they can still be drawn to, and the rank of a strong hand once the pot has grown.
JOINED_BEFORE_THE_DRAW = (
    "AA, queen", "AA, king", "fives up", "eights up", "nines up", "jacks up", "kings and nines", "aces and eights",
    "aces and queens", "444", "777", "888", "999", "JJJ", "QQQ", "8 straight", "K straight", "Q flush", "K flush",
    "AK flush", "sixes full", "nines full", "queens full", "quads", "JJJJ or better",
)  # fmt: skip
JOINED_AFTER_THE_DRAW = (
    *DRAWS, "queen-ten high", "king-ten high", "king-queen high", "ace-queen high",
    *(f"{rank * 2}, ace" for rank in "23456789T"),
)  # fmt: skip


def _shape(hand: str) -> hands.Shape:
    return tuple(sorted(map(RANKS.index, hand.removesuffix("s")))), hand.endswith("s")


CATEGORIES = [hands.classify(_shape(MADE[DRAWS[name][1] if name in DRAWS else name]))[0] for name in NAMES]
"""Of what each class has made so far."""


def name_hands(strengths: Array, draws: Array) -> Array:
    """The place in NAMES of hands with these strengths and kinds of draw: before the last draw, and after it."""
    least = {name: hands.strengths()[_shape(hand)] for name, hand in MADE.items()}
    made = len(DRAWS) - 1 + np.searchsorted([*least.values()], strengths, "right")
    drawing = made.copy()
    for place, (draw, first, end) in enumerate(DRAWS.values()):
        fits = (draws == draw) | (draws == BOTH) & (draw == FLUSH)
        drawing[fits & (strengths >= least[first]) & (strengths < least[end])] = place
    return np.stack([drawing, made])


def lanes_of_names() -> Array:
    """The solver's class for each name, before the last draw and after it."""
    is_new = [[name not in joined for name in NAMES] for joined in (JOINED_BEFORE_THE_DRAW, JOINED_AFTER_THE_DRAW)]
    return (np.cumsum(is_new, axis=1) - 1).clip(0)
