"""A run's folder, its files, and stopping a run in good order."""

import json
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from card_envs._util import extras
from card_envs._util.files import write_atomically
from card_envs._util.limits import MAX_POLICY_BYTES
from card_envs.engine.jit import Array

POLICY, CHECKPOINT, CURVE, LOGS = "policy.safetensors", "checkpoint.safetensors", "curve.png", "logs"
LOCK = ".lock"


def write_tensors(path: Path, key: str, header: dict[str, Any], tensors: dict[str, Array]) -> None:
    """Write what `read_tensor_file` reads, or leave the earlier file as it is."""
    tensors = {name: np.array(tensor, order="C") for name, tensor in tensors.items()}
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise ValueError(f"training has diverged to NaN or infinite weights, so {path} stays as it was")
    content = safetensors.numpy.save(tensors, {key: json.dumps(header)})
    check_size(path.name, len(content))
    write_atomically(path, content)


def check_size(name: str, size: int) -> None:
    if size > MAX_POLICY_BYTES:
        raise ValueError(f"{name} would take {size / 2**20:,.0f} MB, and the limit is {MAX_POLICY_BYTES // 2**20} MB")


def holds_a_run(folder: Path) -> bool:
    return any((folder / name).exists() for name in (POLICY, CHECKPOINT))


def check_free(folder: Path, resume: bool, overwrite: bool) -> None:
    if resume and overwrite:
        raise ValueError("choose one of --resume and --overwrite")
    if holds_a_run(folder) and not (resume or overwrite):
        raise ValueError(f"{folder} already holds a run: continue it with --resume, or replace it with --overwrite")


@contextmanager
def claimed(folder: Path, resume: bool = False, overwrite: bool = False) -> Iterator[Path]:
    """The folder, made if need be, for this run alone."""
    folder = folder.expanduser()
    if resume and not overwrite and not folder.is_dir():
        raise ValueError(f"can't resume from {str(folder)!r}: there is no such folder")
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / LOCK, folder):
        check_free(folder, resume, overwrite)
        yield folder


@contextmanager
def locked(lock: Path, target: Path) -> Iterator[None]:
    """The system lets go of the lock when its process ends, however it ends."""
    with extras.needs("train"):
        import filelock
    try:
        held = filelock.FileLock(lock).acquire(blocking=False)
    except filelock.Timeout:
        raise ValueError(f"another run is writing to {target}: wait for it, or choose another --out") from None
    with held:
        yield


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Let the first Ctrl-C wait until the work at hand is saved. A second one stops at once."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return

    def note(*_: Any) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    earlier = signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, earlier)
