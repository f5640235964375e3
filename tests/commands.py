"""Running our commands in this process, with pipes."""

import contextlib
import io
import os
import sys
import warnings
from typing import NamedTuple
from unittest import mock

import pytest

from card_envs import cli
from card_envs._play.head_start import HeadStart
from card_envs.cli import running
from card_envs.engine import _cache as cache

TERMINAL_SETTINGS = ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE", "COLUMNS", "LINES")


def environment(**extra):
    inherited = {name: value for name, value in os.environ.items() if name not in TERMINAL_SETTINGS}
    return inherited | {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8", "PYTHONUTF8": "1"} | extra


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def words(self):
        """The output without its line breaks."""
        return " ".join(self.out.split())


def command(*arguments, typed=(), app=None):
    """Run `card-envs`, or the `app` of another command. `typed` is lines, or the bytes of the input."""
    content = typed if isinstance(typed, bytes) else "".join(f"{line}\n" for line in typed).encode()
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with (
        mock.patch.dict(os.environ, environment(COLUMNS="80"), clear=True),
        mock.patch.multiple(sys, argv=["command", *map(str, arguments)], stdin=io.TextIOWrapper(io.BytesIO(content))),
        mock.patch.object(cache, "on_miss", []),
        mock.patch.object(HeadStart, "begin"),  # what this process compiles, it keeps for the next test
        mock.patch.object(running, "_say_compiling"),
        mock.patch.object(warnings, "formatwarning", warnings.formatwarning),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as stopped,
    ):
        running.run(app, "command") if app else cli.main()
    out.flush()
    return Result(stopped.value.code, out.buffer.getvalue().decode(), err.getvalue())


def refusal(*arguments, app=None):
    """The one line with which a command fails."""
    status, output, errors = command(*arguments, app=app)
    assert (status != 0, output, errors.count("\n")) == (True, "", 1), errors
    return errors
