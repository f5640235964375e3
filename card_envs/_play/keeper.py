"""Keeping a match safe: finished deals go into the record, and the one in progress into a folder beside it."""

import contextlib
import hashlib
import json
from pathlib import Path
from typing import Any

import filelock

from card_envs import games
from card_envs._util.files import expanded, write_atomically
from card_envs.records.lines import RECORD, Appender, Format, parse_line, read_lines

OPEN_DEAL = Format("card-envs open deal", 1)


def match_key(game: str, seed: int) -> str:
    """Names a match in its record without telling its seed."""
    return hashlib.sha256(f"{games.find(game).env_id} {seed}".encode()).hexdigest()[:16]


def open_folder(record: Path) -> Path:
    return Path(f"{expanded(record).resolve()}.open")


def read_open_deal(path: Path) -> dict[str, Any]:
    return parse_line("".join(line for _, line in read_lines(path)), OPEN_DEAL)


class Keeper:
    """Until it is closed, nobody else can play this match into this record."""

    def __init__(self, record: Path, key: str) -> None:
        self.record, self.path = Appender(record, RECORD), open_folder(record) / f"{key}.json"
        self.lock = filelock.FileLock(self.path.with_suffix(".lock"), thread_local=False)
        if not self.record.path.is_file():  # what goes down a pipe can't be resumed
            return
        try:
            with contextlib.suppress(PermissionError):  # a folder that isn't ours is no reason not to play
                self.path.parent.mkdir(exist_ok=True)
                self.lock.acquire(blocking=False)
        except filelock.Timeout:
            raise ValueError(
                f"this match of {record} is being played at another console or in a browser; leave it there first"
            ) from None

    def keep(self, fields: dict[str, Any] | None) -> None:
        """Replace the deal in progress. None says that there is none."""
        if self.lock.is_locked and fields:
            header = {"format": OPEN_DEAL.name, "version": OPEN_DEAL.version}
            write_atomically(self.path, json.dumps(header | fields).encode() + b"\n")
        elif self.lock.is_locked:
            self.path.unlink(missing_ok=True)

    def close(self) -> None:
        if not self.lock.is_locked:
            return
        with contextlib.suppress(OSError):  # other matches may need the folder
            if not self.path.exists():
                Path(self.lock.lock_file).unlink()
                self.path.parent.rmdir()
        self.lock.release()
