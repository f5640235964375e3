"""Setting up poker games for tests, and reading them back."""

from itertools import chain, combinations

import numpy as np

import card_envs
from tests.constants import DRAW, POKER
from tests.playing import fields, play

RANKS, SUITS = "AKQJT98765432", "shdc"
DECK = [rank + suit for rank in RANKS for suit in SUITS]

# Hands that share no card.
ROYAL = "As Ks Qs Js Ts"
QUADS = "9s 9h 9d 9c 2s"
STRAIGHTS = ("8h 7d 6c 5s 4h", "8d 7c 6s 5h 4d", "8c 7s 6h 5d 4c")  # they tie
ACES = "Ah Ad Kh 3s 2h"
QUEEN_HIGH = "Qh Jd Tc 3h 2d"
NINES, JUNK = "9s 9h 9d 4c 2d", "Js 8h 6d 4h 2c"  # these two share none with each other

VARIED_TABLES = [
    (POKER, {}),
    (POKER, {"final_call": "required", "stacks": "random", "players": 6, "advice": False}),
    (POKER, {"blinds": [2, 5], "min_bet": 1, "stacks": 1_000_000, "players": 2}),
    (DRAW, {"episode": "match", "stacks": "random", "players": 3}),
    (DRAW, {"final_call": "optional", "min_bet": 7, "stacks": 15}),
]


def deal(env_id, *hands, then="", button=None, moves=(), **options):
    """A game with these hands from seat 0 on, then the cards in `then`. By default seat 0 is left of the button."""
    stacks = options.get("stacks")
    players = options.setdefault("players", len(stacks) if isinstance(stacks, list) else max(len(hands), 2))
    setup = {"button": players - 1 if button is None else button, "deck": " ".join([*hands, then])}
    return play(card_envs.new_game(env_id, 0, setup=setup, **options), *moves)


def hand_of(game, seat):
    """The seat's cards, sorted. None are left after a fold."""
    seen = fields(game, seat)
    ranks, suits = seen["ranks"].tolist(), np.flatnonzero(seen["suits"]).tolist()
    return [RANKS[12 - round(rank * 12)] + SUITS[suit % 4] for rank, suit in zip(ranks, suits, strict=False)]


def all_hands():
    """Each row holds five places in DECK."""
    return np.fromiter(chain.from_iterable(combinations(range(52), 5)), np.int8).reshape(-1, 5)


def deck_with_ties(chooser):
    """Four hands of the same ranks, so that pots are often split."""
    ranks = chooser.sample(RANKS, 5)
    hands = [[rank + SUITS[(hand + place) % 4] for place, rank in enumerate(ranks)] for hand in range(4)]
    return " ".join(card for hand in hands for card in hand)


def places_of_cards(state):
    heaps = [*state.hands.tolist(), *state.muck.tolist()]
    cards = [card for heap in heaps for card in range(52) if heap >> card & 1]
    return cards + state.deck[state.deck_top : state.deck_end].tolist()
