"""The course of a game."""

from card_envs.engine import rng
from card_envs.engine.jit import Array, Record, rule
from card_envs.engine.state import TERMINATED, TRUNCATED, pay
from card_envs.games.set.cards import SET_SIZE, third_card
from card_envs.games.set.state import (
    IN_DECK,
    NO_CARD,
    ON_BOARD,
    TAKEN,
    deal_action,
    deck_left,
    full_board,
    is_picked,
    stop_action,
)

PLAYER = 0


@rule
def begin(state: Record, tables: Record) -> None:
    rng.start_deal(state.streams)
    for card in range(state.cards):
        state.where[card] = IN_DECK
    if state.staged_cards == 0:
        for card in range(state.cards):
            state.deck[card] = card
    state.scripted, state.staged_cards = state.staged_cards, 0
    state.steps = state.wrong_claims = state.sets_found = state.needless_deals = 0
    state.deck_top = state.board_count = state.pick_count = 0
    for pick in range(SET_SIZE):
        state.last_claim[pick] = NO_CARD
    state.last_claim_was_set = False
    state.place_count = full_board(state.cards)
    for place in range(state.place_count):
        lay_card(state, place)


@rule
def lay_card(state: Record, place: int) -> None:
    card = rng.take_card(state.streams, state.deck, state.deck_top, state.cards, state.scripted)
    state.deck_top += 1
    state.places[place] = card
    state.where[card] = ON_BOARD
    state.board_count += 1


@rule
def board_has_set(state: Record) -> bool:
    for place in range(state.place_count):
        first = state.places[place]
        if first == NO_CARD:
            continue
        for earlier in range(place):
            second = state.places[earlier]
            if second != NO_CARD and state.where[third_card(first, second)] == ON_BOARD:
                return True
    return False


@rule
def deal(state: Record) -> None:
    if board_has_set(state):
        state.needless_deals += 1
        pay(state, PLAYER, state.needless_deal)
    place = 0
    for _ in range(SET_SIZE):
        while place < state.place_count and state.places[place] != NO_CARD:
            place += 1
        state.place_count = max(state.place_count, place + 1)
        lay_card(state, place)


@rule
def claim(state: Record) -> bool:
    """Judge the three picks. Returns whether they are a SET."""
    picks = state.picks
    for pick in range(SET_SIZE):
        state.last_claim[pick] = picks[pick]
    state.last_claim_was_set = third_card(picks[0], picks[1]) == picks[2]
    if not state.last_claim_was_set:
        state.wrong_claims += 1
        pay(state, PLAYER, state.wrong_claim)
        return False

    state.sets_found += 1
    pay(state, PLAYER, 1.0)
    for pick in range(SET_SIZE):
        state.where[picks[pick]] = TAKEN
    state.board_count -= SET_SIZE
    refill = state.board_count < full_board(state.cards) and deck_left(state) > 0
    for place in range(state.place_count):
        card = state.places[place]
        if card != NO_CARD and state.where[card] == TAKEN:
            state.places[place] = NO_CARD
            if refill:
                lay_card(state, place)
    return True


@rule
def play(state: Record, tables: Record, move: int) -> None:
    state.steps += 1
    board_changed = move == deal_action(state.cards)
    if move < state.cards:
        state.picks[state.pick_count] = move
        state.pick_count += 1
        if state.pick_count == SET_SIZE:
            state.pick_count = 0
            board_changed = claim(state)
    else:
        state.pick_count = 0
        if board_changed:
            deal(state)

    exhausted = board_changed and state.auto_stop and deck_left(state) == 0 and not board_has_set(state)
    if exhausted or move == stop_action(state.cards):
        state.status = TERMINATED
    elif state.steps == state.max_steps:
        state.status = TRUNCATED


@rule
def write_mask(state: Record, mask: Array) -> None:
    for card in range(state.cards):
        mask[card] = state.where[card] == ON_BOARD
    for pick in range(state.pick_count):
        mask[state.picks[pick]] = 0
    mask[deal_action(state.cards) if deck_left(state) else stop_action(state.cards)] = 1


@rule
def passive_move(state: Record) -> int:
    """A move that never scores: stop if that is legal, else pick the lowest card that completes no SET."""
    if deck_left(state):
        scoring = third_card(state.picks[0], state.picks[1]) if state.pick_count == SET_SIZE - 1 else NO_CARD
        for card in range(state.cards):
            if state.where[card] == ON_BOARD and not is_picked(state, card) and card != scoring:
                return card
    return stop_action(state.cards)
