"""The arguments that commands share, and values as people type them."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from card_envs import checks, games
from card_envs._util.files import expanded

GameName = Annotated[
    str, typer.Argument(metavar="GAME", help=f"One of: {', '.join(entry.name for entry in games.GAMES)}.")
]
AgentSpec = Annotated[str, typer.Argument(metavar="AGENT", help="A name, a policy file or module:name.")]
RuleOptions = Annotated[
    list[str] | None, typer.Option("-o", "--option", metavar="KEY=VALUE", help="Set a rule option. May be repeated.")
]
Seed = Annotated[int | None, typer.Option(help="Makes the run repeatable.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AsciiOnly = Annotated[bool, typer.Option("--ascii", help="Draw with ASCII alone.")]
RecordFile = Annotated[Path, typer.Argument(metavar="FILE", help="Written by play --record or by RecordGames.")]

_WORDS = {"true": True, "false": False, "none": None, "null": None}


def parse_value(text: str) -> Any:
    """A value as people type it: a number, true, false, none, a word, or a list with or without brackets."""
    text = text.strip()
    if "," in text or text[:1] in {"[", "("}:
        return [_parse_item(item) for item in text.strip("[]()").split(",") if item.strip()]
    return _parse_item(text)


def _parse_item(text: str) -> Any:
    text = text.strip().strip("'\"")
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return _WORDS.get(text.lower(), text)


def _split_pairs(pairs: Sequence[str] | None) -> dict[str, str]:
    texts = {}
    for pair in pairs or []:
        key, equals, text = checks.text("an option", pair).partition("=")
        if not equals:
            raise ValueError(f"write an option as KEY=VALUE, not {checks.brief(pair)}")
        texts[key.strip().replace("-", "_")] = text.strip()
    return texts


def parse_pairs(pairs: Sequence[str] | None) -> dict[str, Any]:
    return {key: parse_value(text) for key, text in _split_pairs(pairs).items()}


def parse_options(game: str, pairs: Sequence[str] | None) -> dict[str, Any]:
    """The rule options among `-o` flags. Their names are checked here; their values when the game is made."""
    defaults, options = games.load(game).defaults, {}
    for key, text in checks.known_keys("option", _split_pairs(pairs), defaults).items():
        value = options[key] = parse_value(text)
        if checks.is_whole(defaults[key]) and re.fullmatch(r"\d{1,3}(,\d{3})+", text):
            number = text.replace(",", "")
            print(f"note: {key}={text} is read as the list {value}; for one number, write {number}", file=sys.stderr)
    return options


def parse_specs(specs: str | None) -> str | list[str] | None:
    """`--opponents`: one spec for all the seats, or one for each."""
    if specs is None or "," not in specs or os.path.exists(expanded(specs)):  # noqa: PTH110  (never raises)
        return specs
    return [spec.strip() for spec in specs.split(",")]
