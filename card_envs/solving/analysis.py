"""Where a `Spot` gets its numbers: from the equilibrium, or from a best response. All are over the fine classes."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np

from card_envs.engine.jit import Array
from card_envs.engine.lanes import zeros
from card_envs.solving import passes
from card_envs.solving.abstraction import Abstraction
from card_envs.solving.asking import Answers, Asker, Turns
from card_envs.solving.beliefs import Belief, belief_in
from card_envs.solving.model import Model
from card_envs.solving.passes import BEST
from card_envs.solving.resolving import Resolver, Standing
from card_envs.solving.response import Response
from card_envs.solving.tree import END, MOST_MOVES, NONE, Position

RESPONSE_NODES = 20_000
RARE = 0.02  # as the share of a range that makes a move


class Analysis(ABC):
    abstraction: Abstraction
    root: Position | None
    """Where it starts, if it doesn't look back to the deal."""

    @abstractmethod
    def is_solved(self, position: Position) -> bool: ...

    @abstractmethod
    def belief(self, position: Position, seat: int) -> Belief:
        """By the seat's own strategies along the line."""

    @abstractmethod
    def strategy_at(self, position: Position) -> tuple[list[int], Array]:
        """The public moves, and for each its chance in each class."""

    @abstractmethod
    def values(self, position: Position, seat: int, move: int = NONE) -> Array:
        """What the seat's classes net with best play from a solved position on, or from after a move there."""

    def assumed(self, position: Position, seat: int) -> Array:
        """The rival's range that the seat's values are against."""
        return self.belief(position, rival_of(position, seat)).range


def rival_of(position: Position, seat: int) -> int:
    return next(other for other in position.in_hand if other != seat)


def _per_hand(model: Model, position: Position, values: Array, rival: Array) -> Array:
    """Counterfactual values as chips. They are NaN for a class that never meets the rival's range."""
    met = model.met(position.node["board"], rival)
    return values / np.where(met > 0, met, np.nan)


class Equilibrium(Analysis, Asker):
    """It also answers a best response, as the agent that plays it."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver, self.abstraction, self.root = resolver, resolver.abstraction, resolver.root

    def is_solved(self, position: Position) -> bool:
        return len(position.in_hand) <= 2

    def belief(self, position: Position, seat: int) -> Belief:
        resolver, parent = self.resolver, position.parent
        if not self.is_solved(position):
            return belief_in(resolver.blueprint(), position, seat)
        if parent and self.is_solved(parent) and position is not self.root:  # which needs no solve of its own
            standing = resolver.advance(resolver.standing(parent, seat), position, seat, resolving=False)
        else:
            standing = resolver.standing(position, seat)
        crowded = [step for step in position.path if not self.is_solved(step) and not self.root]
        strayed = bool(crowded) and belief_in(resolver.blueprint(), position.path[len(crowded)], seat).off_path
        return Belief(self._spread(position, seat, standing), bool(standing.rarest == 0) or strayed)

    def strategy_at(self, position: Position) -> tuple[list[int], Array]:
        if not self.is_solved(position):
            return self.resolver.blueprint().strategy_at(position)
        standing = self.resolver.standing(position, position.seat)
        moves, chances = standing.solution.turn(standing.row)
        return moves, chances[:, self._lanes(position, position.seat)]

    def answer(self, turns: Turns) -> Answers:
        moves, rows = np.full((len(turns.states), MOST_MOVES), NONE, np.int32), []
        for turn in range(len(moves)):
            listed, chances = self.strategy_at(turns.position(turn))
            made = chances.any(axis=1)
            moves[turn, : made.sum()] = np.compress(made, listed)
            rows.append(chances[made])
        return Answers(moves, np.concatenate(rows))

    def values(self, position: Position, seat: int, move: int = NONE) -> Array:
        standing, owner = self._judged_by(position, seat)
        side = self.resolver.side(position, seat)
        if move != NONE:
            position = position.after(move)
            standing = self.resolver.advance(standing, position, owner, resolving=False)
        if len(position.in_hand) == 1:
            return np.full(self.abstraction.fine.width, position.node["win"][seat])
        counterfactual, rival = standing.solution.values[side, standing.row], standing.reaches[1 - side]
        return _per_hand(self.abstraction.model, position, counterfactual, rival)[self._lanes(position, seat)]

    def assumed(self, position: Position, seat: int) -> Array:
        return self._spread(position, rival_of(position, seat), self._judged_by(position, seat)[0])

    def _judged_by(self, position: Position, seat: int) -> tuple[Standing, int]:
        """The rival's standing, or the seat's own after a move so rare that the rival's range there is noise."""
        rival = rival_of(position, seat)
        if (theirs := self.resolver.standing(position, rival)).rarest >= RARE:
            return theirs, rival
        return self.resolver.standing(position, seat), seat

    def _lanes(self, position: Position, seat: int) -> Array:
        return self.abstraction.model.classes.groups[self.abstraction.stage(position, seat)]

    def _spread(self, position: Position, seat: int, standing: Standing) -> Array:
        reach, stage = standing.reaches[self.resolver.side(position, seat)], self.abstraction.stage(position, seat)
        return self.abstraction.model.classes.spread(stage, reach / reach.sum())


class Exploit(Analysis):
    """The seat to move at `root` responds to an agent. Before that, both are taken to have played like the agent."""

    def __init__(self, asker: Asker, root: Position, menu: Array, ranges: Mapping[int, Array]) -> None:
        self.asker, self.abstraction, self.root, self.menu, self.ranges = asker, asker.abstraction, root, menu, ranges
        self.hero = root.seat
        self._searched = functools.lru_cache(8)(self._search)

    def is_solved(self, position: Position) -> bool:
        return True

    def belief(self, position: Position, seat: int) -> Belief:
        parent, is_agent = position.parent, seat != self.hero
        if position is self.root or parent is None:
            return Belief(self.ranges[seat]) if self.ranges else belief_in(self.asker, position, seat)
        belief = self.belief(parent, seat)
        if parent.seat != seat:
            return belief
        model = self.asker.model(position.opening) if is_agent else self.abstraction.fine
        return belief.after(model, position, *self.strategy_at(parent), position.move)

    def strategy_at(self, position: Position) -> tuple[list[int], Array]:
        if position.seat != self.hero:
            return self.asker.strategy_at(position)
        response, _ = self._searched(position)
        children = slice(1, 1 + response.tree.nodes["children"][0])
        return response.tree.nodes["move"][children].tolist(), response.weights[children]

    def values(self, position: Position, seat: int, move: int = NONE) -> Array:
        (response, values), row, rival = self._searched(position), 0, rival_of(position, seat)
        if move != NONE:
            nodes, position = response.tree.nodes, position.after(move)
            if len(position.in_hand) == 1:
                return np.full(response.model.width, position.node["win"][seat])
            if not len(rows := np.flatnonzero((nodes["parent"] == 0) & (nodes["move"] == move))):
                return self.values(position, seat)
            row = rows[0]
        return _per_hand(response.model, position, values[seat][row], response.ranges[rival])

    def _search(self, position: Position) -> tuple[Response, dict[int, Array]]:
        """With each seat's values at the root and its children."""
        hero, fine = self.hero, self.abstraction.fine
        ranges = {seat: self.belief(position, seat).range for seat in position.in_hand}
        response = Response(self.asker, position, hero, ranges, self.menu, RESPONSE_NODES).search()
        nodes, agent = response.tree.nodes, rival_of(position, hero)
        values, kept = zeros((len(nodes), fine.width)), 1 + (position.seat != END) * MOST_MOVES
        response.plan(hopeful=True, values=values)
        own, model = values[:kept].copy(), self.asker.model(position.opening).facing(fine)
        passes.run(
            passes.memory_for(nodes, model, response.weights, ranges, values=values), agent, ranges, BEST, hopeful=True
        )
        return response, {hero: own, agent: values[:kept].copy()}
