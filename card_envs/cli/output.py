"""What commands print: JSON, and progress bars."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.progress import (
    BarColumn,
    Progress,
    SpinnerColumn,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from card_envs._util.console import plain_console
from card_envs.engine import _cache as cache

_DESCRIPTION = TextColumn("{task.description}", markup=False)


def print_json(data: Any) -> None:
    """Strict JSON, in which an infinite bound is null."""

    def finite(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: finite(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [finite(item) for item in value]
        return None if isinstance(value, float) and not math.isfinite(value) else value

    print(json.dumps(finite(data), default=lambda array: array.tolist()))


@contextmanager
def progress_bar(title: str, total: float) -> Iterator[Any]:
    """Yields a function to call with the amount done. It draws only on a terminal, and leaves nothing behind.

    Meanwhile, use `print`: its lines appear above the bar, while another rich console would write across it.
    """
    console = plain_console(stderr=True)
    if not console.is_terminal:  # older versions of rich print an empty line even for a disabled bar
        yield lambda done: None
        return
    columns = _DESCRIPTION, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True) as progress:
        task = progress.add_task(title, total=total)
        yield lambda done: progress.update(task, completed=done)


@contextmanager
def waiting(title: str) -> Iterator[None]:
    """For work whose length isn't known. Like a progress bar, it shows only on a terminal."""
    console = plain_console(stderr=True)
    if not console.is_terminal:
        yield
        return
    with Progress(SpinnerColumn(), TimeElapsedColumn(), _DESCRIPTION, console=console, transient=True) as progress:
        task = progress.add_task(title)
        with cache.progress(lambda words: progress.update(task, description=f"{title}. {words}")):
            yield
