"""Dealing and drawing."""

from card_envs.engine import rng
from card_envs.engine.bits import count, has, lowest
from card_envs.engine.jit import Record, rarely, rule
from card_envs.games.poker.cards import DECK_SIZE, HAND_SIZE, cards_at
from card_envs.games.poker.ranking.lookup import profile_index, profile_of
from card_envs.games.poker.state import round_of


@rule
def new_deck(state: Record) -> None:
    rng.start_deal(state.streams)
    if state.staged_cards == 0:
        for card in range(DECK_SIZE):
            state.deck[card] = card
    state.scripted, state.staged_cards = state.staged_cards, 0
    state.deck_top, state.deck_end = 0, DECK_SIZE
    state.reshuffled = False


@rule
def reshuffle(state: Record) -> None:
    """Make a new deck of the discards and the folded hands."""
    cards = 0
    for seat in range(state.players):
        cards |= state.muck[seat]
        state.muck[seat] = 0
    state.deck_top, state.deck_end, state.scripted = 0, count(cards), 0
    state.reshuffled = True
    for place in range(state.deck_end):
        state.deck[place] = lowest(cards)
        cards &= cards - 1


@rule
def take_cards(state: Record, wanted: int) -> int:
    """Take up to a hand of cards from a deck that has enough."""
    deck, cards = state.deck, 0
    first, end, scripted = state.deck_top, state.deck_end, state.scripted
    for taken in range(HAND_SIZE):  # a fixed length is unrolled
        if taken == wanted:
            break
        cards |= 1 << rng.take_card(state.streams, deck, first + taken, end, scripted)
    state.deck_top = first + wanted
    return cards


@rule
def deal(state: Record, tables: Record) -> None:
    new_deck(state)
    for seat in range(state.players):
        if has(state.dealt_in, seat):
            hand = state.hands[seat] = take_cards(state, HAND_SIZE)
            state.profiles[seat] = profile_index(hand)
    for seat in range(state.players):  # a loop of its own, so that the look-ups wait for memory together
        if has(state.dealt_in, seat):
            state.profiles[seat] = tables.profiles[state.profiles[seat]]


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
    left = state.deck_end - state.deck_top
    if rarely(wanted > left):
        hand |= take_cards(state, left)
        state.drawn_since_reshuffle[seat] += left * state.reshuffled
        wanted -= left
        reshuffle(state)
    state.drawn_since_reshuffle[seat] += wanted * state.reshuffled
    hold(state, tables, seat, hand | take_cards(state, wanted))
    throw_away(state, seat, thrown)  # only now, so that they stay out of the reshuffle
