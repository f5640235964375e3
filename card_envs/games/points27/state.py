"""The state of a match of 27 points."""

import numpy as np

from card_envs.engine.jit import Record, rule
from card_envs.engine.state import state_dtype
from card_envs.games.points27.cards import KING, MOST_SUITS

TARGET = 27
ROUNDS = 6
MOST_PLAYERS = 4
HIGHEST_LOT = 10
LOTS_KEPT = 12  # rounds of the draw for order; fewer than one match in 10**10 has more

DRAW = 0  # any other action discards a card of that value
ACTIONS = KING + 1

STATE = state_dtype(
    [
        ("games_played", np.int32),
        ("games_won", np.int32, MOST_PLAYERS),  # those that the seat ended on 27
        # This game. Hands and the pool hold a count for each value, from index 1.
        ("hands", np.int8, (MOST_PLAYERS, KING + 1)),
        ("totals", np.int8, MOST_PLAYERS),
        ("pool", np.int8, KING + 1),
        ("rounds_played", np.int8),  # ROUNDS only once the match is over
        ("waiting", np.int8),  # the seats that have yet to move in this round, as bits
        ("last_drawn", np.int8),  # by the last move; NO_CARD after a discard
        # The pool again, as a deck for `rng.take_card`.
        ("deck", np.int8, MOST_SUITS * KING),
        ("deck_top", np.int8),
        ("deck_end", np.int8),
        ("scripted", np.int8),
        # The order of play.
        ("order", np.int8, MOST_PLAYERS),  # seats, the first to move first
        ("positions", np.int8, MOST_PLAYERS),  # each seat's place in `order`
        ("lots", np.int8, (LOTS_KEPT, MOST_PLAYERS)),  # the numbers drawn for it; 0 for a seat that was no longer tied
        ("lot_rounds", np.int8),  # 0 if `setup` gave the order
        # How the last game ended. The next one begins at once, so this is all that is left of it.
        ("last_hands", np.int8, (MOST_PLAYERS, KING + 1)),
        ("last_totals", np.int8, MOST_PLAYERS),
        ("last_players", np.int8),  # seats, as bits
        ("last_winners", np.int8),  # those of them on 27
        # What `setup` asks of the next episode.
        ("staged_cards", np.int8),
        ("staged_order", np.bool_),
        # Options.
        ("max_games", np.int32),
        ("nearness", np.float64),
    ]
)


@rule
def still_in(state: Record) -> int:
    """The seats that haven't been knocked out, as bits."""
    return ((1 << state.players) - 1) & ~state.out
