"""The CPU back end: it owns a batch's memory, and runs the kernels on it."""

import functools
import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any

import numpy as np

from card_envs._util.limits import MAX_THREADS
from card_envs.engine.driver import REPORT, Array
from card_envs.engine.ruleset import Ruleset

SIMULATIONS_PER_CALL = 100_000  # a kernel can't be interrupted, so slow bots get few games at a time
SMALLEST_SHARE = 256  # games; for fewer, waking a thread costs more than it saves


class CpuBackend:
    def __init__(self, ruleset: Ruleset, size: int, threads: int) -> None:
        self.ruleset, self.size = ruleset, size
        self.threads = min(threads, max(size // SMALLEST_SHARE, 1))
        self.slots = ruleset.new_slots(size)
        self.reports = np.zeros(size, REPORT)
        self._games_per_call = size

    def column(self, name: str) -> Array:
        """A field of the games' states, with a row for each game."""
        return self.slots["game"][name]

    def write(self, fields: Mapping[str, Any], rows: Any = slice(None)) -> None:
        """Set fields of the games' states."""
        for name, value in fields.items():
            self.column(name)[rows] = value

    def seat(self, takers: Array, efforts: Array, heroes: Any) -> None:
        self.slots["takers"][:, : takers.shape[1]] = takers
        self.slots["efforts"][:, : takers.shape[1]] = efforts
        self.slots["hero"] = heroes
        self._games_per_call = max(SIMULATIONS_PER_CALL // effort, 1) if (effort := efforts.max()) else self.size

    def new_outputs(self) -> tuple[Array, Array]:
        return (
            np.empty((self.size, self.ruleset.layout.size), np.float32),
            np.empty((self.size, self.ruleset.action_count), np.int8),
        )

    def look(self, seat: int) -> Array:
        observations = np.zeros((self.size, self.ruleset.layout.size), np.float32)
        self.ruleset.kernels.look(self.slots, self.ruleset.tables, seat, observations)
        return observations

    def run(self, orders: Array, observations: Array, masks: Array) -> int:
        """`step_one` in every game. Returns how many are pending."""
        if self.threads == 1 and self._games_per_call >= self.size:  # a single game feels every call
            return self._kernel(orders, observations, masks, self.reports)
        run, tables, most = self.ruleset.kernels.run, self.ruleset.tables, self._games_per_call

        def advance(first: int, end: int) -> int:
            return sum(
                run(self.slots[rows], tables, orders[rows], observations[rows], masks[rows], self.reports[rows])
                for rows in (slice(row, min(row + most, end)) for row in range(first, end, most))
            )

        mine, *theirs = pairwise(self.size * share // self.threads for share in range(self.threads + 1))
        helpers = [_thread_pool(os.getpid()).submit(advance, *share) for share in theirs]
        try:
            pending = advance(*mine)
        finally:
            wait(helpers)
        return pending + sum(helper.result() for helper in helpers)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_kernel"}

    @functools.cached_property
    def _kernel(self) -> Callable[..., int]:
        return functools.partial(self.ruleset.kernels.run, self.slots, self.ruleset.tables)


@functools.cache
def _thread_pool(process: int) -> ThreadPoolExecutor:
    """One for each process: a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(MAX_THREADS, "card-envs")
