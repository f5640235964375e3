"""A batch of games, who sits in each seat, and the turns of everyone but the caller."""

import functools
import itertools
import threading
import warnings
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import gymnasium as gym
import numpy as np

from card_envs import checks
from card_envs._history import Past
from card_envs._seats import Seats
from card_envs._util.checkers import is_being_checked
from card_envs._util.limits import MAX_BATCH, MAX_COUNT, MAX_GPU_WIDTH, MAX_SEATS, MAX_THREADS
from card_envs._util.words import each_of
from card_envs.agents import BotAgent, GameAgent, MemoryAgent, PolicyAgent, Seated, UserAgent
from card_envs.engine import rng
from card_envs.engine._devices import backend_on
from card_envs.engine._network import Networks
from card_envs.engine._orders import checked_actions
from card_envs.engine.driver import CALLER, DEAL, NETWORK, NOBODY, PASSIVE, PROCEED, PYTHON, REPORT_RESULTS, SKIP
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset
from card_envs.game import Game

Follower = Callable[[Array, Array, Array, Array], None]
"""(rows, states before, moves, states after), for the games in which a move has just been made."""

_REMEMBERED: "weakref.WeakValueDictionary[int, Table]" = weakref.WeakValueDictionary()


class Watcher(Protocol):
    """Follows the first game of a table move by move. It is shown every card."""

    def dealt(self, game: Game) -> None: ...

    def moved(self, before: Game, move: int, after: Game) -> None: ...


class Table:
    def __init__(
        self,
        ruleset: Ruleset,
        size: int,
        on_illegal: str = "replace",
        threads: int = 1,
        step_limit: int | None = None,
        setup: Mapping[str, Any] | None = None,
        device: Any = None,
    ) -> None:
        """With a `device`, arrays go in and out as torch tensors on it, but those of `seat`, `seed` and `load`."""
        self.ruleset = ruleset
        self.size = checks.whole("the number of games in a batch", size, 1, MAX_BATCH)
        self.strict = checks.one_of("on_illegal", on_illegal, ["replace", "raise"]) == "raise"
        self._backend = backend_on(device, ruleset, self.size, checks.whole("threads", threads, 1, MAX_THREADS))
        self.device, self.is_gpu = self._backend.device, self._backend.is_gpu
        if step_limit is not None:
            self._backend.slots["step_limit"] = checks.whole("max_episode_steps", step_limit, 1, MAX_COUNT)
        self._staged = ruleset.staged(setup)
        self.setup = dict(setup or {})
        """For every episode."""
        self.replaced = np.zeros((self.size, MAX_SEATS), np.int64)
        """In each game and seat: how many of the seated agents' moves have been illegal."""
        self.watchers: list[Watcher] = []
        self.ready = False  # dealt, and not left halfway through a step by an error
        self.runs = 0
        self._followers: list[Follower] = []
        self._pasts: dict[int, tuple[bytes, list[int], Past]] = {}
        self._variants, self._most_players = [ruleset], ruleset.players
        self._first_id = 0
        self._warned = False
        self.seat([None] * ruleset.players)
        self.seed(None)

    @property
    def xp(self) -> Any:
        """The library of the caller's arrays: NumPy or torch."""
        return self._backend.xp

    def seat(self, agents: Sequence[Any], lineups: Array | None = None, heroes: Any = NOBODY) -> None:
        """Seat `agents` in that order, or in each game as its row of `lineups` lists them. None is the caller.

        An agent may be a `Pool`. A game's episode ends when its hero is out, whose rewards are the ones reported.
        """
        if lineups is None:
            lineups = np.broadcast_to(np.arange(len(agents)), (self.size, len(agents)))
        networks: list[Networks] = []
        self._seats = seats = Seats(agents, lineups)
        self._takers = np.array([self._taker(seated.agent, networks) for seated in seats.distinct])
        if seats.pools:
            self._refuse_on_gpu("a pool of opponents")
        self._backend.seat(
            self._takers[seats.numbers, 0], self._takers[seats.numbers, 1], heroes, networks, self._takers
        )
        if seats.has_learners:
            self._backend.slots["watched"] = True
        kinds = {seated.kind for seated in seats.distinct}
        if self.size == 1 or GameAgent in kinds:  # only these hand out games whose history someone may ask for
            self._backend.keep_journals()
        if MemoryAgent in kinds and self not in _REMEMBERED.values():  # tables may share an agent, but never an id
            number = next(number for number in itertools.count() if number not in _REMEMBERED)
            _REMEMBERED[number], self._first_id = self, number * MAX_BATCH * MAX_SEATS

    def seated(self, specs: Sequence[Any], row: int = 0) -> list[Any]:
        """The `specs` of the agents that were seated, with each pool's replaced by the one that plays this episode."""
        self.check_dealt()
        seats = self._seats
        return [[*spec][seats.drawn[row, place]] if place in seats.pools else spec for place, spec in enumerate(specs)]

    def mix(self, variants: Sequence[Ruleset]) -> None:
        """Let the games take their options from `variants` in turn."""
        self._variants, self._most_players = list(variants), max(variant.players for variant in variants)
        for number, variant in enumerate(variants):
            self._backend.write(variant.settled_fields(), np.s_[number :: len(variants)])

    def load(self, states: Array) -> None:
        """Put a state in each game. The next orders must be legal moves, and needn't be actions."""
        self._backend.load(states)
        self._seats.forget_episodes()
        self.ready = True

    def seed(self, seed: int | Sequence[int | None] | Array | None, rows: Array | None = None) -> None:
        """Seed the games, or those marked in `rows`: all from one number, or each from its own."""
        all_streams = self._backend.on_host(self._backend.column("streams"))
        streams, rows = all_streams[:, rng.EPISODES], rows if rows is None else self._on_host(rows)
        if isinstance(seed, np.ndarray) and seed.dtype == np.uint64 and seed.shape == streams.shape:
            seeds = seed
        elif checks.is_list(seed) or isinstance(seed, range):
            each: Any = seed
            if len(each) != self.size:
                raise ValueError(f"a list of seeds needs one for {each_of(self.size, 'game')}, not {len(each)}")
            pairs = zip(each, streams.tolist(), strict=True)
            seeds = np.array([old if new is None else rng.checked_seed(new) for new, old in pairs], np.uint64)
        else:
            seeds = rng.spread(rng.checked_seed(seed), self.size)
        np.copyto(streams, seeds, where=True if rows is None else rows)
        if self.is_gpu:
            self._backend.write({"streams": all_streams})
        if rows is None or rows.all():
            for number, seated in enumerate(self._seats.distinct):
                if isinstance(seated.agent, UserAgent):
                    seated.agent.rebuild(int(rng.spread(int(seeds[0]), 1, first=MAX_BATCH + number)[0]))

    def watch(self, watcher: Watcher) -> None:
        self._refuse_on_gpu("following a game move by move, as render_mode='human' does,")
        self.watchers.append(watcher)
        self._backend.slots["watched"][0] = True

    def follow(self, follower: Follower) -> None:
        """Report every move of every game. It changes no result."""
        self._refuse_on_gpu("following games move by move")
        self._followers.append(follower)
        self._backend.slots["watched"] = True

    def stop_on(self, event: threading.Event) -> None:
        """For a table in a thread that Ctrl-C doesn't reach: a run raises KeyboardInterrupt once the event is set."""
        self._backend.stop = event
        vars(self._backend).pop("run", None)

    def game(self, row: int = 0) -> Game:
        """A copy of one game."""
        journal = self._backend.journal(row)
        past = self._past(row, *journal) if journal else None
        return Game.from_slot(self._variants[row % len(self._variants)], self._backend.slot(row), past)

    def check_dealt(self) -> None:
        if not self.runs:
            raise gym.error.ResetNeeded("no game has been dealt: call reset")

    def check_ready(self) -> None:
        if not self.ready:
            raise gym.error.ResetNeeded("there is no episode in progress: call reset")

    def state(self, name: str) -> Array:
        """A copy of one field of every game's state."""
        return self._backend.copied(self._backend.column(name))

    def states(self, rows: Array) -> Array:
        """A copy of some games' states."""
        return self._backend.slots["game"].take(rows)

    def keep_histories(self) -> None:
        """For `game`. Call it before dealing."""
        self._backend.keep_journals()

    def masks(self) -> Array:
        """All zeros until a game has been dealt."""
        return self._backend.copied(self._backend.slots["mask"][:, : self.ruleset.action_count])

    def observations(self, seat: int) -> Array:
        return self._backend.returned(self._backend.look(seat))

    def restricted(self, name: str, observations: Array, masks: Array) -> Array:
        """The masks as one of the game's restrictions narrows them."""
        backend = self._backend
        return backend.returned(backend.restricted(name, backend.given(observations), backend.given(masks)))

    def seats(self) -> Array:
        """Whose observations and masks the last run wrote."""
        return self.xp.asarray(
            self._backend.copied(self._backend.reports["seat"]), dtype=self.xp.int64, device=self.device
        )

    def results(self) -> tuple[Array, Array, Array, Array]:
        """Of each game's last step: the hero's reward, terminated, truncated, and whether the action was illegal."""
        reports, copied = self._backend.reports, self._backend.copied
        return (
            copied(reports["reward"]),
            copied(reports["terminated"]),
            copied(reports["truncated"]),
            copied(reports["illegal"]),
        )

    @functools.cached_property
    def result(self) -> Callable[[], Any]:
        """Gives the `results` of the first game as plain values, far sooner than NumPy would."""
        return functools.partial(REPORT_RESULTS.unpack_from, self._backend.reports.view(np.uint8).data)

    def collect_rewards(self) -> Array:
        """What each seat has been paid since the last call, for a table without heroes."""
        rewards = self._backend.copied(self._backend.column("unpaid")[:, : self.ruleset.players])
        self._backend.write({"unpaid": 0})
        return rewards

    def new_outputs(self) -> tuple[Array, Array]:
        observations, masks = self._backend.new_outputs()
        return self._backend.returned(observations), self._backend.returned(masks)

    def orders_from(self, actions: Any, to_deal: Array | None = None) -> Array:
        """A checked copy of the actions for every game, with DEAL in the rows that `to_deal` marks."""
        return self._backend.orders_from(actions, to_deal)

    def deal(self, setup: Mapping[str, Any] | None, outputs: tuple[Array, Array], rows: Array | None = None) -> None:
        """Start a new episode in every game, or in those marked in `rows`. A `setup` replaces the table's own."""
        xp = self.xp
        orders = xp.full((self.size,), DEAL, device=self.device) if rows is None else xp.where(rows, DEAL, SKIP)
        self.run(orders, *outputs, staged=self.ruleset.staged(setup) if setup else None)
        self.ready = True

    def run(self, orders: Array, observations: Array, masks: Array, staged: Mapping[str, Any] | None = None) -> None:
        """Carry out the orders, then play on until each game is over or waits for the caller. See `results` after."""
        if self.device:
            orders, observations, masks = map(self._backend.given, (orders, observations, masks))
        if self.strict:
            self.refuse_illegal(orders)
        self.runs += 1
        if staged := staged or self._staged:
            self._backend.write(staged, orders == DEAL)
        if self._seats.pools:
            self._draw_from_pools(np.flatnonzero(orders == DEAL))
        is_watched = self.watchers or self._followers or self._seats.has_learners
        advance = self._advance_watched if is_watched else self._backend.run
        if advance(orders, observations, masks):
            ready, self.ready = self.ready, False
            self._play_on(advance, observations, masks, orders != SKIP)
            self.ready = ready

    def warn_of_illegal_action(self, what: str = "a masked-out action", cure: str = "use the action mask") -> None:
        if not self._warned and not is_being_checked():
            self._warned = True
            warnings.warn(f"{what} was replaced by a passive move; {cure}, or pass on_illegal='raise'", stacklevel=4)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "result"} | {"_pasts": {}}

    def _past(self, row: int, dealt: bytes, moves: list[int]) -> Past:
        """Builds on the one that was last asked for, so that no move is replayed twice."""
        known_deal, known, past = self._pasts.get(row, (b"", [], None))
        if past is None or known_deal != dealt or moves[: len(known)] != known:
            known, past = [], Past.at(dealt)
        if len(moves) > len(known):
            past = Past(past, moves[len(known) :])
        self._pasts[row] = dealt, moves, past
        return past

    def _taker(self, agent: Any, networks: list[Networks]) -> tuple[int, int]:
        """How the kernel knows an agent. A policy that can play inside it is added to `networks`."""
        if agent is None or isinstance(agent, BotAgent):
            return agent.bot if agent else (CALLER, 0)
        if isinstance(agent, PolicyAgent) and (self.is_gpu or not agent.is_large):
            network = agent.network_at(self.ruleset)
            if network and not (self.is_gpu and network.width > MAX_GPU_WIDTH):
                networks.append(network)
                return NETWORK, sum(len(earlier.layers) for earlier in networks[:-1])
            self._refuse_on_gpu(f"{agent.policy}, with a layer over {MAX_GPU_WIDTH} wide or a mask written in Python,")
        self._refuse_on_gpu(f"the agent {getattr(agent, 'spec', None) or checks.brief(agent)}, which is Python code,")
        return PYTHON, 0

    def _draw_from_pools(self, rows: Array) -> None:
        if len(rows):
            slots, seats = self._backend.slots, self._seats
            seats.draw(rows, slots["game"]["streams"][rows, rng.EPISODES])
            takers, seated = self._takers[seats.numbers[rows]], np.s_[rows, : seats.numbers.shape[1]]
            slots["takers"][seated], slots["efforts"][seated] = takers[..., 0], takers[..., 1]

    def _refuse_on_gpu(self, what: str) -> None:
        if self.is_gpu:
            raise ValueError(f"{what} can't run on a GPU; use device='cpu'")

    def _on_host(self, array: Any) -> Array:
        return self._backend.on_host(self._backend.given(array))

    def refuse_illegal(self, orders: Array) -> None:
        """Of a GPU's memory it reads one flag, unless it raises."""
        masks, count = self._backend.slots["mask"], self.ruleset.action_count
        is_action = (orders >= 0) & (orders < count)
        rows = self._backend.given(self.xp.arange(self.size, device=self.device))
        illegal = (is_action & (masks[rows, orders * is_action] == 0)) | (orders == PASSIVE)
        if illegal.any():
            row = int(self._on_host(illegal).argmax())
            action = "an action out of range" if orders[row] == PASSIVE else f"action {int(orders[row])}"
            legal = np.flatnonzero(self._on_host(masks[row])).tolist()
            raise ValueError(f"{action} is illegal in game {row}; the mask allows {legal}")

    def _advance_watched(self, orders: Array, observations: Array, masks: Array) -> int:
        slots, seats = self._backend.slots, self._seats
        followers = self._followers + [seats.moved] * seats.has_learners
        before = self.game() if self.watchers and orders[0] not in (DEAL, SKIP) else None
        rows = np.flatnonzero((orders != DEAL) & (orders != SKIP) & bool(followers))
        states = slots.take(rows)["game"]
        pending = self._backend.run(orders, observations, masks)
        for row in np.flatnonzero(orders == DEAL).tolist() if seats.has_learners else ():
            seats.dealt(row, self.game)
        for follower in followers:
            moved = slots["last_move"][rows] >= 0
            after = slots.take(rows[moved])
            follower(rows[moved], states[moved], after["last_move"], after["game"])
        for watcher in self.watchers:
            if orders[0] == DEAL:
                watcher.dealt(self.game())
            elif before and (move := slots["last_move"].item(0)) >= 0:
                watcher.moved(before, move, self.game())
        return pending

    def _play_on(self, advance: Callable[..., int], observations: Array, masks: Array, ordered: Array) -> None:
        reports = self._backend.reports
        illegal = reports["illegal"].copy()  # the caller's, which the turns to come would overwrite
        queued: dict[int, list[int]] = {}
        while len(rows := np.flatnonzero(reports["pending"] & ordered)):
            self._backend.save_full_journals()
            orders, seats = np.full(self.size, SKIP), reports["seat"][rows]
            numbers = self._seats.numbers[rows, seats]
            for number in np.flatnonzero(np.bincount(numbers)):
                theirs = rows[numbers == number]
                orders[theirs] = self._ask(self._seats.distinct[number], theirs, observations, masks, queued)
            if self.strict:
                self.refuse_illegal(orders)
            advance(orders, observations, masks)
            if (replaced := reports["illegal"][rows]).any():
                self.replaced[rows, seats] += replaced
                self.warn_of_illegal_action()
        reports["illegal"] = illegal

    def _ask(self, seated: Seated, rows: Array, observations: Array, masks: Array, queued: dict[int, list[int]]) -> Any:
        agent, reports = seated.agent, self._backend.reports
        if agent is None or isinstance(agent, BotAgent):  # the game has only paused
            return PROCEED
        if isinstance(agent, PolicyAgent):
            seen = self.ruleset.translate(observations.take(rows, axis=0), agent.ruleset.options)
            return agent.act_with(seen, masks.take(rows, axis=0), reports["uniform"][rows])
        if seated.kind is GameAgent:
            for row in rows.tolist():
                queued[row] = queued.get(row) or self._choice(seated, row)
            return [queued[row].pop(0) for row in rows.tolist()]
        ids = self._first_id + rows * self._most_players + reports["seat"][rows]
        actions = seated.actions(observations[rows], masks[rows], ids, reports["first"][rows])
        return checked_actions("an agent's actions", actions, len(rows), self.ruleset.action_count)

    def _choice(self, seated: Seated, row: int) -> list[int]:
        game = self.game(row)
        move = seated.move(game, int(self._backend.reports["uniform"][row] * 2**53), row)
        try:
            return game.read(move)
        except ValueError as error:
            if self.strict:
                raise
            self.warn_of_illegal_action(f"an agent's illegal move ({error})", "choose among the legal moves")
            return [PASSIVE]
