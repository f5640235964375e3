"""A disk cache for compiled code and look-up tables.

An entry is one file, written atomically, with a checksum in front. Its name holds a hash of the sources that it came
from. So processes may race, a damaged entry is a miss, and editing any helper makes a new entry. numba's own cache
gives none of the three.
"""

import contextlib
import functools
import hashlib
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from card_envs.files import write_atomically

ENGINE = Path(__file__).parent
CHECKSUM_BYTES = 32
STALE_SECONDS = 24 * 3600

on_miss: list[Callable[[], None]] = []
"""Called before anything slow is compiled or built, so that a program can say why it pauses."""


def report_miss() -> None:
    for listener in on_miss:
        listener()


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@functools.cache
def fingerprint(folder: Path) -> str:
    """A hash of all the source that compiled code from `folder` can depend on."""
    sources = [*sorted(folder.glob("*.py")), *sorted(ENGINE.glob("*.py")), ENGINE.parent / "limits.py"]
    return digest([source.read_bytes() for source in sources])


def folders() -> Iterator[Path]:
    """Where entries may lie, in numba's order of preference."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen) / "card-envs"
        return
    yield ENGINE / "__pycache__"
    with contextlib.suppress(RuntimeError):  # no home folder
        yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "card-envs"


def load(name: str, version: str) -> bytes | None:
    for folder in folders():
        with contextlib.suppress(OSError):
            entry = (folder / f"{name}.{version}.bin").read_bytes()
            content = entry[CHECKSUM_BYTES:]
            if hashlib.sha256(content).digest() == entry[:CHECKSUM_BYTES]:
                return content
    return None


def store(name: str, version: str, content: bytes) -> None:
    """Keep `content` in the first folder that takes it. With none, everything still works, uncached."""
    for folder in folders():
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / f"{name}.{version}.bin", hashlib.sha256(content).digest() + content)
            for other in folder.glob(f"{name}.*.bin"):
                if time.time() - other.stat().st_mtime > STALE_SECONDS:
                    other.unlink()
            return
