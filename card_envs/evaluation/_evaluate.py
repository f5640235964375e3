"""How good an agent is: its mean reward on duplicate deals, with a 95% interval."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from itertools import islice
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from card_envs import checks, games
from card_envs._table import Table
from card_envs._util.defaults import DEFAULT_EPISODES
from card_envs._util.limits import MAX_EPISODES, MAX_KEPT_EPISODES, MAX_THREADS
from card_envs.agents import (
    BotAgent,
    GameAgent,
    PolicyAgent,
    UserAgent,
    kind_of,
    make_agent,
    make_opponents,
    mapped,
    members,
    module_of,
)
from card_envs.engine import rng
from card_envs.engine.jit import Array
from card_envs.engine.state import TERMINATED, TRUNCATED
from card_envs.env import CardEnv
from card_envs.evaluation import _cluster as cluster
from card_envs.evaluation._intervals import Sample
from card_envs.evaluation._results import Comparison, Evaluation

DEALS_PER_CHUNK = 2048  # fixed, so that neither memory nor the result depends on how the work is shared out
DEALS_PER_SLOW_CHUNK = 16  # agents with `choose` gain nothing from a batch, and take long over each game
FEWEST_DEALS_FOR_A_THREAD = 64
ROUNDING = 1e-18

Progress = Callable[[int], None] | None


class Chunk(NamedTuple):
    seed: int
    first_deal: int
    deals: int

    def parts(self, count: int) -> list["Chunk"]:
        size = max(-(-self.deals // count), FEWEST_DEALS_FOR_A_THREAD)
        firsts = range(0, self.deals, size)
        return [Chunk(self.seed, self.first_deal + first, min(size, self.deals - first)) for first in firsts]


class Played(NamedTuple):
    returns: Array  # the agent's, by deal and seat
    extremes: Array  # of all the players' returns
    counts: Array  # of wins, episodes cut short and illegal moves


class Tally(NamedTuple):
    """What a chunk of deals came to."""

    sample: Sample
    counts: Array
    returns: Array
    style: Any  # the game's `Statistics`, if they were asked for


class Contest:
    """An agent and its opponents, ready to play any chunk of deals."""

    def __init__(
        self,
        env_id: str,
        agent: Any,
        opponents: Any = None,
        threads: int = 1,
        on_illegal: str = "replace",
        details: bool = False,
        **options: Any,
    ) -> None:
        if "shown" in options:
            raise ValueError("shown is for a single environment: an evaluation gives its agents no info")
        env = CardEnv(env_id, **options)
        self.setup = env.table.setup
        self.ruleset, self.on_illegal = env.ruleset, on_illegal
        self.threads = checks.whole("threads", threads, 1, MAX_THREADS)
        self.details = checks.flag("details", details)
        for aid in self.ruleset.training_aids:
            if self.ruleset.options[aid] != self.ruleset.defaults[aid]:
                raise ValueError(f"{aid} is a training aid, and evaluation uses the real rewards: leave it out")
        self.agents = [make_agent(agent, env), *make_opponents(opponents, env)]
        others = opponents if checks.is_list(opponents) else [self.ruleset.baseline if opponents is None else opponents]
        self.is_mirror = self.ruleset.players > 1 and all(_is_same(other, agent) for other in others)

    @property
    def modules(self) -> list[str]:
        """Where the agents' code lives."""
        return [
            module_of(agent.spec) if isinstance(agent, UserAgent) else getattr(agent, "__module__", None) or ""
            for agent in members(self.agents)
        ]

    def __getstate__(self) -> dict[str, Any]:
        """A `module:name` agent travels as its spec: each chunk builds it anew, and what it builds needn't pickle."""
        distinct = {id(agent): agent.spec if isinstance(agent, UserAgent) else agent for agent in members(self.agents)}
        return vars(self) | {"agents": (distinct, mapped(id, self.agents))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        distinct, seats = state["agents"]
        env = CardEnv(self.ruleset.env_id, **self.ruleset.options)
        made = {key: make_agent(agent, env) for key, agent in distinct.items()}
        self.agents = mapped(made.__getitem__, seats)

    def chunks(self, episodes: int, seed: int | None) -> Iterator[Chunk]:
        deals = -(-checks.whole("episodes", episodes, 1, MAX_EPISODES) // self.ruleset.players)
        seed = rng.checked_seed(seed)
        size = DEALS_PER_SLOW_CHUNK if GameAgent in map(kind_of, members(self.agents)) else DEALS_PER_CHUNK
        return (Chunk(seed, first, min(size, deals - first)) for first in range(0, deals, size))

    def play(self, chunk: Chunk) -> Tally:
        table, style = self._table(chunk.deals, self.threads), None
        if self.details and (kind := games.find(self.ruleset.env_id).part("Statistics")):
            style = kind(self._heroes(chunk.deals))
            table.follow(lambda rows, before, moves, after: style.add(before, moves, after, rows))
        return _tally([self._play_at(table, chunk)], style)

    def _play_in_threads(self, chunks: Iterable[Chunk]) -> Generator[Tally, None, None]:
        """Each thread has a table of its own, and takes the next part of a chunk without waiting for the others."""
        own, stop = threading.local(), threading.Event()

        def play_part(part: Chunk) -> Played:
            if not hasattr(own, "table") or own.table.size < part.deals * self.ruleset.players:
                own.table = self._table(part.deals, 1)
                own.table.stop_on(stop)
            return self._play_at(own.table, part)

        if self.threads == 1:
            yield from (_tally([play_part(chunk)]) for chunk in chunks)
            return
        # The last bits of a matrix product depend on the size of the batch.
        count = 1 if any(getattr(agent, "is_large", False) for agent in members(self.agents)) else self.threads
        with ThreadPoolExecutor(self.threads) as pool:
            begun = ([pool.submit(play_part, part) for part in chunk.parts(count)] for chunk in chunks)
            try:
                queued = deque(islice(begun, 2 * self.threads))
                while queued:
                    queued += islice(begun, 1)
                    yield _tally([part.result() for part in queued.popleft()])
            finally:
                stop.set()
                pool.shutdown(cancel_futures=True)

    def _heroes(self, deals: int) -> Array:
        return np.tile(np.arange(self.ruleset.players), deals)

    def _table(self, deals: int, threads: int) -> Table:
        players, heroes = self.ruleset.players, self._heroes(deals)
        table = Table(self.ruleset, len(heroes), self.on_illegal, threads, setup=self.setup)
        table.seat(self.agents, (np.arange(players) - heroes[:, None]) % players, heroes)
        return table

    def _play_at(self, table: Table, chunk: Chunk) -> Played:
        """The table may have rows to spare."""
        players, heroes = self.ruleset.players, self._heroes(chunk.deals)
        rows, used = np.arange(len(heroes)), np.s_[: len(heroes)]
        table.seed(rng.spread(chunk.seed, table.size // players, chunk.first_deal).repeat(players))
        table.replaced[:] = 0
        compiled = all(isinstance(agent, BotAgent) for agent in members(self.agents))
        outputs = self.ruleset.no_outputs if compiled else table.new_outputs()
        table.deal(None, outputs, np.arange(table.size) < len(rows))  # this plays them out

        returns, status = table.state("returns")[used, :players].T.copy(), table.state("status")[used]
        own = returns[heroes, rows]
        won = (status == TERMINATED) & (own > 0) & ((returns >= own).sum(axis=0) == 1)
        cut_short = (status == TRUNCATED) & (table.state("out")[used] >> heroes & 1 == 0)
        counts = np.array([won.sum(), cut_short.sum(), table.replaced[rows, heroes].sum()])
        return Played(own.reshape(chunk.deals, players), np.array([returns.min(), returns.max()]), counts)

    def summarise(self, tallies: Iterable[Tally], progress: Progress, keep_returns: bool = False) -> Evaluation:
        """`tallies` must come in the order of the chunks, for the last digits to be repeatable."""
        players, sample, counts, kept, style = self.ruleset.players, Sample(), np.zeros(3, int), [], None
        for tally in tallies:
            sample, counts = sample.merged(tally.sample), counts + tally.counts
            if keep_returns:
                kept.append(tally.returns)
            if style:
                tally.style.merge(style)
            style = tally.style
            if progress:
                progress(sample.deals * players)
        (wins, truncated, illegal), episodes = counts.tolist(), sample.deals * players
        interval, warning = sample.interval(players), None
        if self.is_mirror and sample.deals > 1 and sample.squared_deviations < ROUNDING:
            interval = sample.mean, sample.mean  # against itself an agent plays the same game from every seat
        elif episodes < (enough := self.ruleset.reliable_episodes):
            warning = f"under {enough:,} episodes the interval may be too narrow"
        returns = np.concatenate(kept) if kept else None
        statistics = _spread_of(returns) | (style.summary() if style else {}) if self.details else None
        return Evaluation(
            sample.mean, interval, episodes, wins / episodes, truncated, illegal, warning, returns, statistics
        )

    def measure(
        self, episodes: int, seed: int | None, ray: cluster.Where, progress: Progress, keep_returns: bool
    ) -> Evaluation:
        if keep_returns:
            checks.whole("episodes whose returns are kept", episodes, 1, MAX_KEPT_EPISODES)
        chunks = self.chunks(episodes, seed)
        is_stateless = all(isinstance(agent, BotAgent | PolicyAgent) for agent in members(self.agents))
        with (
            closing(self._play_in_threads(chunks))
            if is_stateless and not self.details and ray in (None, False)
            else cluster.results_of(self.play, chunks, ray, self.modules)
        ) as tallies:
            return self.summarise(tallies, progress, keep_returns)


def evaluate(
    env_id: str,
    agent: Any,
    *,
    opponents: Any = None,
    episodes: int = DEFAULT_EPISODES,
    seed: int | None = None,
    threads: int = 1,
    ray: cluster.Where = None,
    progress: Progress = None,
    details: bool = False,
    **options: Any,
) -> Evaluation:
    """Play each deal once from every seat: cards, button and stacks stay, and the agents rotate.

    `episodes` counts plays, and is rounded up to whole deals. `progress` is told how many are done.
    `ray` is True for a Ray cluster on this machine, or a cluster's address. It doesn't change the result.
    Nor does `details`, which fills in `returns` and `statistics`.
    """
    contest = Contest(env_id, agent, opponents, threads, details=details, **options)
    return contest.measure(episodes, seed, ray, progress, keep_returns=details)


def compare(
    env_id: str,
    first: Any,
    second: Any,
    *,
    episodes: int = DEFAULT_EPISODES,
    seed: int | None = None,
    ray: cluster.Where = None,
    **arguments: Any,
) -> Comparison:
    """A paired comparison: both agents meet the same opponents in the same deals.

    It takes the arguments of `evaluate`, but for `progress`.
    """
    seed = rng.checked_seed(seed)
    contests = [Contest(env_id, agent, **arguments) for agent in (first, second)]  # a bad spec fails before any play
    with cluster.connected(ray) if ray else nullcontext():
        results: list[Any] = [contest.measure(episodes, seed, ray, None, keep_returns=True) for contest in contests]
    gains = results[0].returns - results[1].returns
    sample = Sample.of(gains, np.abs(gains).max() * np.array([-1, 1]))
    return Comparison(sample.mean, sample.interval(gains.shape[1]), *results)


def _tally(parts: list[Played], style: Any = None) -> Tally:
    returns, extremes = (np.concatenate([part[field] for part in parts]) for field in range(2))
    return Tally(Sample.of(returns, extremes), np.sum([part.counts for part in parts], axis=0), returns, style)


def _is_same(first: Any, second: Any) -> bool:
    """Only specs are compared: an agent's own `==` may do anything."""
    return first is second or (all(isinstance(each, str | PathLike) for each in (first, second)) and first == second)


def _spread_of(returns: Any) -> dict[str, Any]:
    return {
        "standard_deviation": float(returns.std()),
        "lowest": float(returns.min()),
        "highest": float(returns.max()),
        "mean_by_seat": returns.mean(axis=0).tolist(),
    }
