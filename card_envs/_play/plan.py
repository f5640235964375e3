"""From what people ask for to a match: the options, the seats and their agents."""

import contextlib
import random
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from card_envs import checks, games
from card_envs._display.look import Look
from card_envs._play import levels
from card_envs._play.keeper import Keeper, match_key
from card_envs._play.match import Match
from card_envs._play.recorded_seats import recorded_specs
from card_envs._play.resume import Resumed, check_options, reopened, reseated
from card_envs._play.seating import Lineup
from card_envs._story import presentation_of
from card_envs._util.limits import MAX_SEATS
from card_envs.engine.rng import checked_seed
from card_envs.engine.ruleset import Ruleset
from card_envs.game import new_game

SEED_BITS = 53  # what every reader of JSON keeps exactly


@dataclass(frozen=True)
class Settings:
    game: str
    lineup: Lineup
    options: dict[str, Any]
    seed: int | None = None
    record: Path | None = None
    resume: str | None = None
    """The key of a match in the record."""


class Plan:
    """Making one checks the settings. What they leave open has a default until the console has asked.

    It holds its match in the record until it is closed.
    """

    def __init__(self, settings: Settings, on_terminal: bool = False) -> None:
        self.game, self.lineup, self.kind = settings.game, settings.lineup, presentation_of(settings.game)
        self.record, self.rng = settings.record, random.Random(checked_seed(settings.seed))
        self.options, self._seed = dict(settings.options), settings.seed
        self.keeper: Keeper | None = None
        self.earlier: Resumed | None = None
        with contextlib.ExitStack() as undo:
            undo.callback(self.close)
            if settings.record and settings.resume:
                self.keeper = Keeper(settings.record, settings.resume)
                self.earlier = reopened(settings.record, settings.resume)
                check_options(self.earlier.first.start.ruleset, self.options)
                self.options = dict(self.earlier.options)
            self._seat(on_terminal)
            undo.pop_all()

    def _seat(self, on_terminal: bool) -> None:
        self.asks_episode = on_terminal and bool(self.kind.episodes) and "episode" not in self.options
        self.asks_who_plays = self.kind.is_for_company and self.lineup.names_nobody and not self.earlier
        if self.asks_episode:
            self.options["episode"] = next(iter(self.kind.episodes))
        self.is_solo = games.load(self.game).players == 1
        self.usual = games.load(self.game, **self.options if self.is_solo else {})  # until the seats are counted
        self._check_simulations()
        if self.earlier:
            self.seats = reseated(self.earlier.seats, self.earlier.first.start.ruleset, self.lineup)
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

    def make_agents(self) -> None:
        table = new_game(self.game, 0, **self.ruleset(has_people=False).options)
        specs = [self.lineup.named.get(seat.spec, seat.spec) for seat in self.seats]
        self.agents = [
            None if seat.is_person else levels.make_opponent(spec, table.clone(), self.rng.getrandbits(64))
            for seat, spec in zip(self.seats, specs, strict=True)
        ]

    def deal(self, look: Look) -> list[Match]:
        """The next game: one match, or where it is played alone one for each seat, all with the same cards."""
        seed = self.rng.getrandbits(SEED_BITS) if self._seed is None else self._seed
        earlier, self.earlier, self._seed = self.earlier, None, None
        if earlier:
            seed = earlier.first.start.seed
        elif self.record:
            self.close()
            self.keeper = Keeper(self.record, match_key(self.game, seed))
        tables = [[place] for place in range(len(self.seats))] if self.is_solo else [list(range(len(self.seats)))]
        matches = [self._match(places, seed, look, earlier) for places in tables]
        for match, following in pairwise(matches):
            match.then = following
        next(match for match in matches if not match.game.done).keep()
        return matches

    def close(self) -> None:
        if self.keeper:
            self.keeper.close()

    def _match(self, places: list[int], seed: int, look: Look, earlier: Resumed | None) -> Match:
        seats, agents = [self.seats[place] for place in places], [self.agents[place] for place in places]
        goes_on = earlier if earlier and places[0] == len(earlier.episodes) - 1 else None
        ruleset = goes_on.first.start.ruleset if goes_on else self.ruleset(any(seat.is_person for seat in seats))
        setup = earlier.first.fields["setup"] if earlier else {}
        game = new_game(self.game, seed, setup=setup, **ruleset.options)
        show = self.kind(ruleset, [seat.name for seat in seats], look)
        match = Match(game, seats, agents, show, self.rng, self.keeper, setup)
        if len(seats) < len(self.seats):
            names, specs = [seat.name for seat in self.seats], recorded_specs(self.seats, ruleset)
            match.party = {"names": names, "agents": specs, "options": self.options, "place": places[0]}
        if earlier and places[0] < len(earlier.episodes):
            match.go_on(earlier.episodes[places[0]], goes_on.steps if goes_on else ())
        return match

    def _check_simulations(self) -> None:
        if self.lineup.simulations is None:
            return
        if not (most := self.usual.bots_with_effort.get(self.usual.baseline)):
            raise ValueError(f"--simulations is for an advisor, and {games.find(self.game).name} has none")
        checks.whole("simulations", self.lineup.simulations, 1, most)


def table_sizes(game: str, options: dict[str, Any]) -> list[int]:
    sizes = []
    for players in range(1, MAX_SEATS + 1):
        with contextlib.suppress(ValueError):
            sizes.append(games.load(game, **options, players=players).players)
    return sizes
