"""The scripted players. All three discard as advised; they differ in how they bet."""

import numpy as np

from card_envs.engine import rng
from card_envs.engine.jit import Array, Record, rarely, rule
from card_envs.engine.scratch import scratch_numbers
from card_envs.games.poker import betting
from card_envs.games.poker import observation as seen
from card_envs.games.poker.ranking.lookup import discard_in, expected_value_in, profile_of, strength_in
from card_envs.games.poker.ranking.outcomes import best_by_sampling
from card_envs.games.poker.state import (
    CALL,
    FIRST_BETS,
    FOLD,
    LAST_BETS,
    SETTLED,
    SMALLEST_RAISE,
    STAND,
    is_drawing,
    owes,
    whose_turn,
)

ADVISOR, CALLER, BLUFFER = range(1, 4)

BETS_AT_EVEN_ODDS = 4  # the advisor stakes up to this many smallest bets, times its odds of winning


@rule
def advice_for(tables: Record, hand: int, profile: int, simulations: int, streams: rng.Streams) -> tuple[int, float]:
    """The best discard and its expected value: exact, or from that many simulations."""
    if rarely(simulations != 0):
        return best_by_sampling(tables, hand, simulations, streams, scratch_numbers())
    return discard_in(profile), expected_value_in(profile)


@rule
def only_calls(kind: int, phase: int, must_call: bool) -> bool:
    if kind == ADVISOR:
        return phase == LAST_BETS and not must_call
    return kind != BLUFFER or phase != LAST_BETS


@rule
def price_limit(kind: int, value: float) -> float:
    """The most that the bot puts into a round, on the observation's scale."""
    stake = BETS_AT_EVEN_ODDS * np.float64(value)  # or Python would round the limit to compare it with a price
    return stake / (stake + seen.HALFWAY_BETS * (1 - value)) if kind == ADVISOR else 1.0


@rule
def dearest_bet(raise_prices: tuple[float, ...], limit: float) -> int:
    """The largest raise within the limit, or else a call. A raise that isn't on offer has a price of 0."""
    action = CALL
    for size in range(len(raise_prices)):
        action = SMALLEST_RAISE + size if 0 < raise_prices[size] <= limit else action
    return action


@rule
def bot_at_table(state: Record, tables: Record, kind: int, simulations: int) -> int:
    """Unlike an observation, a state holds no prices, so each is worked out only once it is needed."""
    seat = whose_turn(state)
    if state.phase == LAST_BETS:
        if only_calls(kind, LAST_BETS, state.final_call_required):
            return CALL
        value = tables.payoffs[strength_in(state.profiles[seat])]
    else:
        discard, value = advice_for(tables, state.hands[seat], state.profiles[seat], simulations, state.streams)
        if is_drawing(state):
            return discard
    if only_calls(kind, state.phase, state.final_call_required):
        return CALL
    limit = price_limit(kind, value)
    if owes(state, seat) > 0 and seen.call_price(state) > limit:
        return FOLD
    tempted = seen.chips(state, betting.cheapest_raise(state)) <= limit
    return dearest_bet(seen.raise_prices(state), limit) if tempted and betting.may_raise(state) else CALL


@rule
def bot_from_observation(
    observation: Array, mask: Array, tables: Record, kind: int, simulations: int, streams: rng.Streams
) -> int:
    hand, phase = seen.read_hand(observation), seen.read_phase(observation, SETTLED)
    if hand == 0 or phase == SETTLED:
        return STAND if mask[STAND] else CALL
    profile = profile_of(tables, hand)
    if phase == LAST_BETS:
        value = tables.payoffs[strength_in(profile)]
    else:
        discard, value = advice_for(tables, hand, profile, simulations, streams)
        if phase != FIRST_BETS:
            return discard
    if only_calls(kind, phase, observation[seen.FINAL_CALL_REQUIRED] > 0):
        return CALL
    limit, prices = price_limit(kind, value), observation[seen.PRICES :]
    if observation[seen.TO_CALL] > 0 and prices[0] > limit:
        return FOLD
    return dearest_bet((prices[1], prices[2], prices[3], prices[4], prices[5]), limit)
