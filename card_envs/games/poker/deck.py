"""Dealing and drawing."""

import numpy as np

from card_envs.engine import rng
from card_envs.engine.bits import count, has, lowest
from card_envs.engine.jit import Record, rarely, rule
from card_envs.games.poker.cards import DECK_SIZE, HAND_SIZE, cards_at
from card_envs.games.poker.ranking.lookup import profile_of
from card_envs.games.poker.state import round_of

FIRST_SHUFFLED = 40  # cards: enough for any deal, and for most hands


@rule
def new_deck(state: Record) -> None:
    rng.start_deal(state.streams)
    if state.staged_cards == 0:
        for card in range(DECK_SIZE):
            state.deck[card] = card
    state.scripted, state.staged_cards = state.staged_cards, 0
    rng.shuffle(state.streams, state.deck, 0, FIRST_SHUFFLED, DECK_SIZE, state.scripted)
    state.deck_top, state.shuffled, state.deck_end = 0, FIRST_SHUFFLED, DECK_SIZE
    state.reshuffled = False


@rule
def reshuffle(state: Record) -> None:
    """Make a new deck of the discards and the folded hands."""
    cards = 0
    for seat in range(state.players):
        cards |= state.muck[seat]
        state.muck[seat] = 0
    state.deck_top = state.shuffled = state.scripted = 0
    state.deck_end, state.reshuffled = count(cards), True
    for place in range(state.deck_end):
        state.deck[place] = lowest(cards)
        cards &= cards - 1


@rule
def take_cards(state: Record, wanted: int) -> int:
    """Take up to a hand of cards from a deck that has enough shuffled."""
    cards, first = 0, min(state.deck_top, DECK_SIZE - HAND_SIZE)
    places = (1 << wanted) - 1 << state.deck_top - first
    for place in range(HAND_SIZE):  # always five, since the processor could never predict how many
        cards |= (places >> place & 1) << state.deck[np.uint64(first + place)]
    state.deck_top += wanted
    return cards


@rule
def deal(state: Record, tables: Record) -> None:
    new_deck(state)
    for seat in range(state.players):
        if has(state.dealt_in, seat):
            hold(state, tables, seat, take_cards(state, HAND_SIZE))


@rule
def hold(state: Record, tables: Record, seat: int, hand: int) -> None:
    state.hands[seat] = hand
    state.profiles[seat] = profile_of(tables, hand)


@rule
def throw_away(state: Record, seat: int, cards: int) -> None:
    state.thrown[seat] |= cards
    state.muck[seat] |= cards


@rule
def draw(state: Record, tables: Record, seat: int, places: int) -> None:
    thrown = cards_at(state.hands[seat], places)
    hand, wanted = state.hands[seat] ^ thrown, count(places)
    state.drawn[round_of(state), seat] = wanted
    while True:
        if rarely(state.deck_top + wanted > state.shuffled):
            rng.shuffle(state.streams, state.deck, state.shuffled, state.deck_end, state.deck_end, state.scripted)
            state.shuffled = state.deck_end
        taken = min(wanted, state.deck_end - state.deck_top)
        hand, wanted = hand | take_cards(state, taken), wanted - taken
        state.drawn_since_reshuffle[seat] += taken * state.reshuffled
        if not rarely(wanted > 0):
            break
        reshuffle(state)
    hold(state, tables, seat, hand)
    throw_away(state, seat, thrown)  # only now, so that they stay out of the reshuffle
