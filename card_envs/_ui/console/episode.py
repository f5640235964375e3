"""One episode at the console, from the first deal until it is over or everyone has left."""

import random
import time
from collections.abc import Callable, Sequence
from typing import Any

from rich.text import Text

from card_envs._ui.console.dialog import Dialog
from card_envs._ui.console.turn import ask_person
from card_envs._ui.display.look import FAINT
from card_envs._ui.story import Story
from card_envs.agents import Seated
from card_envs.game import Game, Step, ends_deal, steps_of
from card_envs.records.writing import Recorder

# Watching starts at a pace that can be read and speeds up, since agents may need thousands of hands.
FIRST_PAUSE, SPEED_UP, SHORTEST_PAUSE = 1.0, 0.8, 0.05


class Episode:
    """`agents` has None for each person. `on_result` gets each deal's result, if the game keeps them."""

    def __init__(
        self,
        dialog: Dialog,
        game: Game,
        agents: Sequence[Any],
        rng: random.Random,
        simulations: int | None,
        recorder: Recorder | None,
        on_result: Callable[[dict[str, Any]], None],
    ) -> None:
        self.dialog, self.show, self.game, self.agents = dialog, dialog.show, game, agents
        self.rng, self.simulations, self.recorder, self.on_result = rng, simulations, recorder, on_result
        self.story = Story(self.show)
        self.results: list[dict[str, Any]] = []
        self.people = [seat for seat, agent in enumerate(agents) if agent is None]
        self.at_keyboard: int | None = None
        self.watching = False
        self.pause, self.last_shown = FIRST_PAUSE, 0.0

    def play(self) -> None:
        self.story.dealt(self.game)
        if self.recorder:
            self.recorder.dealt(self.game)
        while not self.game.done:
            for step in self._turn():
                self._note(step)
            if self.story.finished and not self._close_deal():
                return

    def _turn(self) -> list[Step]:
        game, seed = self.game, self.rng.getrandbits(64)
        if (agent := self.agents[game.seat]) is not None:
            try:
                return steps_of(game, Seated(agent).move(game, seed))
            except ValueError as error:
                raise ValueError(f"{self.show.full_names[game.seat]} can't move: {error}") from error
        if self._keeps_secrets() and self.at_keyboard != game.seat:
            self._hand_over()
        scene = self.story.scene(game, game.seat)
        return steps_of(game, ask_person(self.dialog, scene, game, seed, self.simulations))

    def _keeps_secrets(self) -> bool:
        return self.game.ruleset.hidden_information and len(self._people_left()) > 1

    def _people_left(self) -> list[int]:
        return [seat for seat in self.people if not self.game.is_out(seat)]

    def _hand_over(self) -> None:
        if self.at_keyboard is not None:
            self.dialog.screen.conceal()
        prompt = Text.assemble("Pass the keyboard to ", self.show.name(self.game.seat), ", then press Enter")
        self.dialog.ask(self.story.scene(self.game, None), prompt, str)
        self.at_keyboard = self.game.seat

    def _note(self, step: Step) -> None:
        """Save first, so that nothing which is shown can be lost."""
        if self.recorder:
            self.recorder.moved(*step)
            self.recorder.save()
        self.story.moved(*step)
        self.game = step.after
        if self.show.keeps_results and ends_deal(step.before, step.after):
            self.results.append(self.show.result(self.show.final_position(*step)))
            self.on_result({"id": self.game.env_id, "seed": self.game.seed, **self.results[-1]})

    def _close_deal(self) -> bool:
        """Show how the deal ended. Returns whether to play on."""
        if self.at_keyboard is not None:
            self.dialog.screen.conceal()
            self.at_keyboard = None
        if self.watching and not self.game.done:
            self._show_briefly()
            return True
        scene = self.story.ending(None)
        if self.game.done or self._people_left():
            self.dialog.pause(scene, "to go on" if self.game.done else f"for the next {self.show.deal_word}")
            return True
        self.watching = self.dialog.confirm(scene, "Watch the others play to the end?")
        return self.watching

    def _show_briefly(self) -> None:
        screen = self.dialog.screen
        if screen.redraws and time.monotonic() - self.last_shown < SHORTEST_PAUSE:
            self.story.finished.clear()
            return
        scene = self.story.ending(None)
        if not screen.redraws:
            screen.say(*scene.verdict)
            return
        scene.keys = [Text("Watching. Ctrl-C leaves.", FAINT)]
        screen.show(scene)
        self.last_shown = time.monotonic()
        time.sleep(self.pause)
        self.pause *= SPEED_UP
