"""A sampled public tree, and the pass that values its moves. Nothing here knows the rules.

Each tree has a hero, whose moves are tried side by side. A node holds the hero's value for every class of hand at once.
"""

import numpy as np

from card_envs.engine.jit import Array, kernel
from card_envs.games.poker.ranges.choices import MOVES
from card_envs.games.poker.ranges.classes import CLASSES
from card_envs.games.poker.ranges.vectors import add_scaled, copy, multiply

NONE = -1

NODE_FIELDS = [
    ("values", np.float32, (MOVES, CLASSES)),  # of each move at the hero's turn; elsewhere row 0 is the node's own
    ("strategy", np.float32, (MOVES, CLASSES)),  # the hero's
    ("tried", np.float32, MOVES),  # the chance with which the hero's move was to be tried, or 0 if it wasn't
    ("weight", np.float32),  # of this node's value in its parent's
    ("parent", np.int32),  # an earlier node, or NONE
    ("move", np.int32),  # the parent's row of `values` that it adds to
    ("transition", np.int32),  # the matrix that carries its value back to the parent's classes, or NONE
    ("passive", np.int32),  # at the hero's turn, the move that is always tried; else NONE
]


def hero_turns(nodes: Array) -> Array:
    return np.flatnonzero(nodes["passive"] != NONE)


@kernel
def back_up(nodes: Array, transitions: Array, scratch: Array) -> None:
    """Add each node's value to its parent's, from the leaves up. `scratch` is room for two values."""
    own, carried = scratch[0], scratch[1]
    for row in range(len(nodes) - 1, -1, -1):
        node = nodes[row]
        if node.parent == NONE:
            continue
        passive = node.values[max(node.passive, 0)]
        copy(passive, own)
        for move in range(MOVES if node.passive != NONE else 0):
            if node.tried[move]:  # measured against the passive move, so that an untried one costs little noise
                values, chances, scale = node.values[move], node.strategy[move], np.float32(1) / node.tried[move]
                for number in range(CLASSES):
                    own[number] += scale * chances[number] * (values[number] - passive[number])
        if node.transition != NONE:
            multiply(own, transitions[node.transition], carried)
        add_scaled(nodes[node.parent].values[node.move], node.weight, own if node.transition == NONE else carried)
