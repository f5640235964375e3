"""The CPU back end: it owns a batch's memory, and runs the kernels on it."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any

import numpy as np

from card_envs._util.limits import MAX_THREADS
from card_envs.engine._backend import Backend
from card_envs.engine._network import Networks, join
from card_envs.engine.driver import JOURNAL_MOVES, NETWORK, REPORT, journal_dtype
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset

# Ctrl-C can't interrupt a kernel, so games pause in long runs of bots' moves, and slow bots get few games at a time.
SIMULATIONS_PER_CALL = 100_000
GAMES_PER_CALL = 1024  # with networks
SHORTEST_BURST, LONGEST_BURST = 4, 128
SMALLEST_SHARE = 256  # games; for fewer, waking a thread costs more than it saves

Arrays = tuple[Array, ...]


class CpuBackend(Backend):
    def __init__(self, ruleset: Ruleset, size: int, threads: int) -> None:
        super().__init__(ruleset, size)
        self.threads = min(threads, max(size // SMALLEST_SHARE, 1))
        self.slots = ruleset.new_slots(size)
        self.reports = np.zeros(size, REPORT)
        self.journals = np.zeros(0, journal_dtype(ruleset.slot))
        self._older_moves: dict[int, list[int]] = {}  # by game: those for which its journal has no room
        self._games_per_call = size

    def slot(self, row: int) -> bytes:
        return self.slots[row : row + 1].view(np.uint8).tobytes()

    def write(self, fields: Mapping[str, Any], rows: Any = slice(None)) -> None:
        for name, value in fields.items():
            self.column(name)[rows] = value

    def seat(self, takers: Array, efforts: Array, heroes: Any, networks: Sequence[Networks], known: Array) -> None:
        super().seat(takers, efforts, heroes, networks, known)
        self._games_per_call, self.slots["burst"] = GAMES_PER_CALL if networks else self.size, LONGEST_BURST
        if effort := int(known[:, 1].max(initial=0, where=known[:, 0] != NETWORK)):
            self._games_per_call = max(SIMULATIONS_PER_CALL // effort, 1)
            self.slots["burst"] = np.clip(self._games_per_call // self.size, SHORTEST_BURST, LONGEST_BURST)

    def load(self, states: Array) -> None:
        super().load(states)
        if len(self.journals):
            self.journals["dealt"], self.journals["move_count"] = self.slots, 0

    def keep_journals(self) -> None:
        if not len(self.journals):
            self.journals = np.zeros(self.size, self.journals.dtype)
            vars(self).pop("run", None)

    def journal(self, row: int) -> tuple[bytes, list[int]] | None:
        return self._read_journal(row) if len(self.journals) else None

    def _read_journal(self, row: int) -> tuple[bytes, list[int]]:
        count = self.journals["move_count"].item(row)
        older = max(count - 1, 0) // JOURNAL_MOVES * JOURNAL_MOVES
        moves = self._older_moves.get(row, [])[:older] + self.journals["moves"][row, : count - older].tolist()
        return self.journals[row : row + 1].view(np.uint8)[: self.slots.itemsize].tobytes(), moves

    def new_outputs(self) -> tuple[Array, Array]:
        return (
            np.empty((self.size, self.ruleset.layout.size), np.float32),
            np.empty((self.size, self.ruleset.action_count), np.int8),
        )

    def look(self, seat: int) -> Array:
        observations = np.zeros((self.size, self.ruleset.layout.size), np.float32)
        self.ruleset.kernels.look(self.slots, self.ruleset.tables, seat, observations)
        return observations

    def save_full_journals(self) -> None:
        if len(self.journals):
            counts = self.journals["move_count"]
            for row in ((counts % JOURNAL_MOVES == 0) & (counts > 0)).nonzero()[0].tolist():
                self._older_moves[row] = self._read_journal(row)[1]

    def _prepare(self) -> Callable[..., int]:
        slot = self.ruleset.slot  # a copy of the table has copies of the dtypes, which numba is slow to recognise
        own = self.slots.view(slot), self.journals.view(journal_dtype(slot)), self.reports.view(REPORT)
        run, tables = self.ruleset.kernels.run, self.ruleset.tables
        networks: Arrays = ()
        if self.networks:
            joined = join(self.networks)
            run, networks = self.ruleset.policy_rules.run, (joined.layers, joined.weights, joined.new_work())
        if self.threads > 1 or self.stop or self._games_per_call < self.size:
            return functools.partial(self._run_in_parts, run, own, tables, networks)
        whole = functools.partial(run, *own, tables)  # a single game feels every call
        return (lambda *given: whole(*given, *networks)) if networks else whole

    def _run_in_parts(
        self, run: Callable[..., int], own: Arrays, tables: Array, networks: Arrays, *given: Array
    ) -> int:
        most = self._games_per_call

        def advance(first: int, end: int) -> int:
            with_own_work = (*networks[:2], np.empty_like(networks[2])) if networks else ()
            pending = 0
            for rows in (slice(row, min(row + most, end)) for row in range(first, end, most)):
                if self.stop and self.stop.is_set():
                    raise KeyboardInterrupt
                pending += run(*(part[rows] for part in own), tables, *(part[rows] for part in given), *with_own_work)
            return pending

        mine, *theirs = pairwise(self.size * share // self.threads for share in range(self.threads + 1))
        helpers = [_thread_pool(os.getpid()).submit(advance, *share) for share in theirs]
        try:
            pending = advance(*mine)
        finally:
            wait(helpers)
        return pending + sum(helper.result() for helper in helpers)


@functools.cache
def _thread_pool(process: int) -> ThreadPoolExecutor:
    """One for each process: a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(MAX_THREADS, "card-envs")
