"""The two ways in which we compile: `rule` for building blocks, `kernel` for what Python calls."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import register_jitable
from numpy.typing import NDArray

from card_envs.engine._numba import OPTIONS, Function, RuleCompiler, compile_cached, compiled_as
from card_envs.engine._uncompiled import uncompiled

__all__ = ["Array", "Record", "kernel", "record_dtype", "rule"]

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
"""One element of a structured array. Its fields are attributes, in compiled code and in Python alike."""


def record_dtype(fields: list[Any]) -> np.dtype[Any]:
    """A record padded to whole words, because NumPy forgets the alignment of one that is nested in another."""
    padding = ("_end", np.int64, 0)
    aligned = np.dtype([*fields, padding], align=True)
    return np.dtype((np.record, aligned[[field[0] for field in fields]]))


def rule(function: Function) -> Function:
    """Let kernels call `function`. It stays an ordinary function for Python."""
    return cast(Function, register_jitable(forceinline=True, pipeline_class=RuleCompiler, **OPTIONS)(function))


def _expect_false(builder: Any, condition: Any) -> Any:
    flag = condition.type
    expect = builder.module.declare_intrinsic("llvm.expect", [flag], ir.FunctionType(flag, [flag, flag]))
    return builder.call(expect, [condition, flag(0)])


@compiled_as(numba.boolean(numba.boolean), _expect_false)
def rarely(condition: bool) -> bool:
    """The condition itself. The compiler keeps its registers for the other branch."""
    return condition


def kernel(
    function: Function, *, about: Callable[..., Any] | None = None, disjoint: bool = False, at_once: bool = False
) -> Function:
    """Compile `function` on its first call, keep the code on disk, and run it without the GIL.

    A kernel that is made once for each game names one of that game's rules as `about`, which names its file.
    `disjoint` promises that its arrays never overlap, which makes for faster code.
    `at_once` is for those that a move needs, whose first array has a row for each game: see `_meanwhile`.
    """
    subject = about or function
    function.__qualname__ = (
        f"{subject.__module__}.{subject.__name__}.{function.__name__}"  # also names the machine code
    )
    if not numba.config.DISABLE_JIT:
        return cast(Function, compile_cached(function, disjoint, at_once))

    @functools.wraps(function)
    def run(*arguments: Any) -> Any:  # a look-up table is built by compiled code even so
        return (uncompiled if numba.config.DISABLE_JIT else compile_cached)(function)(*arguments)

    return cast(Function, run)
