"""A run's folder: its files, who may write to it, and resuming from it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from card_envs._util import extras
from card_envs._util.files import expanded

POLICY, CHECKPOINT, CURVE, LOGS = "policy.safetensors", "checkpoint.safetensors", "curve.png", "logs"
LOCK = ".lock"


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
    folder = expanded(folder)
    if resume and not overwrite and not folder.is_dir():
        raise ValueError(f"can't resume from {str(folder)!r}: there is no such folder")
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / LOCK, folder):
        check_free(folder, resume, overwrite)
        if overwrite:  # or, were this run killed before its first checkpoint, --resume would go on with the old one
            (folder / CHECKPOINT).unlink(missing_ok=True)
        yield folder


@contextmanager
def unless_held(path: Path) -> Iterator[None]:
    """Around the writing of a file. Windows can't replace one that a reader has open, which mustn't end a run."""
    try:
        yield
    except PermissionError:
        if not (path.is_file() and os.access(path.parent, os.W_OK)):
            raise
        print(
            f"warning: can't replace {path}, perhaps because another program has it open. "
            "Training goes on, and the next save or --resume tries again.",
            file=sys.stderr,
        )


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
def resuming(checkpoint: Path) -> Iterator[None]:
    """Name the file in whatever goes wrong as it is read."""
    try:
        yield
    except (KeyError, TypeError, OverflowError):
        raise ValueError(f"can't resume from {str(checkpoint)!r}: it is damaged") from None
    except ValueError as error:
        raise ValueError(f"can't resume from {str(checkpoint)!r}: {error}") from None


def check_unchanged(saved: Any, asked: Any, *free: str) -> None:
    """Of a resumed run's settings, only those that leave the past as it was may change."""
    for name, value in vars(saved).items():
        if name not in free and getattr(asked, name) != value:
            raise ValueError(f"the run has {name}={value!r}, and --resume can change only {', '.join(free)}")
