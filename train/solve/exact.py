"""Heads-up fixed-limit with one draw is small enough to solve whole, over the classes that policies read."""

import functools
from typing import Any, NamedTuple

import numpy as np

from card_envs import new_game
from card_envs.engine.jit import Array
from card_envs.games.poker.abstraction import Abstraction, classes, models
from card_envs.games.poker.cards import DISCARD_CHOICES
from card_envs.games.poker.ranges import chances
from card_envs.games.poker.ranges.classes import CLASSES
from card_envs.games.poker.state import FOLD
from card_envs.solving import passes
from card_envs.solving.cfr import Cfr
from card_envs.solving.lanes import zeros
from card_envs.solving.model import Model
from card_envs.solving.tree import END
from train.solve.sampling import menu_of, menus

TREMBLE = 1e-4  # gives every line a range


class Lesson(NamedTuple):
    """What to do at some turns."""

    phases: Array
    features: Array
    menus: Array  # turns × moves × classes, with 1 for a legal move
    strategy: Array
    reach: Array  # turns × classes: in proportion to the chance that the player holds the class here

    def take(self, rows: Array) -> "Lesson":
        return Lesson(*(part[rows] for part in self))


@functools.cache
def _model() -> Model:
    return models.grouped(classes.load()[0].coarse, models.advised())


def solve(game: str, options: dict[str, Any], iterations: int) -> Lesson:
    """The solution under the restriction "sound"."""
    deal, model = new_game(game, 0, **options), _model()
    abstraction = Abstraction(deal.ruleset)
    menu = abstraction.full_menu([1])
    tree = abstraction.opening(deal).new_tree().grow(menu)
    nodes, turns = tree.nodes, np.flatnonzero(tree.nodes["seat"] != END)
    states, moves, turn_of = tree.states_at(turns), nodes["move"][1:], np.searchsorted(turns, nodes["parent"][1:])
    legal = menus(chances.load()[0].advised)[[menu_of(state) for state in states]].astype(np.float32)
    choices = np.where(moves < DISCARD_CHOICES, np.bitwise_count(moves), np.minimum(moves - FOLD, 2))
    is_raise = moves >= FOLD + 2  # the only one, which may be the smallest raise or an all-in
    choices[is_raise] += legal[turn_of[is_raise], 2:, 0].argmax(axis=1)

    cfr = Cfr(nodes, model, dict.fromkeys(range(2), model.dealt))
    cfr.bar(np.flatnonzero(nodes["parent"] >= 0), legal[turn_of, choices] == 0)
    cfr.iterate(iterations)
    solved, strategy, reach = cfr.strategy(), np.zeros_like(legal), zeros((len(turns), CLASSES))
    strategy[turn_of, choices] = (solved[1:] + 1e-20) * legal[turn_of, choices]
    for seat in range(2):
        memory = passes.memory_for(nodes, model, solved, cfr.ranges, reaches=zeros(solved.shape))
        passes.run(memory, passes.NO_HERO, [seat], passes.FOLLOW, TREMBLE)
        reach[states["seat"] == seat] = memory.reaches[turns[states["seat"] == seat]]
    _, observations, _ = abstraction.holding(
        states, np.arange(len(turns)), np.full(len(turns), abstraction.typical[0, 0])
    )
    features, _ = deal.ruleset.encoders["ranges"](observations)
    lesson = Lesson(states["phase"].astype(int), features, legal, strategy / strategy.sum(axis=1, keepdims=True), reach)
    return lesson.take(np.flatnonzero(reach.any(axis=1)))
