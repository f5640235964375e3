"""`card-envs replay`: a record, move by move on a terminal and deal by deal in a pipe."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from rich.text import Text

from card_envs import checks
from card_envs._console.dialog import Dialog
from card_envs._console.terminal import Terminal
from card_envs._console.turn import hints, verdict_block
from card_envs._display.advice import Verdict
from card_envs._display.look import FAINT
from card_envs._play import levels
from card_envs._play.recorded_seats import recorded_seats
from card_envs._play.views import chances_of
from card_envs._story import Story, presentation_of
from card_envs.game import Game
from card_envs.records.deal import Deal

KEYS = [
    ("Enter", "next move"),
    ("b", "back"),
    ("n", "next deal"),
    ("g N", "go to line N"),
    ("h", "hint"),
    ("q", "quit"),
]
REVIEW_KEYS = [("Enter, q", "to the list"), ("b", "back"), ("f", "forward"), ("h", "hint")]
KEPT = 1000  # deals
_JUMP = re.compile(r"(?:go|g)?\s*([0-9]{1,12})")


def replay(record: Iterable[Deal], screen: Terminal, seat: int | None) -> Iterator[Deal]:
    """`seat` is whose cards to show; with None, the player to move. Returns the deals that are still unread."""
    cache = _DealCache(record)
    with screen.taken_over():
        if not screen.redraws:
            _print(cache.unread, screen, seat)
        deal = cache.first_from(0)
        while deal:
            jump = step_through(screen, deal, seat)
            deal = cache.first_from(deal.line + 1) if jump is None else cache.first_from(jump) or cache.kept[-1]
    return cache.unread


class _DealCache:
    """Any deal of a record, in flat memory: to go back a long way, it reads the record again."""

    def __init__(self, record: Iterable[Deal]) -> None:
        self.record, self.unread, self.kept = record, iter(record), deque[Deal](maxlen=KEPT)

    def first_from(self, line: int) -> Deal | None:
        if len(self.kept) == KEPT and line < self.kept[0].line:
            self.unread = iter(self.record)
            self.kept.clear()
        while not (self.kept and self.kept[-1].line >= line) and (deal := next(self.unread, None)):
            self.kept.append(deal)
        return next((deal for deal in self.kept if deal.line >= line), None)


def step_through(
    screen: Terminal, deal: Deal, seat: int | None, mark: tuple[int, Mapping[int, Verdict]] | None = None
) -> int | None:
    """Returns the line to jump to, if any. A review gives a `mark`: the move to start at, and verdicts by move."""
    story, steps, scenes = _story(deal, screen, seat), list(deal.steps()), []
    for step in steps:
        scenes.append(story.scene(step.before, step.before.seat if seat is None else seat))
        story.moved(*step)
    scenes.append(story.ending(seat))
    keys = REVIEW_KEYS if mark else KEYS
    strides = {"b": -1, "back": -1, "f": 1, "forward": 1, "n": len(scenes), "next": len(scenes)}
    strides[""] = len(scenes) if mark else 1

    def understand(typed: str) -> tuple[int, int | None]:
        if not mark and (jump := _JUMP.fullmatch(typed.lower())):
            return len(scenes), int(jump[1])
        if typed.lower() not in strides:
            raise ValueError(f"press Enter, or type {', '.join(key for key, _ in keys[1:])}")
        return strides[typed.lower()], None

    dialog, place, line = Dialog(screen, story.show, keys), mark[0] if mark else 0, None
    while place < len(scenes):
        scene, hint = replace(scenes[place], keys=keys), None
        if place < len(steps) and seat in (None, (game := steps[place].before).seat):  # or they would give cards away
            hint = hints(story.show, game, 0, specs=[each.spec for each in recorded_seats(deal)])
            if mark and place in mark[1]:
                scene.verdict, scene.told = verdict_block(story.show, game, mark[1][place]), len(scene.story)
            else:
                scene.verdict = _chances(deal, game, story.show.names)
        prompt = Text(f"{'Move' if mark else f'Line {deal.line:,}, move'} {place:,} of {len(steps):,}", FAINT)
        stride, line = dialog.ask(scene, prompt, understand, hint)
        place = max(place + stride, 0)
    return line


def _print(deals: Iterable[Deal], screen: Terminal, seat: int | None) -> None:
    for deal in deals:
        story = _story(deal, screen, seat)
        for step in deal.steps():
            story.moved(*step)
        screen.say(Text(f"Line {deal.line:,}", FAINT))
        screen.show(story.ending(seat))
        screen.say("")


def _story(deal: Deal, screen: Terminal, seat: int | None) -> Story:
    ruleset = deal.start.ruleset
    if seat is not None:
        checks.whole(f"--seat, for line {deal.line:,},", seat, 0, ruleset.players - 1)
    story = Story(presentation_of(ruleset.env_id)(ruleset, deal.fields["names"], screen.look))
    story.dealt(deal.start)
    return story


def _chances(deal: Deal, game: Game, names: list[str]) -> list[Text]:
    """Of each move, if a built-in agent is to make it."""
    seat = recorded_seats(deal)[game.seat]
    if seat.is_person or not seat.spec:
        return []
    try:
        chances = chances_of(levels.make_opponent(seat.spec, game, 0), game)
    except ValueError:  # the record names an agent that doesn't exist
        return []
    named = [f"{move} {chance:.0%}" for move, chance in chances.items()]
    return [Text(f"Chances of {names[game.seat]}: {', '.join(named[:7] + ['...'] * (len(named) > 7))}.")] * bool(named)
