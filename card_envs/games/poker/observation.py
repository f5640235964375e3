"""What a seat sees, as numbers from 0 to 1. docs/poker.md says what each field means."""

from typing import Any

import numpy as np

from card_envs._util.limits import MAX_SEATS
from card_envs.engine.bits import count, has, lowest, members
from card_envs.engine.jit import Array, Record, rule
from card_envs.engine.lanes import FEW, flags, gather, gather_flags, splat, store_first
from card_envs.engine.layout import Layout
from card_envs.engine.state import LIVE
from card_envs.games.poker import betting
from card_envs.games.poker.cards import DECK_SIZE, HAND_SIZE
from card_envs.games.poker.ranking.hands import CATEGORIES, STRENGTHS
from card_envs.games.poker.ranking.lookup import discard_in, expected_value_in, profile_of, strength_in
from card_envs.games.poker.state import (
    ALL_IN,
    CALL,
    LAST_BETS,
    LAST_DRAW,
    NOT_YET,
    ROUNDS,
    SETTLED,
    bet_of,
    is_drawing,
    owes,
)

LAYOUT = Layout()
# The seat's cards.
RANKS = LAYOUT.add("ranks", HAND_SIZE)
SUITS = LAYOUT.add("suits", HAND_SIZE * 4)
DISCARDS = LAYOUT.add("discards", DECK_SIZE)
CATEGORY = LAYOUT.add("category", len(CATEGORIES))
STRENGTH = LAYOUT.add("strength")
STRENGTH_IN_CATEGORY = LAYOUT.add("strength_in_category")
ADVISED_DISCARD = LAYOUT.add("advised_discard", HAND_SIZE)
EXPECTED_VALUE = LAYOUT.add("expected_value")
# The rules in force.
TWO_DRAWS = LAYOUT.add("two_draws")
FINAL_CALL_REQUIRED = LAYOUT.add("final_call_required")
MATCH = LAYOUT.add("match")
MIN_BET = LAYOUT.add("min_bet")
ANTE = LAYOUT.add("ante")
BLINDS = LAYOUT.add("blinds", 2)
# The decision at hand.
PHASE = LAYOUT.add("phase", SETTLED)
POSITION = LAYOUT.add("position")
RIVALS = LAYOUT.add("rivals")
YET_TO_ACT = LAYOUT.add("yet_to_act")
FEWEST_DRAWN = LAYOUT.add("fewest_drawn", ROUNDS)
POT = LAYOUT.add("pot")
TO_CALL = LAYOUT.add("to_call")
POT_ODDS = LAYOUT.add("pot_odds")
EFFECTIVE_STACK = LAYOUT.add("effective_stack")
PRICES = LAYOUT.add("prices", ALL_IN - CALL + 1)
# Each player who was dealt in, clockwise from the observer; those with two rounds have all of the first, then the last.
SEATED = LAYOUT.add("seated", MAX_SEATS)
FOLDED = LAYOUT.add("folded", MAX_SEATS)
BUTTON = LAYOUT.add("button", MAX_SEATS)
STACKS = LAYOUT.add("stacks", MAX_SEATS)
BETS = LAYOUT.add("bets", ROUNDS * MAX_SEATS)
RAISES = LAYOUT.add("raises", ROUNDS * MAX_SEATS)
DRAWN = LAYOUT.add("drawn", ROUNDS * MAX_SEATS)

HALFWAY_BETS = 10  # an amount of this many smallest bets reads as 0.5
LOWEST_RANK = 12
RANK_VALUES = ((LOWEST_RANK - np.arange(DECK_SIZE) // 4) * (1 / LOWEST_RANK)).astype(np.float32)  # by card
PER_RIVAL = 1 / (MAX_SEATS - 1)
PER_CARD = np.float32(1 / (HAND_SIZE + 1))


def _seat_orders() -> Array:
    """For each observer and set of seats, those seats clockwise from there, and then MAX_SEATS for nobody."""
    orders = np.full((MAX_SEATS, 1 << MAX_SEATS, FEW), MAX_SEATS, np.uint8)
    for observer, seats in np.ndindex(*orders.shape[:2]):
        order = sorted(members(seats), key=observer.__gt__)
        orders[observer, seats, : len(order)] = order
    return orders


SEAT_ORDERS = _seat_orders()


@rule
def squash(amount: int, halfway: Any) -> Any:
    """Fit any amount into 0 to 1, with most of the room for the small ones that are common."""
    return np.float32(amount) / (np.float32(amount) + np.float32(halfway))


@rule
def chips(state: Record, amount: int) -> Any:
    return squash(amount, HALFWAY_BETS * state.min_bet)


@rule
def call_price(state: Record) -> Any:
    """The seat's bet in this round after a call."""
    return chips(state, bet_of(state, state.seat) + owes(state, state.seat))


@rule
def raise_prices(state: Record) -> tuple[Any, ...]:
    """The same after each raise, for a seat that may raise. 0 for one that isn't on offer."""
    smallest, half_pot, pot, twice_pot, all_in = betting.offered_totals(state)
    return (
        chips(state, smallest),
        chips(state, half_pot),
        chips(state, pot),
        chips(state, twice_pot),
        chips(state, all_in),
    )


@rule
def write_advice(profile: int, observation: Array) -> None:
    store_first(observation, ADVISED_DISCARD, flags(discard_in(profile)), HAND_SIZE)
    observation[EXPECTED_VALUE] = expected_value_in(profile)


@rule
def write_cards(state: Record, tables: Record, seat: int, observation: Array) -> None:
    store_first(observation, DISCARDS, flags(state.thrown[seat]), DECK_SIZE)
    hand = state.hands[seat]
    if hand == 0:
        return
    for place in range(HAND_SIZE):
        card = lowest(hand)
        hand &= hand - 1
        observation[RANKS + place] = RANK_VALUES[card]
        observation[SUITS + 4 * place + (card & 3)] = 1
    strength = strength_in(state.profiles[seat])
    category = tables.categories[strength]
    first, end = tables.category_starts[category], tables.category_starts[category + 1]
    observation[CATEGORY + category] = 1
    observation[STRENGTH] = strength * (1 / STRENGTHS)
    observation[STRENGTH_IN_CATEGORY] = np.float32(strength - first) / np.float32(end - 1 - first)
    if state.advice:
        write_advice(state.profiles[seat], observation)


@rule
def write_rules(state: Record, halfway: Any, observation: Array) -> None:
    observation[TWO_DRAWS] = state.two_draws
    observation[FINAL_CALL_REQUIRED] = state.final_call_required
    observation[MATCH] = state.is_match
    observation[MIN_BET] = squash(state.min_bet, HALFWAY_BETS)
    observation[ANTE] = squash(state.ante, halfway)
    if state.big_blind:
        observation[BLINDS] = squash(state.small_blind, halfway)
        observation[BLINDS + 1] = squash(state.big_blind, halfway)


@rule
def write_decision(state: Record, seat: int, halfway: Any, observation: Array) -> None:
    rivals = state.in_hand & ~(1 << seat)
    observation[RIVALS] = count(rivals) * PER_RIVAL
    if state.status != LIVE:
        return
    observation[PHASE + state.phase] = 1
    observation[YET_TO_ACT] = count(state.waiting & rivals) * PER_RIVAL
    observation[POT] = squash(state.pot, halfway)
    if not has(state.in_hand, seat):
        return
    owed = owes(state, seat)
    observation[TO_CALL] = squash(owed, halfway)
    observation[POT_ODDS] = squash(owed, max(state.pot, 1))
    at_risk = min(state.stacks[seat], betting.deepest_rival(state, seat) - bet_of(state, seat))
    observation[EFFECTIVE_STACK] = squash(max(at_risk, 0), halfway)
    if seat == state.seat and not is_drawing(state):
        observation[PRICES] = call_price(state)
        if betting.may_raise(state):
            prices = raise_prices(state)
            for size in range(len(prices)):
                observation[PRICES + 1 + size] = prices[size]


@rule
def write_squashed(by_seat: Array, order: Array, halfway: Any, observation: Array, at: int) -> None:
    amounts = gather(by_seat, MAX_SEATS, order, 0)
    store_first(observation, at, amounts / (amounts + splat(halfway)), MAX_SEATS)


@rule
def write_round(state: Record, round_: int, rivals: int, order: Array, halfway: Any, observation: Array) -> None:
    at, drawn = round_ * MAX_SEATS, state.drawn[round_]
    write_squashed(state.bets[round_], order, halfway, observation, BETS + at)
    write_squashed(state.raises[round_], order, 1.0, observation, RAISES + at)
    cards = gather(drawn, MAX_SEATS, order, NOT_YET)
    store_first(observation, DRAWN + at, (cards + splat(1.0)) * splat(PER_CARD), MAX_SEATS)
    counts = 1 << (NOT_YET & 7)  # as a set of bits, in which NOT_YET comes last
    while rivals:
        counts |= 1 << (drawn[lowest(rivals)] & 7)
        rivals &= rivals - 1
    observation[FEWEST_DRAWN + round_] = np.float32((lowest(counts) + 1) & 7) * PER_CARD


@rule
def write_seats(state: Record, seat: int, halfway: Any, observation: Array) -> None:
    seats = state.dealt_in | 1 << seat  # a bankrupt seat still watches from its place
    players, rivals = count(seats), state.in_hand & ~(1 << seat)
    behind = count(seats & ((1 << state.button) - 1)) - count(seats & ((1 << seat) - 1))
    behind += players if behind < 0 else 0
    observation[BUTTON + behind] = 1
    observation[POSITION] = 1 - np.float32(behind) / np.float32(players - 1)

    order = SEAT_ORDERS[seat, np.uint8(seats)]
    store_first(observation, SEATED, gather_flags(state.dealt_in, order), MAX_SEATS)
    store_first(observation, FOLDED, gather_flags(state.dealt_in & ~state.in_hand, order), MAX_SEATS)
    write_squashed(state.stacks, order, halfway, observation, STACKS)
    write_round(state, 0, rivals, order, halfway, observation)
    if state.phase >= LAST_DRAW:
        write_round(state, 1, rivals, order, halfway, observation)


@rule
def observe(state: Record, tables: Record, seat: int, observation: Array) -> None:
    seat &= 7  # see `whose_turn`
    write_cards(state, tables, seat, observation)
    halfway = np.float32(HALFWAY_BETS * state.min_bet)
    write_rules(state, halfway, observation)
    write_decision(state, seat, halfway, observation)
    write_seats(state, seat, halfway, observation)


@rule
def read_hand(observation: Array) -> int:
    """The hand in an observation, or 0 if it holds none."""
    hand = 0
    for place in range(HAND_SIZE):
        rank = LOWEST_RANK - int(observation[RANKS + place] * LOWEST_RANK + 0.5)
        suits = 0
        for suit in range(4):  # without a branch, which the processor could never predict
            suits |= int(observation[SUITS + 4 * place + suit] > 0) << suit
        hand |= suits << 4 * rank if 0 <= rank <= LOWEST_RANK else 0
    return hand if count(hand) == HAND_SIZE else 0


@rule
def read_phase(observation: Array, otherwise: int) -> int:
    """`otherwise` is for the observation of an episode that is over."""
    phase = otherwise
    for candidate in range(SETTLED):
        phase = candidate if observation[PHASE + candidate] else phase
    return phase


@rule
def read_optional_round(observation: Array) -> Any:
    """Whether it is the optional round. A batch must come transposed."""
    return (observation[PHASE + LAST_BETS] > 0) & (observation[FINAL_CALL_REQUIRED] == 0)


@rule
def add_advice(tables: Record, observation: Array) -> None:
    hand = read_hand(observation)
    if hand:
        write_advice(profile_of(tables, hand), observation)


@rule
def remove_advice(tables: Record, observation: Array) -> None:
    write_advice(0, observation)
