"""Two ways to run the command: on a real pseudo-terminal, and quickly in this process with pipes."""

import contextlib
import io
import json
import os
import re
import sys
import warnings
from typing import NamedTuple
from unittest import mock

import pexpect
import pyte

from card_envs import cli
from card_envs._ui import story
from card_envs._ui.display.look import Look
from card_envs.engine import _cache as cache

COMMAND = (sys.executable, "-m", "card_envs")
PROMPT = re.compile(r"(?s)\x1b\[\?2004h.*? >.*?\x1b\[\?25h")  # the line editor has started and drawn its prompt
COLOUR_SETTINGS = ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE", "COLUMNS", "LINES")
TIMEOUT = 300  # a cold cache has to compile


def show_of(game, names="ABCDEF", encoding="utf-8"):
    return story.presentation_of(game.env_id)(game.ruleset, names[: game.players], Look(encoding))


def environment(**extra):
    inherited = {name: value for name, value in os.environ.items() if name not in COLOUR_SETTINGS}
    return inherited | {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8", "PYTHONUTF8": "1"} | extra


class Terminal:
    """After each line that is typed it waits for the next prompt, or for the end. By default agents take no time."""

    def __init__(self, folder, *arguments, size=(24, 80), program=COMMAND, **variables):
        self.screen = pyte.Screen(*reversed(size))
        self.stream, self.output, self.ended = pyte.Stream(self.screen), "", False
        pace = ["--pace", "0"] * ("play" in arguments and "--pace" not in arguments)
        self.child = pexpect.spawn(
            program[0],
            [*program[1:], *map(str, arguments), *pace],
            cwd=folder,
            env=environment(**variables),
            dimensions=size,
            encoding="utf-8",
            timeout=TIMEOUT,
        )
        self.child.delaybeforesend = self.child.delayafterread = None
        self.wait()

    def wait(self, until=PROMPT):
        self.ended = self.child.expect([until, pexpect.EOF]) == 1
        self.latest = self.child.before + ("" if self.ended else self.child.after)
        self.output += self.latest
        self.stream.feed(self.latest)
        self.lines = [line.rstrip() for line in self.screen.display]
        self.text, self.prompt = "\n".join(self.lines), self.lines[self.screen.cursor.y]
        self.words = " ".join(self.text.split())
        assert "Traceback" not in self.output, self.output[-2000:]
        if not self.ended and until is PROMPT and "for more" not in self.prompt:
            assert self.lines[0].startswith(("──", "--", "The window")), f"the top has scrolled away:\n{self.text}"

    def resize(self, rows, columns):
        self.screen.resize(rows, columns)
        self.child.setwinsize(rows, columns)
        self.wait()

    def type(self, *lines):
        for line in lines:
            assert not self.ended, self.text
            self.child.sendline(line)
            self.wait()

    def press(self, control_key):
        self.child.sendcontrol(control_key)
        self.wait()

    @property
    def status(self):
        assert self.ended, self.text
        self.child.close()
        return self.child.exitstatus


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def words(self):
        """The output without its line breaks."""
        return " ".join(self.out.split())


def piped(*arguments, typed=(), encoding="utf-8"):
    """`typed` is lines, or the bytes of the input."""
    content = typed if isinstance(typed, bytes) else "".join(f"{line}\n" for line in typed).encode()
    out, err = io.TextIOWrapper(io.BytesIO(), encoding), io.StringIO()
    with (
        mock.patch.dict(os.environ, environment(COLUMNS="80"), clear=True),
        mock.patch.multiple(sys, argv=["card-envs", *map(str, arguments)], stdin=io.TextIOWrapper(io.BytesIO(content))),
        mock.patch.object(cache, "on_miss", []),
        mock.patch.object(warnings, "formatwarning", warnings.formatwarning),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            cli.main()
        except SystemExit as exit:
            status = exit.code
    out.flush()
    return Result(status, out.buffer.getvalue().decode(encoding), re.sub(r"Compiling .*\n", "", err.getvalue()))


def lines_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
