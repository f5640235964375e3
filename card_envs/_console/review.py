"""A review on the screen: the costliest mistakes, where the losses lie, the player's style and their winnings."""

import contextlib
import math
from collections.abc import Sequence

import numpy as np
from rich.text import Text

from card_envs._console.dialog import Dialog
from card_envs._console.replay import step_through
from card_envs._console.terminal import Leaving, Terminal
from card_envs._display.advice import Verdict, amount
from card_envs._display.drawing import Block, columns, heading
from card_envs._display.look import BAD, FAINT, GOOD, KEY, NOTICE, Look
from card_envs._display.screen import Scene, paragraphs
from card_envs._play.review import Review
from card_envs._story import presentation_of

STATISTICS, QUIT = ("s", "statistics"), ("q", "quit")
KEYS = [("Enter", "next mistake"), ("N", "mistake N"), ("m", "list more"), STATISTICS, QUIT]
HEADINGS = ("", "", "", "played", "better", "cost")
MOST_PRINTED, FEWEST_LISTED, CHART_ROWS = 20, 5, 4


class Page:
    def __init__(self, review: Review, screen: Terminal) -> None:
        self.review, self.screen, self.mistakes = review, screen, review.mistakes
        self.first, self.listed = 0, MOST_PRINTED  # the mistakes in view
        last = review.deals[-1]
        self.show = presentation_of(last.start.env_id)(last.start.ruleset, last.fields["names"], screen.look)
        self.unit = last.start.ruleset.reward_unit
        is_misleading = any(deal.fields["deal"] not in (1, deal.line) for deal in review.deals)
        self.line_word = "line" if is_misleading else self.show.deal_word
        self.facts, self.overview, self.progress = review.statistics, review.overview(), review.progress()

    def print(self) -> None:
        self.first, self.listed = 0, MOST_PRINTED
        self.screen.print([*self._top(), *self._list(), *self._bottom()])

    def browse(self) -> None:
        """On a terminal: lead through the mistakes until the reader leaves."""
        dialog, seen = Dialog(self.screen, self.show, KEYS), 0
        scene = Scene(self._fitted, keys=KEYS if self.mistakes else [("Enter", "leave"), STATISTICS])
        with contextlib.suppress(Leaving):
            while True:
                answer = dialog.ask(scene, "Review", self._understand)
                if answer == "m":
                    self.first = self.first + self.listed if self.first + self.listed < len(self.mistakes) else 0
                elif answer == "s":
                    with contextlib.suppress(Leaving):
                        dialog.pause(Scene(lambda: self._top()[:1], paragraphs(self._bottom()[1:])), "to go back")
                elif (seen := int(answer or seen + 1)) > len(self.mistakes):
                    return
                else:
                    self._show_mistake(seen)
                    self.first = seen // self.listed * self.listed if seen < len(self.mistakes) else 0

    def _show_mistake(self, number: int) -> None:
        line, move = self.mistakes[number - 1][:2]
        verdicts: dict[int, Verdict] = {each["move"] - 1: each for each in self.review.verdicts if each["deal"] == line}
        words = verdicts[move - 1]["words"].replace("Mistake", f"Mistake {number}", 1)
        verdicts[move - 1] = {**verdicts[move - 1], "words": words}
        with contextlib.suppress(Leaving):  # only as far as the list
            step_through(self.screen, self.review.deal(line), self.review.seat, (move - 1, verdicts))

    def _understand(self, typed: str) -> str:
        if typed.lower() in {"m", "more", *STATISTICS}:
            return typed[0].lower()
        if typed and typed not in map(str, range(1, len(self.mistakes) + 1)):
            raise ValueError("press Enter, or type the number of a mistake, m, s or q")
        return typed

    def _fitted(self) -> Block:
        top, look = self._top(), self.screen.look
        spare = look.height - len(top) - 7  # the headings, the last line of the list, a notice, the keys and the prompt
        bottom = self._bottom(spare - min(len(self.mistakes), FEWEST_LISTED))
        self.listed = max(spare - len(bottom), 1)
        return [*top, *self._list(), *bottom]

    def _top(self) -> Block:
        place = [self.show.title, "review", self.show.names[self.review.seat]]
        texts = [Text(self.overview), *(Text(words, "bold") for words in self.progress)]
        if skipped := len(self.review.skipped):
            texts.append(Text(f"Skipped: {skipped:,} of the file's deals.", NOTICE))
        return [heading(self.screen.look, place), *self.screen.wrapped(texts)]

    def _list(self) -> Block:
        def table(with_situations: bool) -> Block:
            rows = [
                (Text(str(number), KEY), f"{self.line_word} {mistake.deal:,}", mistake.situation * with_situations,
                 Text(mistake.played, BAD), Text(mistake.best, GOOD), amount(mistake.loss))
                for number, mistake in enumerate(self.mistakes, start=1)
                if self.first < number <= self.first + self.listed
            ]  # fmt: skip
            return columns(rows, "><<<<>", HEADINGS)

        if not (lines := table(True)):
            return []
        if lines[0].cell_len > self.screen.look.width and self.screen.console.is_terminal:
            lines = table(False)
        more = len(self.mistakes) - self.first - self.listed
        return [Text(), *lines, *[Text(f"and {more:,} more", FAINT)] * (more > 0)]

    def _sections(self) -> list[Block]:
        """What stands under the list, the most needed first."""
        look, rate = self.screen.look, f"lost, in {self.facts['rate_unit']}"
        rows = [
            (row["kind"], f"{row['decisions']:,}", f"{row['mistakes']:,}", amount(row["rate"]))
            for row in self.facts["by_kind"]
        ]
        notes = self.screen.wrapped(Text(look.safe(note), NOTICE) for note in self.review.notes)
        kinds = columns(rows, "<>>>", ("", "decisions", "mistakes", rate)) if self.mistakes else []
        style = self.screen.wrapped([Text(words)]) if (words := self.review.style_in_words()) else []
        if len(totals := self.review.totals) > 1:
            title = f"{self.unit[:1].upper()}{self.unit[1:]} won, {self.show.deal_word} by {self.show.deal_word}"
            style += [Text(f"{title}; {_signed(totals[-1])} in the end:", FAINT), *chart(look, totals)]
        return [[Text(), *lines] for lines in (notes, kinds, style) if lines]

    def _bottom(self, room: float = math.inf) -> Block:
        lines: Block = []
        for section in self._sections():
            lines += section if len(lines) + len(section) <= room else []
        return lines


def chart(look: Look, totals: Sequence[float]) -> Block:
    """Columns that rise from the lowest total."""
    low, high = min(0, *totals), max(0, *totals)
    labels = [_signed(high), *[""] * (CHART_ROWS - 2), _signed(low)]
    margin = max(map(len, labels))
    width = max(look.width - margin - 3, 1)
    picks = np.linspace(0, len(totals) - 1, width).round().astype(int) if len(totals) > width else None
    shown = np.repeat(totals, min(width // len(totals), 3)) if picks is None else np.take(totals, picks)
    bars = look.pick(" ▁▂▃▄▅▆▇█", " ____####")
    heights = (1 + (8 * CHART_ROWS - 1) * (shown - low) / (high - low or 1)).round().astype(int)
    lines = []
    for row, label in zip(reversed(range(CHART_ROWS)), labels, strict=True):
        cells = [
            (bars[np.clip(height - 8 * row, 0, 8)], BAD if total < 0 else GOOD)
            for height, total in zip(heights, shown, strict=True)
        ]
        lines.append(Text.assemble((f"{label:>{margin}} {look.pick('│', '|')}", FAINT), *cells))
    return lines


def _signed(total: float) -> str:
    return f"{total:+,.10g}"
