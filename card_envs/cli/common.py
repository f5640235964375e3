"""What all our commands share: arguments, and errors as one line."""

import json
import math
import os
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from card_envs import checks, games
from card_envs._util.extras import MissingExtraError
from card_envs.engine import _cache as cache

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

INTERRUPTED = 130
_WORDS = {"true": True, "false": False, "none": None, "null": None}


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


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
    if specs is None or "," not in specs or os.path.exists(os.path.expanduser(specs)):  # noqa: PTH110, PTH111
        return specs
    return [spec.strip() for spec in specs.split(",")]


def print_json(data: Any) -> None:
    """Strict JSON, in which an infinite bound is null."""

    def finite(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: finite(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [finite(item) for item in value]
        return None if isinstance(value, float) and not math.isfinite(value) else value

    print(json.dumps(finite(data), default=lambda array: array.tolist()))


def plain_console(stderr: bool = False) -> Console:
    """A console that never reads markup or emoji codes into users' text."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Any]:
    """Yields a function to call with the amount done. It draws only on a terminal, and leaves nothing behind.

    Meanwhile, use `print`: its lines appear above the bar, while another rich console would write across it.
    """
    console = plain_console(stderr=True)
    if not console.is_terminal:  # older versions of rich print an empty line even for a disabled bar
        yield lambda done: None
        return
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True) as progress:
        task = progress.add_task(title, total=total)
        yield lambda done: progress.update(task, completed=done)


def run(app: typer.Typer, name: str) -> NoReturn:
    """Run a command so that every error that a user can cause is one line on stderr and a non-zero exit.

    An error in the user's own agent keeps its traceback.
    """
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    warnings.formatwarning = lambda message, *args, **kwargs: f"warning: {message}\n"
    cache.on_miss.append(_say_compiling)
    try:
        status = app(prog_name=name, standalone_mode=False)
        sys.stdout.flush()
    except (KeyboardInterrupt, typer.Abort):
        status = INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
        status = 1
    except (OSError, ValueError, MissingExtraError) as error:
        from card_envs.agents import is_agents_fault

        if is_agents_fault(error):
            raise
        _fail(f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error))
    except MemoryError:
        _fail("there isn't enough memory for this")
    except Exception as error:
        if not hasattr(error, "format_message"):  # typer's usage errors have no public base class
            raise
        _fail(f"{error.format_message()} See {name} --help.", status=2)
    sys.exit(status if isinstance(status, int) else 0)


def _fail(message: str, status: int = 1) -> NoReturn:
    printable = "".join(char if char.isprintable() else " " for char in message)
    print(f"error: {printable}", file=sys.stderr)
    sys.exit(status)


def _say_compiling() -> None:
    print("Compiling for this machine. This happens once, and can take a minute.", file=sys.stderr, flush=True)
    cache.on_miss.remove(_say_compiling)
