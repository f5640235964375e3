"""One phase's network, from what is public to a logit for every choice and class, and its two ways to learn."""

import numpy as np

from card_envs.engine.jit import Array
from card_envs.games.poker.ranges.drawing import CLASSES
from card_envs.solving.tree import NONE
from train.solve.descent import Decisions
from train.solve.exact import CERTAIN, Examples
from train.solve.network import Weights, WhitenedAdam, backward, forward, new_weights, numbered
from train.solve.turns import CHOICES

LEAST_LOGIT = -25  # below the likeliest, which keeps slow subnormal numbers out
LEAST_AVERAGED = 0.002  # the newest weights' share in the average, which soon is that of the last few hundred steps
FIRST_RECYCLING, RECYCLING = 30, 500  # steps
TEMPERING = 0.6  # of a move's chance, which weighs its regret. At 1, a move that was given up would never come back.


def chances_of(outputs: Array, masks: Array) -> Array:
    """By turn, choice and class."""
    logits = outputs.reshape(-1, CHOICES, CLASSES) + masks
    logits -= logits.max(axis=1, keepdims=True)
    chances = np.exp(np.maximum(logits, LEAST_LOGIT, out=logits), out=logits)
    chances /= chances.sum(axis=1, keepdims=True)
    return chances


def _regrets(decisions: Decisions, chances: Array, made: Array, entropy: float) -> Array:
    regrets, shares = decisions.values - np.float32(entropy) * np.log(chances), chances * made
    regrets -= (regrets * shares).sum(axis=1, keepdims=True) / shares.sum(axis=1, keepdims=True).clip(1e-20)
    return regrets * chances**TEMPERING * made * decisions.weights[:, None]


def _gaps(examples: Examples, chances: Array) -> Array:
    """They lead down the relative entropy, in which a choice counts for more the more it risks."""
    costs = np.sqrt(examples.risks)[:, :, None]
    costs[:, 0] = 1
    return (examples.chances * np.float32(1 / CERTAIN) - chances) * costs * examples.weights[:, None]


class Learner:
    """The attacker's changes of plan make its weights jitter, so it is their average that is saved."""

    def __init__(self, weights: Weights) -> None:
        self.current, self.average = weights, [layer.copy() for layer in weights]
        self.optimizer = WhitenedAdam(weights)
        self.fired = [np.zeros(layer.shape[1], np.float32) for layer in weights[:-1]]
        """For each hidden unit, its largest output since the last recycling."""

    def step(self, masks: Array, decisions: Decisions, examples: Examples, entropy: float, rate: float) -> None:
        """`masks` are by menu. The weights of the decisions and of the examples say how much each counts."""
        turns, count = decisions.turns, len(decisions.weights)
        activations = forward(self.current, np.concatenate([turns.features, examples.features], dtype=np.float32))
        masks = masks[np.concatenate([turns.menus, examples.menus])]
        chances, made = chances_of(activations[-1], masks), (turns.moves != NONE)[:, :, None] & (masks[:count] == 0)
        errors = np.concatenate([_regrets(decisions, chances[:count], made, entropy), _gaps(examples, chances[count:])])
        errors -= chances * errors.sum(axis=1, keepdims=True)
        self.optimizer.step(backward(self.current, activations, errors), activations, rate)
        steps = int(self.optimizer.steps.item())
        for layer, average in zip(self.current, self.average, strict=True):
            average += (layer - average) * np.float32(max(10 / (steps + 9), LEAST_AVERAGED))
        for fired, outputs in zip(self.fired, activations[1:], strict=False):
            np.maximum(fired, outputs.max(axis=0), out=fired)
        if steps % RECYCLING == FIRST_RECYCLING:
            self._recycle(np.random.default_rng(steps))

    def _recycle(self, generator: np.random.Generator) -> None:
        """Units that have died start anew (Sokar et al. 2023). Without this, most of the last hidden layer would."""
        fresh = new_weights([len(layer) - 1 for layer in self.current] + [CHOICES * CLASSES], generator)
        for number, fired in enumerate(self.fired):
            dead, fired[:] = np.flatnonzero(fired == 0), 0
            self.optimizer.forget(number, dead)
            for weights in (self.current, self.average):
                weights[number][:, dead], weights[number + 1][dead] = fresh[number][:, dead], 0

    def tensors(self) -> dict[str, Array]:
        """All that changes as it learns. Writing into them restores it."""
        return self.optimizer.tensors() | numbered({"average": self.average, "fired": self.fired})
