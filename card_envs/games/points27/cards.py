"""The cards. Suits play no part, so a card is its value: 1 for an ace, up to 13 for a king."""

from collections.abc import Iterable
from typing import Any

from card_envs import checks
from card_envs.engine.jit import rule

NO_CARD = 0
JACK, KING = 11, 13
MOST_SUITS = 3
NAMES = dict(enumerate(["A", *map(str, range(2, 11)), "J", "Q", "K"], start=1))

VALUES = {name: value for value, name in NAMES.items()} | {str(value): value for value in NAMES} | {"T": 10}


@rule
def suits_for(players: int) -> int:
    return 2 if players == 2 else MOST_SUITS


def held(counts: Iterable[int]) -> list[int]:
    """The cards of a hand or pool that is given as a count for each value, lowest first."""
    return [value for value, copies in enumerate(counts) for _ in range(copies)]


def spell(cards: Iterable[int]) -> str:
    return " ".join(NAMES[card] for card in cards)


def parse_cards(text: Any) -> list[int]:
    """Cards from their ranks or values, in one string or in a list."""
    if checks.is_list(text):
        return [
            checks.whole("a card", word, 1, KING) if checks.is_whole(word) else _parse_card(checks.text("a card", word))
            for word in text
        ]
    return [_parse_card(word) for word in checks.text("cards", text).replace(",", " ").split()]


def _parse_card(word: str) -> int:
    if word.upper() not in VALUES:
        raise ValueError(f"{checks.brief(word)} is not a card; the cards are A, 2 to 10, J, Q and K")
    return VALUES[word.upper()]
