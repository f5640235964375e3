"""A best response as the search leaves it: a public tree, with a move for each class of hand at each of our turns."""

import numpy as np

from card_envs.engine.jit import Array, kernel
from card_envs.games.poker.ranges.choices import choices_of
from card_envs.games.poker.ranges.classes import class_of, discard_of
from card_envs.games.poker.state import FOLD, LAST_BETS, is_draw

NONE = -1  # for a node outside the tree, and for no action


@kernel
def _look_up(choices: Array, phases: Array, nodes: Array, profiles: Array, actions: Array) -> None:
    for row in range(len(nodes)):
        if nodes[row] != NONE and choices[nodes[row], 0] != NONE:
            phase = phases[nodes[row]]
            choice = choices[nodes[row], class_of(profiles[row], phase == LAST_BETS)]
            actions[row] = discard_of(profiles[row], choice) if is_draw(phase) else FOLD + choice


class Plan:
    """Its first nodes are the roots. Moves are numbered as in choices.py."""

    def __init__(self, tree: Array, choices: Array, value: float) -> None:
        self.parents, self.children, self.phases = (tree[name].copy() for name in ("parent", "children", "phase"))
        self.choices = choices
        self.value = value
        """What the model expects it to win, on average over the roots."""

    def actions(self, nodes: Array, profiles: Array) -> Array:
        """For hands with these profiles. NONE where it isn't our turn in the tree."""
        actions = np.full(len(nodes), NONE)
        _look_up(self.choices, self.phases, nodes, profiles, actions)
        return actions

    def follow(self, nodes: Array, actions: Array) -> Array:
        choices = choices_of(is_draw(self.phases[nodes]), actions)
        children = self.children[nodes, choices * (nodes != NONE)].astype(np.int64)
        return np.where((nodes != NONE) & (children > 0), children, NONE)

    def path(self, node: int) -> tuple[int, list[int]]:
        """A node's root, and the moves from there."""
        choices: list[int] = []
        while (parent := int(self.parents[node])) != NONE:
            choices.insert(0, self.children[parent].tolist().index(node))
            node = parent
        return node, choices
