"""What a game may put in front of a policy's network. Policy files name these, so a released one never changes."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from card_envs.engine.driver import Array
from card_envs.engine.jit import kernel


@dataclass(frozen=True)
class Encoder:
    """Features for a network to read in place of the observation, and the variant of its layers to use."""

    encode: Callable[[Array, Array], int]
    """A rule (observation, features): fill in `size` features of zeros, and return a number below `variants`."""
    size: int
    variants: int = 1

    def __call__(self, observations: Array) -> tuple[Array, Array]:
        """The features and the variant of each row."""
        features, variants = np.zeros((len(observations), self.size), np.float32), np.empty(len(observations), np.int64)
        _for_each_row(self.encode)(np.require(observations, np.float32, ["C", "W"]), features, variants)
        return features, variants


@functools.cache
def _for_each_row(function: Callable[[Array, Array], int]) -> Callable[[Array, Array, Array], None]:
    def each_row(observations: Array, outputs: Array, results: Array) -> None:
        for row in range(len(observations)):
            results[row] = function(observations[row], outputs[row])

    return kernel(each_row, about=function)
