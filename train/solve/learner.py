"""The strategy as a network, and its update from the regrets in sampled trees. Nothing here knows the rules."""

from typing import NamedTuple

import numpy as np

from card_envs.engine.jit import Array
from train.schedules import annealed
from train.solve.network import Gradient, WhitenedAdam, backward, forward, new_weights
from train.solve.settings import Settings
from train.solve.strategy import LEAST_LOGIT

ILLEGAL = np.float32(-1e4)  # in a mask, where a legal move has 0


class Decisions(NamedTuple):
    """Some of the hero's turns. Arrays are turns × moves × classes, or broadcast to that."""

    features: Array
    masks: Array
    tried: Array
    values: Array  # in pots
    risks: Array  # the pot that each move plays for, in pots
    weights: Array


def logits_of(outputs: Array, masks: Array) -> Array:
    """By turn, move and class, with 0 for the likeliest move."""
    logits = outputs.reshape(masks.shape) + masks
    logits -= logits.max(axis=1, keepdims=True)
    return np.maximum(logits, LEAST_LOGIT, out=logits)


class Learner:
    """A network, from what is public to a logit for every move and class.

    It circles the equilibrium. Its recent average damps that, and its long average, as in CFR, is the solution.
    """

    def __init__(self, settings: Settings, inputs: int, prior: Array, generator: np.random.Generator) -> None:
        """`prior` holds the logits to start from, moves × classes."""
        self.settings, self.prior = settings, prior.astype(np.float32)
        self.current = new_weights([inputs, *settings.hidden, prior.size], generator)
        self.current[-1][-1] = prior.ravel()
        self.average, self.solution = ([layer.copy() for layer in self.current] for _ in range(2))
        self.averaged = np.zeros(1, np.float32)  # steps, in the solution
        self.optimizer = WhitenedAdam(self.current)

    def gradient(self, batch: Decisions, progress: float) -> Gradient:
        """Each logit moves by its regret, regularised as in magnetic mirror descent."""
        settings, activations = self.settings, forward(self.current, batch.features)
        logits, scales = logits_of(activations[-1], batch.masks), np.sqrt(batch.risks)
        roots, tried = np.exp(logits / 2), (batch.masks == 0) & batch.tried
        chances = roots * roots * tried
        chances /= chances.sum(axis=1, keepdims=True).clip(1e-20)

        def centred(values: Array) -> Array:
            values -= np.einsum("tmc,tmc->tc", chances, values)[:, None]
            return values

        drift = centred(logits - logits_of(forward(self.average, batch.features)[-1], batch.masks))
        entropy = annealed(settings.entropy, progress) * batch.risks[:, :1] ** 0.7  # answers to overbets swing most
        regrets = centred(batch.values - entropy * (logits - self.prior) - settings.pull * scales * drift)
        # Unweighted, hopeless moves would drown the rest; weighted by their chances, rare ones would never come back.
        regrets *= np.maximum(roots, (regrets > 0) * np.float32(annealed(settings.revival, progress)))
        regrets *= tried / scales
        regrets -= chances * regrets.sum(axis=1, keepdims=True)
        push = regrets * batch.weights
        return backward(self.current, activations, push, self.optimizer.wants_covariances, settings.waking)

    def step(self, gradients: list[Gradient], progress: float) -> None:
        self.optimizer.step(gradients, annealed(self.settings.learning_rate, progress))
        self.averaged += progress >= self.settings.solution_from
        for layer, average, solution in zip(self.current, self.average, self.solution, strict=True):
            average += (layer - average) * annealed(self.settings.averaging, progress)
            solution += (average - solution) / max(self.averaged.item(), 1)

    def tensors(self) -> dict[str, Array]:
        """All that changes as it learns. Writing into them restores it."""
        lists = {"average": self.average, "solution": self.solution, "averaged": [self.averaged]}
        lists |= vars(self.optimizer) | {"steps": [self.optimizer.steps]}
        return {f"{name}.{number}": array for name, arrays in lists.items() for number, array in enumerate(arrays)}
