"""Asking people things. `help`, `hint` and `quit` work at every prompt."""

import contextlib
import io
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

from rich.text import Text

from card_envs._ui.display.drawing import Block, columns, heading, key_bar
from card_envs._ui.display.look import FAINT, KEY, NOTICE
from card_envs._ui.display.presentation import Presentation
from card_envs._ui.display.screen import Scene, Screen
from card_envs._util.limits import MAX_TEXT

Answer = TypeVar("Answer")

LONGEST_SKIP = 1000 * MAX_TEXT  # input that goes on for longer without a line end has no person behind it
YES, NO = {"y", "yes"}, {"n", "no"}


class Leaving(Exception):
    """Someone typed quit, or the input has ended."""


class Dialog:
    def __init__(self, screen: Screen, show: Presentation, other_keys: Sequence[tuple[str, str]] = ()) -> None:
        """`help` lists `other_keys`, if there are any, in place of the game's."""
        self.screen, self.show, self.other_keys = screen, show, other_keys

    def ask(
        self,
        scene: Scene,
        prompt: Text | str,
        understand: Callable[[str], Answer],
        hint: Callable[[], Block] | None = None,
        letters: bool = True,
    ) -> Answer:
        """Ask until `understand` raises no ValueError. Without `letters`, only whole words are commands."""
        screen = self.screen
        self._page_overflow(scene)
        screen.show(scene)
        while True:
            notice: Block = []
            try:
                typed = self._read(prompt)
                command = self._command(typed, letters)
                if command == "hint":
                    notice = hint() if hint else [Text("Hints are for a move, and there is none to make now.", NOTICE)]
                elif command:
                    self.pause(self.rules() if command == "rules" else self._help(), "to go back")
                else:
                    return understand(typed)
            except ValueError as error:
                reason = screen.look.safe(str(error))
                notice = [Text(f"{reason[:1].upper()}{reason[1:]}.", NOTICE)]
            if screen.redraws:
                screen.show(scene, notice)
            else:
                screen.say(*notice)

    def confirm(self, scene: Scene, question: str, default: bool | None = None) -> bool:
        def understand(typed: str) -> bool:
            if not typed and default is not None:
                return default
            if typed.lower() not in YES | NO:
                raise ValueError("type y or n")
            return typed.lower() in YES

        return self.ask(scene, f"{question} {'[Y/n]' if default else '[y/n]'}", understand)

    def pause(self, scene: Scene, purpose: str) -> None:
        """Show a scene. Wait for Enter only if the next one would replace it."""
        if self.screen.redraws:
            self.ask(scene, Text(f"Press Enter {purpose}", FAINT), str)
        else:
            self.screen.show(scene)

    def keys(self, own: Sequence[tuple[str, str]]) -> Block:
        quit_key = self.show.quit_key
        always = [("h", "hint"), ("?", "help"), (quit_key, "quit") if quit_key else ("quit", "")]
        one_line = key_bar([*own, *always])
        return [one_line] if one_line.cell_len < self.screen.look.width else [key_bar(own), key_bar(always)]

    def page(self, title: str, paragraphs: Sequence[Text]) -> Scene:
        """A scene without a table."""
        lines = [heading(self.screen.look, [self.show.title, title]), Text(), *paragraphs]
        return Scene(news=lines, story=lines)

    def rules(self) -> Scene:
        paragraphs = [*self.show.rules(), "At any prompt you can type help, hint, rules or quit."]
        return self.page("rules", [text for words in paragraphs for text in (Text(words), Text())][:-1])

    def _help(self) -> Scene:
        keys = self.other_keys or [
            *self.show.all_keys(),
            ("h, hint", "get advice on this move"),
            ("?, help", "show this page"),
            ("rules", "show the rules"),
            (", ".join(filter(None, [self.show.quit_key, "quit"])), "leave; all that is finished has been saved"),
        ]
        table = columns([(Text(typed, KEY), meaning) for typed, meaning in keys], "<<")
        return self.page("keys", [*table, Text(), Text("Follow each with Enter. Capitals make no difference.")])

    def _command(self, typed: str, letters: bool) -> str | None:
        word = typed.lower()
        if letters and word:
            word = {"h": "hint", "?": "help", self.show.quit_key: "quit"}.get(word, word)
        if word in {"quit", "exit"}:
            raise Leaving
        return word if word in {"help", "hint", "rules"} else None

    def _page_overflow(self, scene: Scene) -> None:
        """News that won't fit beside the table gets pages of its own."""
        screen = self.screen
        if not screen.redraws:
            return
        lines, size = screen.wrapped(scene.news), max(screen.console.height - 2, 1)
        for start in range(0, len(lines) - max(screen.room(scene), 0), size):
            self.pause(Scene(story=lines[start : start + size]), "for more")

    def _read(self, prompt: Text | str) -> str:
        console = self.screen.console
        console.print(Text.assemble(prompt, (" > ", KEY)), end="", soft_wrap=True)
        try:
            line = read_line()
        except BaseException:
            console.print()
            raise
        if not (sys.stdin.isatty() and sys.stdout.isatty()):  # no terminal has echoed it
            console.print(self.screen.look.safe(line), soft_wrap=True)
        return line


def read_line() -> str:
    stream = sys.stdin
    if stream is None or stream.closed:
        raise Leaving
    if isinstance(stream, io.TextIOWrapper) and stream.errors == "strict":
        with contextlib.suppress(io.UnsupportedOperation):  # the program has read from it already
            stream.reconfigure(errors="replace")
    line = stream.readline(MAX_TEXT + 1)
    if not line:
        raise Leaving
    if len(line.removesuffix("\n")) > MAX_TEXT:
        if len(stream.readline(LONGEST_SKIP)) == LONGEST_SKIP:
            raise Leaving
        raise ValueError(f"a line may have at most {MAX_TEXT:,} characters")
    return line.removeprefix("\ufeff").strip()
