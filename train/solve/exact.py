"""Heads-up fixed-limit with one draw has 7,000 public nodes. Discounted CFR solves it whole."""

from typing import Any

import numpy as np

from card_envs import new_game
from card_envs.engine.bits import has
from card_envs.engine.jit import Array
from card_envs.games.poker.ranges import chances
from card_envs.games.poker.ranges.choices import move_for
from card_envs.games.poker.ranges.classes import CLASSES
from card_envs.games.poker.state import LAST_DRAW, SETTLED, cost_so_far
from train.solve.sampling import menu_of, menus

TREMBLE = 1e-4  # gives every line a range
SHOWDOWN = np.sign(np.arange(CLASSES) - np.arange(CLASSES)[:, None]).astype(np.float32)  # the rival's class × one's own


class WholeTree:
    """Its nodes are listed level by level. A player's cards are dummies; ranges stand for them."""

    def __init__(self, game: str, options: dict[str, Any]) -> None:
        self.odds = chances.load()[0]
        all_menus, spots, edges = menus(self.odds.advised), [new_game(game, 0, **options)], [(0, 0, 0)]
        for parent, spot in enumerate(spots):
            for choice in () if spot.done else np.flatnonzero(all_menus[menu_of(spot.state)].any(axis=1)).tolist():
                spots.append(spot.clone())
                spots[-1].play(spot.move_text(move_for(spot.state.phase == LAST_DRAW, choice)))
                edges.append((parent, choice, edges[parent][2] + 1))
        self.parents, self.choices, depths = np.array(edges).T
        self.levels = [np.flatnonzero(depths == depth) for depth in range(1, depths.max() + 1)]
        states = [spot.state for spot in spots]
        self.phases, self.seats = np.array([(state.phase, state.seat) for state in states]).T
        self.turns, self.ends = np.flatnonzero(self.phases != SETTLED), np.flatnonzero(self.phases == SETTLED)
        self.turn_of: Any = np.searchsorted(self.turns, self.parents)  # of each node's parent, among the turns
        self.menus = all_menus[[menu_of(states[turn]) for turn in self.turns]].astype(np.float32)
        encoder = spots[0].ruleset.encoders["ranges"]
        self.features, _ = encoder(np.array([spots[turn].observation() for turn in self.turns]))
        self.stakes = np.array([[min(cost_so_far(states[end], seat) for seat in (0, 1))] for end in self.ends], "f4")
        self.stayed = np.array([[has(states[end].in_hand, seat) for end in self.ends] for seat in (0, 1)], "f4")

    def reach(self, strategy: Array, seat: int) -> Array:
        """At each node, the chance that `seat` holds each class and plays to there."""
        reach, strategy = np.tile(self.odds.dealt, (len(self.phases), 1)), strategy + TREMBLE * self.menus
        for level in self.levels:
            reach[level] = reach[self.parents[level]]
            own = level[self.seats[self.parents[level]] == seat]
            reach[own] *= strategy[self.turn_of[own], self.choices[own]]
            self._draw(reach, own, self.odds.after_count)
        return reach

    def move_values(self, strategy: Array, seat: int) -> Array:
        """The counterfactual values of the moves of `seat`: turns × moves × classes."""
        rival = self.reach(strategy, 1 - seat)[self.ends]
        lead = (self.stayed[seat] - self.stayed[1 - seat])[:, None]  # 0 at a showdown
        values, by_move = np.zeros((len(self.phases), CLASSES), np.float32), np.zeros_like(strategy)
        values[self.ends] = self.stakes * np.where(lead, lead * rival.sum(axis=1, keepdims=True), rival @ SHOWDOWN)
        for level in reversed(self.levels):
            own = level[self.seats[self.parents[level]] == seat]
            self._draw(values, own, self.odds.before_count)
            by_move[self.turn_of[own], self.choices[own]] = values[own]
            values[own] *= strategy[self.turn_of[own], self.choices[own]]
            parents, firsts = np.unique(self.parents[level], return_index=True)
            values[parents] = np.add.reduceat(values[level], firsts)
        return by_move

    def _draw(self, vectors: Array, nodes: Array, matrices: Array) -> None:
        drawn = nodes[self.phases[self.parents[nodes]] == LAST_DRAW]
        vectors[drawn] = np.einsum("nc,ncd->nd", vectors[drawn], matrices[1, self.choices[drawn]])


def normalised(weights: Array, legal: Array) -> Array:
    weights = weights + np.float32(1e-20) * legal
    return weights / weights.sum(axis=1, keepdims=True)


def solve(tree: WholeTree, iterations: int) -> Array:
    """The average strategy, with the discounts of Brown and Sandholm (2019): α 1.5, β 0 and γ 2.

    An observation doesn't tell who raised last, so turns that look alike share their regrets.
    """
    looks = np.column_stack([tree.phases[tree.turns], tree.features])
    _, firsts, alike = np.unique(looks, axis=0, return_index=True, return_inverse=True)
    legal, seats = tree.menus[firsts], tree.seats[tree.turns]
    regrets, total, strategy = np.zeros_like(legal), np.zeros_like(legal), normalised(tree.menus, tree.menus)
    for step in range(1, iterations + 1):
        for seat in (0, 1):
            own = np.flatnonzero(seats == seat)
            values, played = tree.move_values(strategy, seat)[own], strategy[own]
            reach = tree.reach(strategy, seat)[tree.turns[own], None]
            np.add.at(regrets, alike[own], tree.menus[own] * (values - (values * played).sum(axis=1, keepdims=True)))
            np.add.at(total, alike[own], step**2 * played * reach)
            strategy = normalised(regrets.clip(0), legal)[alike]
        regrets *= np.where(regrets > 0, np.float32(step**1.5 / (step**1.5 + 1)), np.float32(0.5))
    return normalised(total, legal)[alike]
