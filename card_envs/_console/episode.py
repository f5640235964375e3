"""One match at the console, from the first deal until it is over or everyone has left."""

import time
from dataclasses import dataclass, replace

from rich.text import Text

from card_envs._console.dialog import Dialog
from card_envs._console.files import Files
from card_envs._console.turn import People
from card_envs._display.look import FAINT
from card_envs._display.screen import Scene
from card_envs._play.match import Match
from card_envs.agents import SOLVER

ENDING = 4  # a deal's result stays for as long as this many moves
# The longer that people wait for a turn, the faster the agents play, since they may need thousands of hands.
UNHURRIED, SPEED_UP, SHORTEST_PAUSE = 4, 0.8, 0.05


@dataclass(frozen=True)
class Room:
    """What the episodes of a session share."""

    dialog: Dialog
    people: People
    files: Files
    pace: float
    """Seconds for an agent's move."""


class Episode:
    def __init__(self, room: Room, match: Match) -> None:
        self.room, self.match, self.story = room, match, match.story
        self.dialog, self.show = room.dialog, match.show
        self.at_keyboard: int | None = None
        self.is_skimming = bool(match.people) and not match.people_left  # they see only how deals end
        self.pauses, self.last_shown = 0, 0.0

    def play(self) -> None:
        match = self.match
        while not match.game.done:
            if match.waits_for_person:
                match.submit(self._ask())
            else:
                self._let_think()
                match.advance()
            if self.story.finished and not self._close_deal():
                return

    def _ask(self) -> str:
        game = self.match.game
        if move := self.room.people.automatic_move(self.show, game):
            return move
        if self.match.keeps_secrets and self.at_keyboard != game.seat:
            self._hand_over()
        self.pauses = 0
        scene = self.story.scene(game, game.seat)
        return self.room.people.ask(self.dialog, scene, game, self.match.turn_seed, specs=self.match.specs)

    def _let_think(self) -> None:
        """Show the table with an agent to move."""
        match, game = self.match, self.match.game
        is_slow = match.specs[game.seat] == SOLVER
        if self.dialog.screen.redraws and (self.room.pace or is_slow) and not self.is_skimming:
            left = match.people_left
            scene = self.story.scene(game, game.seat if not match.people else left[0] if len(left) == 1 else None)
            if is_slow:
                scene.verdict, self.last_shown = [Text(f"{self.show.names[game.seat]} is thinking...", FAINT)], 0.0
            self._linger(scene, 1)

    def _linger(self, scene: Scene, moves: int) -> None:
        self.pauses += bool(self.match.people)
        seconds = moves * self.room.pace * SPEED_UP ** max(self.pauses - UNHURRIED, 0)
        if seconds > SHORTEST_PAUSE or time.monotonic() - self.last_shown > SHORTEST_PAUSE:
            self.dialog.screen.show(scene if self.match.people_left else replace(scene, keys=[("Ctrl-C", "leave")]))
            self.last_shown = time.monotonic()
            time.sleep(seconds)

    def _hand_over(self) -> None:
        game = self.match.game
        if self.at_keyboard is not None:
            self.dialog.screen.conceal()
        prompt = Text.assemble("Pass the keyboard to ", self.show.name(game.seat), ", then press Enter")
        self.dialog.ask(self.story.scene(game, None), prompt, str)
        self.at_keyboard = game.seat

    def _close_deal(self) -> bool:
        """Show how the deal ended. Returns whether to play on."""
        match, game = self.match, self.match.game
        if match.results:
            self.room.files.add_result({"id": game.env_id, "seed": game.seed, **match.results[-1]})
        screen, scene = self.dialog.screen, self.story.ending(None)
        if self.at_keyboard is not None:
            screen.conceal()
            self.at_keyboard = None
        if game.done or match.people_left:
            self.dialog.pause(scene, "to go on" if game.done else f"for the next {self.show.deal_word}")
        elif match.people and not self.is_skimming:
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
