"""The flags that the training commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from card_envs import games
from card_envs._util.files import expanded
from card_envs.cli import arguments
from train.settings import Settings, for_game

RUNS = Path("runs")


Steps = Annotated[int | None, typer.Option(help="The learner's decisions, in all. Each game has its default.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", parser=expanded, help="The run's folder.  [default: in runs/]")
]
Opponents = Annotated[str | None, typer.Option(metavar="SPEC|self", help="Who sits in the other seats.")]
Resume = Annotated[bool, typer.Option("--resume", help="Continue what the folder holds.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what the folder holds.")]
Device = Annotated[str, typer.Option(metavar="cpu|cuda", help="Where the games and the networks run.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Override a setting of train/settings.py.")
]


def asked_settings(overrides: list[str] | None, **flags: Any) -> dict[str, Any]:
    """The settings that the command line names."""
    pairs = arguments.parse_pairs(overrides)
    if pairs.keys() & {"game", "options"}:
        raise ValueError("the game is the first argument and its options are given with -o, not with --set")
    return pairs | {name: value for name, value in flags.items() if value is not None}


def training_settings(
    game: str, option: list[str] | None, opponents: str | None, overrides: list[str] | None, **flags: Any
) -> tuple[dict[str, Any], Settings]:
    """Those that the command line names, and all that follow from them."""
    name, options = games.find(game).name, arguments.parse_options(game, option)
    specs = arguments.parse_specs(opponents)
    asked = asked_settings(overrides, game=name, options=options or None, opponents=specs, **flags)
    return asked, for_game(name, options, specs, asked)
