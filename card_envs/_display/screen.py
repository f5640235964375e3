"""Laying a scene out for a terminal, or for a pipe."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from rich.cells import cell_len
from rich.control import Control
from rich.text import Text

from card_envs._display.drawing import Block, beside
from card_envs._display.look import FAINT, KEY, NOTICE, Look
from card_envs._display.presentation import News
from card_envs._util.console import plain_console

WIDEST = 100
HISTORY_FROM = 112  # columns; the table then takes as many as on a standard terminal, and the history the rest
MOST_COVERED = 4  # lines at the end of a table, by a long piece of advice
MAX_RETOLD = 100  # sentences, which is more than a screen holds


@dataclass
class Scene:
    table: Callable[[], Block] = list
    """Drawn each time that it is shown, as the window may have changed."""
    story: Sequence[News] = ()
    told: int = 0
    """How much of the story has been shown before."""
    verdict: Sequence[Text] = ()
    keys: Sequence[tuple[str, str]] = ()
    history: str = ""
    """What to call the story where there is room for it beside the table."""


def paragraphs(texts: Iterable[Text | str]) -> list[News]:
    return [News("", Text.assemble(text)) for text in texts]


class Screen:
    """Scenes scroll by, unless the screen `redraws`. Then each replaces the last."""

    def __init__(self, ascii_only: bool = False) -> None:
        self.console = plain_console()
        self.look = Look("ascii" if ascii_only else self.console.encoding, min(self.console.width, WIDEST))
        self.redraws = False

    @property
    def is_interactive(self) -> bool:
        streams = (sys.stdin, sys.stdout)
        return all(stream and stream.isatty() for stream in streams) and not self.console.is_dumb_terminal

    def wrapped(self, texts: Iterable[Text], width: int = 0) -> Block:
        """Lines that fit. What fits already is left as it is."""
        width = width or max(self.look.width - 1, 2)
        return [
            line for text in texts for line in ([text] if text.cell_len <= width else text.wrap(self.console, width))
        ]

    def print(self, lines: Sequence[Text]) -> None:
        if self.console.color_system is None and not self.redraws:  # rich would take ten times as long
            print("".join(f"{line.plain.rstrip()}\n" for line in lines), end="", flush=True)
            return
        with self.console:  # one write, so that nothing flickers
            for line in lines:
                line = line.copy()
                line.rstrip()
                self.console.print(line, no_wrap=True, overflow="crop")

    def say(self, *texts: Text | str) -> None:
        self.print(self.wrapped(map(Text.assemble, texts)))

    def conceal(self) -> None:
        """Get the last scene out of sight, where people are reading a screen that can't be cleared."""
        if not self.redraws and sys.stdin and sys.stdin.isatty():
            self.print([Text()] * self.console.height)

    def show(self, scene: Scene, notice: Sequence[Text] = ()) -> None:
        if not self.redraws:
            table = scene.table()
            self.print([*self._news(scene), *[Text()] * bool(table), *table, *self._foot(scene, notice)])
            return
        table, foot, room = self._frame(scene, notice)
        has_history = bool(scene.history) and self.console.width >= HISTORY_FROM
        story = _last(self._news(scene) if has_history else self._flowed(_retold(scene)), room)
        spare = room - len(story)
        above, below = [Text()] * (spare > 0 and bool(table)), [Text()] * (spare > 1 and bool(story))
        lines = [*table, *above, *story, *below, *foot]
        if has_history:
            history = self._history(scene)
            gap = [Text()] * max(len(history) - len(lines), 0)
            lines = [*table, *above, *story, *below, *gap, *foot]
            lines = beside([[*lines, Text(" " * self.look.width)], history], gap=3)[:-1]
        with self.console:
            self.console.control(Control.home(), Control.clear())
            self.print(lines)

    def overflow(self, scene: Scene) -> list[Scene]:
        """Pages for the news that won't fit under the table."""
        room, lines, size = self._frame(scene)[2], self._news(scene), max(self.console.height - 2, 1)
        return [Scene(story=paragraphs(lines[start : start + size])) for start in range(0, len(lines) - room, size)]

    def _frame(self, scene: Scene, notice: Sequence[Text] = ()) -> tuple[Block, Block, int]:
        """The table and the foot, fitted to the window, and how many lines are left between them."""
        width, height = self.console.size
        self.look.width, self.look.height = Look.width if width >= HISTORY_FROM else min(width, WIDEST), height
        table, foot = scene.table(), self._foot(scene, notice)
        if 0 < (excess := len(table) + len(foot) + 1 - height) <= min(MOST_COVERED, len(foot) - MOST_COVERED):
            table = table[:-excess]
        across, down = max((cell_len(line.plain.rstrip()) for line in table), default=0), len(table) + len(foot) + 1
        if across > width or down > height:
            words = f"The window is too small: this needs {max(across, width)} by {max(down, height)}."
            table = self.wrapped([Text(words, NOTICE)])
            foot = foot[: max(height - 1 - len(table), 0)]
        return table, foot, max(height - 1 - len(table) - len(foot), 0)

    def _foot(self, scene: Scene, notice: Sequence[Text]) -> Block:
        keys = [Text.assemble((key, KEY), f" {meaning}".rstrip()) for key, meaning in scene.keys]
        return [*self.wrapped([*scene.verdict, *notice]), *self._packed(keys, "   ")]

    def _news(self, scene: Scene) -> Block:
        return self._flowed(scene.story[scene.told :])

    def _flowed(self, story: Sequence[News]) -> Block:
        lines = []
        for topic, items in groupby(story, lambda item: item.topic):
            sentences = [item.sentence for item in items]
            lines += self._packed([Text(f"{topic}:", FAINT), *sentences], " ") if topic else self.wrapped(sentences)
        return lines

    def _packed(self, pieces: Sequence[Text], gap: str) -> Block:
        """As many pieces on a line as fit. Only one that is longer than a line is broken."""
        rows: list[list[Text | str]] = []
        free = 0
        for piece in pieces:
            if (free := free - len(gap) - piece.cell_len) < 0:
                rows.append([])
                free = self.look.width - 1 - piece.cell_len
            rows[-1] += [gap, piece]
        return self.wrapped(Text.assemble(*row[1:]) for row in rows)

    def _history(self, scene: Scene) -> Block:
        lines = []
        for topic, items in groupby(scene.story[-MAX_RETOLD:], lambda item: item.topic):
            lines += [Text(f"{topic}:", FAINT)] * bool(topic) + [item.sentence for item in items]
        lines = self.wrapped(lines, self.console.width - self.look.width - 4)
        return [Text(scene.history, "bold"), *_last(lines, self.console.height - 2)]


def _retold(scene: Scene) -> list[News]:
    earlier = scene.story[max(scene.told - MAX_RETOLD, 0) : scene.told]
    return [News(topic, Text.assemble(words, style=FAINT)) for topic, words in earlier] + [*scene.story[scene.told :]]


def _last(lines: Block, count: int) -> Block:
    return lines[max(len(lines) - count, 0) :]
