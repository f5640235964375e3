"""The state of a hand, the deal, the betting, and a bot that reads its chances from a table."""

import numpy as np

from card_envs.engine import rng
from card_envs.engine.bits import count, nth
from card_envs.engine.jit import Array, Record, rule
from card_envs.engine.state import TERMINATED, pay, state_dtype

ANTE = 1
RANKS = 3
NO_CARD = NOBODY = -1
FOLD, CALL, RAISE = range(3)  # a check is a call of nothing
MOST_DEALT = 3

# A line has two bits for each turn of each round, as the observation has. The second marks the bolder action.
ROUND_BITS = 8
BOLD_BITS = 0b10101010
ROUND_LINES = 6  # an opening check or none, then up to two raises
SITUATIONS = RANKS * (RANKS + 1) * ROUND_LINES**2

STATE = state_dtype(
    [
        ("line", np.int32),
        ("cards", np.int8, 2),  # by seat
        ("public", np.int8),  # NO_CARD until it is dealt
        ("first", np.int8),  # the seat that speaks first, in every round
        ("betting_round", np.int8),
        ("turns", np.int8),  # taken in this round
        ("raises", np.int8),  # made in this round, its first bet included
        ("staked", np.int8, 2),  # in the whole hand, the ante included
        ("folded", np.int8),  # a seat, or NOBODY
        ("deck", np.int8, MOST_DEALT),  # its first `scripted` cards are dealt in this order
        ("scripted", np.int8),
        # What `setup` asks of the next episode.
        ("staged_cards", np.int8),
        ("staged_first", np.bool_),
    ]
)


@rule
def deal(state: Record, deck_size: int) -> None:
    rng.start_deal(state.streams)
    first = rng.below(state.streams, rng.CARDS, 2)
    state.seat = state.first = state.first if state.staged_first else first
    state.scripted, state.staged_cards, state.staged_first = state.staged_cards, 0, False
    for place in range(state.scripted, MOST_DEALT):
        state.deck[place] = 0
    state.line = state.betting_round = state.turns = state.raises = 0
    state.public, state.folded = NO_CARD, NOBODY
    for seat in range(2):
        state.cards[seat] = take_card(state, deck_size, seat)
        state.staked[seat] = ANTE


@rule
def take_card(state: Record, deck_size: int, dealt: int) -> int:
    """The next card, after the private cards of the first `dealt` seats."""
    left = (1 << deck_size) - 1
    for seat in range(dealt):
        left &= ~(1 << int(state.cards[seat]))
    card = nth(left, rng.below(state.streams, rng.CARDS, deck_size - dealt))
    return state.deck[dealt] if dealt < state.scripted else card


@rule
def to_call(state: Record) -> int:
    return state.staked[1 - state.seat] - state.staked[state.seat]


@rule
def note(state: Record, is_bold: bool) -> None:
    state.line |= 1 << (ROUND_BITS * int(state.betting_round) + 2 * int(state.turns) + int(is_bold))


@rule
def bet(state: Record, move: int, size: int) -> bool:
    """Fold, call, or raise by `size`. Returns whether that closed the round, with both still in."""
    seat = state.seat
    state.turns += 1
    if move == FOLD:
        state.folded = seat
        settle(state, -1 if seat == 0 else 1)
        return False
    state.staked[seat] = state.staked[1 - seat] + (size if move == RAISE else 0)
    state.raises += move == RAISE
    if move == CALL and state.turns > 1:
        return True
    state.seat = 1 - seat
    return False


@rule
def settle(state: Record, lead: int) -> None:
    """End the hand. Seat 0 wins if `lead` is positive, and loses if it is negative."""
    stake = min(state.staked[0], state.staked[1])
    won = stake if lead > 0 else -stake if lead < 0 else 0
    pay(state, 0, won)
    pay(state, 1, -won)
    state.status = TERMINATED


# Every number in an observation is 0 or 1, so the games handle one as the bits of an integer.


@rule
def unpack(seen: int, observation: Array) -> None:
    for index in range(len(observation)):
        observation[index] = (seen >> index) & 1


@rule
def pack(observation: Array) -> int:
    seen = 0
    for index in range(len(observation)):
        seen |= int(observation[index] > 0) << index
    return seen


@rule
def situation(rank: int, public_rank: int, line: int) -> int:
    """The row of a strategy's table. Suits don't matter, and a round's moves follow from its check and its raises."""
    row = rank * (RANKS + 1) + public_rank + 1
    for betting_round in range(2):
        turns = line >> (ROUND_BITS * betting_round)
        row = row * ROUND_LINES + 2 * count(turns & BOLD_BITS) + (turns & 1)
    return min(max(row, 0), SITUATIONS - 1)  # whatever was passed as an observation


@rule
def sample(chances: Array, streams: rng.Streams) -> int:
    left, action = rng.uniform(streams, rng.BOTS), 0
    for other in range(len(chances)):
        if chances[other] > 0 and left >= 0:
            left, action = left - chances[other], other
    return action
