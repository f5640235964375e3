"""The fields that every game's state starts with. They are all that the driver knows about a game."""

from typing import Any

import numpy as np

from card_envs._util.limits import MAX_SEATS
from card_envs.engine import rng
from card_envs.engine.jit import Record, record_dtype, rule

LIVE, TERMINATED, TRUNCATED = range(3)

_COMMON = [
    ("streams", np.uint64, rng.STREAM_COUNT),
    ("seed", np.uint64),  # of this episode
    ("returns", np.float64, MAX_SEATS),
    ("unpaid", np.float64, MAX_SEATS),  # rewards that no step has reported yet
    ("players", np.int8),
    ("seat", np.int8),  # whose turn it is
    ("status", np.int8),
    ("out", np.int8),  # seats that have left an episode which may still go on
]


def state_dtype(fields: list[tuple[Any, ...]]) -> np.dtype[Any]:
    return record_dtype([*_COMMON, *fields])


@rule
def pay(state: Record, seat: int, reward: float) -> None:
    state.returns[seat] += reward
    state.unpaid[seat] += reward
