"""Dealing anew what one seat can't see."""

import random

from card_envs.engine.bits import count, members
from card_envs.engine.jit import Record
from card_envs.games.poker.cards import WHOLE_DECK, as_bits
from card_envs.games.poker.deck import hold
from card_envs.games.poker.state import SETTLED


def redeal(state: Record, tables: Record, viewer: int, shuffler: random.Random) -> None:
    hands, muck = state.hands.tolist(), state.muck.tolist()
    others = [seat for seat in range(state.players) if seat != viewer]
    known = hands[viewer] | muck[viewer]
    shown = state.shown.tolist() if state.phase == SETTLED else [0] * len(hands)
    for cards in shown:
        known |= cards

    # The viewer's discards that were shuffled back can only be in the deck, or among the cards drawn since.
    recycled = int(state.thrown[viewer]) & ~known
    unseen = members(WHOLE_DECK & ~known & ~recycled)
    shuffler.shuffle(unseen)
    sizes = {seat: count(hands[seat] & ~shown[seat]) + count(muck[seat]) for seat in others}
    drawn_since = state.drawn_since_reshuffle.tolist()
    early = {seat: [unseen.pop() for _ in range(sizes[seat] - drawn_since[seat])] for seat in others}
    if recycled:
        unseen += members(recycled)
        shuffler.shuffle(unseen)

    for seat in others:
        cards = [unseen.pop() for _ in range(sizes[seat] - len(early[seat]))] + early[seat]
        held = count(hands[seat] & ~shown[seat])
        if held:
            hold(state, tables, seat, as_bits(cards[:held]))
        elif not shown[seat]:
            state.profiles[seat] = 0
        state.thrown[seat] = state.muck[seat] = as_bits(cards[held:])
    state.deck = 0
    state.deck[state.deck_top : state.deck_end] = unseen
    state.shuffled, state.scripted = state.deck_top, 0
