"""Working memory for compiled code. It lies on the stack, so it costs nothing and no two threads share it."""

import numba
import numpy as np

from card_envs.engine._numba import on_the_stack
from card_envs.engine.jit import Array

__all__ = ["SCRATCH_SIZE", "scratch_numbers"]

SCRATCH_SIZE = 128


@on_the_stack(numba.int64, SCRATCH_SIZE)
def scratch_numbers() -> Array:
    """An array of SCRATCH_SIZE int64 with any content. A rule may pass it on, but never return it."""
    return np.empty(SCRATCH_SIZE, np.int64)
