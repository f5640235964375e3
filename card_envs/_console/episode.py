"""One episode at the console, from the first deal until it is over or everyone has left."""

import random
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from rich.text import Text

from card_envs._console.dialog import Dialog
from card_envs._console.files import Files
from card_envs._console.turn import People
from card_envs._display.screen import Scene
from card_envs._story import Story
from card_envs._util.limits import MAX_REVIEWED
from card_envs.agents import Seated
from card_envs.game import Game, Step, steps_of
from card_envs.records.deal import Deal
from card_envs.records.writing import Recorder

ENDING = 4  # a deal's result stays for as long as this many moves
# The longer that people wait for a turn, the faster the agents play, since they may need thousands of hands.
UNHURRIED, SPEED_UP, SHORTEST_PAUSE = 4, 0.8, 0.05


@dataclass(frozen=True)
class Room:
    """What the episodes of a session share."""

    dialog: Dialog
    people: People
    files: Files
    rng: random.Random
    pace: float
    """Seconds for an agent's move."""
    watch: bool


class Episode:
    def __init__(self, room: Room, game: Game, agents: Sequence[Any], recorder: Recorder) -> None:
        """`agents` has None for each person."""
        self.room, self.game, self.recorder = room, game, recorder
        self.dialog, self.show = room.dialog, room.dialog.show
        self.agents = [None if agent is None else Seated(agent) for agent in agents]
        self.story = Story(self.show)
        self.deals: deque[Deal] = deque(maxlen=MAX_REVIEWED)
        self.results: list[dict[str, Any]] = []
        self.people = [seat for seat, agent in enumerate(agents) if agent is None]
        self.at_keyboard: int | None = None
        self.is_skimming = False  # the people are out, and see only how deals end
        self.pauses, self.last_shown = 0, 0.0

    def play(self, earlier: Sequence[Deal] = ()) -> None:
        """`earlier` is the deals of a match that is resumed."""
        self.recorder.dealt(self.game)
        for deal in earlier:
            self._keep(deal)
        if earlier:
            self.game = earlier[-1].last_step().after
            self.recorder.go_on_from(earlier[-1], self.game)
            self.is_skimming = bool(self.people) and not self.people_left()
        self.story.dealt(self.game)
        while not self.game.done:
            for step in self._turn():
                self._note(step)
            if self.story.finished and not self._close_deal():
                return

    def _turn(self) -> list[Step]:
        game, seed = self.game, self.room.rng.getrandbits(64)
        if agent := self.agents[game.seat]:
            self._let_think()
            try:
                return steps_of(game, agent.move(game, seed))
            except ValueError as error:
                raise ValueError(f"{self.show.full_names[game.seat]} can't move: {error}") from error
        if move := self.room.people.automatic_move(self.show, game):
            return steps_of(game, move)
        if self._keeps_secrets() and self.at_keyboard != game.seat:
            self._hand_over()
        self.pauses = 0
        return steps_of(game, self.room.people.ask(self.dialog, self.story.scene(game, game.seat), game, seed))

    def _let_think(self) -> None:
        """Show the table with an agent to move."""
        if self.dialog.screen.redraws and self.room.pace and not self.is_skimming:
            left = self.people_left()
            viewer = self.game.seat if not self.people else left[0] if len(left) == 1 else None
            self._linger(self.story.scene(self.game, viewer), 1)

    def _linger(self, scene: Scene, moves: int) -> None:
        self.pauses += not self.room.watch
        seconds = moves * self.room.pace * SPEED_UP ** max(self.pauses - UNHURRIED, 0)
        if seconds > SHORTEST_PAUSE or time.monotonic() - self.last_shown > SHORTEST_PAUSE:
            self.dialog.screen.show(scene if self.people_left() else replace(scene, keys=[("Ctrl-C", "leave")]))
            self.last_shown = time.monotonic()
            time.sleep(seconds)

    def _keeps_secrets(self) -> bool:
        return self.game.ruleset.hidden_information and len(self.people_left()) > 1

    def people_left(self) -> list[int]:
        return [seat for seat in self.people if not self.game.is_out(seat)]

    def _hand_over(self) -> None:
        if self.at_keyboard is not None:
            self.dialog.screen.conceal()
        prompt = Text.assemble("Pass the keyboard to ", self.show.name(self.game.seat), ", then press Enter")
        self.dialog.ask(self.story.scene(self.game, None), prompt, str)
        self.at_keyboard = self.game.seat

    def _note(self, step: Step) -> None:
        """Save first, so that nothing which is shown can be lost."""
        recorder, files = self.recorder, self.room.files
        recorder.moved(*step)
        finished = list(recorder.unsaved)
        if files.record:
            recorder.save(files.record)
        recorder.unsaved.clear()
        self.story.moved(*step)
        self.game = step.after
        for deal in finished:
            self._keep(deal)
            if self.results:
                files.add_result({"id": self.game.env_id, "seed": self.game.seed, **self.results[-1]})

    def _keep(self, deal: Deal) -> None:
        if not self.is_skimming:
            self.deals.append(deal._replace(line=deal.fields["deal"]))
        if self.show.keeps_results:
            self.results.append(self.show.result(self.show.final_position(*deal.last_step())))

    def _close_deal(self) -> bool:
        """Show how the deal ended. Returns whether to play on."""
        screen, scene = self.dialog.screen, self.story.ending(None)
        if self.at_keyboard is not None:
            screen.conceal()
            self.at_keyboard = None
        if self.game.done or self.people_left():
            self.dialog.pause(scene, "to go on" if self.game.done else f"for the next {self.show.deal_word}")
        elif self.people and not self.is_skimming:
            self.is_skimming = self.dialog.confirm(scene, "Watch the others play to the end?")
            self.pauses = UNHURRIED
            return self.is_skimming
        elif screen.redraws:
            self._linger(scene, ENDING)
            return True
        else:
            screen.show(Scene(verdict=scene.verdict) if self.is_skimming else scene)
        self.pauses = 0
        return True
