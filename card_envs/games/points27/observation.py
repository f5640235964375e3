"""What a seat sees, as numbers from 0 to 1. docs/points27.md says what each field means."""

import numpy as np

from card_envs.engine.bits import has
from card_envs.engine.jit import Array, Record, rule
from card_envs.engine.layout import Layout
from card_envs.games.points27.cards import KING, MOST_SUITS
from card_envs.games.points27.state import MOST_PLAYERS, ROUNDS, TARGET, still_in

RIVALS = MOST_PLAYERS - 1
FAR = KING + 1  # no single move covers this distance

LAYOUT = Layout()
HAND = LAYOUT.add("hand", KING)
TOTAL = LAYOUT.add("total")
DISTANCE = LAYOUT.add("distance", 2 * FAR + 1)
ROUND = LAYOUT.add("round", ROUNDS)
POOL = LAYOUT.add("pool", KING)
POSITION = LAYOUT.add("position", MOST_PLAYERS)
GAMES_LEFT = LAYOUT.add("games_left")
# Each player in the order of play, starting from the observer.
STILL_IN = LAYOUT.add("still_in", MOST_PLAYERS)
HAS_MOVED = LAYOUT.add("has_moved", MOST_PLAYERS)
GAMES_WON = LAYOUT.add("games_won", MOST_PLAYERS)
# The same, without the observer.
RIVAL_TOTALS = LAYOUT.add("rival_totals", RIVALS)
RIVAL_HANDS = LAYOUT.add("rival_hands", RIVALS * KING)

PER_COPY = np.float32(1 / MOST_SUITS)
PER_POINT = np.float32(1 / (ROUNDS * KING))


@rule
def write_counts(counts: Array, observation: Array, start: int) -> None:
    for value in range(1, KING + 1):
        observation[np.uint64(start + value - 1)] = np.float32(counts[value]) * PER_COPY


@rule
def observe(state: Record, tables: Record, seat: int, observation: Array) -> None:
    write_counts(state.hands[seat], observation, HAND)
    write_counts(state.pool, observation, POOL)
    observation[TOTAL] = np.float32(state.totals[seat]) * PER_POINT
    observation[DISTANCE + FAR + max(-FAR, min(state.totals[seat] - TARGET, FAR))] = 1
    if state.rounds_played < ROUNDS:
        observation[ROUND + state.rounds_played] = 1
    observation[GAMES_LEFT] = 1 - state.games_played / state.max_games

    playing, position, ahead = still_in(state), state.positions[seat], 0
    for place in range(state.players):
        wrapped = position + place >= state.players
        player = state.order[position + place - state.players * wrapped]
        ahead += wrapped & has(playing, player)
        observation[STILL_IN + place] = has(playing, player)
        observation[HAS_MOVED + place] = has(playing & ~state.waiting, player)
        observation[GAMES_WON + place] = np.float32(state.games_won[player]) / np.float32(state.games_won[player] + 1)
        if place:
            observation[RIVAL_TOTALS + place - 1] = np.float32(state.totals[player]) * PER_POINT
            write_counts(state.hands[player], observation, RIVAL_HANDS + (place - 1) * KING)
    observation[POSITION + ahead] = 1
