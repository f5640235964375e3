"""The 52 cards and their names.

A card is `4 * rank + suit`, with the ace as rank 0 and the suits in the order s, h, d, c. A hand is a set of bits, so
reading it from the lowest bit gives the sorted hand.
"""

import re
import unicodedata
from collections.abc import Iterable

from card_envs import checks
from card_envs.engine.bits import can_deposit, deposit, members
from card_envs.engine.jit import rule

RANKS = "AKQJT98765432"
SUITS = "shdc"
NAMES = tuple(rank + suit for rank in RANKS for suit in SUITS)
DECK_SIZE = 52
HAND_SIZE = 5
DISCARD_CHOICES = 1 << HAND_SIZE
DISCARD_SIZES = tuple(discard.bit_count() for discard in range(DISCARD_CHOICES))
WHOLE_DECK = (1 << DECK_SIZE) - 1

Cards = str | Iterable[str]

_NUMBERS = {name.lower(): card for card, name in enumerate(NAMES)}
_SPELLINGS = str.maketrans("♠♤♥♡♦♢♣♧", "sshhddcc", "\ufe0e\ufe0f\ufeff")  # emoji suits carry a variation selector
_WORD = re.compile(r"[^\s,;]+")


@rule
def cards_at(hand: int, places: int) -> int:
    """The cards at the given places of the sorted hand."""
    if can_deposit():
        return deposit(places, hand)
    chosen = 0
    for place in range(HAND_SIZE):
        card = hand & -hand
        hand ^= card
        chosen |= card * ((places >> place) & 1)
    return chosen


def parse_cards(cards: Cards) -> list[int]:
    """Read cards as people write them: any case, `10` or `T`, suit symbols, with commas, spaces or nothing between."""
    if not isinstance(cards, str) and isinstance(cards, Iterable) and getattr(cards, "ndim", None) != 0:
        cards = " ".join(checks.text("a card", card) for card in cards)
    found: list[int] = []
    for word in _WORD.findall(checks.text("cards", cards)):
        plain = unicodedata.normalize("NFKC", word).translate(_SPELLINGS).lower().replace("10", "t")
        for start in range(0, len(plain), 2):
            card = _NUMBERS.get(plain[start : start + 2])
            if card is None:
                raise ValueError(
                    f"{checks.brief(word)} is not a card: "
                    "write a rank (2-10, J, Q, K, A) and a suit (s, h, d, c), as in As"
                )
            if card in found:
                raise ValueError(f"duplicate card: {NAMES[card]} appears twice")
            found.append(card)
    return found


def parse_hand(cards: Cards) -> list[int]:
    """Five cards, sorted."""
    found = parse_cards(cards)
    if len(found) != HAND_SIZE:
        raise ValueError(f"a hand has five cards, not {len(found)}")
    return sorted(found)


def as_bits(cards: Iterable[int]) -> int:
    return sum(1 << card for card in cards)


def names(bits: int) -> str:
    return " ".join(NAMES[card] for card in members(bits))
