"""The strategy as a network, and its update from the regrets in sampled trees. Nothing here knows the rules."""

import copy
from typing import NamedTuple

import numpy as np

from card_envs.engine.driver import Array
from train.settings import annealed
from train.solve.network import Gradient, WhitenedAdam, backward, forward, new_weights
from train.solve.settings import Settings

ILLEGAL = np.float32(-1e4)  # in a mask, where a legal move has 0
LEAST_LOGIT = np.float32(-25)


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


def chances_of(outputs: Array, masks: Array) -> Array:
    chances = np.exp(logits_of(outputs, masks))
    chances /= chances.sum(axis=1, keepdims=True)
    return chances


def policy_gradient(chances: Array, batch: Decisions) -> Array:
    tried = chances * batch.tried
    weights = tried / batch.risks
    mean = (weights * batch.values).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True).clip(1e-20)
    return weights * (batch.values - mean)


class Learner:
    """Three networks, each from what is public to a logit for every move and class.

    `current` plays and learns from regrets. `magnet` is a running average of its weights. `average` learns its chances
    over time, and is the solution: as in CFR, the current strategy keeps circling the equilibrium.
    """

    def __init__(self, settings: Settings, inputs: int, prior: Array, generator: np.random.Generator) -> None:
        """`prior` holds the logits to start from, moves × classes."""
        self.settings, self.prior = settings, prior.astype(np.float32)
        self.current = new_weights([inputs, *settings.hidden, prior.size], generator)
        self.current[-1][-1] = prior.ravel()
        self.magnet, self.average = copy.deepcopy(self.current), copy.deepcopy(self.current)
        self.optimizers = WhitenedAdam(self.current), WhitenedAdam(self.average)

    def strategy(self, features: Array, masks: Array) -> Array:
        return chances_of(forward(self.current, features)[-1], masks)

    def gradients(self, batch: Decisions, progress: float) -> tuple[Gradient, Gradient]:
        """For `current` and for `average`."""
        current, average = forward(self.current, batch.features), forward(self.average, batch.features)
        logits = logits_of(current[-1], batch.masks)
        regrets = self._regrets(batch, logits, progress)
        learned = chances_of(average[-1], batch.masks)
        gaps = chances_of(logits, batch.masks) - learned + self.settings.sharpening * policy_gradient(learned, batch)
        with_covariances = self.optimizers[0].wants_covariances
        return (
            backward(self.current, current, regrets * batch.weights, with_covariances),
            backward(self.average, average, gaps * batch.weights, with_covariances),
        )

    def step(self, gradients: list[tuple[Gradient, Gradient]], progress: float) -> None:
        settings = self.settings
        rates = settings.learning_rate, settings.averaging_rate
        for optimizer, parts, rate in zip(self.optimizers, zip(*gradients, strict=True), rates, strict=True):
            optimizer.step(parts, annealed(rate, progress))
        for magnet, layer in zip(self.magnet, self.current, strict=True):
            magnet += (layer - magnet) * settings.magnet_rate

    def tensors(self) -> dict[str, Array]:
        """All that changes as it learns. Writing into them restores it."""
        lists = {"magnet": self.magnet}
        for network, optimizer in zip(("current", "average"), self.optimizers, strict=True):
            lists |= {f"{network}.{name}": arrays for name, arrays in vars(optimizer).items()}
            lists[f"{network}.steps"] = [optimizer.steps]
        return {f"{name}.{number}": array for name, arrays in lists.items() for number, array in enumerate(arrays)}

    def _regrets(self, batch: Decisions, logits: Array, progress: float) -> Array:
        """How far each logit should move, regularised as in magnetic mirror descent."""
        settings, scales = self.settings, np.sqrt(batch.risks)
        roots, tried = np.exp(logits / 2), (batch.masks == 0) & batch.tried
        chances = roots * roots * tried
        chances /= chances.sum(axis=1, keepdims=True).clip(1e-20)

        def centred(values: Array) -> Array:
            values -= (chances * values).sum(axis=1, keepdims=True)
            return values

        drift = centred(logits - logits_of(forward(self.magnet, batch.features)[-1], batch.masks))
        entropy = annealed(settings.entropy, progress) * batch.risks[:, :1] ** 0.7
        regrets = centred(batch.values - entropy * (logits - self.prior) - settings.pull * scales * drift)
        # Unweighted, hopeless moves would drown the rest; weighted by their chances, rare ones would never come back.
        regrets *= np.maximum(roots, (regrets > 0) * np.float32(annealed(settings.revival, progress)))
        regrets *= tried / scales
        return regrets - chances * regrets.sum(axis=1, keepdims=True)
