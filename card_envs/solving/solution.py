"""What is kept of a solve, the cache of the latest, and the file of those that ship."""

import functools
import threading
import zlib
from collections.abc import Callable, Hashable, Mapping
from operator import methodcaller
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from card_envs._util.tensor_files import read_tensor_file, write_tensor_file
from card_envs.engine.jit import Array

FORMAT = 1
HEADER_KEY = "card_envs.solutions"
ARRAYS = "chances", "values", "ranges"
RECENT_BYTES, LASTING_BYTES, OVERHEAD = 50_000_000, 320_000_000, 1500
WORTH_PACKING = 60  # nodes; fewer are solved about as quickly as they are unpacked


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
    is_whole: bool = False

    def turn(self, row: int) -> tuple[list[int], Array]:
        children = slice(self.firsts[row], self.firsts[row + 1])
        return self.moves[children], self.chances[children]

    def size(self) -> int:
        """In bytes, about."""
        return OVERHEAD + self.chances.nbytes + self.values.nbytes


class Packed(NamedTuple):
    """A whole solution in about an eighth of the room. Its values follow from the rest."""

    chances: bytes
    ranges: Array

    @classmethod
    def of(cls, solution: Solution) -> "Packed":
        planes = solution.chances.view(np.uint8).reshape(-1, 4).T  # the floats' like bytes together compress better
        return cls(zlib.compress(planes.tobytes(), 1), solution.ranges)

    def unpacked(self) -> tuple[Array, Array]:
        planes = np.frombuffer(zlib.decompress(self.chances), np.uint8).reshape(4, -1)
        return planes.T.copy().view(np.float32).reshape(-1, self.ranges.shape[1]), self.ranges

    def size(self) -> int:
        return OVERHEAD + len(self.chances)


class Cache:
    """Whole solutions are many and large, so only the recent ones stay as they are, and push out no others."""

    def __init__(self, recent_bytes: int, lasting_bytes: int) -> None:
        self._recent, self._lasting = (
            LRUCache[Hashable, Solution | Packed](size, methodcaller("size")) for size in (recent_bytes, lasting_bytes)
        )
        self._lock = threading.Lock()

    def get(
        self, key: Hashable, solve: Callable[[], Solution], complete: Callable[[Array, Array], Solution]
    ) -> Solution:
        """`complete` makes a whole solution from its chances and ranges."""
        with self._lock:
            kept = self._recent.get(key) or self._lasting.get(key)
        if isinstance(kept, Solution):
            return kept
        solution = complete(*kept.unpacked()) if kept else solve()
        if not solution.is_whole or solution.size() > self._recent.maxsize:
            self._keep(self._lasting, key, solution)
            return solution
        self._keep(self._recent, key, solution)
        if not kept and len(solution.moves) >= WORTH_PACKING:
            self._keep(self._lasting, key, Packed.of(solution))
        return solution

    def clear(self) -> None:
        with self._lock:
            self._recent.clear()
            self._lasting.clear()

    def _keep(self, part: LRUCache[Hashable, Solution | Packed], key: Hashable, entry: Solution | Packed) -> None:
        if entry.size() <= part.maxsize:
            with self._lock:
                part[key] = entry


KEPT = Cache(RECENT_BYTES, LASTING_BYTES)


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
