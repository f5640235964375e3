"""The cards. A card's number has one base-3 digit for each attribute, so a SET is three cards whose digits sum to 0 mod 3."""

import functools
from collections.abc import Iterable
from itertools import combinations, product
from typing import Any

import numpy as np

from card_envs import checks
from card_envs.engine.driver import Array

ATTRIBUTES = {  # from the most significant digit down
    "number": ("1", "2", "3"),
    "fill": ("empty", "full", "striped"),
    "shape": ("circle", "square", "triangle"),
    "colour": ("red", "green", "purple"),
}
SET_SIZE = 3
MOST_CARDS = 3 ** len(ATTRIBUTES)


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


@functools.cache
def tables() -> Array:
    """`third[a, b]` is the card that makes a SET with a and b. It serves both decks."""
    powers = 3 ** np.arange(len(ATTRIBUTES))
    digits = np.arange(MOST_CARDS)[:, None] // powers % 3
    record = np.zeros(1, [("third", np.uint8, (MOST_CARDS, MOST_CARDS))])
    record["third"] = (-(digits[:, None] + digits) % 3) @ powers
    return record


def sets_among(chosen: Iterable[int]) -> list[tuple[int, int, int]]:
    """Every SET among some cards, in ascending order."""
    third, present = tables()["third"][0], {int(card) for card in chosen}
    triples = ((first, second, third.item(first, second)) for first, second in combinations(sorted(present), 2))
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
