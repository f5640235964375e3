"""Arithmetic on a run of LANES numbers at once. Compiled code keeps it in registers; in Python it is an array.

Only the lanes that are stored get computed, so a short run costs less.
"""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import float32, int64, types, void
from numba.extending import lower_builtin, models, register_model, type_callable

from card_envs.engine.bits import lowest
from card_envs.engine.jit import Array, rule

LANES = 64  # enough to hide the latency of an addition, and few enough for the registers
FEW = 8  # lanes, which is all that can be gathered
Lanes = Any

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_CACHE_LINE = 64
_FUSED = ["contract"]


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
_PLACE = [types.Array, types.Integer]


def _compiled(result: Any, parameters: list[Any], generate: Callable[..., Any]) -> Callable[[Any], Any]:
    """Like `compiled_as`, but for all arguments of these classes. A literal arrives as a Python number."""

    def typer(*arguments: Any) -> Any:
        if len(arguments) == len(parameters) and all(map(isinstance, arguments, parameters)):
            common = {types.Float: float32, types.Integer: int64}
            return result(*map(common.get, parameters, arguments))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def given(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value)
            return getattr(kind, "literal_value", value)

        value = generate(builder, *map(given, signature.args, values))
        return context.get_dummy_value() if result is void else value

    def register(function: Any) -> Any:
        type_callable(function)(lambda context: functools.wraps(function)(lambda *arguments: typer(*arguments)))
        lower_builtin(function, *parameters)(lower)
        return function

    return register


def _address(builder: Any, vector: Any, at: Any, count: int = LANES) -> Any:
    return builder.bitcast(builder.gep(vector.data, [at]), ir.VectorType(vector.data.type.pointee, count).as_pointer())


def _item_size(vector: Any) -> int:
    return int(vector._fe_type.dtype.bitwidth) // 8


def _load(builder: Any, vector: Any, at: Any, align: int = 0) -> Any:
    run = builder.load(_address(builder, vector, at), align=align or _item_size(vector))
    return run if run.type == _VECTOR else builder.uitofp(run, _VECTOR)


def _store(builder: Any, vector: Any, at: Any, run: Any, count: int = LANES) -> None:
    address, run = _address(builder, vector, at, count), _pick(builder, run, range(count))
    run = run if run.type == address.type.pointee else builder.fptoui(run, address.type.pointee)
    if vector._fe_type.is_contig:
        builder.store(run, address, _item_size(vector))
        return
    step = builder.udiv(builder.extract_value(vector.strides, 0), at.type(_item_size(vector)))  # as on a GPU
    for lane in map(at.type, range(count)):
        place = builder.mul(builder.add(at, lane), step)
        builder.store(builder.extract_element(run, lane), builder.gep(vector.data, [place]))


def _pick(builder: Any, run: Any, lanes: Any) -> Any:
    """Lanes past the end of the run are 0."""
    return builder.shuffle_vector(run, run.type(None), ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))


def _splat(builder: Any, number: Any, count: int = LANES) -> Any:
    empty = ir.VectorType(number.type, count)(None)
    return _pick(builder, builder.insert_element(empty, number, ir.IntType(32)(0)), [0] * count)


def _flags(builder: Any, bits: Any) -> Any:
    return builder.uitofp(builder.bitcast(bits, ir.VectorType(ir.IntType(1), LANES)), _VECTOR)


def _places(builder: Any, places: Any) -> Any:
    return builder.load(_address(builder, places, ir.IntType(64)(0), FEW), align=1)


def _gather(builder: Any, source: Any, size: int, places: Any, missing: int) -> Any:
    """By broadcasts. A gather instruction is slower, and a wide load would have to wait for recent narrow stores."""
    places = _places(builder, places)
    run = ir.VectorType(source.data.type.pointee, FEW)(missing)
    for place in range(size):
        item = _splat(builder, builder.load(builder.gep(source.data, [ir.IntType(64)(place)])), FEW)
        run = builder.select(builder.icmp_signed("==", places, places.type(place)), item, run)
    return _widened(builder, run)


def _gather_flags(builder: Any, bits: Any, places: Any) -> Any:
    words = ir.VectorType(ir.IntType(32), FEW)
    copies = _splat(builder, builder.trunc(bits, words.element), FEW)
    return _widened(
        builder, builder.and_(builder.lshr(copies, builder.zext(_places(builder, places), words)), words(1))
    )


def _widened(builder: Any, few: Any) -> Any:
    floats = builder.sitofp(few, ir.VectorType(_VECTOR.element, FEW))
    return _pick(builder, floats, [min(lane, FEW) for lane in range(LANES)])


def _nonzeros(builder: Any, vector: Any, at: Any) -> Any:
    differs = builder.fcmp_unordered("!=", _load(builder, vector, at), _VECTOR(None))
    return builder.bitcast(differs, ir.IntType(LANES))


def _if_above(builder: Any, first: Any, second: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), then, otherwise)


def _total(builder: Any, run: Any) -> Any:
    while half := run.type.count // 2:
        run = builder.fadd(_pick(builder, run, range(half)), _pick(builder, run, range(half, 2 * half)), flags=_FUSED)
    return builder.extract_element(run, ir.IntType(32)(0))


def _running_total(builder: Any, run: Any) -> Any:
    for step in (1 << power for power in range(LANES.bit_length() - 1)):
        run = builder.fadd(run, _pick(builder, run, [*[LANES] * step, *range(LANES - step)]))
    return run


def _arithmetic(instruction: str, builder: Any, first: Any, second: Any) -> Any:
    return getattr(builder, instruction)(first, second, flags=_FUSED)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operator in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _compiled(_LANES, [_LanesType] * 2, functools.partial(_arithmetic, _instruction))(_operator)


@_compiled(_LANES, _PLACE, _load)
def load(vector: Array, at: int) -> Lanes:
    """From a contiguous array of floats or unsigned numbers."""
    return vector[at : at + LANES].astype(np.float32)


@_compiled(_LANES, _PLACE, functools.partial(_load, align=16))
def load_aligned(vector: Array, at: int) -> Lanes:
    """From a multiple of 16 bytes, where a GPU reads four floats at once."""
    return load(vector, at)


@_compiled(void, [*_PLACE, _LanesType], _store)
def store(vector: Array, at: int, run: Lanes) -> None:
    store_first(vector, at, run, LANES)


@_compiled(void, [*_PLACE, _LanesType, types.IntegerLiteral], _store)
def store_first(vector: Array, at: int, run: Lanes, count: int) -> None:
    """`count` must be a constant."""
    vector[at : at + count] = run[:count]


@_compiled(_LANES, [types.Float], _splat)
def splat(number: float) -> Lanes:
    return np.full(LANES, number, np.float32)


@_compiled(_LANES, [types.Integer], _flags)
def flags(bits: int) -> Lanes:
    """1 in the lanes that are in a set of bits, and 0 in the others."""
    return (np.int64(bits) >> np.arange(LANES) & 1).astype(np.float32)


@_compiled(_LANES, [types.Array, types.IntegerLiteral, types.Array, types.IntegerLiteral], _gather)
def gather(source: Array, size: int, places: Array, missing: int) -> Lanes:
    """The whole numbers at FEW places, or `missing` for a place from `size` on. Those two must be constants."""
    return np.array([source[place] if place < size else missing for place in places] + [0] * (LANES - FEW), np.float32)


@_compiled(_LANES, [types.Integer, types.Array], _gather_flags)
def gather_flags(bits: int, places: Array) -> Lanes:
    return gather(flags(bits), LANES, places, 0)


@_compiled(int64, _PLACE, _nonzeros)
def nonzeros(vector: Array, at: int) -> int:
    """The lanes that aren't 0, as a set of bits. It reads LANES items even from a shorter array."""
    return sum(1 << lane for lane in np.flatnonzero(vector[at : at + LANES]).tolist())


@_compiled(_LANES, [_LanesType] * 4, _if_above)
def if_above(first: Lanes, second: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    return np.where(first > second, then, otherwise)


@_compiled(_LANES, [_LanesType] * 2, lambda builder, first, second: _if_above(builder, first, second, first, second))
def maximum(first: Lanes, second: Lanes) -> Lanes:
    return np.maximum(first, second)


@_compiled(float32, [_LanesType], _total)
def total(run: Lanes) -> float:
    return run.sum()


@_compiled(_LANES, [_LanesType], _running_total)
def running_total(run: Lanes) -> Lanes:
    return run.cumsum()


@rule
def add_weighted(sums: Lanes, inputs: Array, size: int, weights: Array, place: int, stride: int) -> Lanes:
    """Add a run of weights for each input that isn't 0. The first input's is at `place`, the next `stride` on."""
    for run in range(0, size, LANES):
        live = nonzeros(inputs, run)
        while live:
            index = run + lowest(live)
            live &= live - 1
            sums += splat(inputs[np.uint64(index)]) * load_aligned(weights, place + index * stride)
    return sums


def zeros(shape: tuple[int, ...], dtype: Any = np.float32) -> Array:
    """An array that starts on a cache line, so that no run has to be read from one line more."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + _CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % _CACHE_LINE :][:size].view(dtype).reshape(shape)


def aligned(array: Any) -> Array:
    copy = zeros(np.shape(array))
    copy[...] = array
    return copy
