"""What can be played, and from a person's choices to the settings of a match."""

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from card_envs import checks, games
from card_envs._display.look import Look
from card_envs._display.presentation import Choice
from card_envs._play import levels
from card_envs._play.plan import Settings, table_sizes
from card_envs._play.resume import unfinished
from card_envs._play.seating import Lineup
from card_envs._story import presentation_of
from card_envs._util.defaults import YOU, seat_names
from card_envs._util.limits import MAX_SEATS
from card_envs.agents import PERSON, is_built_in, is_solvable, make_agent
from card_envs.engine.ruleset import Ruleset
from card_envs.records.lines import RECORD, Appender

LISTED = 4  # unfinished matches


class Lobby:
    def __init__(self, record: Path, agents: Mapping[str, str]) -> None:
        """`agents` has specs by name. They are all the files and modules that a request can have loaded."""
        self.agents = dict(agents)
        self._games_of = {name: _games_that_seat(name, spec) for name, spec in agents.items()}
        self.record = Appender(record, RECORD).path
        if not self.record.is_file():
            raise ValueError(f"the record must be a file, and {record} is not")

    def describe(self) -> dict[str, Any]:
        Appender(self.record, RECORD)  # it may have been deleted
        recent = [match for match in unfinished(self.record) if match.time][:LISTED]
        listed = [{"key": each.key, "game": each.game, "names": each.names, "deals": each.deals} for each in recent]
        return {"games": self.list_games(), "levels": levels.LEVELS, "unfinished": listed, "record": str(self.record)}

    def settings(self, game: Any, seats: Any, options: Any, seed: Any) -> Settings:
        """Each of `seats` has `who`: "human", a level or an agent's name. A person may have a `name`."""
        ruleset = games.load(game)
        checks.whole("the number of seats", len(seats) if checks.is_list(seats) else seats, 1, MAX_SEATS)
        seats = [checks.known_keys("key", seat, ["who", "name"]) for seat in checks.as_list(seats)]
        choices = [PERSON, *levels.LEVELS, *self._agents_for(ruleset)]
        whos = [checks.one_of("a player", seat.get("who"), choices) for seat in seats]
        people = [seat for seat in seats if seat["who"] == PERSON]
        names = [
            checks.text("a name", seat.get("name", "")).strip() or (f"Player {number}" if people[1:] else YOU)
            for number, seat in enumerate(people, start=1)
        ]
        if people:
            whos.remove(PERSON)  # the first person takes the first seat
        specs = [
            levels.specs(who, ruleset, place + 1)[-1] if who in levels.LEVELS else who for place, who in enumerate(whos)
        ]
        lineup = Lineup(names, specs or None, len(seats), watch=not people, named=self.agents)
        return Settings(game, lineup, checked_options(game, options), seed, self.record)

    def _agents_for(self, ruleset: Ruleset) -> list[str]:
        own = [name for name, fitting in self._games_of.items() if ruleset.env_id in fitting]
        return [*own, *(bot for bot in ruleset.bots if bot not in levels.LEVELS), "random"]

    def list_games(self) -> list[dict[str, Any]]:
        return [self._game(ruleset) for ruleset in _rulesets()]

    def _game(self, ruleset: Ruleset) -> dict[str, Any]:
        name, kind = games.find(ruleset.env_id).name, presentation_of(ruleset.env_id)
        show = kind(ruleset, seat_names(ruleset.players), Look())
        choices = [choice._asdict() | {"usual": ruleset.defaults[choice.option]} for choice in kind.choices]
        if episodes := {offer.name.capitalize(): episode for episode, offer in kind.episodes.items()}:
            choices.insert(0, Choice("episode", "Game", episodes)._asdict() | {"usual": next(iter(kind.episodes))})
        return {
            "name": name,
            "title": show.title,
            "about": show.about,
            "can_solve": is_solvable(ruleset),
            "deal_word": kind.deal_word,
            "players": ruleset.players,
            "sizes": table_sizes(name, {}) if ruleset.players > 1 else list(range(1, MAX_SEATS + 1)),
            "agents": self._agents_for(ruleset),
            "choices": [choice | {"values": list(choice["values"].items())} for choice in choices],
        }


def checked_options(game: Any, options: Any) -> dict[str, Any]:
    return checks.known_keys("option", options or {}, games.load(game).defaults)


def _rulesets() -> list[Ruleset]:
    rulesets = []
    for entry in games.GAMES:
        with contextlib.suppress(ValueError):  # one broken package mustn't take the other games with it
            rulesets.append(games.load(entry.name))
    return rulesets


def _games_that_seat(name: str, spec: str) -> list[str]:
    if not re.fullmatch(r"\w[\w-]{0,29}", name):
        raise ValueError(f"an agent's name must be one word of at most 30 letters, not {checks.brief(name)}")
    if spec == PERSON:
        raise ValueError("people take their seats on the page; --agent is for programs")
    fitting, errors = [], []
    for ruleset in _rulesets():
        if name in levels.LEVELS or is_built_in(name, ruleset):
            raise ValueError(f"the name {name} is taken by a level or a built-in agent")
        choices = presentation_of(ruleset.env_id).choices
        variants = [games.load(ruleset.env_id, **{each.option: v}) for each in choices for v in each.values.values()]
        for variant in {each.observation_version: each for each in [*variants, ruleset]}.values():
            try:
                make_agent(spec, SimpleNamespace(ruleset=variant), 0)
                fitting.append(ruleset.env_id)
            except Exception as error:  # an agent for one game may fail in any way at another
                errors.append(error)
    if not fitting:
        raise errors[0]
    return fitting
