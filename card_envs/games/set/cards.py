"""The cards. A card's number has a base-3 digit for each attribute; in a SET, each digit sums to 0 mod 3."""

import functools
from collections.abc import Iterable
from itertools import combinations, product
from typing import Any

import numpy as np

from card_envs import checks
from card_envs.engine.jit import rule

ATTRIBUTES = {  # from the most significant digit down
    "number": ("1", "2", "3"),
    "fill": ("empty", "full", "striped"),
    "shape": ("circle", "square", "triangle"),
    "colour": ("red", "green", "purple"),
}
SET_SIZE = 3
MOST_CARDS = 3 ** len(ATTRIBUTES)

_POWERS = 3 ** np.arange(len(ATTRIBUTES))
_DIGITS = np.arange(MOST_CARDS)[:, None] // _POWERS % 3
_THIRD_CARDS = ((-(_DIGITS[:, None] + _DIGITS) % 3) @ _POWERS).astype(np.int8)


@functools.cache
def features(cards: int) -> tuple[tuple[str, ...], ...]:
    """Each card's attributes in words, for a deck of 27 or 81."""
    attributes = list(ATTRIBUTES.values())
    return tuple(product(*(attributes if cards == MOST_CARDS else attributes[:-1])))


@functools.cache
def names(cards: int) -> tuple[str, ...]:
    """Each card's name: the first letters of its attributes."""
    return tuple("".join(word[0] for word in words) for words in features(cards))


def spell(chosen: Iterable[int], cards: int) -> str:
    return " ".join(names(cards)[card] for card in chosen)


@rule
def third_card(first: int, second: int) -> int:
    """The card that makes a SET with these two, in either deck."""
    return np.int64(_THIRD_CARDS[first, second])  # type: ignore[return-value]


def sets_among(chosen: Iterable[int]) -> list[tuple[int, int, int]]:
    """Every SET among some cards, in ascending order."""
    present = {int(card) for card in chosen}
    triples = ((first, second, int(third_card(first, second))) for first, second in combinations(sorted(present), 2))
    return [triple for triple in triples if triple[2] > triple[1] and triple[2] in present]


def flaws(claim: Iterable[int], cards: int) -> list[str]:
    """The attributes that keep three cards from being a SET: those in which just two of them agree."""
    columns = zip(*(features(cards)[card] for card in claim), strict=True)
    return [attribute for attribute, words in zip(ATTRIBUTES, columns, strict=False) if len(set(words)) == 2]


def parse_cards(text: Any, cards: int) -> list[int]:
    """Distinct cards, from their names in one string or in a list."""
    if checks.is_list(text):
        words = [checks.text("a card", word) for word in text]
    else:
        words = checks.text("cards", text).replace(",", " ").split()
    known, parsed = names(cards), []
    for word in words:
        if word.lower() not in known:
            parts = zip(ATTRIBUTES.items(), known[0], strict=False)
            letters = ", ".join(f"{name} ({'/'.join(value[0] for value in values)})" for (name, values), _ in parts)
            raise ValueError(f"{checks.brief(word)} is not a card; write {letters}, as in {known[-1]}")
        card = known.index(word.lower())
        if card in parsed:
            raise ValueError(f"{known[card]} is named twice")
        parsed.append(card)
    return parsed
