"""Arithmetic on LANES classes of hand at once. Compiled code keeps them in registers; in Python they are an array.

A vector of classes is read and written a run of LANES at a time, so its length is a multiple of that.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import float32, types, void
from numba.extending import lower_builtin, models, register_model, type_callable

from card_envs.engine._simd import LANES
from card_envs.engine.jit import Array

Lanes = Any

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_CACHE_LINE = 64


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _compiled(result: Any, parameters: list[Any], generate: Callable[..., Any]) -> Callable[[Any], Any]:
    """Like the engine's `compiled_as`, but only for arguments of these classes, and for arrays of any item."""

    def typer(*arguments: Any) -> Any:
        if all(map(isinstance, arguments, parameters)):
            return result(*(float32 if isinstance(kind, types.Float) else kind for kind in arguments))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [
            context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        value = generate(builder, *arguments)
        return context.get_dummy_value() if result is void else value

    def register(function: Any) -> Any:
        type_callable(function)(lambda context: functools.wraps(function)(lambda *arguments: typer(*arguments)))
        lower_builtin(function, *parameters)(lower)
        return function

    return register


def _address(builder: Any, vector: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(vector, [at]), ir.VectorType(vector.type.pointee, LANES).as_pointer())


def _load(builder: Any, vector: Any, at: Any) -> Any:
    run = builder.load(_address(builder, vector, at), align=1)
    return run if run.type == _VECTOR else builder.uitofp(run, _VECTOR)


def _store(builder: Any, vector: Any, at: Any, run: Any) -> None:
    address = _address(builder, vector, at)
    builder.store(run if address.type.pointee == _VECTOR else builder.fptoui(run, address.type.pointee), address, 1)


def _pick(builder: Any, run: Any, lanes: Any) -> Any:
    """Lanes past the end of the run are 0."""
    return builder.shuffle_vector(run, run.type(None), ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))


def _splat(builder: Any, number: Any) -> Any:
    return _pick(builder, builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0)), [0] * LANES)


def _if_above(builder: Any, first: Any, second: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), then, otherwise)


def _total(builder: Any, run: Any) -> Any:
    while half := run.type.count // 2:
        run = builder.fadd(_pick(builder, run, range(half)), _pick(builder, run, range(half, 2 * half)))
    return builder.extract_element(run, ir.IntType(32)(0))


def _running_total(builder: Any, run: Any) -> Any:
    for step in (1 << power for power in range(LANES.bit_length() - 1)):
        run = builder.fadd(run, _pick(builder, run, [*[LANES] * step, *range(LANES - step)]))
    return run


def _arithmetic(instruction: str, builder: Any, first: Any, second: Any) -> Any:
    return getattr(builder, instruction)(first, second, flags=["contract"])


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operator in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _compiled(_LANES, [_LanesType] * 2, functools.partial(_arithmetic, _instruction))(_operator)


@_compiled(_LANES, [types.Array, types.Integer], _load)
def load(vector: Array, at: int) -> Lanes:
    return vector[at : at + LANES].astype(np.float32)


@_compiled(void, [types.Array, types.Integer, _LanesType], _store)
def store(vector: Array, at: int, run: Lanes) -> None:
    vector[at : at + LANES] = run


@_compiled(_LANES, [types.Float], _splat)
def splat(number: float) -> Lanes:
    return np.full(LANES, number, np.float32)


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


def zeros(shape: tuple[int, ...], dtype: Any = np.float32) -> Array:
    """An array that starts on a cache line, so that no run has to be read from one line more."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    room = np.zeros(size + _CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % _CACHE_LINE :][:size].view(dtype).reshape(shape)


def aligned(array: Any) -> Array:
    copy = zeros(np.shape(array))
    copy[...] = array
    return copy
