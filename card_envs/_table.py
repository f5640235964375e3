"""A batch of games, who sits in each seat, and the turns of everyone but the caller."""

import traceback
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from card_envs import checks
from card_envs._util.limits import MAX_BATCH, MAX_COUNT, MAX_THREADS
from card_envs.agents import BotAgent, GameAgent, PolicyAgent, Seated, UserAgent
from card_envs.engine import rng
from card_envs.engine._cpu import CpuBackend
from card_envs.engine.driver import CALLER, DEAL, NOBODY, PROCEED, PYTHON, SKIP, Array
from card_envs.engine.ruleset import Ruleset
from card_envs.game import Game

CHECKERS = ("gymnasium.utils.env_checker", "stable_baselines3.common.env_checker")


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
        self._backend = CpuBackend(ruleset, self.size, checks.whole("threads", threads, 1, MAX_THREADS))
        if step_limit is not None:
            self._backend.slots["step_limit"] = checks.whole("max_episode_steps", step_limit, 1, MAX_COUNT)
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
        distinct = {id(agent): agent for agent in agents}  # each is asked once, for all its seats
        self._seated = [Seated(agent) for agent in distinct.values()]
        self._lineups = np.array([list(distinct).index(id(agent)) for agent in agents], np.int16)[lineups]
        takers = np.array([_taker(agent) for agent in distinct.values()])
        self._backend.seat(takers[self._lineups, 0], takers[self._lineups, 1], heroes)

    def mix(self, variants: Sequence[Ruleset]) -> None:
        """Let the games take their options from `variants` in turn."""
        for number, variant in enumerate(variants):
            self._backend.write({"players": variant.players, **variant.option_fields()}, np.s_[number :: len(variants)])

    def seed(self, seed: int | Sequence[int | None] | Array | None, rows: Array | None = None) -> None:
        """Seed the games, or those marked in `rows`: all from one number, or each from its own."""
        streams = self._backend.column("streams")[:, rng.EPISODES]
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
            for number, seated in enumerate(self._seated):
                if isinstance(seated.agent, UserAgent):
                    seated.agent.rebuild(int(rng.spread(int(seeds[0]), 1, first=MAX_BATCH + number)[0]))

    def watch(self, watcher: Watcher) -> None:
        self.watchers.append(watcher)
        self._backend.slots["watched"][0] = True

    def game(self, row: int = 0) -> Game:
        """A copy of one game."""
        return Game.from_slot(self.ruleset, self._backend.slots[row : row + 1].view(np.uint8).tobytes())

    def state(self, name: str) -> Array:
        """A copy of one field of every game's state."""
        return self._backend.column(name).copy()

    def masks(self) -> Array:
        """All zeros until a game has been dealt."""
        return self._backend.slots["mask"][:, : self.ruleset.action_count].copy()

    def observations(self, seat: int) -> Array:
        return self._backend.look(seat)

    def seats(self) -> Array:
        """Whose observations and masks the last run wrote."""
        return self._backend.reports["seat"].astype(np.int64)

    def results(self) -> tuple[Array, Array, Array, Array]:
        """Of each game's last step: the hero's reward, terminated, truncated, and whether the action was illegal."""
        reports = self._backend.reports
        return tuple(reports[name].copy() for name in ("reward", "terminated", "truncated", "illegal"))

    def result(self) -> Any:
        """The `results` of the first game, as plain values."""
        return self._backend.reports.item(0)[:4]

    def collect_rewards(self) -> Array:
        """What each seat has been paid since the last call, for a table without heroes."""
        rewards = self.state("unpaid")[:, : self.ruleset.players]
        self._backend.write({"unpaid": 0})
        return rewards

    def new_outputs(self) -> tuple[Array, Array]:
        return self._backend.new_outputs()

    def orders_from(self, actions: Any, count: int | None = None, who: str = "actions") -> Array:
        """A checked copy of the actions for every game, or for `count` of them."""
        given, expected = np.asarray(actions), (count or self.size,)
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
        self._backend.write(self.ruleset.staged(setup), slice(None) if rows is None else rows)
        self.run(np.full(self.size, DEAL) if rows is None else np.where(rows, DEAL, SKIP), *outputs)
        self.ready = True

    def run(self, orders: Array, observations: Array, masks: Array) -> None:
        """Carry out the orders, then play on until each game is over or waits for the caller. See `results` after."""
        if self.strict:
            self._refuse_illegal(orders)
        if (self._advance_watched if self.watchers else self._backend.run)(orders, observations, masks):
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

    def _refuse_illegal(self, orders: Array) -> None:
        masks, rows = self.masks(), np.flatnonzero((orders >= 0) & (orders < self.ruleset.action_count))
        for row in rows[masks[rows, orders[rows]] == 0][:1]:
            legal = np.flatnonzero(masks[row]).tolist()
            raise ValueError(f"action {orders[row]} is illegal in game {row}; the mask allows {legal}")

    def _advance_watched(self, orders: Array, observations: Array, masks: Array) -> int:
        before = self.game() if orders[0] not in (DEAL, SKIP) else None
        pending = self._backend.run(orders, observations, masks)
        for watcher in self.watchers:
            if orders[0] == DEAL:
                watcher.dealt(self.game())
            elif before and not before.done:
                watcher.moved(before, int(self._backend.slots["last_move"][0]), self.game())
        return pending

    def _play_on(self, observations: Array, masks: Array, ordered: Array) -> None:
        reports = self._backend.reports
        illegal = reports["illegal"].copy()  # the caller's, which the turns to come would overwrite
        queued: dict[int, list[int]] = {}
        while len(rows := np.flatnonzero(reports["pending"] & ordered)):
            orders = np.full(self.size, SKIP)
            numbers = self._lineups[rows, reports["seat"][rows]]
            for number in np.flatnonzero(np.bincount(numbers)):
                theirs = rows[numbers == number]
                orders[theirs] = self._ask(self._seated[number], theirs, observations, masks, queued)
            if self.strict:
                self._refuse_illegal(orders)
            (self._advance_watched if self.watchers else self._backend.run)(orders, observations, masks)
            if reports["illegal"][rows].any():
                self.warn_of_illegal_action()
        reports["illegal"] = illegal

    def _ask(self, seated: Seated, rows: Array, observations: Array, masks: Array, queued: dict[int, list[int]]) -> Any:
        agent, uniforms = seated.agent, self._backend.reports["uniform"]
        if isinstance(agent, BotAgent):  # it stopped for a watcher
            return PROCEED
        if isinstance(agent, PolicyAgent):
            seen = self.ruleset.translate(observations.take(rows, axis=0), agent.ruleset.options)
            return agent.act_with(seen, masks.take(rows, axis=0), uniforms[rows])
        if seated.kind is not GameAgent:
            return self.orders_from(seated.actions(observations[rows], masks[rows]), len(rows), "an agent's actions")
        for row in rows.tolist():
            if not queued.get(row):
                game = self.game(row)
                queued[row] = game.read(seated.move(game, int(uniforms[row] * 2**53)))
        return [queued[row].pop(0) for row in rows.tolist()]


def _is_being_checked() -> bool:
    """Whether a `check_env` is the caller. Those ignore masks by design, so a warning would point at nobody's fault."""
    return any(frame.f_globals.get("__name__") in CHECKERS for frame, _ in traceback.walk_stack(None))


def _taker(agent: Any) -> tuple[int, int]:
    return agent.bot if isinstance(agent, BotAgent) else (CALLER if agent is None else PYTHON, 0)
