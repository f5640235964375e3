"""A small network in NumPy, and Adam on its whitened inputs.

Plain Adam learns what is rare in a batch very slowly, and rare lines of play decide exploitability. Whitening each
layer's inputs, as K-FAC does, lets all situations learn at about the same pace.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from card_envs.engine.jit import Array

MOMENTUM = 0.5  # more would lag behind the opponent, and so feed the cycles
DAMPING = 0.03  # of the whitening, in mean variances
WARM_UP = 20  # steps
LAST_LAYER_RATE = 10
DORMANT = 0.02  # a hidden unit is dormant if it is active in less than this share of a batch

Weights = list[Array]
"""For each layer, inputs × outputs, with the bias as one more row."""


class Gradient(NamedTuple):
    layers: Weights
    covariances: list[Array]  # of each layer's inputs


def new_weights(sizes: list[int], generator: np.random.Generator) -> Weights:
    """Its outputs start at zero."""
    weights = [np.zeros((inputs + 1, outputs), np.float32) for inputs, outputs in pairwise(sizes)]
    for layer in weights[:-1]:
        layer[:-1] = generator.normal(0, (2 / len(layer)) ** 0.5, layer[:-1].shape)
    return weights


def forward(weights: Weights, inputs: Array) -> list[Array]:
    """What goes into each layer, and what comes out of the last."""
    values = [inputs]
    for layer in weights:
        outputs = values[-1] @ layer[:-1]
        outputs += layer[-1]
        values.append(outputs if layer is weights[-1] else np.maximum(outputs, 0, out=outputs))
    return values


def backward(weights: Weights, values: list[Array], push: Array, with_covariances: bool, waking: float) -> Gradient:
    """The gradient that moves the outputs along `push`, and raises dormant units. `values` are from `forward`."""
    gradient, push = Gradient([], []), push.reshape(len(push), -1)
    for layer, inputs in zip(weights[::-1], values[-2::-1], strict=True):
        padded = np.concatenate([inputs, np.ones((len(inputs), 1), np.float32)], axis=1)
        gradient.layers.insert(0, padded.T @ push)
        if with_covariances:
            gradient.covariances.insert(0, padded.T @ padded / len(inputs))
        if layer is not weights[0]:
            active = inputs > 0
            push = (push @ layer[:-1].T) * active
            if waking:
                push += waking * (np.abs(push).mean() + np.float32(1e-11)) * (active.mean(axis=0) < DORMANT)
    return gradient


class WhitenedAdam:
    """Its second moment is one number for each output, so the axes of the whitening don't matter."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.means = [np.zeros_like(layer) for layer in weights]
        self.squares = [np.zeros_like(layer[0]) for layer in weights]
        self.covariances = [np.zeros((len(layer), len(layer)), np.float32) for layer in weights]
        self.inverses = [np.eye(len(layer), dtype=np.float32) for layer in weights]
        self.steps = np.zeros(1, np.float32)

    @property
    def wants_covariances(self) -> bool:
        return self._is_due(8)

    def step(self, gradients: Sequence[Gradient], rate: float) -> None:
        steps = self.steps.item() + 1
        for number, layer in enumerate(self.weights):
            covariance, mean, square = self.covariances[number], self.means[number], self.squares[number]
            if self.wants_covariances:
                new = np.mean([gradient.covariances[number] for gradient in gradients], axis=0)
                covariance += (new - covariance) * max(0.04, 1 / steps)
            if self._is_due(100):
                damping = DAMPING * covariance.diagonal()[:-1].mean() + 1e-6
                self.inverses[number][:] = np.linalg.inv(covariance + damping * np.eye(len(layer)))
            slope = reduce(np.add, (gradient.layers[number] for gradient in gradients))
            natural = self.inverses[number] @ slope
            square += (np.einsum("io,io->o", slope, natural) / len(layer) - square) * max(0.01, 1 / steps)
            size = rate * min(steps / WARM_UP, 1) * (LAST_LAYER_RATE if layer is self.weights[-1] else 1)
            natural *= size * (1 - MOMENTUM) / (np.sqrt(square.clip(0)) + 1e-9)
            mean *= MOMENTUM
            mean += natural
            layer += mean
        self.steps += 1

    def _is_due(self, period: int) -> bool:
        return self.steps.item() < WARM_UP or self.steps.item() % period == 0
