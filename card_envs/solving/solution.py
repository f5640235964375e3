"""What is kept of a solve, the cache of the latest, and the file of those that ship."""

import functools
import threading
import time
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache

from card_envs._util.tensor_files import read_tensor_file, write_tensor_file
from card_envs.engine.jit import Array

FORMAT = 1
HEADER_KEY = "card_envs.solutions"
ARRAYS = "chances", "values", "ranges"
QUICK = 2.5e-7  # seconds of solving for each byte that is kept
QUICK_BYTES, SLOW_BYTES, OVERHEAD = 50_000_000, 320_000_000, 1500


class Solution(NamedTuple):
    """A tree's first streets. The two seats are numbered from the leader, so that it serves any table like its own."""

    moves: list[int]
    firsts: list[int]
    """A node's children run from its first to that of the next node."""
    chances: Array
    values: Array
    """By seat and node, the counterfactual values of a best response to the other."""
    ranges: Array
    """At the root. A rival's is that which entered the gadget."""
    last_street: int

    def turn(self, row: int) -> tuple[list[int], Array]:
        children = slice(self.firsts[row], self.firsts[row + 1])
        return self.moves[children], self.chances[children]

    def size(self) -> int:
        """In bytes, about."""
        return OVERHEAD + self.chances.nbytes + self.values.nbytes


class Cache:
    """Solves that are quick for their size are many. They have their own part, so as not to push the others out."""

    def __init__(self, quick_bytes: int, slow_bytes: int) -> None:
        self._parts = [LRUCache[Hashable, Solution](size, Solution.size) for size in (quick_bytes, slow_bytes)]
        self._lock = threading.Lock()

    def get(self, key: Hashable, solve: Callable[[], Solution]) -> Solution:
        with self._lock:
            for part in self._parts:
                if key in part:
                    return part[key]
        start, solution = time.thread_time(), solve()
        is_slow = time.thread_time() - start > QUICK * solution.size()
        part = self._parts[is_slow or solution.size() > self._parts[0].maxsize]
        if solution.size() <= part.maxsize:
            with self._lock:
                part[key] = solution
        return solution

    def clear(self) -> None:
        with self._lock:
            for part in self._parts:
                part.clear()


KEPT = Cache(QUICK_BYTES, SLOW_BYTES)


def save(path: Path, solutions: Mapping[str, Solution]) -> None:
    tensors = {f"{key}.{name}": getattr(each, name) for key, each in solutions.items() for name in ARRAYS}
    trees = {key: each._asdict() | dict.fromkeys(ARRAYS) for key, each in solutions.items()}
    write_tensor_file(path, HEADER_KEY, {"format": FORMAT, "trees": trees}, tensors)


@functools.cache
def load(path: Path) -> dict[str, Solution]:
    header, tensors = read_tensor_file(path, HEADER_KEY, FORMAT)
    return {
        key: Solution(**tree | {name: tensors[f"{key}.{name}"] for name in ARRAYS})
        for key, tree in header["trees"].items()
    }
