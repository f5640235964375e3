"""Exploitability descent (Lockhart et al. 2019): how each of the networks' moves would lower a best response's gain.

The networks sit in all seats but one, whose attacker responds best in a sampled tree. The mean of its gain over the
seats is 0 at an equilibrium and above 0 anywhere else, at a table of any size.

In self-play that seat has the networks' strategy too, and each of the others looks after its own chips.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from card_envs.engine.jit import Array
from card_envs.engine.lanes import zeros
from card_envs.games.poker.cards import HAND_SIZE
from card_envs.games.poker.ranges.drawing import CLASSES
from card_envs.games.poker.state import FIRST_DRAW
from card_envs.solving import passes
from card_envs.solving.passes import FOLLOW, NO_HERO, PLAN
from card_envs.solving.tree import NONE, Tree
from train.solve.turns import CHOICES, DRAW, SHOVE, SMALLEST, Turns, View, raises_in

# The chances that the attacker may use a size, by the raises so far; go all-in; and draw four cards, and five.
SIZES, ALL_INS, LARGE_DRAWS = (0.45, 0.3, 0.15, 0.1), 0.6, (0.6, 0.05)
ODD_SHARE, HIDING_SHARE = 0.4, 0.7  # of its raises, and of the trees; see `View.turns`
EXPLORATION = 0.003  # the chance of any move by the networks, when judging how much a line matters
LEAST_PRIORITY, LEAST_STAKE = 1e-3, 1e-5
# An attacker that saw sampled lines at their full weight would chase noise, most of all after rare moves, and those
# would die out. So it sees only this power of the weights: with one draw, and with two, where most lines are sampled.
SHRINKAGE = 0.0, 0.3
FIRST_DRAWS_SHARE = 0.2  # of the width, since each way through the first draws leads to a whole game with one draw
TREMBLE = 1e-6
MOST_NODES = 1_000_000


class Decisions(NamedTuple):
    turns: Turns
    values: Array
    """By choice and class, in pots."""
    weights: Array
    """By class."""

    def in_phase(self, phase: int) -> "Decisions":
        own = self.turns.phases == phase
        return Decisions(self.turns.take(own), self.values[own], self.weights[own])


class Attack:
    """Room for one sampled tree after another."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.strategy, self.values, self.reaches = zeros((3, MOST_NODES, CLASSES))
        self.included, self.boosts, self.chances = zeros((3, MOST_NODES))
        # A hash of the defenders' choices. Lines that share it are sampled alike, so the attacker's compare well.
        self.paths = np.zeros(MOST_NODES, np.uint16)

    def grow(
        self,
        root: Array,
        attacker: int,
        width: int,
        defence: Callable[[Turns], Array],
        generator: np.random.Generator,
        self_play: bool = False,
    ) -> None:
        """From an array of one state, which is somebody's turn."""
        self.attacker, self.ranges = attacker, dict.fromkeys(range(root["players"][0]), self.view.model.dealt)
        self.first_pot, self.tree = max(root["pot"][0], root["min_bet"][0]), Tree(self.view.abstraction, root, 8192)
        self.boosts[0], self.paths[0], self.victim = 1, 0, NONE if self_play else attacker
        hides, uniforms, levels = generator.random() < HIDING_SHARE, 1 - generator.random(2**16), []

        def choose(rows: Array, states: Array) -> Array:
            kept = self._sampled(rows, states, width, uniforms[self.paths[rows]])
            attacks = (states := states.take(kept))["seat"] == self.victim
            levels.append(turns := self.view.turns(rows[kept], states, attacks * ODD_SHARE, hides, generator))
            turns.moves[attacks[:, None] & (generator.random(turns.moves.shape) >= _on_offer(turns, states))] = NONE
            owners, choices = (made := turns.moves != NONE).nonzero()
            new, paths = self.tree.size + np.arange(len(owners)), self.paths[turns.rows[owners]]
            is_own = states["seat"][owners] == attacker
            self.paths[new] = np.where(is_own, paths, paths * 29 + choices.astype(np.uint16) + 1)
            self.boosts[new] = self.strategy[new] = 1
            asked = ~attacks & (made.sum(axis=1) > 1)
            self.strategy[new[asked[owners]]] = defence(turns.take(asked))[made[asked]]
            moves = np.full((len(rows), CHOICES), NONE, np.int32)
            moves[kept] = turns.moves
            return moves

        self.tree.grow_by(choose)
        self.turns = Turns.with_a_choice(levels)

    def respond(self) -> float:
        """Plan the attack. Returns what the attacker expects to win."""
        boosts = self.boosts[: self.tree.size] ** SHRINKAGE[int(self.tree.root["two_draws"][0])]
        return float(self.view.model.dealt @ self._run(self.attacker, self.ranges, PLAN, boosts=boosts))

    def defences(self) -> Decisions:
        """The turns that the attack leads to, with what the attacker loses, and weighted by their part in that."""
        seats, rows, attacker = self.tree.nodes["seat"], self.turns.rows, self.attacker
        self._run(NO_HERO, self.ranges, FOLLOW)
        stakes = self.chances[rows] / self.included[rows] * self.turns.pots / self.first_pot
        turns = self.turns.take((seats[rows] != attacker) & (stakes > LEAST_STAKE))
        values, weights = zeros((len(turns.rows), CHOICES, CLASSES)), zeros((len(turns.rows), CLASSES))
        for seat in np.unique(seats[turns.rows]).tolist():
            rows = turns.rows[own := seats[turns.rows] == seat]
            self._run(NO_HERO, [seat], FOLLOW, reaches=self.reaches)
            self._run(seat, self.ranges, FOLLOW, victim=self.victim, values=self.values, boosts=self.boosts)
            values[own] = self._values_at(turns.take(own))
            weights[own] = self.reaches[rows] * (self.chances[rows] / self.included[rows])[:, None]
        return Decisions(turns, values, weights * turns.pots[:, None] / np.float32(self.first_pot))

    def _values_at(self, turns: Turns) -> Array:
        """From the last pass, whose hero is to move at these turns."""
        made, children = turns.children(self.tree.nodes)
        found = self.values[children] / self.chances[children, None].clip(passes.LEAST_CHANCE)
        draws, values = self.tree.nodes["draw"][children], zeros((*made.shape, CLASSES))
        for draw in np.unique(draws[draws != NONE]).tolist():
            found[draws == draw] @= self.view.model.backward[draw]
        values[made] = found / turns.pots[made.nonzero()[0], None]
        return values

    def _sampled(self, rows: Array, states: Array, width: int, uniforms: Array) -> Array:
        """Which open nodes get children: `width` of them, by priority sampling (Duffield, Lund and Thorup 2007).

        All the attacker's choices come on top, or it would compare one move's value with a guess at another's.
        """
        nodes, attacker = self.tree.nodes, self.attacker
        self._run(NO_HERO, self.ranges.keys() - {attacker}, FOLLOW, EXPLORATION)
        parents = nodes["parent"][rows]
        before = np.where(parents == NONE, 1, self.included[parents])
        priorities = self.chances[rows] ** 0.9 * (states["pot"].clip(1) / self.first_pot) ** 0.8 / before
        priorities[(parents == NONE) | (nodes["seat"][parents] == attacker) | (nodes["children"][parents] < 2)] = np.inf
        is_settled = (nodes["in_hand"][rows] >> attacker & 1 == 0) & (self.victim != NONE)
        priorities[is_settled | (len(nodes) > MOST_NODES // 2)] = 0
        if nodes["street"][parents[0]] == FIRST_DRAW:
            width = max(int(width * FIRST_DRAWS_SHARE), 2 * HAND_SIZE)
        keys = priorities / uniforms
        threshold = max([LEAST_PRIORITY, *np.sort(keys[keys < np.inf])[-width - 1 : -width]])
        kept = np.flatnonzero(keys > threshold)
        chances = np.minimum(priorities[kept] / threshold, 1)
        self.included[rows[kept]], self.boosts[rows[kept]] = before[kept] * chances, 1 / chances
        return kept

    def _run(
        self, hero: int, rivals: Iterable[int], mode: int, floor: float = TREMBLE, victim: int = NONE, **wanted: Array
    ) -> Array:
        nodes, self.chances[: self.tree.size] = self.tree.nodes, 0
        memory = passes.memory_for(nodes, self.view.model, self.strategy, self.ranges, chances=self.chances, **wanted)
        return passes.run(memory, hero, rivals, mode, floor, hopeful=True, victim=victim)


def _on_offer(turns: Turns, states: Array) -> Array:
    """The chance that the attacker may make each move. A turn's only raise is always there."""
    chances = np.ones(turns.moves.shape)
    chances[:, SMALLEST:SHOVE], chances[:, SHOVE] = np.take(SIZES, raises_in(states), mode="clip")[:, None], ALL_INS
    chances[(turns.moves[:, SMALLEST:] != NONE).sum(axis=1) < 2] = 1
    chances[turns.menus == DRAW] = [1, 1, 1, 1, *LARGE_DRAWS, 0]
    return chances
