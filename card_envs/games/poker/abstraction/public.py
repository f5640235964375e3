"""Poker's public tree, by its own rules. A public draw is a number of cards, and a public raise its total."""

import numpy as np

from card_envs._util.limits import MAX_SEATS
from card_envs.engine.bits import count, has
from card_envs.engine.jit import Array, Record, kernel, record_dtype, rule
from card_envs.engine.scratch import scratch_numbers
from card_envs.games.poker import betting, deck, rules
from card_envs.games.poker.abstraction.classes import USUAL, WAYS
from card_envs.games.poker.cards import DECK_SIZE, DISCARD_CHOICES
from card_envs.games.poker.pots import chips_up_to
from card_envs.games.poker.state import (
    CALL,
    FOLD,
    LAST_DRAW,
    RAISE_TO,
    SETTLED,
    cost_so_far,
    is_drawing,
    is_optional_round,
    owes,
    round_of,
)
from card_envs.solving.tree import END, NONE, PublicRules

USUAL_DRAW = 0b11100  # stands for the way to draw USUAL; no number of cards is published as this discard
MOST_SIZES, RAISE_ROWS = 12, 4

# A leading 2 is for the street that is being solved, and for the later ones, which are solved again when they come.
MENU = record_dtype(
    [
        # By the raises so far, the last row for all further ones: shares of the pot, rising, and then NaN.
        ("sizes", np.float64, (2, RAISE_ROWS, MOST_SIZES)),
        ("all_in_from", np.float64),  # a raise of this share of what can be called becomes an all-in
        ("largest_share", np.float64),  # a larger raise is left out
        ("street", np.int64),
        ("most_raises", np.int64, 2),
        ("most_drawn", np.int64, 2),
        ("gifts", np.bool_),  # whether to bet in the round in which nobody has to call
    ]
)


@rule
def play(state: Record, tables: Record, move: int) -> int:
    way = USUAL if move == USUAL_DRAW else count(move)
    draw = round_of(state) * WAYS + way if move < DISCARD_CHOICES else NONE
    rules.play(state, tables, move)
    return draw


@rule
def describe(state: Record, node: Record) -> None:
    """A seat that can't win the main pot gets no side pot, unless it is the only one in it."""
    live, stakes, pot = state.phase != SETTLED, scratch_numbers(), 0
    node.seat, node.street, node.board, node.in_hand = state.seat if live else END, state.phase, 0, state.in_hand
    for seat in range(MAX_SEATS):
        owed = max(owes(state, seat), 0) if live and has(state.in_hand, seat) else 0
        stakes[seat], stakes[MAX_SEATS + seat] = state.staked[seat] + owed, cost_so_far(state, seat) + owed
        pot += stakes[MAX_SEATS + seat]
    for seat in range(MAX_SEATS):
        lose = win = 0
        if has(state.in_hand, seat):
            deepest = NONE
            for rival in range(MAX_SEATS):
                deepest = max(deepest, stakes[rival] if rival != seat and has(state.in_hand, rival) else NONE)
            win = pot if stakes[seat] >= deepest else chips_up_to(stakes, stakes[seat])
            lose = pot if deepest == NONE else pot - chips_up_to(stakes, deepest) if stakes[seat] > deepest else 0
        paid = stakes[MAX_SEATS + seat]
        node.fold[seat], node.lose[seat], node.win[seat] = -cost_so_far(state, seat), lose - paid, win - paid


@rule
def list_raises(state: Record, menu: Record, sizes: Array, moves: Array) -> None:
    pot, least, most = state.pot + owes(state, state.seat), betting.cheapest_raise(state), betting.largest_raise(state)
    called = min(betting.all_in_total(state, state.seat), betting.deepest_rival(state, state.seat))
    listed = last = 0
    for share in sizes:
        if not share >= 0:
            break
        total = max(int(min(state.highest_bet + share * pot, most)), least)
        total = most if total >= menu.all_in_from * called else total
        if last < total <= state.highest_bet + menu.largest_share * max(pot, state.min_bet):
            moves[listed], listed, last = RAISE_TO + total, listed + 1, total


@rule
def list_moves(state: Record, menu: Record, moves: Array) -> None:
    """Nobody folds for free."""
    later = int(state.phase > menu.street)
    if is_drawing(state):
        no_bets = count(state.in_hand & state.with_chips) < 2 or (
            state.phase == LAST_DRAW and not state.final_call_required
        )
        if later and no_bets:
            moves[0] = USUAL_DRAW
            return
        for cards in range(menu.most_drawn[later] + 1):
            moves[cards] = (1 << cards) - 1
        return
    facing, raises = int(owes(state, state.seat) > 0), betting.raises_so_far(state)
    moves[0], moves[facing] = FOLD, CALL
    if is_optional_round(state):
        if menu.gifts:
            moves[1] = RAISE_TO + betting.cheapest_raise(state)
    elif betting.may_raise(state) and raises < menu.most_raises[later]:
        list_raises(state, menu, menu.sizes[later, min(raises, RAISE_ROWS - 1)], moves[facing + 1 :])


@rule
def public_move(state: Record, move: int) -> int:
    if move < DISCARD_CHOICES:
        return (1 << count(move)) - 1
    return move if move <= CALL else RAISE_TO + betting.raise_total(state, move)


@rule
def hold(state: Record, tables: Record, hand: int) -> None:
    """What the seat has thrown becomes as many of the lowest other cards."""
    seat, thrown, card = state.seat, 0, DECK_SIZE
    while count(thrown) < count(state.thrown[seat]):
        card -= 1
        thrown |= 1 << card & ~hand
    state.thrown[seat] = state.muck[seat] = thrown
    deck.hold(state, tables, seat, hand)


@kernel
def rewind(states: Array, all_tables: Array) -> None:
    """Give everyone's chips back, and deal the hand anew by itself, with cards that tell nothing of the old ones."""
    state = states[0]
    for seat in range(MAX_SEATS):
        state.stacks[seat] += -state.net[seat] if state.phase == SETTLED else cost_so_far(state, seat)
        state.first_stacks[seat] = state.stacks[seat]
        state.returns[seat] = state.unpaid[seat] = state.profiles[seat] = state.acted_at[seat] = 0
        state.net[seat] = state.shown[seat] = state.pots[seat] = state.pot_winners[seat] = 0
    for stream in range(len(state.streams)):
        state.streams[stream] = 0
    state.pot = state.pot_count = state.status = state.level_hands = state.staged_cards = state.seed = 0
    state.hands_played = state.full_raise = state.out = 0
    state.is_match, state.with_chips = False, state.dealt_in
    rules.deal_hand(state, all_tables[0])


PUBLIC_RULES = PublicRules(play, describe, list_moves, public_move, hold)
