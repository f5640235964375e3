"""A best response to one opponent, the target: a best-first search of the public tree that carries the target's range.

The tree is too large to walk whole, so it grows where the target often goes and the plan so far likes to go. Until the
end, a node that is still open is valued as if checked down. In the end it counts as given up.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from card_envs.engine.bits import count
from card_envs.engine.jit import Array, Record, kernel, record_dtype, rule
from card_envs.games.poker import observation as seen
from card_envs.games.poker.cards import DISCARD_CHOICES
from card_envs.games.poker.ranges import chances
from card_envs.games.poker.ranges.asking import ask
from card_envs.games.poker.ranges.choices import FOLDS_IN_DRAW, MOVES, move_for
from card_envs.games.poker.ranges.classes import CLASSES
from card_envs.games.poker.ranges.plan import NONE, Plan
from card_envs.games.poker.ranges.showdown import check_down
from card_envs.games.poker.ranges.vectors import add_scaled, copy, fill, multiply
from card_envs.games.poker.ranking import tables
from card_envs.games.poker.rules import play, write_mask
from card_envs.games.poker.state import ACTIONS, FOLD, SETTLED, STATE, cost_so_far, is_drawing, owes, round_of

OPEN, OURS, THEIRS, OVER = range(4)
DEEPEST = 100  # moves
LEAST_CHANCE = 1e-7  # of a line, and of a class within a range
DOUBT = 0.12  # the attention that a move of ours gets though no class likes it
SPOTS_PER_QUESTION = 512

NODE = record_dtype(
    [
        ("range", np.float32, CLASSES),  # the target's, which sums to 1
        ("value", np.float32, CLASSES),  # of our classes, times `chance`
        ("children", np.int32, MOVES),  # or 0
        ("parent", np.int32),  # or NONE
        ("chance", np.float32),  # that the target plays to here
        ("share", np.float32),  # of our hands that make the move to here; 1 for the target's moves
        ("attention", np.float32),  # the product of the shares from the root
        ("cost", np.int32),  # to us, of giving up here
        ("root", np.int8),
        ("choice", np.int8),  # the parent's move, among the MOVES
        ("depth", np.int8),
        ("kind", np.int8),
        ("phase", np.int8),
    ]
)
WORK = record_dtype(
    [
        ("state", STATE),
        ("next", STATE),
        ("size", np.int64),
        ("ranges", np.float32, (2, CLASSES)),
        ("scratch", np.float32, (2, CLASSES)),
        ("splits", np.float32, (MOVES, CLASSES)),
        ("path", np.int8, DEEPEST),
        ("mask", np.int8, ACTIONS),
    ]
)
ROOT = record_dtype([("state", STATE), ("seat", np.int64)])


@rule
def replay(nodes: Array, row: int, roots: Array, lookups: Record, work: Record) -> None:
    """Set `work.state` to the node's. Storing a state in each would take twice the memory."""
    depth, work.state = nodes[row].depth, roots[nodes[row].root].state
    for step in range(depth - 1, -1, -1):
        work.path[step], row = nodes[row].choice, nodes[row].parent
    for step in range(depth):
        play(work.state, lookups, move_for(is_drawing(work.state), work.path[step]))


@kernel
def describe(
    nodes: Array, rows: Array, roots: Array, lookups: Array, all_work: Array, observations: Array, masks: Array
) -> None:
    """Open the nodes, and write what the seat to move sees into rows of zeros."""
    state = all_work[0].state
    for place in range(len(rows)):
        node = nodes[rows[place]]
        replay(nodes, rows[place], roots, lookups[0], all_work[0])
        node.kind = OURS if state.seat == roots[node.root].seat else THEIRS
        seen.observe(state, lookups[0], state.seat, observations[place])
        write_mask(state, masks[place])


@rule
def estimate(node: Record, seat: int, lookups: Record, odds: Record, work: Record) -> None:
    """Value a new node, whose state is `work.next`, as checked down or given up."""
    values, least = work.scratch[0], -np.inf if node.kind == OVER else -node.cost
    copy(node.range, work.ranges[1 - seat])
    check_down(work.next, seat, work.ranges, lookups, odds, work.scratch[1], values)
    for number in range(CLASSES):
        node.value[number] = node.chance * max(values[number], least)


@rule
def split_range(node: Record, answers: Array, odds: Record, work: Record) -> None:
    """Write the part of the target's range that makes each move, as it is after that move."""
    drawing = is_drawing(work.state)
    for choice in range(MOVES):
        for number in range(CLASSES):
            work.splits[choice, number] = 0 if drawing else node.range[number] * answers[number, FOLD + choice]
    for number in range(CLASSES if drawing else 0):
        for discard in range(DISCARD_CHOICES):
            chance = node.range[number] * answers[number, discard]
            if chance:
                add_scaled(
                    work.splits[count(discard)], chance, odds.after_discard[round_of(work.state), discard, number]
                )
        work.splits[FOLDS_IN_DRAW, number] = node.range[number] * answers[number, FOLD]


@rule
def list_own_moves(node: Record, work: Record) -> None:
    """Write the target's whole range for each move of ours. We never fold for free."""
    drawing = is_drawing(work.state)
    work.mask[:] = 0
    write_mask(work.state, work.mask)
    work.mask[FOLD] = not drawing and owes(work.state, work.state.seat) > 0
    for choice in range(MOVES):
        fill(work.splits[choice], 0)
        add_scaled(work.splits[choice], work.mask[move_for(drawing, choice)], node.range)


@kernel
def branch(
    nodes: Array, rows: Array, answers: Array, roots: Array, lookups: Array, odds: Array, all_work: Array
) -> None:
    """Give the nodes their children. `answers` has a row for each of them that is the target's turn."""
    work, asked = all_work[0], 0
    for row in rows:
        node, seat = nodes[row], roots[nodes[row].root].seat
        replay(nodes, row, roots, lookups[0], work)
        drawing = is_drawing(work.state)
        if node.kind == THEIRS:
            split_range(node, answers[asked], odds[0], work)
            asked += 1
        else:
            list_own_moves(node, work)
        for choice in range(MOVES):
            split, mass = work.splits[choice], np.float32(0)
            for number in range(CLASSES):
                mass += split[number]
            if node.chance * mass < LEAST_CHANCE:
                continue
            child, node.children[choice] = nodes[work.size], work.size
            work.size += 1
            work.next = work.state
            play(work.next, lookups[0], move_for(drawing, choice))
            for number in range(CLASSES):
                child.range[number] = split[number] / mass * (split[number] > LEAST_CHANCE * mass)
            child.parent, child.root, child.choice, child.depth = row, node.root, choice, node.depth + 1
            child.chance, child.share, child.cost = node.chance * mass, 1, cost_so_far(work.next, seat)
            child.kind, child.phase = OVER if work.next.phase == SETTLED else OPEN, work.next.phase
            estimate(child, seat, lookups[0], odds[0], work)


@kernel
def back_up(nodes: Array, all_odds: Array, all_work: Array, plans: Array) -> None:
    """Value every inner node, write each class's best move into `plans`, and share out the attention."""
    odds, value = all_odds[0], all_work[0].scratch[0]
    for row in range(len(nodes) - 1, -1, -1):
        node, plan = nodes[row], plans[row]
        if node.kind == OPEN or node.kind == OVER:
            continue
        drawing = is_drawing(node)
        fill(node.value, 0 if node.kind == THEIRS else -np.inf)
        for choice in range(MOVES):
            if not node.children[choice]:
                continue
            later = nodes[node.children[choice]].value
            if node.kind == THEIRS:
                add_scaled(node.value, 1, later)
                continue
            copy(later, value)
            if drawing:
                multiply(later, odds.before_count[round_of(node), choice], value)
            for number in range(CLASSES):
                if value[number] > node.value[number] and not (drawing and choice > odds.advised[number]):
                    node.value[number], plan[number] = value[number], choice
        if node.kind == OURS:
            for child in node.children:
                nodes[child].share = DOUBT if child else 1
            for number in range(CLASSES):
                nodes[node.children[plan[number]]].share += 0.5 * (odds.dealt[number] + 1 / CLASSES) * (1 - DOUBT)
    for row in range(len(nodes)):
        node = nodes[row]
        node.attention = 1 if node.parent == NONE else nodes[node.parent].attention * node.share


def search(target: Any, roots: Array, size: int, progress: Callable[[float], None], advice: bool) -> Plan:
    """Grow a tree of at most `size` nodes from `roots`, the first turns of two-player hands with our seat in each."""
    nodes, plans, work = np.zeros(size, NODE), np.full((size, CLASSES), NONE, np.int8), np.zeros(1, WORK)
    lookups, odds, first = tables.load(), chances.load(), nodes[: len(roots)]
    first["range"], first["chance"], first["attention"], first["parent"] = odds[0].dealt, 1, 1, NONE
    first["root"], first["phase"], work["size"] = range(len(roots)), roots["state"]["phase"], len(roots)
    tree = first
    while len(rows := _most_promising(tree, (size - len(tree)) // MOVES)):
        for part in np.array_split(rows, -(-len(rows) // SPOTS_PER_QUESTION)):
            observations = np.zeros((len(part), seen.LAYOUT.size), np.float32)
            masks = np.zeros((len(part), ACTIONS), np.int8)
            describe(nodes, part, roots, lookups, work, observations, masks)
            theirs = nodes["kind"][part] == THEIRS
            answers = ask(target, observations[theirs], masks[theirs], advice, nodes["range"][part[theirs]])
            branch(nodes, part, answers, roots, lookups, odds, work)
            progress(work["size"].item() / size)
        tree = nodes[: work["size"].item()]
        back_up(tree, odds, work, plans)
    left = tree["kind"] == OPEN
    tree["value"][left] = -(tree["chance"] * tree["cost"])[left, None]
    back_up(tree, odds, work, plans)
    return Plan(tree, plans[: len(tree)], float((first["value"] @ odds[0].dealt).mean()))


def _most_promising(tree: Array, room: int) -> Array:
    """Some open nodes. Their number grows with the tree, so that the passes over it stay few."""
    rows = np.flatnonzero((tree["kind"] == OPEN) & (tree["depth"] < DEEPEST))
    promise = tree["chance"][rows] * tree["attention"][rows] * np.sqrt(tree["cost"][rows] + 1)
    wanted = min(room if room > len(tree) // 1000 else 0, 64 + len(tree) // 30)
    return np.sort(rows[np.argsort(-promise, kind="stable")[:wanted]])
