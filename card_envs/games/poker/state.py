"""The state of a poker table, and the questions that the rules ask of it."""

from typing import Any

import numpy as np

from card_envs._util.limits import MAX_SEATS
from card_envs.engine.bits import lowest
from card_envs.engine.jit import Record, rule
from card_envs.engine.state import state_dtype
from card_envs.games.poker.cards import DECK_SIZE, DISCARD_CHOICES

# The card-room game starts at FIRST_BETS.
FIRST_DRAW, FIRST_BETS, LAST_DRAW, LAST_BETS, SETTLED = range(5)
ROUNDS = 2

# Actions 0 to 31 are discards.
STAND = 0
FOLD, CALL, SMALLEST_RAISE, HALF_POT, POT, TWICE_POT, ALL_IN = range(DISCARD_CHOICES, DISCARD_CHOICES + 7)
ACTIONS = ALL_IN + 1
RAISE_TO = ACTIONS  # the move RAISE_TO + n raises to n chips, on the menu or not

LIMITS = ("none", "pot", "fixed")
NO_LIMIT, FIXED_LIMIT = LIMITS.index("none"), LIMITS.index("fixed")

NOT_YET = -1

STATE = state_dtype(
    [
        # Cards, as sets of bits.
        ("hands", np.int64, MAX_SEATS),
        ("thrown", np.int64, MAX_SEATS),  # all that the seat discarded or folded in this hand
        ("muck", np.int64, MAX_SEATS),  # those of them that haven't been shuffled back
        ("profiles", np.uint32, MAX_SEATS),  # of the hands; see lookup.py
        # Chips.
        ("stacks", np.int32, MAX_SEATS),
        ("staked", np.int32, MAX_SEATS),  # in this hand, but for the optional round
        ("bets", np.int32, (ROUNDS, MAX_SEATS)),
        ("pot", np.int32),  # with the bets of this round
        ("highest_bet", np.int32),
        ("full_raise", np.int32),  # the least that a raise must add
        ("acted_at", np.int32, MAX_SEATS),  # the highest bet after the seat's last turn in this round, or NOT_YET
        ("hands_played", np.int32),
        ("raises", np.int16, (ROUNDS, MAX_SEATS)),
        ("drawn", np.int8, (ROUNDS, MAX_SEATS)),  # or NOT_YET
        ("drawn_since_reshuffle", np.int8, MAX_SEATS),
        ("phase", np.int8),
        ("button", np.int8),
        # Seats, as sets of bits.
        ("dealt_in", np.int8),
        ("in_hand", np.int8),
        ("with_chips", np.int8),
        ("waiting", np.int8),  # for a turn in this phase
        # The deck, for `rng.shuffle`.
        ("deck_top", np.int8),
        ("deck_end", np.int8),
        ("shuffled", np.int8),  # up to this place
        ("scripted", np.int8),
        ("reshuffled", np.bool_),
        ("deck", np.int8, DECK_SIZE),
        # What `setup` asks of the next episode.
        ("staged_cards", np.int8),
        ("staged_button", np.int8),  # or NOT_YET
        # Options.
        ("two_draws", np.bool_),
        ("final_call_required", np.bool_),
        ("random_stacks", np.bool_),
        ("is_match", np.bool_),
        ("top_up", np.bool_),
        ("advice", np.bool_),
        ("limit", np.int8),
        ("level_hands", np.int32),  # 0 outside a tournament
        ("first_stakes", np.int32, 4),  # the next four fields, at the first level
        ("ante", np.int32),
        ("small_blind", np.int32),
        ("big_blind", np.int32),
        ("min_bet", np.int32),
        ("max_hands", np.int32),
        ("first_stacks", np.int32, MAX_SEATS),
        # How the last hand ended. In a match the next one is dealt at once, so this is all that is left of it.
        ("shown", np.int64, MAX_SEATS),  # 0 for a hand that wasn't shown
        ("pots", np.int32, MAX_SEATS),  # the main pot first
        ("net", np.int32, MAX_SEATS),
        ("pot_winners", np.int8, MAX_SEATS),
        ("pot_count", np.int8),
    ]
)


@rule
def left_of(seat: int, seats: int) -> int:
    """The first of `seats` clockwise from `seat`."""
    twice_round = int(seats) * 0x101  # the seats, and eight bits up the seats again
    return lowest(twice_round & -(2 << int(seat))) & 7


@rule
def whose_turn(state: Record) -> int:
    return state.seat & 7  # the same number, but the compiler now knows that it is no negative index


@rule
def round_of(state: Record) -> int:
    return (state.phase >> 1) & 1


@rule
def is_draw(phase: Any) -> Any:
    """Of one phase, or of an array of them."""
    return (phase == FIRST_DRAW) | (phase == LAST_DRAW)


@rule
def is_drawing(state: Record) -> bool:
    return is_draw(state.phase)


@rule
def is_optional_round(state: Record) -> bool:
    return state.phase == LAST_BETS and not state.final_call_required


@rule
def bet_of(state: Record, seat: int) -> int:
    """What the seat has put in during this round."""
    return state.bets[round_of(state), seat]


@rule
def cost_so_far(state: Record, seat: int) -> int:
    """All that the seat has put into this hand's pot."""
    return state.staked[seat] + (0 if state.final_call_required else state.bets[1, seat])


@rule
def owes(state: Record, seat: int) -> int:
    """What a call would cost the seat."""
    if is_optional_round(state):
        return 0
    return min(state.highest_bet - bet_of(state, seat), state.stacks[seat])


def to_call(state: Record) -> int:
    """What the seat to move owes, which is nothing in a draw. For Python only."""
    return 0 if is_drawing(state) else int(owes(state, state.seat))


def draws_of(state: Record, seat: int) -> list[int]:
    """How many cards the seat took in each draw so far. For Python only."""
    return [cards for cards in state.drawn[:, seat].tolist() if cards != NOT_YET]
