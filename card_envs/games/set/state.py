"""The state of a game of SET, and the questions that the rules ask of it."""

import numpy as np

from card_envs.engine.jit import Record, rule
from card_envs.engine.state import state_dtype
from card_envs.games.set.cards import MOST_CARDS, SET_SIZE

TAKEN, ON_BOARD, IN_DECK = range(3)
NO_CARD = -1
NO_LIMIT = 0

STATE = state_dtype(
    [
        ("steps", np.int64),
        ("wrong_claims", np.int64),
        ("sets_found", np.int8),
        ("needless_deals", np.int8),
        ("picks", np.int8, SET_SIZE),  # the first `pick_count` of them wait for the rest of a claim
        ("pick_count", np.int8),
        ("last_claim", np.int8, SET_SIZE),  # NO_CARD before the first
        ("last_claim_was_set", np.bool_),
        ("board_count", np.int8),
        ("place_count", np.int8),  # the places that have held a card
        # The deck, for `rng.take_card`.
        ("deck_top", np.int8),
        ("scripted", np.int8),
        ("staged_cards", np.int8),  # what `setup` asks of the next episode
        # Options.
        ("cards", np.int8),
        ("auto_stop", np.bool_),
        ("max_steps", np.int32),  # or NO_LIMIT
        ("wrong_claim", np.float64),
        ("needless_deal", np.float64),
        # Cards.
        ("where", np.int8, MOST_CARDS),  # for each card: TAKEN, ON_BOARD or IN_DECK
        ("places", np.int8, MOST_CARDS),  # for each place on the board: its card, or NO_CARD
        ("deck", np.int8, MOST_CARDS),
    ]
)


@rule
def deal_action(cards: int) -> int:
    """The actions below it pick a card."""
    return cards


@rule
def stop_action(cards: int) -> int:
    return cards + 1


@rule
def cards_for(action_count: int) -> int:
    """The size of the deck that has so many actions."""
    return action_count - 2


@rule
def full_board(cards: int) -> int:
    """The number of cards that the board is refilled to."""
    return 12 if cards == MOST_CARDS else 9


@rule
def deck_left(state: Record) -> int:
    return state.cards - state.deck_top


@rule
def is_picked(state: Record, card: int) -> bool:
    return (state.pick_count > 0 and state.picks[0] == card) or (state.pick_count > 1 and state.picks[1] == card)


def board(state: Record) -> list[int]:
    """The cards on the board, in the order of their places. For Python only."""
    return [card for card in state.places[: state.place_count].tolist() if card != NO_CARD]


def places_in_use(state: Record) -> list[int]:
    """The card in each place up to the last that has one. For Python only."""
    places = state.places[: state.place_count].tolist()
    while places and places[-1] == NO_CARD:
        places.pop()
    return places


def picked(state: Record) -> list[int]:
    """The cards of the claim that is being made. For Python only."""
    return state.picks[: state.pick_count].tolist()
