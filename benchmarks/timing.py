"""Timing workloads against each other."""

import statistics
import time
from collections.abc import Callable

Workload = Callable[[], int]
"""Does a little work, and returns how much."""

ROUNDS = 5


def rate(workload: Workload, seconds: float) -> float:
    done, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds or not done:
        done += workload()
    return done / elapsed


def rates(workloads: list[Workload], seconds: float) -> list[float]:
    """Each one's median rate. They take turns, so that a slow spell of the machine falls on all alike."""
    for workload in workloads:
        workload()
    rounds = [[rate(workload, seconds / ROUNDS) for workload in workloads] for _ in range(ROUNDS)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]
