"""A best response to an agent in all other seats: a best-first search of the public tree that carries their ranges.

Most trees are too large to walk whole, so this one grows where the agent often goes and one of two plans goes too.
One values an open node hopefully, and so finds new lines. The other, which is played in the end, counts it as given up.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from card_envs.engine.jit import Array
from card_envs.engine.lanes import zeros
from card_envs.solving import passes
from card_envs.solving.asking import Asker, Turns
from card_envs.solving.passes import FOLLOW, NO_HERO, PLAN
from card_envs.solving.tree import END, MOST_MOVES, NONE, Position

DEEPEST = 120  # moves
EXPLORATION = 0.01  # the weight of a move that the plan doesn't make, when choosing where to grow
SURE_WEIGHT = 4  # of the lines that the plan takes already, beside those that it would take hopefully
GROWTH = 0.05  # in each round, the nodes to open as a share of the tree; each has about five children
TURNS_PER_QUESTION = 128
FINE_SHARE = 0.1  # of the search. It holds the likeliest lines, in which the agent is asked about every fine class.


class Response:
    """`ranges` has every seat's at `position`, over the fine classes. `size` is the most nodes.

    Unless it is `precise`, its weights take 16 bits.
    """

    def __init__(
        self,
        asker: Asker,
        position: Position,
        hero: int,
        ranges: Mapping[int, Array],
        menu: Array,
        size: int,
        precise: bool = True,
    ) -> None:
        self.position, self.hero, self.ranges, self.size = position, hero, ranges, size
        self.model = asker.abstraction.fine.facing(asker.model(position.opening))
        self.tree = position.new_tree(size + MOST_MOVES)
        self.weights = zeros((size + MOST_MOVES, self.model.width), np.float32 if precise else np.uint16)
        """The agent's strategy at its turns, and the plan at the hero's."""
        self._asker, self._menu, self._certain = asker, menu, 1 if precise else np.iinfo(np.uint16).max

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"weights": self.weights[: self.tree.size], "size": self.tree.size}

    def search(self, share: float = 1, progress: Callable[[], None] = lambda: None) -> "Response":
        """Grow the tree to that share of its most nodes."""
        tree, size = self.tree, int(share * self.size)
        while tree.size < size and len(rows := self._most_promising()):
            while len(rows) and tree.size < size:
                room = min((size - tree.size) // MOST_MOVES + 1, TURNS_PER_QUESTION)
                self._open(rows[:room])
                rows = rows[room:]
                progress()
        return self

    def plan(self, hopeful: bool = False, **wanted: Array) -> float:
        """Give each class its best move at every turn of the hero. Returns what the model expects that to net."""
        memory = passes.memory_for(self.tree.nodes, self.model, self.weights, self.ranges, **wanted)
        values, own = passes.run(memory, self.hero, self.ranges, PLAN, hopeful=hopeful), self.ranges[self.hero]
        rival = next(held for seat, held in self.ranges.items() if seat != self.hero)
        return float(own @ values / (own @ self.model.met(self.tree.nodes["board"][0], rival)))

    def outcomes(self) -> Array:
        """With card removal, for each end: the share of the hands that go there, and what they add to the mean."""
        nodes, (rival,) = self.tree.nodes, self.ranges.keys() - {self.hero}
        values, theirs, ours = zeros((3, len(nodes), self.model.width))
        self.plan(values=values, reaches=theirs)
        passes.run(
            passes.memory_for(nodes, self.model, self.weights, self.ranges, reaches=ours), NO_HERO, [self.hero], FOLLOW
        )
        met = np.choose(nodes["board"][:, None], theirs @ self.model.meetings[:, 0])
        dealt = self.ranges[self.hero] @ self.model.met(0, self.ranges[rival])
        return (ours * [met, values]).sum(axis=2) * (nodes["seat"] == END) / dealt

    def _most_promising(self) -> Array:
        nodes = self.tree.nodes
        theirs, hoped, planned = np.zeros((3, len(nodes)), np.float32)
        for hopeful, ours in (True, hoped), (False, planned):
            self.plan(hopeful, chances=theirs)
            memory = passes.memory_for(nodes, self._asker.abstraction.fine, self.weights, self.ranges, chances=ours)
            passes.run(memory, NO_HERO, [self.hero], FOLLOW, EXPLORATION)
        is_open = (nodes["children"] == 0) & (nodes["seat"] != END) & (nodes["depth"] < DEEPEST)
        rows = np.flatnonzero(is_open & (nodes["in_hand"] >> self.hero & 1 == 1) & (theirs > 0))
        pots = nodes["win"][rows, self.hero] - nodes["lose"][rows, self.hero]
        promise = theirs[rows] * (hoped[rows] + SURE_WEIGHT * planned[rows]) * (pots + 1)
        if len(rows) > (wanted := 32 + int(len(nodes) * GROWTH)):
            rows = np.sort(rows[np.argpartition(-promise, wanted)[:wanted]])
        return rows

    def _open(self, rows: Array) -> None:
        tree = self.tree
        seats = tree.nodes["seat"][rows]
        is_agents = (seats >= 0) & (seats != self.hero)
        if len(own := rows[~is_agents]):
            tree.branch(own, states := tree.states_at(own), tree.moves_at(states, self._menu))
        if len(asked := rows[is_agents]):
            finely = tree.size < self.size * FINE_SHARE
            turns = Turns(tree.states_at(asked), lambda turn: self.position_at(asked[turn]), finely)
            moves, chances = self._asker.answer(turns)
            self.weights[tree.size : tree.size + len(chances)] = chances * self._certain
            tree.branch(asked, turns.states, moves)

    def position_at(self, row: int) -> Position:
        return self.position.after(*(move for move in self.tree.lines_to(np.array([row]))[0].tolist() if move != NONE))
