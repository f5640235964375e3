"""The two ways in which we compile: `rule` for building blocks, `kernel` for what Python calls."""

from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from card_envs.engine._numba import OPTIONS, Function, compile_cached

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
    return cast(Function, register_jitable(forceinline=True, **OPTIONS)(function))


def kernel(function: Function, *, about: Callable[..., Any] | None = None) -> Function:
    """Compile `function` on its first call, keep the code on disk, and run it without the GIL.

    A kernel that is made once for each game names one of that game's rules as `about`, which names its file.
    """
    subject = about or function
    return cast(Function, compile_cached(function, f"{subject.__module__}.{subject.__name__}.{function.__name__}"))
