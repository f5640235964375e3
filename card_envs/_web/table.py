"""A game at one screen: what is shown now, and who may look."""

import re
import threading
from typing import Any

from card_envs._display.look import Look
from card_envs._play import levels
from card_envs._play.keeper import match_key
from card_envs._play.match import Match
from card_envs._play.plan import Plan
from card_envs._play.views import chances_of, ending


class Table:
    """Its stages: a person's "turn", an "agent" to move, the "handover" of the screen, a deal's "ending", "over"."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.matches = plan, plan.deal(Look())
        self.match: Match = next(match for match in self.matches if not match.game.done)
        self.key, self.lock = match_key(plan.game, self.match.game.seed), threading.Lock()
        self.at_screen: int | None = None
        self.warned: set[str] = set()
        self.last_choice: dict[str, Any] | None = None
        self.is_closed = False

    def close(self) -> None:
        self.is_closed = True
        self.plan.close()

    @property
    def stage(self) -> str:
        match = self.match
        if match.story.finished:
            return "over" if match.game.done and not match.then else "ending"
        if not match.waits_for_person or match.show.automatic_move(match.game, ""):
            return "agent"
        is_unready = match.show.asks_if_ready and not match.moves
        return "handover" if (match.keeps_secrets or is_unready) and self.at_screen != match.game.seat else "turn"

    @property
    def moment(self) -> str:
        """Changes with all that is done, and is the same after a restart. A request must name the one that it saw."""
        return f"{self.matches.index(self.match)}.{self.match.number}.{len(self.match.moves)}.{self.stage}"

    def show(self) -> dict[str, Any]:
        match, stage, show = self.match, self.stage, self.match.show
        viewers = self._viewers()
        shown = ending(match.story, viewers) if match.story.finished else match.view(viewers)
        if stage == "handover" and not match.keeps_secrets:
            shown["board"] = None  # or the search could begin before the clock
        people = [(place, seat.name) for place, seat in enumerate(self.plan.seats) if seat.is_person]
        styles = levels.styles(match.game.ruleset)
        return shown | {
            "key": self.key,
            "game": self.plan.game,
            "moment": self.moment,
            "stage": stage,
            "seat": match.game.seat,
            "people": match.people,
            "is_watched": not match.people_left,
            "deal_word": show.deal_word,
            "reviewable": people if match.deals and not match.then else [],
            "rules": show.rules(),
            "habits": [styles[spec].flaw if spec in styles else "" for spec in match.specs],
            "controls": show.controls(match.game) if stage == "turn" else None,
            "next_player": match.then.show.full_names[0] if match.game.done and match.then else None,
            "choice": self.last_choice,
            "summary": self._summary() if stage == "over" else None,
        }

    def move(self, move: str, is_sure: bool) -> dict[str, Any]:
        match = self.match
        if self.stage != "turn":
            raise ValueError("it is no person's turn")
        for caution in [] if is_sure else match.show.cautions(match.game, move):
            if caution.warning not in self.warned:
                self.warned |= {caution.warning} if caution.better_rules else set()
                return self.show() | {"caution": caution._asdict()}
        match.submit(move)
        return self.show()

    def next(self) -> None:
        """Go on from any stage that needs no decision."""
        match, stage = self.match, self.stage
        if stage == "handover":
            self.at_screen = match.game.seat
        elif stage == "ending":
            self.match = match.then if match.game.done and match.then else match
            match.story.finished.popleft()
            self.at_screen = self.last_choice = None
        elif stage == "agent" and match.waits_for_person:
            match.submit(match.show.automatic_move(match.game, ""))
        elif stage == "agent":
            self._let_agent_move()
        else:
            raise ValueError("it is a person's turn" if stage == "turn" else "the game is over")

    def _let_agent_move(self) -> None:
        match, game = self.match, self.match.game
        agent = match.agents[game.seat]
        chances = chances_of(agent.agent, game) if agent and not match.people else {}  # they tell of its cards
        played = game.move_text(match.advance()[0].move)
        self.last_choice = {"seat": game.seat, "played": played, "chances": list(chances.items())} if chances else None

    def _viewers(self) -> list[int]:
        match = self.match
        if not match.people:
            return list(range(match.game.players))
        if self.stage == "turn":
            return [match.game.seat]
        return match.people if len(match.people) == 1 else match.people_left * (not match.keeps_secrets)

    def _summary(self) -> list[list[str]]:
        """The console's, with its columns as cells."""
        match, games = self.match, [each.game for each in self.matches]
        together = self.plan.kind(match.game.ruleset, [seat.name for seat in self.plan.seats], Look())
        lines = together.comparison(games) if games[1:] else match.show.summary(match.game, match.results)
        return [re.split(r" {2,}", line.plain.rstrip()) for line in lines]
