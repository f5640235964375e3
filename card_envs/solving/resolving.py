"""Nested safe subgame solving (Brown and Sandholm 2017): each seat's strategy along a line.

The whole hand is solved once, with few moves in its later streets. Each seat then solves again for itself at the start
of every street, and after any move that its last solve didn't expect. There its own range is fixed, and the rival may
take what a best response got in the last solve instead of playing on, so that no re-solve makes it more exploitable.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from card_envs.engine.jit import Array
from card_envs.engine.lanes import zeros
from card_envs.solving import passes
from card_envs.solving.abstraction import Abstraction
from card_envs.solving.asking import ByProbabilities
from card_envs.solving.beliefs import Belief, belief_in
from card_envs.solving.cfr import Cfr, Gadget
from card_envs.solving.passes import BEST, range_after
from card_envs.solving.solution import KEPT, Solution
from card_envs.solving.tree import END, Position

FEWEST_ITERATIONS = 60
PATIENCE = 20  # how many times as long a solve may go on for an accuracy that was asked for
FLAT_SHARE = 0.4  # of a gadget's prior, so that it guards against hands that the rival shouldn't have, too
LEAST_CHANCE = 0.002  # of a move in a solution
UNEXPECTED = 0.0005  # the share of its range under which a rival's move is answered by a solve of its own


class Standing(NamedTuple):
    """Where one seat is in its last solve."""

    solution: Solution
    row: int
    reaches: list[Array]
    """Both seats' ranges there, as parts of those at the root."""
    rarest: float = 1
    """Of the seat's own moves so far, the least share of its range that made one. At 0 it is off the path."""


def _normalised(chances: Array) -> Array:
    return (chances / chances.sum()).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Resolver:
    abstraction: Abstraction
    blueprint: Callable[[], ByProbabilities]
    """How everyone plays while more than two are in the hand."""
    accuracy: float | None = None
    sizes: tuple[float, ...] | None = None
    root: Position | None = None
    """With `ranges`, over the solver's classes: where to start, if not where the hand first has two players."""
    ranges: Mapping[int, Array] = field(default_factory=dict)

    def side(self, position: Position, seat: int) -> int:
        """The seat's number in a `Solution`."""
        return self._seats(position).index(seat)

    def standing(self, position: Position, seat: int) -> Standing:
        """For a seat that is in a hand with one other."""
        path = position.path
        start = len(self.root.line) if self.root else next(at for at, step in enumerate(path) if len(step.in_hand) <= 2)
        root = path[start]
        solution = self._cached(root, None, lambda: self._first_solution(root))
        standing = Standing(solution, 0, list(solution.ranges))
        for step in path[start + 1 :]:
            standing = self.advance(standing, step, seat)
        return standing

    def advance(self, standing: Standing, position: Position, seat: int, resolving: bool = True) -> Standing:
        """From the parent's standing. Without `resolving`, it stays in the same solve if that has the move."""
        parent, model = position.parent, self.abstraction.model
        assert parent is not None
        seats, (solution, row, reaches, rarest) = self._seats(parent), standing
        (moves, chances), own, draw = solution.turn(row), seats.index(seat), int(position.node["draw"])
        after, is_known, is_expected = reaches.copy(), position.move in moves, True
        if parent.seat in seats:
            mover = seats.index(parent.seat)
            if is_known:
                after[mover] = range_after(model, reaches[mover], chances, moves.index(position.move), draw)
            share = after[mover].sum() / reaches[mover].sum() if is_known else 0
            is_expected = share > (0 if mover == own else UNEXPECTED)
            if not is_expected:
                after[mover] = Belief(reaches[mover]).after(model, position, [], chances, None).range
            if mover == own:  # its solve has no strategy after a move that it never makes
                is_known, rarest = is_known and (is_expected or not resolving), min(rarest, share)
        if is_known:
            row = solution.firsts[row] + moves.index(position.move)
        goes_on = is_expected and position.node["street"] <= solution.last_street
        if position.seat == END or (is_known and (goes_on or not resolving)):
            return Standing(solution, row, after, rarest)

        def solve() -> Solution:
            rival, shares = seats[1 - own], model.classes.shares
            stage = self.abstraction.stage(position, rival)
            flat = _normalised(model.classes.gather(stage, shares[stage]) > 0)
            prior = (1 - FLAT_SHARE) * _normalised(after[1 - own]) + FLAT_SHARE * flat
            gadget = Gadget(rival, solution.values[1 - own, row] / after[own].sum())
            return self._solve(position, {seat: _normalised(after[own]), rival: prior}, gadget)

        again = self._cached(position, own, solve)
        return Standing(again, 0, list(again.ranges), rarest)

    def _seats(self, position: Position) -> list[int]:
        leader = self.abstraction.leader(position.opening)
        contested = position.parent if position.parent and len(position.in_hand) < 2 else position
        return sorted(contested.in_hand, key=lambda seat: (seat < leader, seat))

    def _cached(self, position: Position, side: int | None, solve: Callable[[], Solution]) -> Solution:
        given = self.root and (self.root.line, *(self.ranges[seat].tobytes() for seat in self._seats(self.root)))
        table = self.abstraction.key(position.opening)
        key = table, self.accuracy, self.sizes, given, position.line, side
        return KEPT.get(key, solve, lambda *kept: self._solution(position, self._tree(position), *kept))

    def _first_solution(self, root: Position) -> Solution:
        abstraction, ranges = self.abstraction, self.ranges
        if root.parent and not ranges:
            believed = {seat: belief_in(self.blueprint(), root, seat).range for seat in root.in_hand}
            gather = abstraction.model.classes.gather
            ranges = {seat: gather(abstraction.stage(root, seat), held) for seat, held in believed.items()}
        if not ranges and self.accuracy is self.sizes is None and (shipped := abstraction.shipped(root)):
            return shipped
        return self._solve(root, ranges or dict.fromkeys(root.in_hand, abstraction.model.dealt))

    def _tree(self, root: Position) -> Array:
        return root.new_tree().grow(self.abstraction.menu(root, self.sizes)).nodes

    def _solve(self, root: Position, ranges: Mapping[int, Array], gadget: Gadget | None = None) -> Solution:
        abstraction, nodes, budget = self.abstraction, self._tree(root), self.abstraction.budget(root)
        cfr, pot = Cfr(nodes, abstraction.model, ranges, gadget), (nodes["win"][0] - nodes["lose"][0]).max()
        most = min(max(budget.effort // len(nodes), FEWEST_ITERATIONS), budget.iterations)
        if self.accuracy is None:
            cfr.solve(budget.accuracy * max(pot, 1), most)
        else:
            cfr.solve(self.accuracy, most * PATIENCE)
        entered = cfr.played_ranges()
        played = np.array([_normalised(entered[seat]) for seat in self._seats(root)])
        return self._solution(root, nodes, cfr.strategy(0 if abstraction.is_exact else LEAST_CHANCE), played)

    def _solution(self, root: Position, nodes: Array, strategy: Array, played: Array) -> Solution:
        abstraction, seats = self.abstraction, self._seats(root)
        last_street = int(nodes["street"][0]) + abstraction.budget(root).further_streets
        inner = (nodes["street"] <= last_street) & (nodes["seat"] != END)
        rows = np.flatnonzero(np.concatenate([[True], inner[nodes["parent"][1:]]]))
        is_whole = len(rows) == len(nodes)
        if is_whole and self.accuracy is None and not abstraction.is_exact:
            strategy[...] = strategy.astype(np.float16)  # further digits are noise, and would pack badly
        ranges, values = dict(zip(seats, played, strict=True)), zeros((2, *strategy.shape))
        for side, seat in enumerate(seats):
            memory = passes.memory_for(nodes, abstraction.model, strategy, ranges, values=values[side])
            passes.run(memory, seat, seats, BEST)
        moves = nodes["move"][rows].tolist()
        firsts = np.cumsum([1, *(nodes["children"] * inner)[rows].tolist()]).tolist()
        return Solution(moves, firsts, strategy[rows], values[:, rows], played, last_street, is_whole)
