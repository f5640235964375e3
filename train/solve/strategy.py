"""The networks' strategy at one turn, compiled, so that a tree grows without a return to Python."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from card_envs.engine import _simd as simd
from card_envs.engine._network import add_weighted, aligned, whole_runs
from card_envs.engine._simd import LANES
from card_envs.engine.jit import Array, rule
from card_envs.games.poker.ranges.choices import MOVES
from card_envs.games.poker.ranges.classes import CLASSES
from card_envs.games.poker.ranges.vectors import add_scaled, fill
from train.solve.network import Weights

assert LANES == CLASSES, "a run of the last layer is the logits of one move"

WIDEST = 512  # layer
LEAST_LOGIT = np.float32(-25)  # where the likeliest move has 0


class Packed(NamedTuple):
    """Networks of one shape. Each is a row of `weights`, with its layers' outputs padded to whole runs of LANES."""

    sizes: Array
    weights: Array

    @classmethod
    def empty(cls, networks: int, sizes: list[int]) -> "Packed":
        size = sum((inputs + 1) * whole_runs(outputs) for inputs, outputs in pairwise(sizes))
        return cls(np.array(sizes), aligned([np.zeros(networks * size, np.float32)]).reshape(networks, size))

    def write(self, row: int, network: Weights) -> None:
        room = self.weights[row]
        for layer in network:
            size = len(layer) * whole_runs(layer.shape[1])
            room[:size].reshape(len(layer), -1)[:, : layer.shape[1]] = layer
            room = room[size:]


@rule
def exp(value: Any) -> Any:
    """For LEAST_LOGIT to 0. It makes no call, so that loops over it are vectorised."""
    small, power = value / np.float32(64), np.float32(1)
    for term in range(5, 0, -1):
        power = np.float32(1) + power * small * np.float32(1 / term)
    for _ in range(6):
        power *= power
    return power


@rule
def write_logits(sizes: Array, weights: Array, inputs: Array, menu: Array, hidden: Array, logits: Array) -> None:
    """Of the moves that any class may make."""
    sums, start = simd.registers(), 0
    for run in range(0, sizes[0], LANES):
        simd.copy(hidden[0], run, inputs, run)
    for layer in range(1, len(sizes)):
        width, is_last = whole_runs(sizes[layer]), layer == len(sizes) - 1
        values = hidden[(layer - 1) & 1]
        for output in range(0, width, LANES):
            if is_last and not menu[output // CLASSES].any():
                continue
            simd.copy(sums, 0, weights, start + sizes[layer - 1] * width + output)
            add_weighted(sums, values, sizes[layer - 1], weights, start + output, width)
            if is_last:
                simd.copy(logits[output // CLASSES], 0, sums, 0)
            else:
                simd.rectify(sums)
                simd.copy(hidden[layer & 1], output, sums, 0)
        start += (sizes[layer - 1] + 1) * width


@rule
def softmax(logits: Array, menu: Array, scratch: Array) -> None:
    """In place, over the moves on each class's menu."""
    top, total = scratch[0], scratch[1]
    fill(top, -np.inf)
    fill(total, 0)
    for move in range(MOVES):
        for number in range(CLASSES):
            top[number] = max(top[number], logits[move, number] if menu[move, number] else top[number])
    for move in range(MOVES):
        for number in range(CLASSES):
            logit = min(max(logits[move, number] - top[number], LEAST_LOGIT), np.float32(0))
            logits[move, number] = menu[move, number] * exp(logit)
        add_scaled(total, 1, logits[move])
    for move in range(MOVES):
        for number in range(CLASSES):
            logits[move, number] /= total[number]
