"""Running a command on a real pseudo-terminal."""

import re
import sys

import pexpect
import pyte

from tests.commands import environment

COMMAND = (sys.executable, "-m", "card_envs")
PROMPT = re.compile(r"(?s)\x1b\[\?2004h.*? >.*?\x1b\[\?25h")  # the line editor has started and drawn its prompt
TIMEOUT = 300  # a cold cache has to compile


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
