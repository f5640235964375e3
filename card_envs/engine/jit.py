"""The two ways in which we compile: `rule` for building blocks, `kernel` for what Python calls."""

import pickle
import sys
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from card_envs.engine import _cache as cache

Record: TypeAlias = Any
"""One element of a structured array. Its fields are attributes, in compiled code and in Python alike."""

Function = TypeVar("Function", bound=Callable[..., Any])

# Without the runtime nothing can allocate, and no reference counts are kept.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def record_dtype(fields: list[Any]) -> np.dtype[Any]:
    """A record padded to whole words, because NumPy forgets the alignment of one that is nested in another."""
    padding = ("_end", np.int64, 0)
    aligned = np.dtype([*fields, padding], align=True)
    return np.dtype((np.record, aligned[[field[0] for field in fields]]))


def rule(function: Function) -> Function:
    """Let kernels call `function`. It stays an ordinary function for Python."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def kernel(function: Function, *, about: Callable[..., Any] | None = None) -> Function:
    """Compile `function` on its first call, keep the code on disk, and run it without the GIL.

    A kernel that is made once for each game names one of that game's rules as `about`, which names its file.
    """
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = _CodeCache(f"{(about or function).__module__}.{function.__name__}", function)
    return cast(Function, compiled)


class _CodeCache(NullCache):
    """Stands in for numba's cache; see `card_envs.engine._cache` for why."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name, self.function = name, function

    def version(self, signature: Any, context: Any) -> str:
        compiler = sys.version, numba.__version__, numba.config.BOUNDSCHECK, cache.fingerprint(kernel), _OPTIONS
        return cache.digest(cache.fingerprint(self.function), signature, context.codegen().magic_tuple(), compiler)

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        content = cache.load(self.name, self.version(signature, context))
        if content is None:
            cache.report_miss()
            return None
        rtsys.initialize(context)  # all that loaded code needs; numba's full refresh would double the start-up time
        return CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, result: CompileResult) -> None:
        if not result.library.has_dynamic_globals:  # those are addresses, valid in this process only
            content = numba.core.serialize.dumps(result._reduce())
            cache.store(self.name, self.version(signature, result.target_context), content)
