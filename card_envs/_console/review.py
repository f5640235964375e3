"""A review on the screen: the costliest mistakes, the player's style, and a chart of their winnings."""

import contextlib
from collections.abc import Sequence

import numpy as np
from rich.text import Text

from card_envs._console.dialog import Dialog
from card_envs._console.replay import step_through
from card_envs._console.terminal import Leaving, Terminal
from card_envs._display.drawing import Block, columns, heading
from card_envs._display.look import BAD, FAINT, GOOD, KEY, Look
from card_envs._display.screen import Scene
from card_envs._story import presentation_of
from card_envs._util.words import counted
from card_envs.records.review import Decision, Review

KEYS = [("Enter", "see the next mistake"), ("N", "see mistake N"), ("m", "list more"), ("q", "quit")]
HEADINGS = ("", "", "", "played", "better", "cost")
MOST_PRINTED, CHART_ROWS = 20, 4


class Page:
    def __init__(self, review: Review, screen: Terminal) -> None:
        self.review, self.screen, self.mistakes = review, screen, review.mistakes
        self.first, self.listed = 0, MOST_PRINTED  # the mistakes in view
        last = review.deals[-1]
        self.show = presentation_of(last.start.env_id)(last.start.ruleset, last.fields["names"], screen.look)
        self.unit = last.start.ruleset.reward_unit
        is_misleading = any(deal.fields["deal"] not in (1, deal.line) for deal in review.deals)
        self.line_word = "line" if is_misleading else self.show.deal_word

    def print(self) -> None:
        self.first, self.listed = 0, MOST_PRINTED
        self.screen.print([*self._top(), *self._list(), *self._bottom()])

    def browse(self) -> None:
        """On a terminal: lead through the mistakes until the reader leaves."""
        dialog, deals = Dialog(self.screen, self.show, KEYS), {deal.line: deal for deal in self.review.deals}
        scene, seen = Scene(self._fitted, keys=KEYS if self.mistakes else [("Enter", "leave")]), 0
        with contextlib.suppress(Leaving):
            while True:
                number = dialog.ask(scene, "Review", self._understand)
                if number is None:
                    self.first = self.first + self.listed if self.first + self.listed < len(self.mistakes) else 0
                    continue
                if (seen := number or seen + 1) > len(self.mistakes):
                    return
                mistake = self.mistakes[seen - 1]
                verdict = f"Mistake {seen}: {mistake.played}. Better: {mistake.best}, by {_cost(mistake)} {self.unit}."
                step_through(self.screen, deals[mistake.deal], self.review.seat, (mistake.move - 1, Text(verdict, BAD)))
                self.first = seen // self.listed * self.listed if seen < len(self.mistakes) else 0

    def _understand(self, typed: str) -> int | None:
        if typed.lower() in {"m", "more"}:
            return None
        if typed and typed not in map(str, range(1, len(self.mistakes) + 1)):
            raise ValueError("press Enter, or type the number of a mistake, m or q")
        return int(typed or 0)

    def _fitted(self) -> Block:
        top, bottom, look = self._top(), self._bottom(), self.screen.look
        spare = look.height - len(top) - 7  # the headings, the last line of the list, a notice, the keys and the prompt
        bottom = bottom if spare - len(bottom) > 2 else []
        self.listed = max(spare - len(bottom), 1)
        return [*top, *self._list(), *bottom]

    def _top(self) -> Block:
        review, cost = self.review, self.review.statistics["cost"]
        found = f"{counted(len(self.mistakes), 'mistake')}, which cost about {_amount(cost)} {self.unit}"
        words = (
            f"{counted(len(review.decisions), 'decision')} in {counted(len(review.totals), self.show.deal_word)}: "
            f"{found if self.mistakes else 'no mistake'}. Each choice was played out by {review.reference}, "
            "on cards that fit what the player could know."
        )
        place = [self.show.title, "review", self.show.names[review.seat]]
        return [heading(self.screen.look, place), *self.screen.wrapped([Text(words)])]

    def _list(self) -> Block:
        def table(with_situations: bool) -> Block:
            rows = [
                (Text(str(number), KEY), f"{self.line_word} {mistake.deal:,}", mistake.situation * with_situations,
                 Text(mistake.played, BAD), Text(mistake.best, GOOD), _amount(mistake.loss))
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

    def _bottom(self) -> Block:
        style = self.show.coach.style_in_words(self.review.style)
        lines = self.screen.wrapped([Text(style)]) if style else []
        if len(totals := self.review.totals) > 1:
            title = f"{self.unit[:1].upper()}{self.unit[1:]} won, {self.show.deal_word} by {self.show.deal_word}"
            lines += [Text(f"{title}; {_signed(totals[-1])} in the end:", FAINT), *chart(self.screen.look, totals)]
        return [Text(), *lines] if lines else []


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


def _cost(mistake: Decision) -> str:
    return f"{_amount(mistake.loss)} +/- {_amount(2 * mistake.standard_error)}"


def _amount(number: float) -> str:
    return f"{number:,.{0 if number >= 10 else 1 if number >= 1 else 2}f}"
