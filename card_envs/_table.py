"""The one driver: a batch of games, who sits in each seat, and the turns of everyone but the caller."""

import functools
import os
import traceback
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from card_envs import checks
from card_envs._util.limits import MAX_BATCH, MAX_COUNT, MAX_THREADS
from card_envs.agents import BotAgent, PolicyAgent, UserAgent
from card_envs.engine import rng
from card_envs.engine.driver import CALLER, DEAL, NOBODY, PROCEED, PYTHON, REPORT, SKIP, Array
from card_envs.engine.ruleset import Ruleset
from card_envs.game import Game

CHECKERS = ("gymnasium.utils.env_checker", "stable_baselines3.common.env_checker")
SIMULATIONS_PER_CALL = 100_000  # a kernel can't be interrupted, so slow bots get few games at a time
SMALLEST_SHARE = 256  # games; for fewer, waking a thread costs more than it saves


class Watcher(Protocol):
    """Follows the first game of a table move by move. It is shown every card."""

    def dealt(self, game: Game) -> None: ...

    def moved(self, before: Game, move: int, after: Game) -> None: ...


class Table:
    def __init__(
        self, ruleset: Ruleset, size: int, on_illegal: str = "replace", threads: int = 1, step_limit: int | None = None
    ) -> None:
        self.ruleset = ruleset
        self.size = checks.whole("the number of games in a batch", size, 1, MAX_BATCH)
        self.strict = checks.one_of("on_illegal", on_illegal, ["replace", "raise"]) == "raise"
        self.threads = min(checks.whole("threads", threads, 1, MAX_THREADS), max(self.size // SMALLEST_SHARE, 1))
        self.slots = ruleset.new_slots(self.size)
        if step_limit is not None:
            self.slots["step_limit"] = checks.whole("max_episode_steps", step_limit, 1, MAX_COUNT)
        self.reports = np.zeros(self.size, REPORT)
        self.watchers: list[Watcher] = []
        self.ready = False  # dealt, and not left halfway through a step by an agent's error
        self._warned = False
        self.seat([None] * ruleset.players)
        self.seed(None)

    def seat(self, agents: Sequence[Any], lineups: Array | None = None, heroes: Any = NOBODY) -> None:
        """Seat `agents` in that order, or in each game as its row of `lineups` lists them. None is the caller.

        A game's episode ends when its hero is out, and the hero's rewards are the ones reported.
        """
        if lineups is None:
            lineups = np.broadcast_to(np.arange(len(agents)), (self.size, len(agents)))
        self.agents = list({id(agent): agent for agent in agents}.values())  # each is asked once, for all its seats
        numbers = {id(agent): number for number, agent in enumerate(self.agents)}
        self.lineups = np.array([numbers[id(agent)] for agent in agents], np.int16)[lineups]
        takers = np.array([_taker(agent) for agent in self.agents])
        self.slots["takers"][:, : lineups.shape[1]] = takers[self.lineups, 0]
        self.slots["efforts"][:, : lineups.shape[1]] = takers[self.lineups, 1]
        self.slots["hero"] = heroes
        self._games_per_call = max(SIMULATIONS_PER_CALL // effort, 1) if (effort := takers[:, 1].max()) else self.size
        self._in_one_call = self.threads == 1 and self._games_per_call >= self.size and not self.watchers

    def seed(self, seed: int | Sequence[int | None] | Array | None, rows: Array | None = None) -> None:
        """Seed the games, or those marked in `rows`: all from one number, or each from its own."""
        streams = self.slots["game"]["streams"][:, rng.EPISODES]
        if isinstance(seed, np.ndarray) and seed.dtype == np.uint64 and seed.shape == streams.shape:
            seeds = seed
        elif checks.is_list(seed):
            each: Any = seed
            if len(each) != self.size:
                raise ValueError(f"a list of seeds needs one for each of the {self.size} games, not {len(each)}")
            pairs = zip(each, streams.tolist(), strict=True)
            seeds = np.array([old if new is None else rng.checked_seed(new) for new, old in pairs], np.uint64)
        else:
            seeds = rng.spread(rng.checked_seed(seed), self.size)
        np.copyto(streams, seeds, where=True if rows is None else rows)
        if rows is None or rows.all():
            for number, agent in enumerate(self.agents):
                if isinstance(agent, UserAgent):
                    agent.rebuild(int(rng.spread(int(seeds[0]), 1, first=MAX_BATCH + number)[0]))

    def watch(self, watcher: Watcher) -> None:
        self.watchers.append(watcher)
        self._in_one_call = False
        self.slots["watched"][0] = True

    def game(self, row: int = 0) -> Game:
        """A copy of one game."""
        return Game.from_slot(self.ruleset, self.slots[row : row + 1].view(np.uint8).tobytes())

    def masks(self) -> Array:
        return self.slots["mask"][:, : self.ruleset.action_count].copy()

    def new_outputs(self) -> tuple[Array, Array]:
        return (
            np.empty((self.size, self.ruleset.layout.size), np.float32),
            np.empty((self.size, self.ruleset.action_count), np.int8),
        )

    def orders_from(self, actions: Any, rows: Any = slice(None), who: str = "actions") -> Array:
        """A checked copy of the actions for the games in `rows`."""
        given, expected = np.asarray(actions), self.reports[rows].shape
        if given.shape != expected or given.dtype.kind not in "iu":
            raise ValueError(
                f"{who} must be whole numbers of shape {expected}, not {given.dtype} of shape {given.shape}"
            )
        orders = given.astype(np.int64)
        if orders.view(np.uint64).max() >= self.ruleset.action_count:  # a negative number reads as a huge one
            wrong = given[orders.view(np.uint64).argmax()]
            raise ValueError(f"{who} must be from 0 to {self.ruleset.action_count - 1}, not {wrong}")
        return orders

    def deal(self, setup: Mapping[str, Any] | None, outputs: tuple[Array, Array], rows: Array | None = None) -> None:
        """Start a new episode in every game, or in those marked in `rows`."""
        for name, value in self.ruleset.staged(setup).items():
            self.slots["game"][name][slice(None) if rows is None else rows] = value
        self.run(np.full(self.size, DEAL) if rows is None else np.where(rows, DEAL, SKIP), *outputs)
        self.ready = True

    def run(self, orders: Array, observations: Array, masks: Array) -> None:
        """Carry out the orders, then play on until each game is over or waits for the caller. See `reports` after."""
        if self.strict:
            self._refuse_illegal(orders)
        if self._in_one_call:  # as `_advance` would; a single game feels every call
            pending = self._kernel(orders, observations, masks, self.reports)
        else:
            pending = self._advance(orders, observations, masks)
        if pending:
            self.ready = False
            self._play_on(observations, masks, orders != SKIP)
            self.ready = True

    def warn_of_illegal_action(self) -> None:
        if not self._warned and not _is_being_checked():
            self._warned = True
            warnings.warn(
                "a masked-out action was replaced by a passive move; use the action mask, or pass on_illegal='raise'",
                stacklevel=3,
            )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_kernel"}

    @functools.cached_property
    def _kernel(self) -> Callable[..., int]:
        return functools.partial(self.ruleset.kernels.run, self.slots, self.ruleset.tables)

    def _refuse_illegal(self, orders: Array) -> None:
        rows = np.flatnonzero((orders >= 0) & (orders < self.ruleset.action_count))
        for row in rows[self.slots["mask"][rows, orders[rows]] == 0][:1]:
            legal = np.flatnonzero(self.slots["mask"][row]).tolist()
            raise ValueError(f"action {orders[row]} is illegal in game {row}; the mask allows {legal}")

    def _advance(self, orders: Array, observations: Array, masks: Array) -> int:
        run, tables = self.ruleset.kernels.run, self.ruleset.tables

        def advance(first: int, end: int) -> int:
            parts = (
                slice(row, min(row + self._games_per_call, end)) for row in range(first, end, self._games_per_call)
            )
            return sum(
                run(self.slots[rows], tables, orders[rows], observations[rows], masks[rows], self.reports[rows])
                for rows in parts
            )

        before = self.game() if self.watchers and orders[0] not in (DEAL, SKIP) else None
        bounds = [self.size * share // self.threads for share in range(self.threads + 1)]
        mine, *theirs = pairwise(bounds)
        helpers = [_thread_pool(os.getpid()).submit(advance, *share) for share in theirs]
        try:
            pending = advance(*mine)
        finally:
            if helpers:
                wait(helpers)
        for watcher in self.watchers:
            if orders[0] == DEAL:
                watcher.dealt(self.game())
            elif before and not before.done:
                watcher.moved(before, int(self.slots["last_move"][0]), self.game())
        return pending + sum(helper.result() for helper in helpers)

    def _play_on(self, observations: Array, masks: Array, ordered: Array) -> None:
        reports = self.reports
        illegal = reports["illegal"].copy()  # the caller's, which the turns to come would overwrite
        queued: dict[int, list[int]] = {}
        while len(rows := np.flatnonzero(reports["pending"] & ordered)):
            orders = np.full(self.size, SKIP)
            numbers = self.lineups[rows, reports["seat"][rows]]
            for number in np.flatnonzero(np.bincount(numbers)):
                theirs = rows[numbers == number]
                orders[theirs] = self._ask(self.agents[number], theirs, observations, masks, queued)
            if self.strict:
                self._refuse_illegal(orders)
            self._advance(orders, observations, masks)
            if reports["illegal"][rows].any():
                self.warn_of_illegal_action()
        reports["illegal"] = illegal

    def _ask(self, agent: Any, rows: Array, observations: Array, masks: Array, queued: dict[int, list[int]]) -> Any:
        if isinstance(agent, BotAgent):  # it stopped for a watcher
            return PROCEED
        if isinstance(agent, PolicyAgent):
            seen = self.ruleset.translate(observations.take(rows, axis=0), agent.ruleset.options)
            return agent.act_with(seen, masks.take(rows, axis=0), self.reports["luck"][rows])
        if not hasattr(agent, "choose"):
            return self.orders_from(agent(observations[rows], masks[rows]), rows, "an agent's actions")
        for row in rows.tolist():
            if not queued.get(row):
                game = self.game(row)
                seed = int(self.reports["luck"][row] * 2**53)
                queued[row] = game.read(agent.choose(game.resample(game.seat, seed)))
        return [queued[row].pop(0) for row in rows.tolist()]


def _is_being_checked() -> bool:
    """Whether a `check_env` is the caller. Those ignore masks by design, so a warning would point at nobody's fault."""
    return any(frame.f_globals.get("__name__") in CHECKERS for frame, _ in traceback.walk_stack(None))


def _taker(agent: Any) -> tuple[int, int]:
    return agent.bot if isinstance(agent, BotAgent) else (CALLER if agent is None else PYTHON, 0)


@functools.cache
def _thread_pool(process: int) -> ThreadPoolExecutor:
    """One for each process: a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(MAX_THREADS, "card-envs")
