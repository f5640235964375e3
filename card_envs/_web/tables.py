"""The tables that are open. Any unfinished match of the record is opened when it is asked for."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any

from starlette.exceptions import HTTPException

from card_envs import checks
from card_envs._play import coach
from card_envs._play.keeper import match_key
from card_envs._play.plan import Plan, Settings
from card_envs._play.resume import find_match
from card_envs._play.seating import Lineup, name_agents
from card_envs._web.limits import MAX_TABLES
from card_envs._web.lobby import Lobby, checked_options
from card_envs._web.reviews import COACH
from card_envs._web.table import Table

Shown = dict[str, Any]


class Tables:
    def __init__(self, lobby: Lobby, on_game: Callable[[str], None] = lambda game: None) -> None:
        """`on_game` is told the game of each table that is about to open."""
        self.lobby, self.open = lobby, dict[str, Table]()  # the idlest first
        self._lock, self._on_game = threading.RLock(), on_game

    def new(self, game: Any, seats: Any, options: Any = None, seed: Any = None) -> Shown:
        return self._start(self.lobby.settings(game, seats, options, seed)).show()

    def show(self, key: Any) -> Shown:
        with self._held(key) as table:
            return table.show()

    def move(self, key: Any, moment: Any, move: Any, sure: Any = False) -> Shown:
        with self._held(key, str(moment)) as table:
            return table.move(checks.text("a move", move), checks.flag("sure", sure))

    def next(self, key: Any, moment: Any) -> Shown:
        with self._held(key, str(moment)) as table:
            table.next()
            return table.show()

    def again(self, key: Any, moment: Any, options: Any = None) -> Shown:
        """A new game for the same players, with these options changed."""
        with self._held(key, str(moment)) as table:
            plan = table.plan
        seats, people = [seat.spec for seat in plan.seats], [seat.name for seat in plan.seats if seat.is_person]
        lineup = Lineup(people, seats[bool(people) :] or None, len(seats), watch=not people, named=self.lobby.agents)
        options = plan.options | checked_options(plan.game, options)
        shown = self._start(Settings(plan.game, lineup, options, record=self.lobby.record)).show()
        self.leave(key)
        return shown

    def hint(self, key: Any, moment: Any) -> Any:
        with self._held(key, str(moment)) as table:
            if table.stage != "turn":
                raise ValueError("hints are for a move, and there is none to make now")
            game, specs = table.match.game, table.match.specs
        with COACH:  # the table is free meanwhile
            return coach.hint(game, specs)

    def leave(self, key: Any) -> None:
        """So that a console may take the match up."""
        with self._lock:
            table = self.open.pop(checks.text("a match", key), None)
            if table:
                with table.lock:
                    table.close()

    def close(self) -> None:
        for table in self.open.values():
            table.close()

    def _start(self, settings: Settings) -> Table:
        self._on_game(settings.game)
        with self._lock, contextlib.ExitStack() as undo:
            plan = undo.enter_context(contextlib.closing(Plan(settings)))
            name_agents(plan.seats, plan.usual)
            if settings.seed is not None:
                self.leave(match_key(settings.game, settings.seed))
            table = Table(plan)
            undo.pop_all()
            self.open[table.key] = table
            if len(self.open) > MAX_TABLES:
                self.leave(next(iter(self.open)))
            return table

    @contextlib.contextmanager
    def _held(self, key: Any, moment: str | None = None) -> Iterator[Table]:
        with self._lock:
            if checks.text("a match", key) not in self.open:
                game, lineup = find_match(self.lobby.record, key).game, Lineup(named=self.lobby.agents)
                self._start(Settings(game, lineup, {}, record=self.lobby.record, resume=key))
            table = self.open[key] = self.open.pop(key)
        with table.lock:
            if moment not in (None, table.moment) or table.is_closed:
                raise HTTPException(409, "the game has moved on since, so that click did nothing")
            yield table
            if table.stage == "over":
                table.plan.close()  # the table stays, for its result
