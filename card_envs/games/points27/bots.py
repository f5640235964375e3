"""The scripted player."""

from card_envs.engine import rng
from card_envs.engine.jit import Array, Record, rule
from card_envs.games.points27 import observation as seen
from card_envs.games.points27.cards import KING
from card_envs.games.points27.state import DRAW, ROUNDS, TARGET

EXPERT = 1


@rule
def choose(last_round: bool, excess: int, held: Array) -> int:
    """Draw five times, then discard the excess over 27 if that card is held. `held[value]` is 0 if it isn't."""
    return excess if last_round and 1 <= excess <= KING and held[excess] else DRAW


@rule
def bot_at_table(state: Record, tables: Record, kind: int, effort: int) -> int:
    return choose(state.rounds_played == ROUNDS - 1, state.totals[state.seat] - TARGET, state.hands[state.seat])


@rule
def bot_from_observation(
    observation: Array, mask: Array, tables: Record, kind: int, effort: int, streams: rng.Streams
) -> int:
    total = int(observation[seen.TOTAL] / seen.PER_POINT + 0.5)
    return choose(observation[seen.ROUND + ROUNDS - 1] > 0, total - TARGET, mask)
