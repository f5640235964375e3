"""`card-envs play`: the choice of a game, its rules, who plays, and one game after another."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from rich.text import Text

from card_envs import games
from card_envs._console import seating
from card_envs._console.dialog import YES_OR_NO, Dialog
from card_envs._console.episode import Episode, Room
from card_envs._console.files import Files
from card_envs._console.review import Page
from card_envs._console.terminal import Terminal
from card_envs._console.turn import NewRules, People
from card_envs._display.drawing import Block, columns
from card_envs._display.look import KEY
from card_envs._display.presentation import Presentation
from card_envs._display.screen import Scene
from card_envs._play import levels
from card_envs._play.head_start import HeadStart
from card_envs._play.match import Match
from card_envs._play.plan import Plan, Settings, table_sizes
from card_envs._play.review import review
from card_envs._play.seating import name_agents
from card_envs._util.defaults import YOU, seat_names
from card_envs.engine.ruleset import Ruleset
from card_envs.records.deal import Deal


@dataclass(frozen=True)
class Manner:
    """The settings that only the console has."""

    results: Path | None
    rules: bool
    ascii_only: bool
    pace: float


def play(settings: Settings, manner: Manner) -> None:
    screen = Terminal(manner.ascii_only)
    with closing(HeadStart()) as head_start:
        head_start.begin(settings.game)
        with closing(Plan(settings, screen.is_interactive)) as plan:
            Session(plan, screen, manner).run()


class Session:
    """All that can be checked is checked on making one, before the screen is taken over."""

    def __init__(self, plan: Plan, screen: Terminal, manner: Manner) -> None:
        self.plan, self.screen, self.manner, lineup = plan, screen, manner, plan.lineup
        show = self._show(plan.ruleset())
        self.files = Files(games.find(plan.game).name, show.keeps_results, plan.record, manner.results)
        kept = f"each finished {show.deal_word} is in the record" if plan.record else "no record is being kept"
        self.dialog = Dialog(self.screen, show, on_leaving=f"leave; {kept}")
        self.room = Room(self.dialog, People(lineup.simulations), self.files, manner.pace)
        self.matches: list[Match] = []
        self.summary_is_in_view = False

    def run(self) -> None:
        self.screen.say(*self.files.warnings)
        try:
            with self.screen.taken_over():
                self._play_games()
        finally:
            if self.plan.keeper and self.matches and not self.matches[-1].has_begun:
                self.plan.keeper.keep(None)  # so that a forgotten --resume doesn't hide the match before
            if not self.summary_is_in_view:
                self.screen.say(*self._summary())

    def _play_games(self) -> None:
        plan, intro = self.plan, self._introduce()
        while True:
            self.matches, self.summary_is_in_view = [], False
            try:
                for match in plan.deal(self.screen.look):
                    if match.game.done:  # before it was resumed
                        self.matches.append(match)
                    else:
                        self._play(match, intro)
                        intro = None
                if not self._wants_another():
                    return
            except NewRules as offer:
                plan.change(offer.options)

    def _introduce(self) -> Scene | None:
        """Settle the game and the seating. Returns the rules if they are to stand above the first question."""
        plan, dialog, notes = self.plan, self.dialog, self._notes_on_opponents()
        if plan.asks_episode:
            plan.change({"episode": self._ask_episode(notes)})
            dialog.show, notes = self._show(plan.ruleset()), []
        intro = dialog.rules(*notes) if self.manner.rules else None
        names = [seat.name for seat in plan.seats if seat.is_person]
        if intro and not (dialog.show.asks_if_ready and names and all(names)):
            dialog.pause(intro, "to start")
            intro = None
        if plan.asks_who_plays and plan.lineup.players is None:
            plan.resize(seating.ask_players(dialog, table_sizes(plan.game, plan.options)))
        seating.ask_names(dialog, plan.seats)
        name_agents(plan.seats, plan.usual)
        if plan.asks_who_plays:
            plan.make_agents()
        return intro

    def _notes_on_opponents(self) -> list[str]:
        styles = filter(None, (levels.styles(self.plan.usual).get(seat.spec) for seat in self.plan.seats))
        flaws = " ".join(dict.fromkeys(f"{style.name} {style.flaw}." for style in styles))
        return [words for words in (flaws, self.dialog.show.other_opponents) if words]

    def _ask_episode(self, notes: Sequence[str]) -> str:
        offers = self.dialog.show.episodes
        rows = [(Text(offer.name[0], KEY), offer.name, offer.description) for offer in offers.values()]
        page = self.dialog.page("new game", [*columns(rows, "<<<"), *[text for note in notes for text in ("", note)]])
        answers = {offer.name: episode for episode, offer in offers.items()}
        first = next(iter(answers))
        return self.dialog.choose(page, f"Which game? Enter gives the {first}", answers, first)

    def _play(self, match: Match, intro: Scene | None) -> None:
        dialog, names = self.dialog, match.show.full_names
        dialog.show = match.show
        if match.people and dialog.show.asks_if_ready:
            who = "" if names == [YOU] else f", {dialog.show.names_of(range(len(names)))}"
            while not dialog.confirm(intro or dialog.page("new game", []), f"Are you ready{who}?", "yes"):
                intro = dialog.page("new game", ["Take your time."])
        self.matches.append(match)
        Episode(self.room, match).play()

    def _wants_another(self) -> bool:
        """The same question offers a review, so that a script meets no new one."""
        self.summary_is_in_view = not self.screen.redraws
        page = self.dialog.page("result", self._summary())
        people = [(match.deals, seat) for match in self.matches for seat in match.people if match.deals]
        if not people:
            return self.dialog.confirm(page, "Another game?")
        question = "Another game? [y/n, or r to review this one]"
        while (answer := self.dialog.choose(page, question, YES_OR_NO | {"review": None})) is None:
            for deals, seat in people:
                self._review(list(deals), seat)
        return answer

    def _review(self, deals: list[Deal], seat: int) -> None:
        def progress(done: int) -> None:
            if self.screen.redraws:
                self.screen.show(self.dialog.page("review", [f"Judging your choices: {done / len(deals):.0%}"]))

        progress(0)
        page = Page(review(deals, seat, progress=progress), self.screen)
        (page.browse if self.screen.redraws else page.print)()

    def _summary(self) -> Block:
        if not self.matches:
            return []
        last = self.matches[-1]
        if len(self.matches) == 1:
            lines = last.show.summary(last.game, last.results)
        else:
            names = [seat.name for seat in self.plan.seats[: len(self.matches)]]
            lines = self._show(last.game.ruleset, names).comparison([match.game for match in self.matches])
        if self.files.record and last.has_begun and not last.game.done and last.people_left:
            lines.append(Text("To go on with this match, add --resume."))
        return [*lines, *self.files.notes(self.screen.look)]

    def _show(self, ruleset: Ruleset, names: Sequence[str] = ()) -> Presentation:
        return self.plan.kind(ruleset, names or seat_names(ruleset.players), self.screen.look)
