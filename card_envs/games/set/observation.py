"""What the player sees, as numbers from 0 to 1. docs/set.md says what each field means."""

import functools
from typing import Any

import numpy as np

from card_envs.engine.jit import Array, Record, rule
from card_envs.engine.layout import Layout
from card_envs.games.set.cards import SET_SIZE
from card_envs.games.set.state import IN_DECK, NO_LIMIT, ON_BOARD, deck_left, full_board

# Three planes with a number for each card, and then the scalars.
_PLANES, _SCALARS = ("board", "picked", "unseen"), Layout()
BOARD, PICKED, UNSEEN, SCALARS = range(len(_PLANES) + 1)
PICK_COUNT = _SCALARS.add("pick_count", SET_SIZE)
DECK_LEFT = _SCALARS.add("deck_left")
STEPS_LEFT = _SCALARS.add("steps_left")


@functools.cache
def layout(cards: int) -> Layout:
    fields = Layout()
    for plane in _PLANES:
        fields.add(plane, cards)
    for name, stretch in _SCALARS.fields.items():
        fields.add(name, stretch.stop - stretch.start)
    return fields


@rule
def at(plane: int, index: int, cards: int) -> Any:
    """Where a number lies in the observation. Unsigned indices need no checks."""
    return np.uint64(plane * cards + index)


@rule
def observe(state: Record, tables: Record, seat: int, observation: Array) -> None:
    cards = state.cards
    for card in range(cards):
        observation[at(BOARD, card, cards)] = state.where[card] == ON_BOARD
    for card in range(cards):
        observation[at(UNSEEN, card, cards)] = state.where[card] == IN_DECK
    for pick in range(state.pick_count):
        observation[at(PICKED, state.picks[pick], cards)] = 1

    steps_left = 1 if state.max_steps == NO_LIMIT else 1 - state.steps / state.max_steps
    observation[at(SCALARS, PICK_COUNT + state.pick_count, cards)] = 1
    observation[at(SCALARS, DECK_LEFT, cards)] = np.float32(deck_left(state)) / np.float32(cards - full_board(cards))
    observation[at(SCALARS, STEPS_LEFT, cards)] = steps_left
