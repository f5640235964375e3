"""How good an agent is: its mean reward on duplicate deals, with a 95% interval."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from card_envs import checks, games
from card_envs._table import Table
from card_envs._util.defaults import DEFAULT_EPISODES
from card_envs._util.limits import MAX_EPISODES, MAX_KEPT_EPISODES
from card_envs.agents import (
    BotAgent,
    GameAgent,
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
ROUNDING = 1e-18

Progress = Callable[[int], None] | None


class Chunk(NamedTuple):
    seed: int
    first_deal: int
    deals: int


class Tally(NamedTuple):
    """What a chunk of deals came to."""

    sample: Sample
    counts: Array  # of wins, episodes cut short and illegal moves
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
        self.ruleset, self.threads, self.on_illegal = env.ruleset, threads, on_illegal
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
        players = self.ruleset.players
        table = Table(self.ruleset, chunk.deals * players, self.on_illegal, self.threads, setup=self.setup)
        heroes = np.tile(np.arange(players), chunk.deals)
        table.seat(self.agents, (np.arange(players) - heroes[:, None]) % players, heroes)
        table.seed(rng.spread(chunk.seed, chunk.deals, chunk.first_deal).repeat(players))
        style = None
        if self.details and (kind := games.find(self.ruleset.env_id).part("Statistics")):
            style = kind(heroes)
            table.follow(lambda rows, before, moves, after: style.add(before, moves, after, rows))
        compiled = all(isinstance(agent, BotAgent) for agent in members(self.agents))
        table.deal(None, self.ruleset.no_outputs if compiled else table.new_outputs())  # this plays them out

        returns, status = table.state("returns")[:, :players], table.state("status")
        own = returns[np.arange(table.size), heroes]
        won = (status == TERMINATED) & (own > 0) & ((returns >= own[:, None]).sum(axis=1) == 1)
        cut_short = (status == TRUNCATED) & (table.state("out") >> heroes & 1 == 0)
        counts = np.sum([won, cut_short, table.replaced[np.arange(table.size), heroes]], axis=1)
        by_deal = own.reshape(chunk.deals, players)
        return Tally(Sample.of(by_deal, returns), counts, by_deal, style)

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
        with cluster.results_of(self.play, self.chunks(episodes, seed), ray, self.modules) as tallies:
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
