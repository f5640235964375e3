"""Settling a hand: side pots, split pots and odd chips."""

from typing import Any

from card_envs._util.limits import MAX_CHIPS, MAX_SEATS
from card_envs.engine.bits import count, has
from card_envs.engine.jit import Record, rule
from card_envs.engine.state import pay
from card_envs.games.poker.ranking.lookup import strength_in
from card_envs.games.poker.state import SETTLED, cost_so_far, left_of


@rule
def lowest_stake(state: Record, seats: int) -> int:
    stake = MAX_SEATS * MAX_CHIPS
    for seat in range(MAX_SEATS):
        stake = min(stake, state.staked[seat] if has(seats, seat) else stake)
    return stake


@rule
def chips_up_to(stakes: Any, layer: int) -> int:
    """All that a player who has staked `layer` can win."""
    chips = 0
    for seat in range(MAX_SEATS):
        chips += min(stakes[seat], layer)
    return chips


@rule
def next_pot(state: Record, eligible: int, taken: int) -> tuple[int, int]:
    """The chips of the pot for `eligible`, when lower pots have `taken` some, and who is eligible for the next one."""
    layer = lowest_stake(state, eligible)
    deeper = 0
    for seat in range(MAX_SEATS):
        deeper |= (state.staked[seat] > layer) << seat
    deeper &= eligible
    return (chips_up_to(state.staked, layer) if deeper else state.pot) - taken, deeper


@rule
def best_hands(state: Record, seats: int) -> int:
    best = winners = 0
    for seat in range(MAX_SEATS):
        best = max(best, strength_in(state.profiles[seat]) * has(seats, seat))
    for seat in range(MAX_SEATS):
        winners |= (strength_in(state.profiles[seat]) == best) << seat
    return winners & seats


@rule
def share_out(state: Record, chips: int, winners: int) -> None:
    """Odd chips go one each to the first winners left of the button."""
    seat = state.button
    for sharers in range(count(winners), 0, -1):
        seat = left_of(seat, winners)
        share = chips if sharers == 1 else (chips + sharers - 1) // sharers
        state.stacks[seat] += share
        state.net[seat] += share
        chips -= share


@rule
def settle(state: Record) -> None:
    showdown = count(state.in_hand) > 1
    for seat in range(MAX_SEATS):
        state.net[seat] = -cost_so_far(state, seat)
        state.shown[seat] = state.hands[seat] if showdown else 0

    eligible, taken = state.in_hand, 0
    state.pot_count = 0
    while eligible:
        winners = best_hands(state, eligible) if showdown else eligible
        chips, eligible = next_pot(state, eligible, taken) if showdown else (state.pot, 0)
        share_out(state, chips, winners)
        taken += chips
        state.pots[state.pot_count], state.pot_winners[state.pot_count] = chips, winners
        state.pot_count += 1

    state.with_chips = 0
    for seat in range(MAX_SEATS):
        pay(state, seat, state.net[seat])
        state.with_chips |= (state.stacks[seat] > 0) << seat
    state.pot = state.waiting = 0
    state.phase = SETTLED
    state.hands_played += 1
