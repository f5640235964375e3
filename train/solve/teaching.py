"""The end of a small game's solve: the networks imitate exact heads-up solutions, or at unlike tables themselves."""

from collections.abc import Callable
from typing import Any

import numpy as np

from card_envs import new_game
from card_envs.engine.jit import Array, Record
from card_envs.games.poker.encoding import FEATURES
from train.schedules import annealed
from train.solve import exact
from train.solve.exact import Lesson
from train.solve.learner import ILLEGAL, logits_of
from train.solve.network import Gradient, Weights, WhitenedAdam, backward, forward
from train.solve.sampling import hero_ranges
from train.solve.solver import Sampler, Solver
from train.solve.stakes import STAKES, heads_up
from train.solve.tree import hero_turns

# The tables that are solved, unless the options set the stakes.
EVEN = (*range(3, 25), 30, 50, 100, 400)  # beyond 24 chips, nobody can be put all-in
UNEVEN = [[short, (40, 100, 190)[short % 3]] for short in (*range(4, 18), 20, 23, 32)]
STACKS = (*EVEN, *UNEVEN, *(pair[::-1] for pair in UNEVEN))
FORCED_BETS: list[dict[str, Any]] = [{"ante": 1}, {"ante": 4}, {"blinds": [5, 10], "min_bet": 2}]
TABLES = [{"stacks": stacks} for stacks in STACKS] + FORCED_BETS
CFR_ITERATIONS = 200
TURNS = (0, 48, 64, 448)  # of the exact solutions, by phase, in each step
OLD_WEIGHT = 0.6  # of a turn at another table
LEARNING_RATE = [8e-4, 4e-5]


def taught(solver: Solver, progress: Callable[[int], None]) -> list[Weights]:
    settings, networks, generator = solver.settings, solver.solution(), np.random.default_rng(solver.settings.seed)
    table, roots = heads_up(settings), solver.samplers[0].roots
    tables = [table] if settings.options.keys() & STAKES else [table | stakes for stakes in TABLES]
    solved = Lesson(
        *map(np.concatenate, zip(*(exact.solve(settings.game, each, CFR_ITERATIONS) for each in tables), strict=True))
    )
    unsolved = roots[~np.any([is_like(roots, new_game(settings.game, 0, **each).state) for each in tables], axis=0)]
    others = Sampler(settings, solver.learners, solver.networks, unsolved) if len(unsolved) else None
    solver.pack(networks)

    optimizers = {phase: WhitenedAdam(networks[phase]) for phase in np.unique(solved.phases).tolist()}
    rows = {phase: np.flatnonzero(solved.phases == phase) for phase in optimizers}
    attention = solved.reach.sum(axis=1, dtype=float) ** 0.3  # rare lines count much, as a rival can force them
    for step in range(settings.teaching_steps):
        old = sampled_lesson(others, generator) if others else None
        for phase, optimizer in optimizers.items():
            picked = generator.choice(
                rows[phase], TURNS[phase], p=attention[rows[phase]] / attention[rows[phase]].sum()
            )
            gradients = [imitation(optimizer, solved.take(picked), 1, settings.waking)]
            if old and phase in old.phases:
                gradients.append(imitation(optimizer, old.take(old.phases == phase), OLD_WEIGHT, settings.waking))
            optimizer.step(gradients, annealed(LEARNING_RATE, step / settings.teaching_steps))
        progress(step + 1)
    return networks


def is_like(states: Array, table: Record) -> Array:
    """Whether each has the table's players, its last call and, in smallest bets, its forced bets."""
    forced = ("ante", "small_blind", "big_blind")
    same = [states[name] / states["min_bet"] == table[name] / table["min_bet"] for name in forced]
    return np.all([*same, *(states[name] == table[name] for name in ("players", "final_call_required"))], axis=0)


def sampled_lesson(sampler: Sampler, generator: np.random.Generator) -> Lesson:
    nodes = sampler.sample(generator, 1)
    rows = hero_turns(nodes)
    menus, held = sampler.work["menus"][0, nodes["menu"][rows]], hero_ranges(nodes, rows)
    return Lesson(
        nodes["state"]["phase"][rows], nodes["features"][rows, :FEATURES], menus, nodes["strategy"][rows], held
    )


def imitation(optimizer: WhitenedAdam, lesson: Lesson, weight: float, waking: float) -> Gradient:
    """Down the cross-entropy."""
    activations = forward(optimizer.weights, lesson.features)
    odds = np.exp(logits_of(activations[-1], (1 - lesson.menus) * ILLEGAL))
    held = lesson.reach / lesson.reach.sum(axis=1, keepdims=True)
    push = (lesson.strategy - odds / odds.sum(axis=1, keepdims=True)) * weight * held[:, None] ** 0.75
    return backward(optimizer.weights, activations, push, optimizer.wants_covariances, waking)
