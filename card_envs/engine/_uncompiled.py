"""Running kernels as plain Python: for a debugger, under NUMBA_DISABLE_JIT=1, and in numba's simulator of a GPU.

Compiled code widens small integers when it reads them, and NumPy doesn't: `1 << state.deck[0]` would overflow.
"""

from collections.abc import Callable
from typing import Any

import numpy as np


def uncompiled(function: Callable[..., Any]) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):  # random streams wrap around
            return function(*map(widened, arguments))

    return run


def widened(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _Array(value)
    if isinstance(value, np.void):
        return _Record(value)
    return value.item() if isinstance(value, np.integer | np.bool_) and value.dtype != np.uint64 else value


def _narrowed(value: Any, dtype: np.dtype[Any]) -> Any:
    if isinstance(value, _Record):
        return value._record
    return np.array(value).astype(dtype) if isinstance(value, int) else value  # drops the high bits


class _Array:
    """Not NumPy's own kind, which the simulator would copy."""

    def __init__(self, array: Any) -> None:
        self._array = array

    def __getitem__(self, index: Any) -> Any:
        return widened(self._array[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        self._array[index] = _narrowed(value, self._array.dtype)

    def __len__(self) -> int:
        return len(self._array)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._array, name)

    def __repr__(self) -> str:
        return repr(self._array)


class _Record:
    def __init__(self, record: Any) -> None:
        vars(self)["_record"] = record

    def __getattr__(self, name: str) -> Any:
        return widened(self._record[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._record[name] = _narrowed(value, self._record.dtype[name])

    __getitem__, __setitem__ = __getattr__, __setattr__

    def __repr__(self) -> str:
        return self._record.pprint()
