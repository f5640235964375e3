"""What a game may put in front of a policy's network. Policy files name these, so a released one never changes."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from card_envs.engine.jit import Array, Record, kernel

__all__ = ["Encoder", "Restriction"]


def check_shapes(observations: Any, masks: Any, inputs: int, actions: int) -> None:
    expected = (len(observations), inputs), (len(observations), actions)
    if (observations.shape, masks.shape) != expected:
        raise ValueError(f"observations and masks must have shapes {expected}, not {observations.shape, masks.shape}")


@dataclass(frozen=True)
class Restriction:
    """A narrower mask, as a rule. Unlike a Python function of a batch, it lets a policy play inside the kernel."""

    narrow: Callable[[Array, Array], None]
    """A rule (observation, mask): clear some actions in the mask, but never all."""
    inputs: int
    actions: int

    def __call__(self, observations: Array, masks: Array) -> Array:
        check_shapes(observations, masks, self.inputs, self.actions)
        narrowed = masks.astype(np.int8, order="C")
        _narrow_rows(self.narrow)(np.require(observations, np.float32, ["C", "W"]), narrowed)
        return narrowed.astype(masks.dtype, copy=False)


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
        _encode_rows(self.encode)(np.require(observations, np.float32, ["C", "W"]), features, variants)
        return features, variants


@functools.cache
def _narrow_rows(narrow: Callable[[Array, Array], None]) -> Callable[[Array, Array], None]:
    def narrow_rows(observations: Array, masks: Array) -> None:
        for row in range(len(observations)):
            narrow(observations[row], masks[row])

    return kernel(narrow_rows, about=narrow, at_once=True)


@functools.cache
def _encode_rows(encode: Callable[[Array, Array], int]) -> Callable[[Array, Array, Array], None]:
    def encode_rows(observations: Array, features: Array, variants: Array) -> None:
        for row in range(len(observations)):
            variants[row] = encode(observations[row], features[row])

    return kernel(encode_rows, about=encode, at_once=True)


@functools.cache
def translate_rows(translate: Callable[[Record, Array], None]) -> Callable[[Array, Array], None]:
    def translate_each(all_tables: Array, observations: Array) -> None:
        for row in range(len(observations)):
            translate(all_tables[0], observations[row])

    return kernel(translate_each, about=translate, at_once=True)
