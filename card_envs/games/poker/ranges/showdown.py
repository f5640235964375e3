"""Ranges through a draw and into a showdown."""

import numpy as np

from card_envs._util.limits import MAX_SEATS
from card_envs.engine.bits import has
from card_envs.engine.jit import Array, Record, rule
from card_envs.games.poker.pots import next_pot
from card_envs.games.poker.ranges.chances import AS_ADVISED
from card_envs.games.poker.ranges.classes import CLASSES
from card_envs.games.poker.ranges.vectors import add_scaled, fill, replace
from card_envs.games.poker.rules import play
from card_envs.games.poker.state import CALL, SETTLED, STAND, cost_so_far, is_drawing, round_of


@rule
def write_payoffs(settled: Record, seat: int, ranges: Array, shares: Array, payoffs: Array) -> None:
    """What each class of `seat` nets in a finished hand. Each seat's row of `ranges` sums to 1; `shares` is scratch."""
    fill(payoffs, -cost_so_far(settled, seat))
    eligible = int(settled.in_hand)
    for pot in range(settled.pot_count):
        if has(eligible, seat):
            fill(shares, 1)
            for rival in range(MAX_SEATS):
                if rival != seat and has(eligible, rival):
                    weaker = np.float32(0)
                    for number in range(CLASSES):
                        shares[number] *= weaker + np.float32(0.5) * ranges[rival, number]
                        weaker += ranges[rival, number]
            add_scaled(payoffs, settled.pots[pot], shares)
        eligible = next_pot(settled, eligible, 0)[1]


@rule
def check_down(
    state: Record, seat: int, ranges: Array, tables: Record, odds: Record, scratch: Array, values: Array
) -> None:
    """What each class of `seat` nets if all draw as advised and nobody folds or raises.

    It plays `state` out, and draws in `ranges`.
    """
    draws = 0
    while state.phase != SETTLED:
        if is_drawing(state) and state.seat == seat:
            draws += 1
        elif is_drawing(state):
            replace(ranges[state.seat], odds.after_count[round_of(state), AS_ADVISED], scratch)
        play(state, tables, STAND if is_drawing(state) else CALL)
    write_payoffs(state, seat, ranges, scratch, values)
    for draw in range(draws):
        replace(values, odds.before_count[1 - draw, AS_ADVISED], scratch)
