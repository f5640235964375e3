"""`card-envs play`: the choice of a game, its rules, the seating, and one game after another."""

import contextlib
import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rich.text import Text

from card_envs import checks, games
from card_envs._ui.console import levels, resume, seating
from card_envs._ui.console.dialog import YES_OR_NO, Dialog
from card_envs._ui.console.episode import Episode, Room
from card_envs._ui.console.files import Files
from card_envs._ui.console.review import Page
from card_envs._ui.console.seating import Lineup, Seat
from card_envs._ui.console.terminal import Terminal
from card_envs._ui.console.turn import NewRules, People
from card_envs._ui.display.drawing import Block, columns
from card_envs._ui.display.look import KEY
from card_envs._ui.display.presentation import Presentation
from card_envs._ui.display.screen import Scene
from card_envs._ui.story import presentation_of, seat_names
from card_envs._util.limits import MAX_SEATS
from card_envs.agents import make_agent
from card_envs.engine.rng import checked_seed
from card_envs.engine.ruleset import Ruleset
from card_envs.game import new_game
from card_envs.records.deal import Deal
from card_envs.records.review import Review, review
from card_envs.records.writing import Recorder

SEED_BITS = 53  # what every reader of JSON keeps exactly


@dataclass(frozen=True)
class Settings:
    game: str
    lineup: Lineup = field(default_factory=Lineup)
    options: dict[str, Any] = field(default_factory=dict)
    seed: int | None = None
    record: Path | None = None
    results: Path | None = None
    rules: bool = True
    ascii_only: bool = False
    resume: bool = False
    pace: float = 0


class Session:
    """All that can be checked is checked on making one, before the screen is taken over."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.entry, lineup = settings, games.find(settings.game), settings.lineup
        self.screen, self.kind = Terminal(settings.ascii_only), presentation_of(settings.game)
        self.rng = random.Random(checked_seed(settings.seed))
        self.is_solo = games.load(settings.game).players == 1
        self.earlier = (
            resume.unfinished_match(settings.record, settings.game, settings.options) if settings.resume else []
        )
        self.options = dict(self.earlier[-1].fields["options"] if self.earlier else settings.options)
        self.asks_episode = self.screen.is_interactive and bool(self.kind.episodes) and "episode" not in self.options
        if self.asks_episode:
            self.options["episode"] = next(iter(self.kind.episodes))
        self.asks_who_plays = self.kind.is_for_company and lineup.names_nobody and not self.earlier
        self.usual = games.load(settings.game, **self.options if self.is_solo else {})
        self._check_simulations()
        self.seats = resume.reseated(self.earlier[-1], lineup) if self.earlier else self._seats(lineup)
        self.agents = self._make_agents()
        _warm_up(self._ruleset())
        self.dialog = Dialog(self.screen, self._show(self._ruleset(), seat_names(self._ruleset().players)))
        self.files = Files(self.entry.name, self.kind.keeps_results, settings.record, settings.results)
        self.dialog.on_leaving += f"; each finished {self.kind.deal_word} is in the record" * bool(settings.record)
        self.dialog.on_leaving += "; only with --record can you come back to a game" * (not settings.record)
        self.room = Room(self.dialog, People(lineup.simulations), self.files, self.rng, settings.pace, lineup.watch)
        self.episodes: list[Episode] = []
        self.summary_is_in_view = False

    def run(self) -> None:
        self.screen.say(*self.files.warnings)
        try:
            with self.screen.taken_over():
                self._play_games()
        finally:
            if not self.summary_is_in_view:
                self.screen.say(*self._summary())

    def _play_games(self) -> None:
        intro = self._introduce()
        seed = self.rng.getrandbits(SEED_BITS) if self.settings.seed is None else self.settings.seed
        while True:
            self.episodes, self.summary_is_in_view = [], False
            places = range(len(self.seats))
            try:
                for table in [[place] for place in places] if self.is_solo else [list(places)]:
                    self._play_episode(table, seed, intro)
                    intro = None
                if not self._wants_another():
                    return
            except NewRules as offer:
                self._change(offer.options)
            seed = self.rng.getrandbits(SEED_BITS)

    def _introduce(self) -> Scene | None:
        """Settle the game and the seating. Returns the rules if they are to stand above the first question."""
        lineup, dialog, notes = self.settings.lineup, self.dialog, self._opponents()
        if self.asks_episode:
            self._change({"episode": self._ask_episode(notes)})
            notes = []
        intro = dialog.rules(*notes) if self.settings.rules else None
        if intro and (
            lineup.watch or not self.kind.asks_if_ready or any(seat.is_person and not seat.name for seat in self.seats)
        ):
            dialog.pause(intro, "to start")
            intro = None
        if self.asks_who_plays and lineup.players is None:
            self.seats = self._seats(replace(lineup, players=seating.ask_players(dialog, self._table_sizes())))
        seating.name_everyone(dialog, self.seats)
        if self.asks_who_plays:
            self.agents = self._make_agents()
        return intro

    def _ask_episode(self, notes: Sequence[str]) -> str:
        offers = self.kind.episodes
        rows = [(Text(offer.name[0], KEY), offer.name, offer.description) for offer in offers.values()]
        page = self.dialog.page("new game", [*columns(rows, "<<<"), *[text for note in notes for text in ("", note)]])
        answers = {offer.name: episode for episode, offer in offers.items()}
        first = next(iter(answers))
        return self.dialog.choose(page, f"Which game? Enter gives the {first}", answers, first)

    def _opponents(self) -> list[str]:
        styles = levels.styles(self.usual)
        flaws = dict.fromkeys(f"{style.name} {style.flaw}." for seat in self.seats if (style := styles.get(seat.spec)))
        return [words for words in (" ".join(flaws), self.kind.other_opponents) if words]

    def _change(self, options: dict[str, Any]) -> None:
        self.options |= options
        self.agents = self._make_agents()
        self.dialog.show = self._show(self._ruleset(), self.dialog.show.full_names)

    def _play_episode(self, places: Sequence[int], seed: int, intro: Scene | None) -> None:
        seats, agents = [self.seats[place] for place in places], [self.agents[place] for place in places]
        names, has_people = [seat.name for seat in seats], any(seat.is_person for seat in seats)
        game = new_game(self.entry.env_id, seed, **self._ruleset(has_people or not self.is_solo).options)
        dialog = self.dialog
        dialog.show = self._show(game.ruleset, names)
        if has_people and self.kind.asks_if_ready:
            who = "" if names == [seating.LONE_PERSON] else f", {dialog.show.names_of(range(len(names)))}"
            while not dialog.confirm(intro or dialog.page("new game", []), f"Are you ready{who}?", "yes"):
                intro = dialog.page("new game", ["Take your time."])
        self.episodes.append(Episode(self.room, game, agents, Recorder(resume.seating_fields(seats, game.ruleset))))
        earlier, self.earlier = self.earlier, []
        self.episodes[-1].play(earlier)

    def _wants_another(self) -> bool:
        """The one question also offers a review, so that a script meets no new one."""
        self.summary_is_in_view = not self.screen.redraws
        players = [(episode.deals, seat) for episode in self.episodes for seat in episode.people if episode.deals]
        answers, keys = (
            (YES_OR_NO | {"review": None}, "[y/n, or r to review this one]") if players else (YES_OR_NO, "[y/n]")
        )
        while (
            answer := self.dialog.choose(self.dialog.page("result", self._summary()), f"Another game? {keys}", answers)
        ) is None:
            for deals, seat in players:
                Page(self._review(list(deals), seat), self.screen).browse()
        return answer

    def _review(self, deals: list[Deal], seat: int) -> Review:
        def progress(done: int) -> None:
            if self.screen.redraws:
                self.screen.show(self.dialog.page("review", [f"Playing out your choices: {done / len(deals):.0%}"]))

        progress(0)
        return review(deals, seat, progress=progress)

    def _summary(self) -> Block:
        if not self.episodes:
            return []
        last = self.episodes[-1]
        if len(self.episodes) == 1:
            lines = last.show.summary(last.game, last.results)
        else:
            names = [seat.name for seat in self.seats[: len(self.episodes)]]
            lines = self._show(last.game.ruleset, names).comparison([episode.game for episode in self.episodes])
        if self.files.record and last.deals and not last.game.done and last.people_left():
            lines.append(Text("To go on with this match, add --resume."))
        return [*lines, *self.files.notes(self.screen.look)]

    def _ruleset(self, for_people: bool = True) -> Ruleset:
        options = dict(self.kind.options_for_people if for_people else {})
        for episode, offer in self.kind.episodes.items():
            options |= offer.options if episode == str(self.options.get("episode")).lower() else {}
        options |= self.options | ({} if self.is_solo else {"players": len(self.seats)})
        return games.load(self.entry.env_id, **options)

    def _show(self, ruleset: Ruleset, names: Sequence[str]) -> Presentation:
        return self.kind(ruleset, names, self.screen.look)

    def _seats(self, lineup: Lineup) -> list[Seat]:
        return lineup.seats(self.usual, self.kind.is_for_company)

    def _table_sizes(self) -> list[int]:
        sizes = []
        for players in range(1, MAX_SEATS + 1):
            with contextlib.suppress(ValueError):
                sizes.append(games.load(self.entry.env_id, **self.options, players=players).players)
        return sizes

    def _make_agents(self) -> list[Any]:
        def make(seat: Seat) -> Any:
            table = new_game(self.entry.env_id, 0, **self._ruleset(for_people=not self.is_solo).options)
            return levels.make_opponent(seat.spec, table, self.rng.getrandbits(64))

        return [None if seat.is_person else make(seat) for seat in self.seats]

    def _check_simulations(self) -> None:
        if (simulations := self.settings.lineup.simulations) is None:
            return
        if self.usual.baseline not in self.usual.bots_with_effort:
            raise ValueError(f"--simulations is for an advisor, and {self.entry.name} has none")
        checks.whole("simulations", simulations, 1, self.usual.bots_with_effort[self.usual.baseline])


def _warm_up(ruleset: Ruleset) -> None:
    """Run each kernel, so that any compiling is announced in plain view and no turn waits for it."""
    game = new_game(ruleset.env_id, 0, **ruleset.options)
    make_agent("random", game, 0)(game.observation(), game.action_mask())
