"""Real cards in a best response's tree: each seat does what the tree's weights say for the class of its hand."""

from typing import Any

import numpy as np

from card_envs.engine import rng
from card_envs.engine.bits import count
from card_envs.engine.jit import Array, Record, kernel, rule
from card_envs.games.poker import rules
from card_envs.games.poker.cards import DISCARD_CHOICES
from card_envs.games.poker.ranking.lookup import profile_index
from card_envs.games.poker.state import LAST_BETS, SETTLED, cost_so_far
from card_envs.solving.tree import NONE

_STEP = np.uint64(0xD1B54A32D192ED03)


@rule
def uniform_for(seeds: Any, moves_made: int) -> Any:
    """The number from 0 up to 1 that settles a mixed strategy, for one deal or an array of them."""
    return rng.fraction(rng.scramble(rng.scramble(seeds) ^ _STEP ^ np.uint64(moves_made)))


@rule
def pick(nodes: Array, weights: Array, row: int, number: int, uniform: float) -> int:
    """The child that a class goes to, or NONE."""
    children, total = range(nodes[row].first, nodes[row].first + nodes[row].children), 0.0
    for child in children:
        total += weights[child, number]
    left = uniform * total
    for child in children:
        left -= weights[child, number]
        if left < 0:
            return child
    return NONE


@kernel
def play_out(
    nodes: Array,
    weights: Array,
    hero: int,
    all_classes: Array,
    discards: Array,
    all_tables: Array,
    states: Array,
    seeds: Array,
    nets: Array,
) -> None:
    """What the hero nets in each deal of the table in `states[0]`, giving up where the tree ends.

    `states[1]` is scratch. The rivals throw `discards`.
    """
    classes, tables, state = all_classes[0], all_tables[0], states[1]
    for deal in range(len(seeds)):
        states[1] = states[0]
        state.streams[rng.EPISODES], state.staged_button, row = seeds[deal], state.button, 0
        rng.start_episode(state.streams)
        rules.begin(state, tables)
        while row != NONE and nodes[row].children:
            profile, uniform = profile_index(state.hands[state.seat]), uniform_for(seeds[deal], nodes[row].depth)
            row = pick(nodes, weights, row, classes.of_profile[int(state.phase == LAST_BETS), profile], uniform)
            if row != NONE:
                rules.play(
                    state,
                    tables,
                    real_move(nodes[row], classes.best[profile] if state.seat == hero else discards[profile]),
                )
        nets[deal] = state.net[hero] if state.phase == SETTLED else -cost_so_far(state, hero)


@rule
def real_move(node: Record, discards: Array) -> int:
    return np.int64(discards[count(node.move)] if node.move < DISCARD_CHOICES else node.move)  # type: ignore[return-value]


@kernel
def plan_moves(nodes: Array, weights: Array, rows: Array, all_classes: Array, states: Array, moves: Array) -> None:
    """The hero's move in each state at its node, or NONE where the plan has none."""
    for place in range(len(rows)):
        state, row = states[place], rows[place]
        profile = profile_index(state.hands[state.seat])
        if row != NONE:
            row = pick(nodes, weights, row, all_classes[0].of_profile[int(state.phase == LAST_BETS), profile], 0.0)
        moves[place] = NONE if row == NONE else real_move(nodes[row], all_classes[0].best[profile])
