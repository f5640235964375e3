"""The keyboard and the terminal's second screen: line editing, resizing, Ctrl-Z and SIGTERM."""

import contextlib
import functools
import io
import os
import signal
import sys
from collections.abc import Callable, Iterator
from typing import Any

from rich.control import Control
from rich.text import Text

from card_envs._display.look import FAINT
from card_envs._display.screen import Screen
from card_envs._util.limits import MAX_TEXT
from card_envs.engine import _cache as cache

LONGEST_SKIP = 1000 * MAX_TEXT  # input that goes on for longer without a line end has no person behind it


class Leaving(Exception):
    """Someone typed quit, or the input has ended."""


class Terminal(Screen):
    """A screen with a keyboard. Either may be a pipe."""

    _suspensions = 0

    @contextlib.contextmanager
    def taken_over(self) -> Iterator[None]:
        """Use the second screen, if there is a terminal. It has no scrollback to give a hand away."""
        with contextlib.ExitStack() as undo:
            if self.is_interactive:
                for name, handler in {"SIGTERM": _exit, "SIGTSTP": self._suspend}.items():
                    if number := getattr(signal, name, None):  # Windows can't suspend
                        undo.callback(signal.signal, number, signal.signal(number, handler))
                undo.callback(self._use_second_screen, False)
                self._use_second_screen(True)
                undo.enter_context(cache.progress(self._note))
            undo.enter_context(contextlib.suppress(Leaving))
            yield

    def read(self, prompt: Text, repaint: Callable[[], None]) -> str:
        """A line without the space around it. `repaint` draws again what stands above the prompt."""
        line = self._edit(prompt, repaint) if self.is_interactive else self._read_piped(prompt)
        if len(line) > MAX_TEXT:
            raise ValueError(f"a line may have at most {MAX_TEXT:,} characters")
        return line.removeprefix("\ufeff").strip()

    def _note(self, words: str) -> None:
        """In the place of the prompt, until the next scene."""
        self.console.print(Text(words, FAINT), end="\r", no_wrap=True, overflow="crop")

    def _use_second_screen(self, wanted: bool) -> None:
        self.redraws = wanted
        self.console.set_alt_screen(wanted)

    def _suspend(self, number: int, frame: Any) -> None:
        # Unbuffered, because the signal may have come in the middle of a write.
        os.write(sys.stdout.fileno(), str(Control.alt_screen(False)).encode())
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)  # returns at `fg`
        signal.signal(number, self._suspend)
        os.write(sys.stdout.fileno(), str(Control.alt_screen(True)).encode())
        self._suspensions += 1

    def _edit(self, prompt: Text, repaint: Callable[[], None]) -> str:
        from prompt_toolkit.formatted_text import ANSI

        editor, painted = _editor(), (self.console.size, self._suspensions)

        def keep_painted(app: Any) -> None:
            nonlocal painted
            if self.redraws and painted != (now := (self.console.size, self._suspensions)):
                painted = now
                app.renderer.reset()
                repaint()

        with self.console.capture() as message:
            self.console.print(prompt, end="", soft_wrap=True)
        editor.app.before_render += keep_painted
        try:
            return editor.prompt(ANSI(message.get()))
        except EOFError:
            raise Leaving from None
        finally:
            editor.app.before_render -= keep_painted

    def _read_piped(self, prompt: Text) -> str:
        self.console.print(prompt, end="", soft_wrap=True)
        try:
            line = _next_line()
        except BaseException:
            self.console.print()
            raise
        if not (sys.stdin.isatty() and sys.stdout.isatty()):  # no terminal has echoed it
            self.console.print(self.look.safe(line.strip()) * (len(line) <= MAX_TEXT), soft_wrap=True)
        return line


@functools.cache
def _editor() -> Any:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.history import DummyHistory
    from prompt_toolkit.output import create_output

    output: Any = create_output()
    # One line needs no cursor reports, and a terminal that gives none would delay each prompt.
    output.enable_cpr = False
    # A history would show the last player's discard to the next.
    return PromptSession(history=DummyHistory(), enable_suspend=True, output=output)


def _exit(number: int, frame: Any) -> None:
    sys.exit(128 + number)


def _next_line() -> str:
    stream = sys.stdin
    if stream is None or stream.closed:
        raise Leaving
    if isinstance(stream, io.TextIOWrapper) and stream.errors == "strict":
        with contextlib.suppress(io.UnsupportedOperation):  # the program has read from it already
            stream.reconfigure(errors="replace")
    if not (line := stream.readline(MAX_TEXT + 1)):
        raise Leaving
    line = line.removesuffix("\n")
    if len(line) > MAX_TEXT and len(stream.readline(LONGEST_SKIP)) == LONGEST_SKIP:
        raise Leaving
    return line
