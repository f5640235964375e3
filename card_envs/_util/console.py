"""Printing with rich."""

from typing import Any

from rich.console import Console


def plain_console(**settings: Any) -> Console:
    """A console that never reads markup or emoji codes into users' text."""
    return Console(markup=False, emoji=False, highlight=False, **settings)
