"""One episode between people and agents, for any kind of screen."""

import contextlib
import random
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from card_envs._display.presentation import Presentation
from card_envs._play.keeper import Keeper
from card_envs._play.recorded_seats import recorded_specs, seating_fields
from card_envs._play.seating import Seat
from card_envs._play.views import seen
from card_envs._story import Story
from card_envs._util.limits import MAX_REVIEWED
from card_envs.agents import Seated
from card_envs.game import Game, Move, Step, ends_deal, steps_of
from card_envs.records.deal import Deal, rewards_between


class Match:
    """A move is saved before it counts, so nothing that was shown can be lost. If saving fails, nothing changes."""

    def __init__(
        self,
        game: Game,
        seats: Sequence[Seat],
        agents: Sequence[Any],
        show: Presentation,
        rng: random.Random,
        keeper: Keeper | None = None,
        setup: Mapping[str, Any] | None = None,
    ) -> None:
        """`agents` has None for each person. `setup` is what the episode was dealt with."""
        self.game, self.show, self.rng, self.keeper = game, show, rng, keeper
        self.agents = [None if agent is None else Seated(agent) for agent in agents]
        self.people = [seat for seat, agent in enumerate(agents) if agent is None]
        self.specs = recorded_specs(seats, game.ruleset)
        self.story = Story(show)
        self.story.dealt(game)
        self.deals: deque[Deal] = deque(maxlen=MAX_REVIEWED)
        """The last in which a person took part."""
        self.results: list[dict[str, Any]] = []
        self.party: dict[str, Any] = {}
        """In a game that is played alone, who else has a turn with these cards."""
        self.then: Match | None = None
        """The next of those turns."""
        self.number, self.moves = 1, list[tuple[int, str]]()
        """Of the deal in progress."""
        options, seating = game.ruleset.options, seating_fields(seats, game.ruleset)
        self._heading = {"id": game.env_id, "options": options, **seating, "seed": game.seed, "setup": setup or {}}
        self._start, self._turn_seed = game, list[int]()

    @property
    def people_left(self) -> list[int]:
        return [seat for seat in self.people if not self.game.is_out(seat)]

    @property
    def keeps_secrets(self) -> bool:
        """Whether the screen has to be handed over between people's turns."""
        return self.game.ruleset.hidden_information and len(self.people_left) > 1

    @property
    def waits_for_person(self) -> bool:
        return not self.game.done and self.game.seat in self.people

    @property
    def has_begun(self) -> bool:
        """Whether there is anything that people would want to resume."""
        return self.number > 1 or bool(self.party.get("place")) or any(seat in self.people for seat, _ in self.moves)

    @property
    def turn_seed(self) -> int:
        """For this turn's agent or hints."""
        self._turn_seed = self._turn_seed or [self.rng.getrandbits(64)]
        return self._turn_seed[0]

    def view(self, viewers: Sequence[int]) -> dict[str, Any]:
        """The table and this deal's history as plain data, with no card that those seats can't see."""
        return seen(self.show, self.game, viewers, self.story.current.news)

    def advance(self) -> list[Step]:
        """Let the agent whose turn it is make one move."""
        game = self.game
        if game.done or not (agent := self.agents[game.seat]):
            raise ValueError("it is no agent's turn")
        try:
            steps = steps_of(game, agent.move(game, self.turn_seed))
        except ValueError as error:
            raise ValueError(f"{self.show.full_names[game.seat]} can't move: {error}") from error
        return self._make(steps)

    def submit(self, move: Move) -> list[Step]:
        """Make the move of the person whose turn it is. An illegal one raises ValueError."""
        if not self.waits_for_person:
            raise ValueError("it is no person's turn")
        return self._make(steps_of(self.game, move))

    def go_on(self, deals: Sequence[Deal], steps: Sequence[Step] = ()) -> None:
        """Take up what was saved: the last finished deals, and the moves since."""
        for deal in deals:
            self._finish(deal, deal.last_step())
        if deals and not self.game.done:
            self.story.dealt(self.game)
        for step in steps:
            self._note(step)

    def keep(self, moves: Sequence[tuple[int, str]] = ()) -> None:
        """Save the deal in progress, as it will be after `moves`."""
        if self.keeper and self.game.done:
            self.then.keep() if self.then else self.keeper.keep(None)
        elif self.keeper:
            fields = self._fields(moves) | {"rewards": [], "done": False}
            self.keeper.keep(fields | ({"party": self.party} if self.party else {}))

    def _fields(self, moves: Sequence[tuple[int, str]]) -> dict[str, Any]:
        return self._heading | {"deal": self.number, "moves": [*self.moves, *moves]}

    def _make(self, steps: list[Step]) -> list[Step]:
        _, after, moves = self.turn_seed, steps[-1].after, list(map(_entry, steps))  # each turn uses up one seed
        deal, is_watched = None, bool(self.people_left)  # agents alone may make too many moves to save each
        if ends_deal(self._start, after):
            result = {"rewards": rewards_between(self._start, after), "done": after.done}
            deal = Deal(self.number, self._fields(moves) | result, self._start)
            if self.keeper:
                self.keeper.record.append(deal.fields)
        elif is_watched:
            self.keep(moves)
        self._turn_seed = []
        for step in steps:
            self._note(step)
        if deal:
            self._finish(deal, steps[-1])
            if is_watched or after.done:
                with contextlib.suppress(OSError):  # the record tells that the old open deal is finished
                    self.keep()
        return steps

    def _note(self, step: Step) -> None:
        self.story.moved(*step)
        self.moves.append(_entry(step))
        self.game = step.after

    def _finish(self, deal: Deal, last: Step) -> None:
        if not self.people or not all(deal.start.is_out(seat) for seat in self.people):
            self.deals.append(deal._replace(line=deal.fields["deal"]))
        if result := self.show.result(self.show.final_position(*last)):
            self.results.append(result)
        self.game = self._start = last.after
        self.number, self.moves = deal.fields["deal"] + 1, []
        for seat, agent in enumerate(self.agents):
            if agent:
                agent.deal_ended(seat, deal.start, last)


def _entry(step: Step) -> tuple[int, str]:
    return step.before.seat, step.before.move_text(step.move)
