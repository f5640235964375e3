"""How good an agent is: its mean reward on duplicate deals, with a 95% interval."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from card_envs import checks
from card_envs._table import Table
from card_envs._util.limits import MAX_EPISODES
from card_envs.agents import BotAgent, UserAgent, make_agent, make_opponents
from card_envs.engine import rng
from card_envs.engine.state import TERMINATED, TRUNCATED
from card_envs.env import CardEnv
from card_envs.evaluation import _cluster as cluster

DEFAULT_EPISODES = 10_000
DEALS_PER_CHUNK = 2048  # fixed, so that neither memory nor the result depends on how the work is shared out
DEALS_PER_SLOW_CHUNK = 16  # agents with `choose` gain nothing from a batch, and take long over each game


@dataclass(frozen=True)
class Evaluation:
    mean: float
    """The agent's reward per episode."""
    ci95: tuple[float, float]
    """Student's interval over deals. It is infinite for a single deal."""
    episodes: int
    win_rate: float
    """The share of episodes that were played to their end with the agent alone on the highest, positive return."""
    truncated: int
    """Episodes that a limit cut short. They count with what they had paid."""

    def __str__(self) -> str:
        return f"{self.mean:+.3f} (95% interval {self.ci95[0]:+.3f} to {self.ci95[1]:+.3f}, {self.episodes:,} episodes)"


class Chunk(NamedTuple):
    seed: int
    first_deal: int
    deals: int


class Tally(NamedTuple):
    """What some deals came to. A deal's score is the agent's mean over its seats."""

    deals: int = 0
    mean: float = 0.0
    spread: float = 0.0  # the sum of squared distances from the mean
    wins: int = 0
    truncated: int = 0

    def merged(self, other: "Tally") -> "Tally":
        deals, gap = self.deals + other.deals, other.mean - self.mean
        spread = self.spread + other.spread + gap * gap * self.deals * other.deals / deals
        mean = self.mean + gap * (other.deals / deals)
        return Tally(deals, mean, spread, self.wins + other.wins, self.truncated + other.truncated)


class Contest:
    """An agent and its opponents, ready to play any chunk of deals."""

    def __init__(
        self,
        env_id: str,
        agent: Any,
        opponents: Any = None,
        threads: int = 1,
        on_illegal: str = "replace",
        **options: Any,
    ) -> None:
        env = CardEnv(env_id, **options)
        self.ruleset, self.threads, self.on_illegal = env.ruleset, threads, on_illegal
        for aid in self.ruleset.training_aids:
            if self.ruleset.options[aid] != self.ruleset.defaults[aid]:
                raise ValueError(f"{aid} is a training aid, and evaluation uses the real rewards: leave it out")
        self.agents = [make_agent(agent, env), *make_opponents(opponents, env)]

    @property
    def modules(self) -> list[str]:
        """Where the code of the game and of the agents lives."""
        return [type(self.ruleset).__module__] + [
            agent.spec.partition(":")[0] if isinstance(agent, UserAgent) else getattr(agent, "__module__", None) or ""
            for agent in self.agents
        ]

    def __getstate__(self) -> dict[str, Any]:
        """A `module:name` agent travels as its spec: each chunk builds it anew, and what it builds needn't pickle."""
        distinct = {id(agent): agent.spec if isinstance(agent, UserAgent) else agent for agent in self.agents}
        return vars(self) | {"agents": (distinct, [id(agent) for agent in self.agents])}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        distinct, seats = state["agents"]
        env = CardEnv(self.ruleset.env_id, **self.ruleset.options)
        made = {key: make_agent(agent, env) for key, agent in distinct.items()}
        self.agents = [made[key] for key in seats]

    def chunks(self, episodes: int, seed: int | None) -> Iterator[Chunk]:
        deals = -(-checks.whole("episodes", episodes, 1, MAX_EPISODES) // self.ruleset.players)
        seed = rng.checked_seed(seed)
        size = DEALS_PER_SLOW_CHUNK if any(hasattr(agent, "choose") for agent in self.agents) else DEALS_PER_CHUNK
        return (Chunk(seed, first, min(size, deals - first)) for first in range(0, deals, size))

    def play(self, chunk: Chunk) -> Tally:
        players = self.ruleset.players
        table = Table(self.ruleset, chunk.deals * players, self.on_illegal, self.threads)
        heroes = np.tile(np.arange(players), chunk.deals)
        table.seat(self.agents, (np.arange(players) - heroes[:, None]) % players, heroes)
        table.seed(rng.spread(chunk.seed, chunk.deals, chunk.first_deal).repeat(players))
        compiled = all(isinstance(agent, BotAgent) for agent in self.agents)
        table.deal(None, self.ruleset.no_outputs if compiled else table.new_outputs())  # this plays them out

        returns, status = table.state("returns")[:, :players], table.state("status")
        own = returns[np.arange(table.size), heroes]
        won = (status == TERMINATED) & (own > 0) & ((returns >= own[:, None]).sum(axis=1) == 1)
        cut_short = (status == TRUNCATED) & (table.state("out") >> heroes & 1 == 0)
        scores = own.reshape(chunk.deals, players).mean(axis=1)
        spread = float(((scores - scores.mean()) ** 2).sum())
        return Tally(chunk.deals, float(scores.mean()), spread, int(won.sum()), int(cut_short.sum()))

    def summarise(self, tallies: Iterable[Tally], progress: Callable[[int], None] | None = None) -> Evaluation:
        """`tallies` must come in the order of the chunks, for the last digits to be repeatable."""
        total = Tally()
        for tally in tallies:
            total = total.merged(tally)
            if progress:
                progress(total.deals * self.ruleset.players)
        freedom, episodes = total.deals - 1, total.deals * self.ruleset.players
        margin = _student_975(freedom) * math.sqrt(total.spread / freedom / total.deals) if freedom else math.inf
        return Evaluation(
            total.mean, (total.mean - margin, total.mean + margin), episodes, total.wins / episodes, total.truncated
        )


def evaluate(
    env_id: str,
    agent: Any,
    *,
    opponents: Any = None,
    episodes: int = DEFAULT_EPISODES,
    seed: int | None = None,
    threads: int = 1,
    ray: cluster.Where = None,
    progress: Callable[[int], None] | None = None,
    **options: Any,
) -> Evaluation:
    """Play each deal once from every seat: cards, button and stacks stay, and the agents rotate.

    `episodes` counts plays, and is rounded up to whole deals. `progress` is told how many are done.
    `ray` is True for a Ray cluster on this machine, or a cluster's address. It doesn't change the result.
    """
    contest = Contest(env_id, agent, opponents, threads, **options)
    tallies = cluster.map_jobs(contest.play, contest.chunks(episodes, seed), ray, contest.modules)
    return contest.summarise(tallies, progress)


def _student_975(freedom: int) -> float:
    """The 97.5% point of Student's t: tabulated while the series around the normal one is poor."""
    if freedom <= 4:
        return (12.7062, 4.3027, 3.1824, 2.7764)[freedom - 1]
    return 1.959964 + 2.372272 / freedom + 2.822499 / freedom**2 + 2.555850 / freedom**3 + 1.589534 / freedom**4
