"""Playing before the rules are compiled: while another process compiles a kernel, a single game runs it as Python."""

import functools
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from card_envs.engine._uncompiled import uncompiled

PATIENCE = 1.0  # seconds for one call; a bot that searches or simulates could need hours

compilers: list[Callable[[], bool]] = []
"""Each tells whether something that fills the cache is still at work."""


def is_worthwhile(arguments: tuple[Any, ...]) -> bool:
    """The first argument has a row for each game."""
    return len(arguments[0]) == 1 and any(is_at_work() for is_at_work in compilers.copy())


def attempt(function: Callable[..., Any], compile_for: Callable[..., Callable[..., Any]], *arguments: Any) -> Any:
    """Run `function` as Python. If that takes too long, undo what it has written, and compile it after all."""
    arrays = [each for each in arguments if isinstance(each, np.ndarray) and each.flags.writeable]
    before, tracer = [each.tobytes() for each in arrays], sys.gettrace()
    sys.settrace(functools.partial(_check_time, time.monotonic() + PATIENCE))
    try:
        return uncompiled(function)(*arguments)
    except TimeoutError:
        for array, content in zip(arrays, before, strict=True):
            array[...] = np.frombuffer(content, array.dtype).reshape(array.shape)
    finally:
        sys.settrace(tracer)
    return compile_for(*arguments)(*arguments)


def _check_time(deadline: float, *_: Any) -> None:
    if time.monotonic() > deadline:
        raise TimeoutError
