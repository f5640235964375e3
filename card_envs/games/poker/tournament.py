"""What a tournament adds to a match: rising stakes, and a big blind that nobody dodges."""

import numpy as np

from card_envs._util.limits import MAX_CHIPS
from card_envs.engine.jit import Record, rule
from card_envs.games.poker.betting import big_blind_seat
from card_envs.games.poker.state import left_of

# The stakes of each level, as multiples of the first. The last one takes any stake to the limit.
LEVELS = np.array([1, *(step * 10**power for power in range(8) for step in (2, 3, 4, 6, 10, 15))], np.int64)


@rule
def level_of(state: Record) -> int:
    """From 0, for the hand in progress."""
    return min(state.hands_played // state.level_hands, len(LEVELS) - 1)


@rule
def set_stakes(state: Record) -> None:
    first, multiple = state.first_stakes, LEVELS[level_of(state)]
    state.ante = min(first[0] * multiple, MAX_CHIPS)
    state.small_blind = min(first[1] * multiple, MAX_CHIPS)
    state.big_blind = min(first[2] * multiple, MAX_CHIPS)
    state.min_bet = min(first[3] * multiple, MAX_CHIPS)


@rule
def pass_big_blind(state: Record) -> None:
    """The big blind moves to the next player with chips, and the button goes wherever that puts it."""
    due = left_of(big_blind_seat(state), state.with_chips)
    state.dealt_in = state.with_chips
    state.button = due
    while big_blind_seat(state) != due:
        state.button = left_of(state.button, state.with_chips)
