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
from card_envs.engine import _cache as cache

PROMPT = re.compile(r" > (\x1b\[0m)?$")
COLOUR_SETTINGS = ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE", "COLUMNS", "LINES")
TIMEOUT = 300  # a cold cache has to compile


def environment(**extra):
    inherited = {name: value for name, value in os.environ.items() if name not in COLOUR_SETTINGS}
    return inherited | {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8", "PYTHONUTF8": "1"} | extra


class Terminal:
    """80 by 24. After each line that is typed it waits for the next prompt, or for the end."""

    def __init__(self, folder, *arguments, module="card_envs", **variables):
        self.screen = pyte.Screen(80, 24)
        self.stream, self.output, self.ended = pyte.Stream(self.screen), "", False
        self.child = pexpect.spawn(
            sys.executable,
            ["-m", module, *arguments],
            cwd=folder,
            env=environment(**variables),
            dimensions=(24, 80),
            encoding="utf-8",
            timeout=TIMEOUT,
        )
        self.child.delaybeforesend = None
        self.wait()

    def wait(self):
        self.ended = self.child.expect([PROMPT, pexpect.EOF]) == 1
        self.latest = self.child.before + ("" if self.ended else self.child.after)
        self.output += self.latest
        self.stream.feed(self.latest)
        self.lines = [line.rstrip() for line in self.screen.display]
        self.text, self.prompt = "\n".join(self.lines), self.lines[self.screen.cursor.y]
        assert "Traceback" not in self.output
        if not self.ended and "for more" not in self.prompt:
            assert self.lines[0].startswith(("──", "--")), f"the top has scrolled away:\n{self.text}"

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
