"""From the command line to a table: the options, the seats and their agents."""

import contextlib
import random
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from card_envs import checks, games
from card_envs._play import levels, resume
from card_envs._play.seating import Lineup
from card_envs._story import presentation_of
from card_envs._util.limits import MAX_SEATS
from card_envs.engine.rng import checked_seed
from card_envs.engine.ruleset import Ruleset
from card_envs.game import new_game


@dataclass(frozen=True)
class Settings:
    game: str
    lineup: Lineup
    options: dict[str, Any]
    seed: int | None
    record: Path | None
    results: Path | None
    rules: bool
    ascii_only: bool
    resume: bool
    pace: float


class Plan:
    """Making one checks the settings. What they leave open has a default until the session has asked."""

    def __init__(self, settings: Settings, on_terminal: bool) -> None:
        self.game, self.lineup, self.kind = settings.game, settings.lineup, presentation_of(settings.game)
        self.rng = random.Random(checked_seed(settings.seed))
        self.earlier = resume.unfinished_match(settings.record, self.game, settings.options) if settings.resume else []
        self.options = dict(self.earlier[-1].fields["options"] if self.earlier else settings.options)
        self.asks_episode = on_terminal and bool(self.kind.episodes) and "episode" not in self.options
        self.asks_who_plays = self.kind.is_for_company and self.lineup.names_nobody and not self.earlier
        if self.asks_episode:
            self.options["episode"] = next(iter(self.kind.episodes))
        self.is_solo = games.load(self.game).players == 1
        self.usual = games.load(self.game, **self.options if self.is_solo else {})  # until the seats are counted
        self._check_simulations()
        if self.earlier:
            self.seats = resume.reseated(self.earlier[-1], self.lineup)
        else:
            self.seats = self.lineup.seats(self.usual, self.asks_who_plays)
        self.make_agents()

    def ruleset(self, has_people: bool = True) -> Ruleset:
        """An agent that plays alone keeps the limits that people are spared."""
        options = dict(self.kind.options_for_people if has_people or not self.is_solo else {})
        if offer := self.kind.episodes.get(str(self.options.get("episode")).lower()):
            options |= offer.options
        return games.load(self.game, **options | self.options | ({} if self.is_solo else {"players": len(self.seats)}))

    def change(self, options: dict[str, Any]) -> None:
        self.options |= options
        self.make_agents()

    def resize(self, players: int) -> None:
        self.seats = replace(self.lineup, players=players).seats(self.usual, self.asks_who_plays)

    def table_sizes(self) -> list[int]:
        sizes = []
        for players in range(1, MAX_SEATS + 1):
            with contextlib.suppress(ValueError):
                sizes.append(games.load(self.game, **self.options, players=players).players)
        return sizes

    def make_agents(self) -> None:
        table = new_game(self.game, 0, **self.ruleset(has_people=False).options)
        self.agents = [
            None if seat.is_person else levels.make_opponent(seat.spec, table.clone(), self.rng.getrandbits(64))
            for seat in self.seats
        ]

    def _check_simulations(self) -> None:
        if self.lineup.simulations is None:
            return
        if not (most := self.usual.bots_with_effort.get(self.usual.baseline)):
            raise ValueError(f"--simulations is for an advisor, and {games.find(self.game).name} has none")
        checks.whole("simulations", self.lineup.simulations, 1, most)
