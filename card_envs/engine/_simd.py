"""Operations on LANES numbers at once, each run of them given as an array and a place in it.

numba's own loops can't keep a run in registers. Weights must start at a multiple of 16 bytes.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import float32, int8, int64, void

from card_envs.engine._numba import compiled_as, on_the_stack
from card_envs.engine.jit import Array

LANES = 64  # enough to hide the latency of an addition, and few enough for the registers

_FLOATS = float32[::1]
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_START = ir.IntType(64)(0)
_FUSED = ["contract"]


def _address(builder: Any, floats: Any, place: Any) -> Any:
    return builder.bitcast(builder.gep(floats, [place]), _VECTOR.as_pointer())


def _load(builder: Any, floats: Any, place: Any = _START, align: int = 4) -> Any:
    return builder.load(_address(builder, floats, place), align=align, typ=_VECTOR)


def _pick(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))


def _copy(builder: Any, target: Any, target_place: Any, source: Any, source_place: Any) -> None:
    builder.store(_load(builder, source, source_place), _address(builder, target, target_place), align=4)


def _add_scaled(builder: Any, sums: Any, weights: Any, place: Any, factor: Any) -> None:
    factors = _pick(builder, builder.insert_element(_VECTOR(None), factor, _START), [0] * LANES)
    products = builder.fmul(factors, _load(builder, weights, place, 16), flags=_FUSED)
    builder.store(builder.fadd(_load(builder, sums), products, flags=_FUSED), _address(builder, sums, _START), align=4)


def _rectify(builder: Any, sums: Any) -> None:
    values, zeros = _load(builder, sums), _VECTOR(None)
    rectified = builder.select(builder.fcmp_ordered("<", values, zeros), zeros, values)
    builder.store(rectified, _address(builder, sums, _START), align=4)


def _dot(builder: Any, values: Any, values_place: Any, weights: Any, weights_place: Any) -> Any:
    terms = builder.fmul(_load(builder, values, values_place), _load(builder, weights, weights_place, 16), flags=_FUSED)
    while half := terms.type.count // 2:
        halves = (_pick(builder, terms, range(first, first + half)) for first in (0, half))
        terms = builder.fadd(*halves, flags=_FUSED)
    return builder.extract_element(terms, _START)


def _nonzeros(builder: Any, values: Any, place: Any) -> Any:
    differs = builder.fcmp_unordered("!=", _load(builder, values, place), _VECTOR(None))
    return builder.bitcast(differs, ir.IntType(LANES))


def _nonzero_bytes(builder: Any, values: Any) -> Any:
    kind = ir.VectorType(ir.IntType(8), LANES)
    loaded = builder.load(builder.bitcast(values, kind.as_pointer()), align=1, typ=kind)
    return builder.bitcast(builder.icmp_unsigned("!=", loaded, kind(None)), ir.IntType(LANES))


@on_the_stack(float32, LANES)
def registers() -> Array:
    """Room for a run. It stays in registers if only the functions below touch it."""
    return np.empty(LANES, np.float32)


@compiled_as(void(_FLOATS, int64, _FLOATS, int64), _copy)
def copy(target: Array, target_place: int, source: Array, source_place: int) -> None:
    target[target_place : target_place + LANES] = source[source_place : source_place + LANES]


@compiled_as(void(_FLOATS, _FLOATS, int64, float32), _add_scaled)
def add_scaled(sums: Array, weights: Array, place: int, factor: Any) -> None:
    sums += np.multiply(factor, weights[place : place + LANES])


@compiled_as(void(_FLOATS), _rectify)
def rectify(sums: Array) -> None:
    """ReLU. NaN stays."""
    np.maximum(sums, 0, out=sums)


@compiled_as(float32(_FLOATS, int64, _FLOATS, int64), _dot)
def dot(values: Array, values_place: int, weights: Array, weights_place: int) -> Any:
    return np.dot(values[values_place : values_place + LANES], weights[weights_place : weights_place + LANES])


@compiled_as(int64(_FLOATS, int64), _nonzeros)
def nonzeros(values: Array, place: int) -> int:
    """The lanes that aren't 0, as a set of bits."""
    return sum(1 << lane for lane in np.flatnonzero(values[place : place + LANES]).tolist())


@compiled_as(int64(int8[::1]), _nonzero_bytes)
def nonzero_bytes(values: Array) -> int:
    """Likewise for bytes. It reads LANES of them even from a shorter array, so that memory must be the caller's."""
    return sum(1 << lane for lane in np.flatnonzero(values[:LANES]).tolist())
