"""The one pass over a public tree: the rivals' ranges go down it, and one seat's counterfactual values come up.

A counterfactual value is what a class nets, times the chance that the rivals hold their cards and play to there. A
strategy is a table of weights with a row for each node: in each class, the mover's chance of going there is in
proportion to its positive part. So regrets, sums of strategies and an agent's answers all serve as they are.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from card_envs.engine.bits import has, lowest
from card_envs.engine.jit import Array, Record, kernel, record_dtype, rule
from card_envs.engine.lanes import (
    LANES,
    Lanes,
    if_above,
    load,
    maximum,
    nonzeros,
    running_total,
    splat,
    store,
    total,
    zeros,
)
from card_envs.solving.model import Model
from card_envs.solving.tree import END, NONE, ROOT_SLOT

# What the hero does at its turns.
LEARN = 0  # follow the weights, which are regrets, and update them
FOLLOW = 1
BEST = 2  # each class takes its best move
PLAN = 3  # the same, and write that into the weights
NO_HERO = -3  # for a pass that only carries ranges down

LEAST_WEIGHT = 1e-18  # makes a turn without weights uniform
LEAST_CHANCE = 1e-12  # less counts as 0, which keeps slow subnormal numbers out

JOB = record_dtype(
    [
        ("hero", np.int64),
        ("rivals", np.int64),  # the seats whose ranges are carried
        ("mode", np.int64),
        ("victim", np.int64),  # if not NONE, the hero's values are what this rival loses
        ("floor", np.float32),  # added to every weight
        ("hopeful", np.bool_),  # an open node is worth its `hopes`, and isn't given up
        # For LEARN: the discounts of positive and negative regrets, and this strategy's weight in the sums.
        ("positive", np.float32),
        ("negative", np.float32),
        ("weight", np.float32),
    ]
)


class Memory(NamedTuple):
    """All that a pass reads and writes. An array without rows isn't wanted."""

    nodes: Array
    weights: Array
    sums: Array
    """The rivals' strategies, each times its reach."""
    values: Array
    """The hero's at every node, by its classes there."""
    reaches: Array
    """The first rival's range at every node."""
    chances: Array
    """That the rivals play to each node."""
    boosts: Array
    """In a sampled tree, the inverse of the chance with which each node got its children. It needs `chances`,
    and a model without `meetings`."""
    forward: Array
    backward: Array
    meetings: Array
    # The stack.
    ranges: Array
    masses: Array
    scales: Array
    results: Array


@rule
def weight_in(row: Array, at: int, floor: float) -> Lanes:
    return maximum(load(row, at), splat(0.0)) + splat(floor)


@rule
def copy(source: Array, target: Array) -> None:
    for at in range(0, len(source), LANES):
        store(target, at, load(source, at))


@rule
def mass_of(vector: Array) -> float:
    sums = splat(0.0)
    for at in range(0, len(vector), LANES):
        sums += load(vector, at)
    return total(sums)


@rule
def multiply(vector: Array, matrix: Array, product: Array) -> None:
    for at in range(0, len(product), LANES):
        sums = splat(0.0)
        for run in range(0, len(vector), LANES):
            live = nonzeros(vector, run)
            while live:
                number = np.uint64(run + lowest(live))
                sums += splat(vector[number]) * load(matrix[number], at)
                live &= live - 1
        store(product, at, sums)


@rule
def write_scales(weights: Array, floor: float, scales: Array) -> None:
    """What turns the weights of a turn's moves into chances."""
    for at in range(0, len(scales), LANES):
        sums = splat(0.0)
        for move in range(len(weights)):
            sums += weight_in(weights[move], at, floor)
        store(scales, at, splat(1.0) / sums)


@rule
def narrow(before: Array, weights: Array, floor: float, scales: Array, after: Array) -> float:
    """Bayes' rule, without the division: the part of a range that makes a move. Returns its mass."""
    sums = splat(0.0)
    for at in range(0, len(before), LANES):
        part = load(before, at) * (weight_in(weights, at, floor) * load(scales, at))
        part = if_above(part, splat(LEAST_CHANCE), part, splat(0.0))
        store(after, at, part)
        sums += part
    return total(sums)


@rule
def descend(memory: Memory, job: Record, row: int) -> float:
    """Follow the move that leads to a node. Returns the chance that the rivals play to there."""
    node, ranges = memory.nodes[row], memory.ranges
    parent = memory.nodes[max(node.parent, 0)]
    if row and parent.seat >= 0 and has(job.rivals, parent.seat):
        before, part = ranges[parent.range_slots[parent.seat]], ranges[node.slot + (node.draw != NONE)]
        mass = memory.masses[node.slot] = narrow(
            before, memory.weights[row], job.floor, memory.scales[parent.slot], part
        )
        if mass and job.mode == LEARN:
            sums = memory.sums[row]
            for at in range(0, len(part), LANES):
                store(sums, at, load(sums, at) + splat(job.weight) * load(part, at))
        if mass and node.draw != NONE:
            multiply(part, memory.forward[node.draw], ranges[node.slot])
    chance, rivals = np.float32(1), job.rivals
    while rivals:
        chance *= memory.masses[node.range_slots[lowest(rivals)]]
        rivals &= rivals - 1
    return chance if chance > LEAST_CHANCE else np.float32(0)  # type: ignore[return-value]


@rule
def write_wins(memory: Memory, rivals: int, node: Record, chance: float, wins: Array) -> None:
    """For independent hands. At a full table a tie counts as half a win against each rival."""
    for at in range(0, len(wins), LANES):
        store(wins, at, splat(chance))
    rivals &= node.in_hand
    while rivals:
        slot = node.range_slots[lowest(rivals)]
        held, scale, weaker = memory.ranges[slot], splat(np.float32(1) / memory.masses[slot]), splat(0.0)
        for at in range(0, len(wins), LANES):
            run = load(held, at)
            store(wins, at, load(wins, at) * scale * (weaker + running_total(run) - splat(0.5) * run))
            weaker += splat(total(run))
        rivals &= rivals - 1


@rule
def hopes(hero: int, node: Record) -> tuple[float, float]:
    """What the hero may net from an open node, without and with the best hand.

    Its bet is called just so often that a bluff breaks even, and then the hand is checked down.
    """
    lose, win, calls, bet = node.lose[hero], node.win[hero], np.float32(0), np.float32(0)
    for rival in range(ROOT_SLOT):
        if rival != hero and has(node.in_hand, rival):
            owed = max(node.fold[rival] - node.lose[rival], np.float32(0))
            calls, bet = calls + owed, max(bet, owed)
    if bet == 0 or lose < node.fold[hero]:  # it hasn't made the last bet
        return lose, win
    return lose + bet, win - calls * bet / max(win - lose - calls, bet)


@rule
def write_losses(memory: Memory, job: Record, node: Record, chance: float, lose: float, win: float) -> None:
    """What the victim loses, by the hero's class. A hero that has folded doesn't change it."""
    wins, slot, beaten = memory.results[node.slot], node.range_slots[job.victim], splat(0.0)
    if not chance or win == lose:
        for at in range(0, len(wins), LANES):
            store(wins, at, splat(-lose * chance))
        return
    write_wins(memory, job.rivals ^ 1 << job.victim, node, chance / memory.masses[slot], wins)
    for at in range(0, len(wins), LANES):
        store(wins, at, load(wins, at) * load(memory.ranges[slot], at))
    best, stays = splat(mass_of(wins)), splat(np.float32(has(node.in_hand, job.hero)))
    for at in range(0, len(wins), LANES):
        run = load(wins, at)
        still = best - stays * (beaten + running_total(run) - splat(0.5) * run)
        store(wins, at, splat(-lose * chance) - splat(win - lose) * still)
        beaten += splat(total(run))


@rule
def value_leaf(memory: Memory, job: Record, node: Record, chance: float) -> None:
    wins, met = memory.results[node.slot], memory.results[node.slot + 1]
    seat = job.hero if job.victim == NONE else job.victim
    fold, lose, win = node.fold[seat], node.lose[seat], node.win[seat]
    if node.seat != END:
        lose, win = hopes(seat, node) if job.hopeful and has(node.in_hand, seat) else (fold, fold)
    if seat != job.hero:
        write_losses(memory, job, node, chance, lose, win)
        return
    if chance and len(memory.meetings):
        held = memory.ranges[node.range_slots[lowest(job.rivals)]]
        multiply(held, memory.meetings[node.board, 0], met)
        multiply(held, memory.meetings[node.board, 1], wins)
        for at in range(0, len(wins), LANES):
            store(wins, at, splat(lose) * load(met, at) + splat(win - lose) * load(wins, at))
    elif chance and win != lose:
        write_wins(memory, job.rivals, node, chance, wins)
        for at in range(0, len(wins), LANES):
            store(wins, at, maximum(splat(lose * chance) + splat(win - lose) * load(wins, at), splat(fold * chance)))
    else:
        for at in range(0, len(wins), LANES):
            store(wins, at, splat(lose * chance))


@rule
def value_turn(memory: Memory, job: Record, node: Record) -> None:
    """From its children's values, which lie on the stack."""
    weights, later = memory.weights[node.first : node.first + node.children], memory.results[node.slot + 1 :]
    for at in range(0, later.shape[1], LANES):
        value = load(later[0], at)
        if node.seat != job.hero:
            for move in range(1, len(weights)):
                value += load(later[move], at)
        elif job.mode >= BEST:
            for move in range(1, len(weights)):
                value = maximum(load(later[move], at), value)
            undecided = splat(1.0)
            for move in range(len(weights) if job.mode == PLAN else 0):
                taken = if_above(value, load(later[move], at), splat(0.0), undecided)
                store(weights[move], at, taken)
                undecided -= taken
        else:
            value = sums = splat(0.0)
            for move in range(len(weights)):
                weight = weight_in(weights[move], at, job.floor)
                value, sums = value + weight * load(later[move], at), sums + weight
            value /= sums
            for move in range(len(weights) if job.mode == LEARN else 0):
                regret = load(weights[move], at) + (load(later[move], at) - value)
                store(
                    weights[move], at, regret * if_above(regret, splat(0.0), splat(job.positive), splat(job.negative))
                )
        store(memory.results[node.slot], at, value)


@rule
def boost(memory: Memory, job: Record, node: Record, chance: float, factor: float) -> None:
    """A sampled node also stands for those that stayed open, whose estimate is the baseline (Schmid et al. 2019)."""
    result, found = memory.results[node.slot], memory.results[node.slot + 1]
    copy(result, found)
    value_leaf(memory, job, node, chance)
    for at in range(0, len(result), LANES):
        store(result, at, load(result, at) + splat(factor) * (load(found, at) - load(result, at)))


@rule
def ascend(memory: Memory, job: Record, row: int) -> None:
    """Keep a node's value, and turn it into one for the classes that the hero held before its draw."""
    node, result = memory.nodes[row], memory.results[memory.nodes[row].slot]
    if len(memory.boosts) and memory.boosts[row] != 1:
        boost(memory, job, node, memory.chances[row], memory.boosts[row])
    if len(memory.values):
        copy(result, memory.values[row])
    if node.draw != NONE and memory.nodes[node.parent].seat == job.hero:
        multiply(result, memory.backward[node.draw], memory.results[node.slot + 1])
        copy(memory.results[node.slot + 1], result)


@rule
def traverse(memory: Memory, job: Record) -> None:
    """Depth first, skipping what the rivals never reach. The root's value is left in its slot."""
    nodes, row = memory.nodes, 0
    for seat in range(ROOT_SLOT):
        memory.masses[seat] = mass_of(memory.ranges[seat]) if has(job.rivals, seat) else 0
    while True:
        node, chance = nodes[row], descend(memory, job, row)
        if len(memory.chances):
            memory.chances[row] = chance
        if chance and len(memory.reaches):
            copy(memory.ranges[node.range_slots[lowest(job.rivals)]], memory.reaches[row])
        if chance and node.children:
            if node.seat >= 0 and has(job.rivals, node.seat):
                weights = memory.weights[node.first : node.first + node.children]
                write_scales(weights, job.floor, memory.scales[node.slot])
            row = node.first
            continue
        if job.hero != NO_HERO:
            value_leaf(memory, job, node, chance)
        while True:
            ascend(memory, job, row)
            if row == 0:
                return
            parent = nodes[nodes[row].parent]
            if row + 1 < parent.first + parent.children:
                row += 1
                break
            row = nodes[row].parent
            if job.hero != NO_HERO:
                value_turn(memory, job, parent)


@kernel
def _traverse(memory: Memory, jobs: Array) -> None:
    traverse(memory, jobs[0])


@kernel
def _update(before: Array, weights: Array, choice: int, draws: Array, work: Array) -> None:
    write_scales(weights, LEAST_WEIGHT, work[0])
    narrow(before, weights[choice], LEAST_WEIGHT, work[0], work[2 - len(draws)])
    for draw in draws:
        multiply(work[1], draw, work[2])


def range_after(model: Model, before: Array, weights: Array, choice: int, draw: int) -> Array:
    """A single step of a pass: what is left of a range after one of the moves whose `weights` are given."""
    work, draws = np.empty((3, len(before)), np.float32), model.forward[max(draw, 0) : draw + 1]
    _update(np.ascontiguousarray(before, np.float32), np.ascontiguousarray(weights, np.float32), choice, draws, work)
    return work[2]


def memory_for(nodes: Array, model: Model, weights: Array, ranges: Mapping[int, Array], **wanted: Array) -> Memory:
    slots, unwanted = int(nodes["slot"].max()) + 2, np.empty((0, model.width), np.float32)
    held, scales, results = zeros((3, slots, model.width))
    for seat, chances in ranges.items():
        held[seat] = chances
    outputs: dict[str, Any] = dict.fromkeys(["sums", "values", "reaches"], unwanted)
    outputs |= dict.fromkeys(["chances", "boosts"], unwanted[:, 0].copy()) | wanted
    stack = {"ranges": held, "masses": np.zeros(slots, np.float32), "scales": scales, "results": results}
    cards = {"forward": model.forward, "backward": model.backward, "meetings": model.meetings}
    return Memory(nodes, weights, **outputs, **cards, **stack)


def run(
    memory: Memory,
    hero: int,
    rivals: Any,
    mode: int,
    floor: float = LEAST_WEIGHT,
    hopeful: bool = False,
    victim: int = NONE,
) -> Array:
    """One pass. Returns the hero's counterfactual values at the root."""
    seats = sum(1 << seat for seat in rivals if seat != hero)
    _traverse(memory, np.array([(hero, seats, mode, victim, floor, hopeful, 0, 0, 0)], JOB))
    return memory.results[ROOT_SLOT].copy()
