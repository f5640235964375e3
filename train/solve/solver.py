"""One iteration after another: now and then a solve, always an attack, and a step of learning. It knows no files."""

from dataclasses import asdict

import numpy as np

from card_envs.engine.jit import Array
from card_envs.games.poker.ranges.drawing import CLASSES
from card_envs.games.poker.state import SETTLED, is_draw
from card_envs.policy import Policy
from train.schedules import annealed
from train.solve import exact, stakes
from train.solve.descent import Attack, Decisions
from train.solve.exact import Examples
from train.solve.learner import Learner, chances_of
from train.solve.network import Weights, forward, new_weights, numbered
from train.solve.policies import as_policy
from train.solve.settings import Settings
from train.solve.turns import CHOICES, DRAW, Turns, View

KEPT_SOLVES, EXAMPLES_PER_SOLVE, BATCH = 96, 512, 192
TRUSTED_SOLVES = 24  # fewer count for less, or the networks would learn them by heart
SHORT_SELF_PLAY, SHORT_TRUST = 0.85, 0.1  # with short stacks loose calls cost most, and odd lines least
BETTING_PRIOR = (0, 0, -1, -1, -1, -2, -3)  # a new network's logits


class Solver:
    def __init__(self, view: View, settings: Settings, networks: list[Weights] | None = None) -> None:
        self.view, self.settings, self.iterations, self.attack = view, settings, 0, Attack(view)
        self.learners = [Learner(weights) for weights in networks or self._new_networks()]
        self.start = [[layer.copy() for layer in learner.current] for learner in self.learners]
        self.examples, self.solves = Examples.blank(KEPT_SOLVES * EXAMPLES_PER_SOLVE, view.encoder.size), 0

    def iterate(self, progress: float) -> None:
        """`progress` is how far the schedules have run, from 0 to 1."""
        settings, generator = self.settings, np.random.default_rng([self.settings.seed, self.iterations])
        if self.iterations % settings.solve_every == 0 and any(settings.distillation):
            first, root = self.solves % KEPT_SOLVES * EXAMPLES_PER_SOLVE, stakes.deal(self.view, settings, generator, 2)
            exact.solve(self.view, root, self.examples.take(slice(first, first + EXAMPLES_PER_SOLVE)), generator)
            self.solves += 1
        root, width = stakes.deal(self.view, settings, generator), round(annealed(settings.width, progress))
        if root["phase"][0] != SETTLED:  # else the stacks were so short that nobody has a choice
            is_broad = root["two_draws"][0] and root["players"][0] > 2
            share, trust = settings.self_play, settings.trust * bool(is_broad and settings.start)
            if settings.short_stacks and stakes.is_short(root[0]):
                share, trust = max(share, SHORT_SELF_PLAY), trust * SHORT_TRUST
            self_play = bool(is_broad and share and generator.random() < share)
            attacker = int(generator.integers(root["players"][0]))
            self.attack.grow(root, attacker, width, self.strategy, generator, self_play)
            if not self_play:
                self.attack.respond()
            self._learn(self.attack.defences(), trust, progress, generator)
        self.iterations += 1

    def _learn(self, decisions: Decisions, trust: float, progress: float, generator: np.random.Generator) -> None:
        settings, (turns, values, weights) = self.settings, decisions
        weights /= np.sqrt(1e-3 + (weights * values.std(axis=1)).sum())  # or a deep stack's tree would undo the rest
        if trust:
            values[turns.menus == DRAW] = 0  # their gains are never large
            values += trust * np.log(self.strategy(turns, self.start))
        examples = self.examples.take(generator.integers(max(self._filled, 1), size=BATCH))
        share = annealed(settings.distillation, progress) * min(self.solves / TRUSTED_SOLVES, 1) / BATCH
        examples = examples._replace(weights=examples.weights * np.float32(share))
        entropy, rate = annealed(settings.entropy, progress) + trust, annealed(settings.learning_rate, progress)
        for phase in np.unique(decisions.turns.phases).tolist():
            own = decisions.in_phase(phase), examples.take(examples.phases == phase)
            self.learners[phase].step(self.view.masks, *own, entropy, rate)

    def strategy(self, turns: Turns, networks: list[Weights] | None = None) -> Array:
        """By turn, choice and class. By default it is that of the networks as they are now."""
        outputs = np.empty((len(turns.rows), CHOICES * CLASSES), np.float32)
        for phase in np.unique(turns.phases).tolist():
            weights = networks[phase] if networks else self.learners[phase].current
            outputs[turns.phases == phase] = forward(weights, turns.features[turns.phases == phase])[-1]
        return chances_of(outputs, self.view.masks[turns.menus])

    def tensors(self) -> dict[str, Array]:
        named = {f"examples.{name}": part for name, part in self.examples.take(slice(self._filled))._asdict().items()}
        for phase, (learner, start) in enumerate(zip(self.learners, self.start, strict=True)):
            own = learner.tensors() | numbered({"start": start})
            named |= {f"phases.{phase}.{name}": array for name, array in own.items()}
        return named

    def restore(self, solves: int, saved: dict[str, Array]) -> None:
        self.solves = solves
        for name, array in self.tensors().items():
            if (saved[name].shape, saved[name].dtype) != (array.shape, array.dtype):
                raise ValueError("its tensors don't fit its settings")
            array[...] = saved[name]
        if self.examples.menus.max() > DRAW:
            raise ValueError("it is damaged")

    def policy(self) -> Policy:
        return as_policy(self.view, [learner.average for learner in self.learners], asdict(self.settings))

    @property
    def _filled(self) -> int:
        return min(self.solves, KEPT_SOLVES) * EXAMPLES_PER_SOLVE

    def _new_networks(self) -> list[Weights]:
        generator = np.random.default_rng(self.settings.seed)
        sizes = [self.view.encoder.size, *self.settings.hidden, CHOICES * CLASSES]
        networks = [new_weights(sizes, generator) for _ in range(SETTLED)]
        for phase, weights in enumerate(networks):
            weights[-1][-1] = 0 if is_draw(phase) else np.repeat(BETTING_PRIOR, CLASSES)
        return networks
