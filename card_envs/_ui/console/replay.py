"""`card-envs replay`: a record, move by move on a terminal and deal by deal in a pipe."""

import contextlib
from collections.abc import Iterable
from dataclasses import replace

from rich.text import Text

from card_envs import checks
from card_envs._ui.console.dialog import Dialog, Leaving
from card_envs._ui.display.drawing import key_bar
from card_envs._ui.display.look import FAINT
from card_envs._ui.display.screen import Scene, Screen
from card_envs._ui.story import Story, presentation_of
from card_envs.records.reading import Deal

ON, BACK, NEXT_DEAL = 1, -1, 0
KEYS = [("Enter", "next move"), ("b", "back"), ("n", "next deal"), ("q", "quit")]
_STRIDES = {"": ON, "b": BACK, "back": BACK, "n": NEXT_DEAL, "next": NEXT_DEAL}


def replay(deals: Iterable[Deal], screen: Screen, seat: int | None) -> None:
    """`seat` is whose cards to show. With None, it is the player to move."""
    with screen.taken_over(), contextlib.suppress(Leaving):
        for deal in deals:
            ruleset = deal.start.ruleset
            if seat is not None:
                checks.whole(f"--seat, for line {deal.line:,},", seat, 0, ruleset.players - 1)
            story = Story(presentation_of(ruleset.env_id)(ruleset, deal.fields["names"], screen.look))
            story.dealt(deal.start)
            if screen.redraws:
                _step_through(Dialog(screen, story.show, KEYS), deal, _scenes(story, deal, seat))
                continue
            for step in deal.steps():
                story.moved(*step)
            screen.say(Text(f"Line {deal.line:,}", FAINT))
            screen.show(story.ending(seat))
            screen.say("")


def _scenes(story: Story, deal: Deal, seat: int | None) -> list[Scene]:
    scenes = []
    for step in deal.steps():
        scenes.append(story.scene(step.before, step.before.seat if seat is None else seat))
        story.moved(*step)
    return [*scenes, story.ending(seat)]


def _step_through(dialog: Dialog, deal: Deal, scenes: list[Scene]) -> None:
    def understand(typed: str) -> int:
        if typed.lower() == "q":  # even in a game that has a queen to discard
            raise Leaving
        if typed.lower() not in _STRIDES:
            raise ValueError("press Enter, or type b, n or q")
        return _STRIDES[typed.lower()]

    place = 0
    while place < len(scenes):
        prompt = Text(f"Line {deal.line:,}, move {place:,} of {len(scenes) - 1:,}", FAINT)
        stride = dialog.ask(replace(scenes[place], keys=[key_bar(KEYS)]), prompt, understand)
        place = len(scenes) if stride == NEXT_DEAL else max(place + stride, 0)
