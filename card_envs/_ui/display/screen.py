"""Putting a scene on a terminal, or into a pipe."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from rich.console import Console
from rich.control import Control
from rich.text import Text

from card_envs._ui.display.drawing import Block
from card_envs._ui.display.look import Look

WIDEST = 100


@dataclass
class Scene:
    table: Block = field(default_factory=list)
    news: list[Text] = field(default_factory=list)
    """Paragraphs that haven't been told yet."""
    story: list[Text] = field(default_factory=list)
    """The news with what came before it, for a screen that is drawn anew each time."""
    verdict: list[Text] = field(default_factory=list)
    keys: list[Text] = field(default_factory=list)


class Screen:
    """Scenes scroll by, except inside `taken_over`, where each replaces the last."""

    def __init__(self, ascii_only: bool = False) -> None:
        self.console = Console(markup=False, emoji=False, highlight=False)
        encoding = "ascii" if ascii_only else self.console.encoding
        self.look = Look(encoding, min(self.console.width, WIDEST))
        self.redraws = False

    @property
    def is_interactive(self) -> bool:
        streams = (sys.stdin, sys.stdout)
        return all(stream and stream.isatty() for stream in streams) and not self.console.is_dumb_terminal

    @contextmanager
    def taken_over(self) -> Iterator[None]:
        """Use the terminal's second screen, if there is a terminal. It has no scrollback to give a hand away."""
        self.redraws = self.is_interactive
        try:
            if self.redraws:
                self.console.set_alt_screen(True)
            yield
        finally:
            if self.redraws:
                self.console.set_alt_screen(False)
            self.redraws = False

    def wrapped(self, paragraphs: Sequence[Text]) -> Block:
        """Lines that fit. What fits already is left as it is."""
        width = self.look.width - 1
        return [
            line
            for text in paragraphs
            for line in ([text] if text.cell_len <= width else text.wrap(self.console, width))
        ]

    def print(self, lines: Sequence[Text]) -> None:
        with self.console:  # one write, so that nothing flickers
            for line in lines:
                line = line.copy()
                line.rstrip()
                self.console.print(line, no_wrap=True, overflow="crop")

    def say(self, *paragraphs: Text | str) -> None:
        self.print(self.wrapped([Text.assemble(paragraph) for paragraph in paragraphs]))

    def replace(self, lines: Sequence[Text]) -> None:
        with self.console:
            self.console.control(Control.home(), Control.clear())
            self.print(lines)

    def conceal(self) -> None:
        """Get the last scene out of sight, where people are reading a screen that can't be cleared."""
        if not self.redraws and sys.stdin and sys.stdin.isatty():
            self.print([Text()] * self.console.height)

    def room(self, scene: Scene, notice: Sequence[Text] = ()) -> int:
        """How many lines are left for the story, above the prompt."""
        return self.console.height - 1 - len(scene.table) - len(self.wrapped([*scene.verdict, *notice, *scene.keys]))

    def show(self, scene: Scene, notice: Sequence[Text] = ()) -> None:
        foot = self.wrapped([*scene.verdict, *notice, *scene.keys])
        if not self.redraws:
            self.print([*self.wrapped(scene.news), *[Text()] * bool(scene.table), *scene.table, *foot])
            return
        room, story = max(self.room(scene, notice), 0), self.wrapped(scene.story)
        story = story[max(len(story) - room, 0) :]
        spare = room - len(story)
        above, below = [Text()] * (spare > 0 and bool(scene.table)), [Text()] * (spare > 1 and bool(story))
        self.replace([*scene.table, *above, *story, *below, *foot])
