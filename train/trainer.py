"""One learner in its arena. It trains a rollout at a time, and knows nothing of files."""

import copy
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Protocol

import numpy as np
import torch

from card_envs.engine import rng
from card_envs.evaluation import Evaluation, evaluate
from card_envs.policy import Layer, Policy
from train.arena import Arena
from train.ppo import Learner
from train.sb3_loop import Sb3Loop
from train.settings import SELF, Settings
from train.supervised_loop import SupervisedLoop
from train.torch_loop import TorchLoop

_NO_MEMORY = re.compile("can't allocate memory|not enough memory|out.of.memory", re.IGNORECASE)


class Loop(Protocol):
    def learn_rollout(self, progress: float) -> tuple[int, dict[str, float]]:
        """`progress` runs from 0 to 1, for the schedules. Returns the steps made, and figures for the log."""


@contextmanager
def _memory_explained() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:  # on the CPU, torch raises a plain RuntimeError
        if not (isinstance(error, MemoryError | torch.OutOfMemoryError) or _NO_MEMORY.search(str(error))):
            raise
        raise ValueError("out of memory: lower the setting envs (--set envs=N), or rollout, batch or hidden") from None


class Trainer:
    steps = 0
    """The decisions made so far."""

    @_memory_explained()
    def __init__(self, settings: Settings, steps_done: int = 0, device: str = "cpu") -> None:
        self.settings = settings = settings.checked()
        self.steps = steps_done
        self.generator = np.random.default_rng([settings.seed, steps_done])  # so a resumed run deals fresh cards
        torch.manual_seed(self._new_seed())
        self.arena = Arena(self.settings, self.generator, device)
        self.ruleset = self.arena.ruleset
        self.learner = Learner(self.arena).to(self.arena.device)
        if settings.supervised:
            self.loop: Loop = SupervisedLoop(self.arena, self.learner)
        elif settings.opponents == SELF or self.arena.table.is_gpu:
            self.loop = TorchLoop(self.arena, self.learner)
        else:
            self.loop = Sb3Loop(self.arena, self.learner)
        self.pool: list[list[Layer]] = []
        """Self-play's past policies, newest first."""
        if settings.opponents == SELF:
            self.set_pool([self.policy().layers] * settings.pool)
        self.arena.deal()
        if steps_done == 0:
            self.learner.fit_inputs(self.arena.examples())

    @_memory_explained()
    def learn_rollout(self) -> dict[str, float]:
        """Play a rollout and learn from it. Returns figures for the log."""
        steps, figures = self.loop.learn_rollout(min(self.steps / self.settings.steps, 1))
        self.steps += steps
        # Early on the average is a short one, or the reference would remember the random start for long.
        self.learner.move_reference(min(max(self.settings.averaging, 8 * steps / max(self.steps, 1)), 1.0))
        return figures

    def take_snapshot(self) -> None:
        if self.pool:
            self.set_pool([self.policy().layers, *self.pool[:-1]])

    def set_pool(self, pool: list[list[Layer]]) -> None:
        self.pool = pool
        self.arena.seat_pool([self._as_policy(layers) for layers in pool])

    def policy(self) -> Policy:
        """The reference, without the view: unread inputs get zero weights, and actions that share an output a copy."""
        layers, view = copy.deepcopy(self.learner.reference).cpu().dense_layers(), self.arena.view
        first, heads = np.zeros((len(layers[0].bias), self.ruleset.layout.size), np.float32), view.heads.numpy()
        first[:, view.inputs.numpy()] = layers[0].weight
        layers[0] = Layer(first, layers[0].bias)
        layers[-1] = Layer(layers[-1].weight[heads], layers[-1].bias[heads])
        return self._as_policy(layers)

    def measure(self, episodes: int) -> Evaluation:
        """The policy on new deals, without training aids. After self-play it meets the game's baseline."""
        game, aids = self.settings.game, self.ruleset.training_aids
        options = {name: value for name, value in self.settings.options.items() if name not in aids}
        opponents = None if self.settings.opponents == SELF else self.settings.opponents
        return evaluate(game, self.policy(), opponents=opponents, episodes=episodes, seed=self._new_seed(), **options)

    def _new_seed(self) -> int:
        return int(self.generator.integers(rng.MAX_SEED, dtype=np.uint64))

    def _as_policy(self, layers: list[Layer]) -> Policy:
        settings = self.settings
        return Policy.of(
            self.ruleset, layers, "relu", settings.sample, restriction=settings.restriction, settings=asdict(settings)
        )
