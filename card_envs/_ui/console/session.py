"""`card-envs play`: the rules, the seating, and one game after another."""

import contextlib
import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from rich.text import Text

from card_envs import checks, games
from card_envs._ui.console import seating
from card_envs._ui.console.dialog import Dialog, Leaving
from card_envs._ui.console.episode import Episode
from card_envs._ui.console.seating import Lineup, Seat
from card_envs._ui.display.drawing import Block
from card_envs._ui.display.look import FAINT, NOTICE
from card_envs._ui.display.presentation import Presentation
from card_envs._ui.display.screen import Scene, Screen
from card_envs._ui.story import presentation_of, seat_names
from card_envs._util.limits import MAX_SEATS
from card_envs.agents import make_agent
from card_envs.engine.rng import checked_seed
from card_envs.engine.ruleset import Ruleset
from card_envs.game import new_game
from card_envs.records.lines import RECORD, RESULTS, Appender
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


class Session:
    """All that can be checked is checked on making one, before the screen is taken over."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.entry = settings, games.find(settings.game)
        self.screen, self.kind = Screen(settings.ascii_only), presentation_of(settings.game)
        self.usual = games.load(settings.game)
        self.is_solo = self.usual.players == 1
        self.rng = random.Random(checked_seed(settings.seed))
        self._check_simulations()
        self.seats = settings.lineup.seats(self.usual, self.kind.is_for_company)
        self.agents = self._make_agents()
        ruleset = self._ruleset()
        _warm_up(ruleset)
        self.dialog = Dialog(self.screen, self._show(ruleset, seat_names(ruleset.players)))
        self.record = Appender(settings.record, RECORD) if settings.record else None
        self.footnotes: list[Text] = []
        self.results = self._open_results()
        self.episodes: list[Episode] = []
        self.summary_is_in_view = False

    def run(self) -> None:
        try:
            with self.screen.taken_over(), contextlib.suppress(Leaving):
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
            for table in [[place] for place in places] if self.is_solo else [list(places)]:
                self._play_episode(table, seed, intro)
                intro = None
            self.summary_is_in_view = not self.screen.redraws
            if not self.dialog.confirm(self.dialog.page("result", self._summary()), "Another game?"):
                return
            seed = self.rng.getrandbits(SEED_BITS)

    def _introduce(self) -> Scene | None:
        """Tell the rules and complete the seating. Returns the rules if they are to stand above the first question."""
        lineup, dialog = self.settings.lineup, self.dialog
        intro = dialog.rules() if self.settings.rules else None
        if intro and (not self.kind.asks_if_ready or any(seat.is_person and not seat.name for seat in self.seats)):
            dialog.pause(intro, "to start")
            intro = None
        if self.kind.is_for_company and lineup.names_nobody and lineup.players is None:
            players = seating.ask_players(dialog, self._table_sizes())
            self.seats = replace(lineup, players=players).seats(self.usual, asks_who_plays=True)
        seating.name_everyone(dialog, self.seats)
        if self.kind.is_for_company and lineup.names_nobody:
            self.agents = self._make_agents()
        return intro

    def _play_episode(self, places: Sequence[int], seed: int, intro: Scene | None) -> None:
        names, agents = [self.seats[place].name for place in places], [self.agents[place] for place in places]
        has_people = any(agent is None for agent in agents)
        game = new_game(self.entry.env_id, seed, **self._ruleset(has_people).options)
        dialog = self.dialog
        dialog.show = self._show(game.ruleset, names)
        if has_people and self.kind.asks_if_ready:
            who = "" if names == [seating.LONE_PERSON] else f", {dialog.show.names_of(range(len(names)))}"
            while not dialog.confirm(intro or dialog.page("new game", []), f"Are you ready{who}?", default=True):
                intro = dialog.page("new game", [Text("Take your time.")])
        recorder = Recorder(self.record, names) if self.record else None
        episode = Episode(dialog, game, agents, self.rng, self.settings.lineup.simulations, recorder, self._save_result)
        self.episodes.append(episode)
        episode.play()

    def _summary(self) -> Block:
        if not self.episodes:
            return []
        last = self.episodes[-1]
        if len(self.episodes) == 1:
            lines = last.show.summary(last.game, last.results)
        else:
            names = [seat.name for seat in self.seats[: len(self.episodes)]]
            lines = self._show(last.game.ruleset, names).comparison([episode.game for episode in self.episodes])
        files = [("record", self.settings.record), ("results", self.results and self._results_path)]
        notes = [Text(f"The {kind} file is {self.screen.look.safe(str(path))}", FAINT) for kind, path in files if path]
        return [*lines, *notes, *self.footnotes]

    def _ruleset(self, for_people: bool = True) -> Ruleset:
        options = (self.kind.options_for_people if for_people else {}) | self.settings.options
        return games.load(self.entry.env_id, **options | ({} if self.is_solo else {"players": len(self.seats)}))

    def _show(self, ruleset: Ruleset, names: Sequence[str]) -> Presentation:
        return self.kind(ruleset, names, self.screen.look)

    def _table_sizes(self) -> list[int]:
        sizes = []
        for players in range(1, MAX_SEATS + 1):
            with contextlib.suppress(ValueError):
                sizes.append(games.load(self.entry.env_id, **self.settings.options, players=players).players)
        return sizes

    def _make_agents(self) -> list[Any]:
        def make(seat: Seat) -> Any:
            table = new_game(self.entry.env_id, 0, **self._ruleset(for_people=not self.is_solo).options)
            return make_agent(seat.spec, table, self.rng.getrandbits(64))

        return [None if seat.is_person else make(seat) for seat in self.seats]

    def _check_simulations(self) -> None:
        if (simulations := self.settings.lineup.simulations) is None:
            return
        if self.usual.baseline not in self.usual.bots_with_effort:
            raise ValueError(f"--simulations is for an advisor, and {self.entry.name} has none")
        checks.whole("simulations", simulations, 1, self.usual.bots_with_effort[self.usual.baseline])

    @property
    def _results_path(self) -> Path:
        return self.settings.results or Path(f"{self.entry.name}-results.jsonl")

    def _open_results(self) -> Appender | None:
        if not self.kind.keeps_results:
            if self.settings.results:
                raise ValueError(f"{self.entry.name} keeps no results file; use --record")
            return None
        if self.record and self.record.path.resolve() == self._results_path.resolve():
            raise ValueError("the record and the results need a file each")
        try:
            return Appender(self._results_path, RESULTS)
        except OSError as error:
            if self.settings.results:
                raise
            # Nobody asked for this file, so a read-only folder is no reason not to play.
            self.footnotes.append(Text(f"No results file: {error.strerror}. Choose one with --results.", NOTICE))
            self.screen.say(*self.footnotes)
            return None

    def _save_result(self, result: dict[str, Any]) -> None:
        if self.results:
            self.results.append({"time": datetime.now().astimezone().isoformat(timespec="seconds"), **result})


def _warm_up(ruleset: Ruleset) -> None:
    """Run each kernel, so that any compiling is announced in plain view and no turn waits for it."""
    game = new_game(ruleset.env_id, 0, **ruleset.options)
    make_agent("random", game, 0)(game.observation(), game.action_mask())
