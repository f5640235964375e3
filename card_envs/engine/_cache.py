"""A disk cache for compiled code and look-up tables.

An entry is one file, written atomically, with a checksum in front. Its name holds a hash of the code that it came
from. So processes may race, a damaged entry is a miss, and editing any helper makes a new entry. numba's own cache
gives none of the three.
"""

import contextlib
import functools
import hashlib
import inspect
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs._util.files import write_atomically

ENGINE = Path(__file__).parent
CHECKSUM_BYTES = 32
STALE_SECONDS = 30 * 24 * 3600
LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}

misses = 0
on_miss: list[Callable[[], object]] = []
"""Called before anything slow is compiled or built, so that a program can say why it pauses."""
storing = threading.Lock()
"""Whoever holds it can end the process, and leave no half-written file."""


def report_miss() -> None:
    global misses
    misses += 1
    for listener in on_miss.copy():  # one may take itself off
        listener()


@contextlib.contextmanager
def progress(tell: Callable[[str], object]) -> Iterator[None]:
    """Give a line of words for each miss to `tell`, and nothing to the other listeners."""
    others = on_miss.copy()
    on_miss[:] = [lambda: tell(f"Compiling for this machine, which happens once: part {misses}")]
    try:
        yield
    finally:
        on_miss[:] = others


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def fingerprint(function: Callable[..., Any]) -> str:
    """A hash of all that `function` can reach, wherever it lives: functions with their files, constants, data files."""
    reached, parts = [inspect.unwrap(function)], list[object]()
    for caller in reached:
        parts += [caller.__qualname__, caller.__code__.co_firstlineno, _file_hash(caller.__code__.co_filename)]
        for value in _references(caller):
            if not callable(value):
                parts.append(_constant(value))
            elif inspect.isfunction(callee := inspect.unwrap(value)) and _is_editable(callee.__module__):
                reached += [callee] * (callee not in reached)
                parts.append(reached.index(callee))
    return digest(parts)


def _references(function: Any) -> Iterator[Any]:
    """What its closure, its defaults and its global names hold, with the named members of modules and tuples."""
    codes = [function.__code__]
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
    names = [name for code in codes for name in code.co_names]
    values = [*(cell.cell_contents for cell in function.__closure__ or ()), *(function.__defaults__ or ())]
    values += [function.__globals__[name] for name in names if name in function.__globals__]
    modules = set()
    for value in values:
        if isinstance(value, tuple):
            values += value
        elif not inspect.ismodule(value):
            yield value
        elif value not in modules and _is_editable(value.__name__):
            modules.add(value)
            values += [vars(value)[name] for name in dict.fromkeys(names) if name in vars(value)]


def _is_editable(module: str | None) -> bool:
    return str(module).partition(".")[0] not in LIBRARIES


def _constant(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, Path) and value.is_file():
        return _file_hash(str(value))
    return value if isinstance(value, int | float | str | np.generic | np.dtype) else None


@functools.cache
def _file_hash(file: str) -> object:
    try:
        return hashlib.sha256(Path(file).read_bytes()).digest()
    except OSError:  # typed at a prompt, so nothing tells it from an earlier version
        return os.urandom(CHECKSUM_BYTES)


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
            entry = (path := folder / f"{name}.{version}.bin").read_bytes()
            content = entry[CHECKSUM_BYTES:]
            if hashlib.sha256(content).digest() == entry[:CHECKSUM_BYTES]:
                with contextlib.suppress(OSError):
                    os.utime(path)  # in use, so not stale
                return content
    return None


def store(name: str, version: str, content: bytes) -> None:
    """Keep `content` in the first folder that takes it. With none, everything still works, uncached."""
    for folder in folders():
        with storing, contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / f"{name}.{version}.bin", hashlib.sha256(content).digest() + content)
            for other in folder.glob(f"{name}.*.bin"):
                if time.time() - other.stat().st_mtime > STALE_SECONDS:
                    other.unlink()
            return


def table(build: Callable[[], NDArray[Any]], dtype: np.dtype[Any]) -> NDArray[Any]:
    """The array that `build` makes, made only once."""
    version = fingerprint(build)
    if content := load(build.__module__, version):
        return np.frombuffer(bytearray(content), dtype)
    report_miss()
    from numba import config

    disabled, config.DISABLE_JIT = config.DISABLE_JIT, False  # uncompiled, it could take an hour
    try:
        built = build()
    finally:
        config.DISABLE_JIT = disabled
    store(build.__module__, version, built.tobytes())
    return built
