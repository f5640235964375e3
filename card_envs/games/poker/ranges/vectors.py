"""Arithmetic on a range, or on a value for each class of hand. Both are arrays of float32."""

import numpy as np

from card_envs.engine.driver import copy_row
from card_envs.engine.jit import Array, rule
from card_envs.games.poker.ranges.classes import CLASSES


@rule
def fill(vector: Array, value: float) -> None:
    for number in range(CLASSES):
        vector[number] = value


@rule
def copy(source: Array, target: Array) -> None:
    copy_row(source, target, CLASSES)


@rule
def add_scaled(total: Array, factor: float, vector: Array) -> None:
    for number in range(CLASSES):
        total[number] += np.float32(factor) * vector[number]


@rule
def multiply(vector: Array, matrix: Array, product: Array) -> None:
    """Write `vector @ matrix`."""
    fill(product, 0)
    for number in range(CLASSES):
        if vector[number] != 0:
            add_scaled(product, vector[number], matrix[number])


@rule
def replace(vector: Array, matrix: Array, scratch: Array) -> None:
    multiply(vector, matrix, scratch)
    copy(scratch, vector)
