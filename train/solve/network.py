"""A small network in NumPy, and Adam on its whitened inputs.

Plain Adam learns what is rare in a batch very slowly, and rare lines of play decide exploitability. Whitening each
layer's inputs, as K-FAC does, lets all situations learn at about the same pace.
"""

from itertools import pairwise

import numpy as np

from card_envs.engine.jit import Array

MOMENTUM = 0.5  # more would lag behind the attacker
DAMPING = 0.03  # of the whitening, in mean variances
WARM_UP = 20  # steps
LAST_LAYER_RATE = 10

Weights = list[Array]
"""For each layer, inputs × outputs, with the bias as one more row."""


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


def backward(weights: Weights, values: list[Array], errors: Array) -> Weights:
    """The gradient that moves the outputs along `errors`. `values` are from `forward`."""
    gradient, errors = [], errors.reshape(len(errors), -1)
    for layer, inputs in zip(weights[::-1], values[-2::-1], strict=True):
        gradient.append(np.vstack([inputs.T @ errors, errors.sum(axis=0)]))
        if layer is not weights[0]:
            errors = (errors @ layer[:-1].T) * (inputs > 0)
    return gradient[::-1]


def numbered(lists: dict[str, list[Array]]) -> dict[str, Array]:
    return {f"{name}.{number}": array for name, arrays in lists.items() for number, array in enumerate(arrays)}


class WhitenedAdam:
    """Its second moment is one number for each output, so the axes of the whitening don't matter."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.means = [np.zeros_like(layer) for layer in weights]
        self.squares = [np.zeros_like(layer[0]) for layer in weights]
        self.covariances = [np.zeros((len(layer), len(layer)), np.float32) for layer in weights]
        self.inverses = [np.eye(len(layer), dtype=np.float32) for layer in weights]
        self.steps = np.zeros(1, np.float32)

    def step(self, gradient: Weights, values: list[Array], rate: float) -> None:
        steps = self.steps.item() + 1
        for number, (layer, slope) in enumerate(zip(self.weights, gradient, strict=True)):
            covariance, mean, square = self.covariances[number], self.means[number], self.squares[number]
            if self._is_due(4):
                inputs = np.column_stack([values[number], np.ones_like(values[number][:, 0])])
                covariance += (inputs.T @ inputs / len(inputs) - covariance) * max(0.02, 1 / steps)
            if self._is_due(32):
                damping = DAMPING * covariance.diagonal()[:-1].mean() + 1e-6
                self.inverses[number][:] = np.linalg.inv(covariance + damping * np.eye(len(layer)))
            natural = self.inverses[number] @ slope
            square += (np.einsum("io,io->o", slope, natural) / len(layer) - square) * max(0.01, 1 / steps)
            size = rate * min(steps / WARM_UP, 1) * (LAST_LAYER_RATE if layer is self.weights[-1] else 1)
            natural *= size * (1 - MOMENTUM) / (np.sqrt(square.clip(0)) + 1e-9)
            mean *= MOMENTUM
            mean += natural
            layer += mean
        self.steps += 1

    def forget(self, number: int, units: Array) -> None:
        """Of a layer's units that start anew. They take small steps until their own second moment is known."""
        self.means[number][:, units], self.squares[number][units] = 0, self.squares[number].max()
        self.covariances[number + 1][units, units] = self.covariances[number + 1].diagonal().max()

    def tensors(self) -> dict[str, Array]:
        return numbered(vars(self) | {"steps": [self.steps]})

    def _is_due(self, period: int) -> bool:
        return self.steps.item() < WARM_UP or self.steps.item() % period == 0
