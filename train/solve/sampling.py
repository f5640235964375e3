"""Sampling poker's public tree, by the game's own rules. The cards in its states are dummies; ranges stand for them."""

import math
from typing import Any

import numpy as np

from card_envs._util.limits import MAX_SEATS
from card_envs.engine import rng
from card_envs.engine._network import whole_runs
from card_envs.engine.bits import count, has
from card_envs.engine.jit import Array, Record, kernel, record_dtype, rule
from card_envs.games.poker import betting
from card_envs.games.poker import observation as seen
from card_envs.games.poker.encoding import FEATURES, encode
from card_envs.games.poker.ranges.chances import COUNTS
from card_envs.games.poker.ranges.choices import CALLS, FOLDS, MOVES, move_for
from card_envs.games.poker.ranges.classes import CLASSES
from card_envs.games.poker.ranges.showdown import check_down
from card_envs.games.poker.ranges.vectors import add_scaled, copy, fill, replace
from card_envs.games.poker.rules import play
from card_envs.games.poker.state import (
    FIRST_DRAW,
    FOLD,
    LAST_BETS,
    LAST_DRAW,
    SETTLED,
    STAND,
    STATE,
    cost_so_far,
    is_drawing,
    owes,
    round_of,
)
from train.solve.strategy import WIDEST, Packed, softmax, write_logits
from train.solve.tree import NODE_FIELDS, NONE

# A menu is a number for the moves that each class may make: the bits of the legal betting moves, or one of these.
ANY_DRAW, ADVISED_DRAW = 1 << MOVES, (1 << MOVES) + 1
DONE = SETTLED  # the phase of a node that needs no strategy

# How often the hero tries a move that no class makes, and an all-in, which is cheap to value and dear to overlook.
UNUSED_TRIED, ALL_IN_TRIED = 0.1, 0.8
FIRST_DRAWS_COMPARED = 0.25  # in the other trees the hero makes one, which saves most of the nodes
LEAST_MASS = 1e-30  # a long war of raises can leave less, whose inverse overflows
OBSERVATION_SIZE = seen.LAYOUT.size

NODE = record_dtype(
    [
        ("state", STATE),
        *NODE_FIELDS,
        ("ranges", np.float32, (MAX_SEATS, CLASSES)),
        ("features", np.float32, whole_runs(FEATURES)),
        ("reach", np.float32),  # the share of the hero's hands that play to here
        ("pot", np.float32),  # before the bet that the seat faces
        ("risks", np.float32, MOVES),  # the pot that each move plays for
        ("menu", np.int32),
        ("hero", np.int32),
        ("turns", np.int32),  # that rivals have had in this phase
        ("seed", np.uint64),
    ]
)
WORK = record_dtype(
    [
        ("streams", np.uint64, rng.STREAM_COUNT),
        ("size", np.int64),  # the nodes in use
        ("tremble", np.float32),
        ("exploration", np.float32),
        ("breadth", np.float32),
        ("menus", np.float32, (ADVISED_DRAW + 1, MOVES, CLASSES)),
        ("hidden", np.float32, (2, WIDEST)),
        ("strategy", np.float32, (MOVES, CLASSES)),
        ("splits", np.float32, (MOVES, CLASSES)),  # the range of the seat to move, by move
        ("masses", np.float32, MOVES),
        ("weights", np.float32, MOVES),  # of the children to be; 0 for a move that gets none
        ("scratch", np.float32, (2, CLASSES)),
        ("observation", np.float32, OBSERVATION_SIZE),
    ]
)


def hero_ranges(nodes: Array, rows: Array) -> Array:
    return nodes["ranges"][rows, nodes["hero"][rows]]


def menus(advised: Array) -> Array:
    """They allow what the restriction "sound" does."""
    moves = np.arange(MOVES)[:, None]
    bets = np.arange(1 << MOVES)[:, None, None] >> moves & np.ones(CLASSES, int)
    return np.concatenate([bets, [moves <= advised, moves == advised]])


@rule
def menu_of(state: Record) -> int:
    if is_drawing(state):
        return ANY_DRAW if has(state.with_chips, state.seat) else ADVISED_DRAW
    menu = (owes(state, state.seat) > 0) << FOLDS | 1 << CALLS
    if betting.may_raise(state):
        totals = betting.offered_totals(state)
        for size in range(len(totals)):
            menu |= (totals[size] > 0) << (CALLS + 1 + size)
    return menu


@rule
def is_decided(state: Record) -> bool:
    """Whether no bet is to come that anyone must answer, so that all draw as advised."""
    all_in = is_drawing(state) and count(state.in_hand & state.with_chips) < 2
    return all_in or state.phase == SETTLED or (state.phase == LAST_DRAW and not state.final_call_required)


@rule
def prepare(node: Record, tables: Record, chances: Record, work: Record) -> int:
    """Value a leaf, or ready a turn for the network. Returns the phase of the network to ask."""
    state = node.state
    node.passive = NONE
    if not has(state.in_hand, node.hero):
        fill(node.values[0], -cost_so_far(state, node.hero))
        return DONE
    if is_decided(state):
        check_down(state, node.hero, node.ranges, tables, chances, work.scratch[0], node.values[0])
        return DONE
    for move in range(MOVES if state.seat == node.hero else 1):
        fill(node.values[move], 0)
    work.observation[:] = 0
    node.features[:] = 0
    seen.observe(state, tables, state.seat, work.observation)
    encode(work.observation, node.features)
    owed = owes(state, state.seat)
    node.menu, node.pot = menu_of(state), max(state.pot - owed, state.min_bet)
    return state.phase


@rule
def add_child(nodes: Array, row: int, choice: int, tables: Record, chances: Record, work: Record) -> None:
    parent, child, state = nodes[row], nodes[work.size], nodes[row].state
    work.size += 1
    own = state.seat == parent.hero
    child.state = state
    child.hero, child.seed, child.parent, child.weight = parent.hero, parent.seed, row, work.weights[choice]
    child.move = choice if parent.passive != NONE else 0
    child.reach = parent.reach * (work.masses[choice] if parent.passive != NONE else 1)
    child.transition = round_of(state) * COUNTS + choice if own and is_drawing(state) else NONE
    for seat in range(state.players):
        copy(parent.ranges[seat], child.ranges[seat])
    fill(child.ranges[state.seat], 0)
    add_scaled(child.ranges[state.seat], 1 / work.masses[choice], work.splits[choice])
    if is_drawing(state):
        replace(child.ranges[state.seat], chances.after_count[round_of(state), choice], work.scratch[0])
    play(child.state, tables, move_for(is_drawing(state), choice))
    child.turns = parent.turns + (not own) if child.state.phase == state.phase else 0


@rule
def split_range(node: Record, work: Record) -> None:
    """Every legal move is also made by a tremble, so that each line has a range, however rare it is."""
    held, menu = node.ranges[node.state.seat], work.menus[node.menu]
    for choice in range(MOVES):
        split, mass = work.splits[choice], np.float32(0)
        if node.menu >= ANY_DRAW or has(node.menu, choice):
            for number in range(CLASSES):
                split[number] = held[number] * (work.strategy[choice, number] + work.tremble * menu[choice, number])
            for number in range(CLASSES):
                mass += split[number]
        work.masses[choice] = mass if mass > LEAST_MASS else 0


@rule
def interest(node: Record) -> float:
    """From 0 to 1. Lines that the hero seldom plays are searched more thinly."""
    return min(10 * node.reach, 1) ** 0.3


@rule
def try_moves(node: Record, work: Record) -> None:
    """The hero's turn. Moves that hardly any class makes, and long wars of raises, are tried only now and then."""
    state, held, strategy = node.state, node.ranges[node.hero], work.strategy
    drawing, war = is_drawing(state), 0.4 ** max(betting.raises_so_far(state) - 1, 0)
    all_in = min(betting.all_in_total(state, node.hero), betting.deepest_rival(state, node.hero))
    node.passive = STAND if drawing else CALLS
    for choice in range(MOVES):
        copy(strategy[choice], node.strategy[choice])
        most: Any = np.float32(0)
        for number in range(CLASSES):
            most = max(most, strategy[choice, number] * min(held[number] * 200, 1))
        chance, node.risks[choice] = min(UNUSED_TRIED + 2 * most, 1), node.pot + 2 * owes(state, node.hero)
        if choice == node.passive or (choice == FOLDS and not drawing):
            chance = 1
        elif not drawing:
            total = min(betting.raise_total(state, FOLD + choice), all_in)
            chance = max(chance * war * interest(node), ALL_IN_TRIED * (total == all_in))
            node.risks[choice] += max(total - state.highest_bet, 0)
        work.weights[choice] = work.masses[choice] > 0 and rng.uniform(work.streams, rng.BOTS) < chance
        node.tried[choice] = chance * work.weights[choice]


@rule
def ends_hand(node: Record, choice: int) -> bool:
    state = node.state
    if is_drawing(state):
        return False
    closes = count(state.waiting) == 1 and (state.phase == LAST_BETS or node.menu >> CALLS == 1)
    return count(state.in_hand) == 2 if choice == FOLDS else choice == CALLS and closes


@rule
def sample_moves(node: Record, work: Record) -> None:
    """A rival's turn. Moves that end the hand all count. The others are sampled, with exploration."""
    state, chances, total, legal = node.state, work.scratch[1], 0.0, 0
    for choice in range(MOVES):
        total += work.masses[choice]
        legal += work.masses[choice] > 0
    exploration, open_mass, open_chance = work.exploration / (count(state.in_hand) - 1), 0.0, 0.0
    for choice in range(MOVES):
        mass, ends = work.masses[choice] / total, ends_hand(node, choice)
        work.weights[choice] = mass * ends
        chances[choice] = (mass > 0 and not ends) * ((1 - exploration) * mass + exploration / legal)
        open_mass += mass * (not ends)
        open_chance += chances[choice]
    boost = 1 / open_chance if open_chance > 0.999 else min(1.5 * math.sqrt(interest(node)), 1 / open_chance)
    boost *= work.breadth if node.menu < ANY_DRAW and has(node.menu, FOLDS) else 1

    # All branches of a tree share this number, so that the hero's moves meet like replies and compare with less noise.
    left = rng.fraction(rng.scramble(node.seed + np.uint64(state.phase * 1024 + node.turns)))
    for choice in range(MOVES):
        chance = min(boost * chances[choice], 1)
        if left < chance:
            work.weights[choice] = work.masses[choice] / total / chance
            open_mass -= work.weights[choice]
            left += 1
        left -= chance
    fill(node.values[0], -cost_so_far(state, node.hero) * open_mass)  # 0 on average; it cancels noise


@rule
def expand(nodes: Array, row: int, networks: Packed, tables: Record, chances: Record, work: Record) -> None:
    node, state = nodes[row], nodes[row].state
    if work.size + MOVES > len(nodes):  # out of room, so it counts as a fold
        fill(node.values[0], -cost_so_far(state, node.hero))
        return
    menu = work.menus[node.menu]
    write_logits(networks.sizes, networks.weights[state.phase], node.features[:], menu, work.hidden, work.strategy)
    softmax(work.strategy, menu, work.scratch)
    split_range(node, work)
    skipped = state.phase == FIRST_DRAW and rng.uniform(work.streams, rng.BOTS) > FIRST_DRAWS_COMPARED
    if state.seat == node.hero and not skipped:
        try_moves(node, work)
    else:
        sample_moves(node, work)
    for choice in range(MOVES):
        if work.weights[choice]:
            add_child(nodes, row, choice, tables, chances, work)


@kernel
def grow(nodes: Array, phases: Array, networks: Packed, tables: Array, chances: Array, works: Array) -> None:
    """Grow the roots into trees. It goes a phase at a time, so that one network stays in the processor's cache."""
    work, ready = works[0], 0
    for phase in range(DONE):
        row = 0
        while row < work.size:
            for new in range(ready, work.size):
                phases[new] = prepare(nodes[new], tables[0], chances[0], work)
            ready = work.size
            if phases[row] == phase:
                expand(nodes, row, networks, tables[0], chances[0], work)
            row += 1
