"""A policy's forward pass as rules: one decision at a time, so that it can run wherever a game does.

Most inputs and most ReLUs are 0 and most actions are masked out, and none of those costs anything here.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from card_envs.engine.jit import Array, Record, kernel, record_dtype, rule
from card_envs.engine.lanes import LANES, add_weighted, aligned, if_above, load, load_aligned, splat, store, total

NONE = -1  # for a restriction, an encoder or a translation

LAYER = record_dtype(
    [
        ("start", np.int64),  # in the weights
        ("slice_size", np.int64),
        ("slices", np.int64),
        ("inputs", np.int64),  # rounded up to whole runs of LANES
        ("outputs", np.int64),  # likewise, but for the last layer
        # These describe the whole network, and are read from its first layer.
        ("depth", np.int64),
        ("variants", np.int64),
        ("restriction", np.int8),  # its place among the game's
        ("encoder", np.int8),
        ("translation", np.int8),
        ("scaled", np.bool_),
        ("tanh", np.bool_),
        ("sample", np.bool_),
    ]
)

# The rows of working memory. Hidden layers write to 0 and 1 in turn. On a GPU each is an array of its own.
INPUTS, LEGAL, CHANCES = 2, 3, 4  # the last two: the legal actions, and the chance of each of those
WORK_ROWS = 5
INPUT_ROWS = 4  # whether an input is read, and its mean, deviation and clip, lie before a network's first layer


class Networks(NamedTuple):
    """One network or several, packed for the rules below. Each is known by the number of its first layer."""

    layers: Array
    weights: Array
    width: int  # of the widest layer

    def new_work(self) -> Array:
        """With a row to spare, in which `write_chances` keeps the inputs of the row before."""
        return np.empty((WORK_ROWS + 1, self.width), np.float32)

    def row_widths(self) -> tuple[int, ...]:
        """How much of each row of working memory is used."""
        widths, first = np.ones(WORK_ROWS, np.int64), 0
        while first < len(self.layers):
            *hidden, last = layers = self.layers[first : first + max(self.layers[first].depth, 1)]
            even, odd = (max((layer.outputs for layer in hidden[row::2]), default=0) for row in range(2))
            widths = np.maximum(widths, [even, odd, layers[0].inputs, last.outputs, last.outputs])
            first += len(layers)
        return tuple(widths.tolist())


def pack(layers: Sequence[tuple[Array, Array]], scaling: Sequence[Array] | None, **described: Any) -> Networks:
    """Lay out one network. `described` are the fields of LAYER that hold for all of it."""
    first = layers[0][0]
    inputs = first.shape[-1]
    is_read = first.reshape(-1, inputs).any(axis=0)  # an input without weights becomes 0, and is skipped
    mean, deviation, clip = scaling or np.ones((3, inputs))
    parts = [_padded(is_read), _padded(mean), _padded(deviation, fill=1), _padded(clip)]
    records = np.zeros(len(layers), LAYER)
    records["scaled"] = scaling is not None
    for number, (weight, bias) in enumerate(layers):
        weight, bias = _padded(weight.reshape(-1, *weight.shape[-2:])), np.atleast_2d(bias)
        slices, outputs, inputs = weight.shape
        if number < len(layers) - 1:  # for each run of outputs: its biases, then its weights input by input
            rows = _padded(np.concatenate([bias[:, None], weight.swapaxes(1, 2)], axis=1))
            part, outputs = rows.reshape(slices, 1 + inputs, -1, LANES).swapaxes(1, 2), rows.shape[-1]
        else:  # the weights action by action, then the biases
            part = np.concatenate([weight.reshape(slices, -1), _padded(bias)], axis=1)
        sizes = {"slice_size": part[0].size, "slices": slices, "inputs": inputs, "outputs": outputs}
        for name, value in (described | sizes | {"start": sum(map(np.size, parts)), "depth": len(layers)}).items():
            records[name][number] = value
        parts.append(part.ravel())
    return Networks(
        records, aligned(np.concatenate(parts)), whole_runs(int(max(*records["inputs"], records["outputs"][-1])))
    )


def join(networks: Sequence[Networks]) -> Networks:
    """All the networks in one, in that order."""
    layers = np.concatenate([each.layers.view(np.uint8) for each in networks]).view(LAYER)
    starts = np.cumsum([0, *(len(each.weights) for each in networks[:-1])])
    layers["start"] += np.repeat(starts, [len(each.layers) for each in networks])
    weights = aligned(np.concatenate([each.weights for each in networks]))
    return Networks(layers, weights, max(each.width for each in networks))


@rule
def whole_runs(size: int) -> int:
    return size + -size % LANES


def _padded(array: Any, fill: float = 0) -> Array:
    padded = np.full((*array.shape[:-1], whole_runs(array.shape[-1])), fill, np.float32)
    padded[..., : array.shape[-1]] = array
    return padded


@rule
def tanh(value: Any) -> Any:
    """To within 3e-7, and without a call, so that loops over it are vectorised: a Padé approximant, doubled."""
    half = value * np.float32(0.5)
    half = np.float32(4.9) if half > np.float32(4.9) else np.float32(-4.9) if half < np.float32(-4.9) else half
    square = half * half
    above = half * (np.float32(135135) + square * (np.float32(17325) + square * (np.float32(378) + square)))
    below = np.float32(135135) + square * (np.float32(62370) + square * (np.float32(3150) + square * np.float32(28)))
    return (above + above) * below / (above * above + below * below)


@rule
def slice_start(layer: Record, network: Record, variant: int) -> int:
    if layer.slices == 1:
        return layer.start
    return layer.start + np.uint32(variant * layer.slices) // np.uint32(network.variants) * layer.slice_size


@rule
def scale(network: Record, weights: Array, inputs: Array) -> None:
    size = network.inputs
    is_read = weights[network.start - INPUT_ROWS * size :]
    if network.scaled:
        means, deviations, clips = is_read[size:], is_read[2 * size :], is_read[3 * size :]
        for index in range(size):
            value, clip = (inputs[index] - means[index]) / deviations[index], clips[index]
            value = -clip if value < -clip else value
            inputs[index] = clip if value > clip else value
    for index in range(size):
        inputs[index] *= is_read[index]


@rule
def run_hidden_layers(layers: Array, first: int, weights: Array, variant: int, work: Array) -> None:
    network, zero = layers[first], splat(0.0)
    for number in range(network.depth - 1):
        layer, inputs, outputs = layers[first + number], work[(number - 1) & 1 if number else INPUTS], work[number & 1]
        place, input_count, output_count = slice_start(layer, network, variant), layer.inputs, layer.outputs
        for output in range(0, output_count, LANES):
            sums = add_weighted(load_aligned(weights, place), inputs, input_count, weights, place + LANES, LANES)
            place += (1 + input_count) * LANES
            store(outputs, output, sums if network.tanh else if_above(zero, sums, zero, sums))  # so that NaN stays
        if network.tanh:
            for index in range(output_count):
                outputs[index] = tanh(outputs[index])


@rule
def run_last_layer(layers: Array, first: int, weights: Array, variant: int, count: int, work: Array) -> bool:
    """Write the chances of the `count` legal actions. Returns whether their logits were finite."""
    network, legal, chances = layers[first], work[LEGAL], work[CHANCES]
    layer, inputs = layers[first + network.depth - 1], work[network.depth & 1 if network.depth > 1 else INPUTS]
    start, size = slice_start(layer, network, variant), layer.inputs
    top, mass = np.float32(-np.inf), np.float32(0)
    for index in range(count):
        action = int(legal[index])
        logit = weights[start + layer.outputs * size + action]
        for run in range(0, size, LANES):
            logit += total(load(inputs, run) * load_aligned(weights, start + action * size + run))
        if not abs(logit) < np.inf:
            return False
        chances[index], top = logit, max(top, logit)
    for index in range(count):
        chances[index] = math.exp(chances[index] - top)
        mass += chances[index]
    for index in range(count):
        chances[index] /= mass
    return True


@rule
def list_legal(mask: Array, work: Array) -> int:
    """Returns how many actions are legal. If that is one, its chance is written too."""
    legal, count = work[LEGAL], 0
    for action in range(len(mask)):  # without a branch, which the processor could never predict
        legal[np.uint64(count)] = action
        count += mask[action] != 0
    work[CHANCES][0] = 1
    return count


@rule
def pick_action(chances: Array, sample: bool, uniform: float) -> int:
    """The likeliest action or, with `sample`, the one that `uniform`, from 0 up to 1, falls on."""
    if sample:
        for action in range(len(chances)):
            uniform -= float(chances[action])
            if uniform < 0:
                return action
    best = 0
    for action in range(len(chances)):
        best = action if chances[action] > chances[best] else best
    return best


@functools.partial(kernel, at_once=True)
def pick_actions(chances: Array, sample: bool, uniforms: Array, actions: Array) -> None:
    for row in range(len(chances)):
        actions[row] = pick_action(chances[row], sample, uniforms[row])
