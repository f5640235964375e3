"""Examples to distil: what CFR does heads-up, in trees that have a random few of the raises at each turn."""

from typing import NamedTuple

import numpy as np

from card_envs.engine.jit import Array
from card_envs.engine.lanes import zeros
from card_envs.games.poker.ranges.drawing import CLASSES
from card_envs.games.poker.state import FIRST_DRAW, LAST_BETS
from card_envs.solving import passes
from card_envs.solving.cfr import Cfr
from card_envs.solving.passes import FOLLOW, NO_HERO
from card_envs.solving.tree import NONE, Tree
from train.solve.turns import CHOICES, DRAW, HALF, SHOVE, SMALLEST, WHOLE, Turns, View, raises_in

# By the raises so far, the chance of each size beside the half or whole pot: in the first round, and in the last.
FURTHER_SIZES = np.array([[0.6, 0.3, 0.1, 0], [0.35, 0.1, 0, 0]])
LARGE_DRAWS = np.array([0.8, 0.15])  # the chances that drawing four cards and five are in the tree
TWO_DRAWS_SHARE = 0.2  # of all those, in a tree that the first draws already make 25 times as large
ODD_SHARE = 0.1
EFFORT, FEWEST_ITERATIONS, MOST_ITERATIONS = 8_000_000, 120, 400  # the first is nodes times iterations
LEAST_CHANCE = 0.01  # less is what is left of early iterations
DEVIATION = 0.03  # the chance of any move by the rival, when judging how much a turn matters
CERTAIN = np.iinfo(np.uint8).max


class Examples(NamedTuple):
    phases: Array
    menus: Array
    features: Array
    risks: Array
    chances: Array
    """By choice and class, with CERTAIN for 1."""
    weights: Array
    """By class."""

    @classmethod
    def blank(cls, count: int, features: int) -> "Examples":
        kinds = [((), "u1"), ((), "u1"), ((features,), "f2"), ((CHOICES,), "f4"), ((CHOICES, CLASSES), "u1")]
        return cls(*(np.zeros((count, *shape), kind) for shape, kind in [*kinds, ((CLASSES,), "f2")]))

    def take(self, picks: Array | slice) -> "Examples":
        return Examples(*(part[picks] for part in self))


def solve(view: View, root: Array, examples: Examples, generator: np.random.Generator) -> None:
    """Fill `examples` with turns of the solution of a deal, drawn by how much they matter."""
    tree, turns = _grown(view, root, generator)
    nodes, model, ranges = tree.nodes, view.model, dict.fromkeys(range(2), view.model.dealt)
    if not len(turns.rows):
        return
    cfr, (made, children) = Cfr(nodes, model, ranges), turns.take(turns.menus == DRAW).children(nodes)
    cfr.bar(children, view.masks[DRAW, made.nonzero()[1]] < 0)
    cfr.iterate(min(max(EFFORT // len(nodes), FEWEST_ITERATIONS), MOST_ITERATIONS))
    strategy = cfr.strategy(LEAST_CHANCE)

    held, faced = np.zeros((len(turns.rows), CLASSES)), np.zeros(len(turns.rows))
    for seat in ranges:
        own, reaches, chances = nodes["seat"][turns.rows] == seat, zeros(strategy.shape), zeros((len(nodes),))
        passes.run(passes.memory_for(nodes, model, strategy, ranges, reaches=reaches), NO_HERO, [seat], FOLLOW)
        memory = passes.memory_for(nodes, model, strategy, ranges, chances=chances)
        passes.run(memory, NO_HERO, [seat], FOLLOW, DEVIATION)
        held[own], faced[~own] = reaches[turns.rows[own]], chances[turns.rows[~own]]
    totals, count = (held.sum(axis=1) ** 0.7 * faced**0.5 * turns.pots**0.4).cumsum(), len(examples.phases)
    picks = np.searchsorted(totals, (np.arange(count) + generator.random()) / count * totals[-1], "right")

    turns = turns.take(picks)
    (made, children), chances = turns.children(nodes), np.zeros_like(examples.chances)
    chances[made] = np.rint(strategy[children] * CERTAIN)
    weights = held[picks] / np.sqrt(view.dealt[(turns.phases == LAST_BETS) * 1] + 1e-9)  # rare hands play large pots
    found = turns.phases, turns.menus, turns.features, turns.risks, chances, weights / weights.sum(axis=1)[:, None]
    for room, part in zip(examples, found, strict=True):
        room[:] = part


def _grown(view: View, root: Array, generator: np.random.Generator) -> tuple[Tree, Turns]:
    breadth = TWO_DRAWS_SHARE if root["phase"][0] == FIRST_DRAW and root["final_call_required"][0] else 1
    is_short = root["stacks"][0, :2].min() < 2 * root["pot"][0]
    hides, levels = breadth < 1 or generator.random() < (0.2 if is_short else 0.7), []

    def choose(rows: Array, states: Array) -> Array:
        levels.append(turns := view.turns(rows, states, np.full(len(rows), ODD_SHARE), hides, generator))
        turns.moves[generator.random(turns.moves.shape) >= _chances_of_moves(turns, states, breadth, generator)] = NONE
        return turns.moves

    return Tree(view.abstraction, root).grow_by(choose), Turns.with_a_choice(levels)


def _chances_of_moves(turns: Turns, states: Array, breadth: float, generator: np.random.Generator) -> Array:
    """To be in the tree. A war of raises may have only an all-in, and any other turn has an ordinary size."""
    raises, offered, rows = raises_in(states), turns.moves != NONE, np.arange(len(states))
    chances = np.ones(offered.shape)
    further = FURTHER_SIZES[(turns.phases == LAST_BETS) * 1, raises.clip(max=FURTHER_SIZES.shape[1] - 1)]
    chances[:, SMALLEST:SHOVE] = breadth * further[:, None]
    chances[:, SHOVE] = (6 * turns.risks[:, 0] / turns.risks[:, SHOVE]) ** 0.35  # huge ones slow CFR down
    ordinary = generator.choice([HALF, WHOLE], len(rows))
    for smaller in (HALF, SMALLEST):
        ordinary = np.where(offered[rows, ordinary], ordinary, smaller)
    is_war = (raises > 1) & offered[:, SHOVE] & (generator.random(len(rows)) > 0.5 * breadth)
    chances[rows, ordinary], chances[is_war, SHOVE] = ~is_war, 1
    chances[turns.menus == DRAW] = [1, 1, 1, 1, *LARGE_DRAWS * breadth**0.5, 0]
    return chances
