"""Running a command, with errors as one line."""

import os
import sys
import warnings
from typing import NoReturn

import typer

from card_envs._util.extras import MissingExtraError
from card_envs.engine import _cache as cache

INTERRUPTED = 130


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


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
    print("Compiling for this machine. This happens once, and can take half a minute.", file=sys.stderr, flush=True)
    cache.on_miss.remove(_say_compiling)
