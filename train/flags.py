"""The flags that the training commands share."""

from typing import Annotated, Any

import typer

from card_envs.cli import common

Steps = Annotated[int | None, typer.Option(help="The learner's decisions, in all. Each game has its default.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Override a setting of train/settings.py.")
]


def asked_settings(overrides: list[str] | None, **flags: Any) -> dict[str, Any]:
    """The settings that the command line names."""
    return common.parse_pairs(overrides) | {name: value for name, value in flags.items() if value is not None}
