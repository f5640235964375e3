"""`--ray [ADDRESS]`. A command that takes a `RayAddress` is registered with `cls=RayCommand`."""

import re
import sys
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from card_envs import games

RayAddress = Annotated[
    str | None,
    typer.Option(
        "--ray", metavar="[ADDRESS]", help="Spread the work over a Ray cluster: HOST:PORT, auto, or else a local one."
    ),
]

_ADDRESS = re.compile(r"auto|local|[^-].*:\d+|\w+://.*")


def notices_to_stderr(ray: str | None) -> AbstractContextManager[Any]:
    """Ray prints its notices, such as of a lost worker, to stdout. There they would spoil `--json`."""
    return nullcontext() if ray is None else redirect_stdout(sys.stderr)


def _is_address(word: str) -> bool:
    """An agent such as `trained:1` only looks like one."""
    if not _ADDRESS.fullmatch(word):
        return False
    from card_envs.agents import is_built_in

    return not any(is_built_in(word, games.load(entry.name)) for entry in games.OWN_GAMES)


class RayCommand(TyperCommand):
    """Lets `--ray` stand alone, which Typer has no setting for."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        pairs = zip(args, [*args[1:], ""], strict=False)
        filled = ["--ray=local" if word == "--ray" and not _is_address(after) else word for word, after in pairs]
        return super().parse_args(ctx, filled)
