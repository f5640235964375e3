"""The scripted players. All three discard as advised; they differ in how they bet."""

from typing import Any

import numpy as np

from card_envs.engine import rng
from card_envs.engine.jit import Array, Record, rule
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
NO_RAISES: tuple[Any, ...] = (np.float32(0),) * 5


@rule
def advice_for(tables: Record, hand: int, profile: int, simulations: int, streams: rng.Streams) -> tuple[int, float]:
    """The best discard and its expected value: exact, or from that many simulations."""
    if simulations:
        return best_by_sampling(tables, hand, simulations, streams, scratch_numbers())
    return discard_in(profile), expected_value_in(profile)


@rule
def price_limit(value: float) -> float:
    """The most that the advisor puts into a round, on the observation's scale."""
    stake = BETS_AT_EVEN_ODDS * value
    return stake / (stake + seen.HALFWAY_BETS * (1 - value))


@rule
def choose_bet(
    kind: int,
    value: float,
    phase: int,
    must_call: bool,
    owing: bool,
    call_price: float,
    raise_prices: tuple[float, ...],
) -> int:
    """Prices are on the observation's scale, and 0 for a raise that isn't on offer."""
    bluffs = kind == BLUFFER and phase == LAST_BETS
    if not bluffs and (kind != ADVISOR or (phase == LAST_BETS and not must_call)):
        return CALL
    limit = 1.0 if bluffs else price_limit(value)
    action = FOLD if owing and call_price > limit else CALL
    for size in range(len(raise_prices)):
        action = SMALLEST_RAISE + size if 0 < raise_prices[size] <= limit else action
    return action


@rule
def bot_at_table(state: Record, tables: Record, kind: int, simulations: int) -> int:
    seat = whose_turn(state)
    if state.phase == LAST_BETS:
        if kind == ADVISOR and not state.final_call_required:
            return CALL  # as `choose_bet` would, without the cost of the prices
        value = tables.payoffs[strength_in(state.profiles[seat])]
    else:
        discard, value = advice_for(tables, state.hands[seat], state.profiles[seat], simulations, state.streams)
        if is_drawing(state):
            return discard
    tempted = kind != ADVISOR or seen.chips(state, betting.cheapest_raise(state)) <= price_limit(value)
    raises = seen.raise_prices(state) if tempted and betting.may_raise(state) else NO_RAISES
    owing = owes(state, seat) > 0
    return choose_bet(kind, value, state.phase, state.final_call_required, owing, seen.call_price(state), raises)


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
    prices = observation[seen.PRICES :]
    raises = (prices[1], prices[2], prices[3], prices[4], prices[5])
    must_call, owing = observation[seen.FINAL_CALL_REQUIRED] > 0, observation[seen.TO_CALL] > 0
    return choose_bet(kind, value, phase, must_call, owing, prices[0], raises)
