"""A game's agents against each other, all on the same deals."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from typing import Any, NamedTuple

from card_envs import checks, games
from card_envs._util.limits import MAX_EPISODES
from card_envs.engine import rng
from card_envs.engine.ruleset import Ruleset
from card_envs.evaluation import _cluster as cluster
from card_envs.evaluation._evaluate import DEFAULT_EPISODES, Chunk, Contest, Evaluation, Tally


class Pairing(NamedTuple):
    agent: str
    opponents: str | None
    """Who fills all the other seats. None in a game that is played alone."""


@dataclass(frozen=True)
class Ladder:
    seed: int
    agents: list[str]
    """Best first, by their worst result against another."""
    results: dict[Pairing, Evaluation]

    def columns(self, plus_minus: str = "±") -> dict[str, list[str]]:
        """For each opponent, every agent's mean and margin as text."""
        opponents = [None] if (self.agents[0], None) in self.results else self.agents
        return {
            name or "alone": [_cell(self.results[Pairing(agent, name)], plus_minus) for agent in self.agents]
            for name in opponents
        }


def default_agents(ruleset: Ruleset) -> list[str]:
    return ["random", *ruleset.bots, "trained"]


def ladder(
    env_id: str,
    agents: Sequence[str] = (),
    *,
    episodes: int = DEFAULT_EPISODES,
    seed: int | None = None,
    ray: cluster.Where = None,
    progress: Callable[[float], None] | None = None,
    **options: Any,
) -> Ladder:
    """Each result is what `evaluate` gives for that pairing and seed. `progress` is told the share that is done."""
    ruleset, seed = games.load(env_id, **options), rng.checked_seed(seed)
    agents = list(dict.fromkeys(agents)) or default_agents(ruleset)
    checks.whole("episodes", episodes, 1, MAX_EPISODES)
    pairings = [Pairing(*pair) for pair in product(agents, agents if ruleset.players > 1 else [None])]
    contests = [Contest(env_id, *pairing, **options) for pairing in pairings]  # a bad spec fails before any play

    jobs = ((number, chunk) for number, contest in enumerate(contests) for chunk in contest.chunks(episodes, seed))
    modules = [module for contest in contests for module in contest.modules]
    tallies = cluster.map_jobs(functools.partial(_play, contests), jobs, ray, modules)
    results = {}
    for number, group in groupby(tallies, key=lambda numbered: numbered[0]):

        def report(done: int, finished: int = number) -> None:
            if progress:
                progress((finished + min(done / episodes, 1)) / len(contests))

        results[pairings[number]] = contests[number].summarise((tally for _, tally in group), report)

    def worst(agent: str) -> float:  # an average would mostly reward fleecing the weakest
        means = [result.mean for pairing, result in results.items() if pairing.agent == agent != pairing.opponents]
        return min(means, default=0.0)

    return Ladder(seed, sorted(agents, key=worst, reverse=True), results)


def _play(contests: list[Contest], job: tuple[int, Chunk]) -> tuple[int, Tally]:
    number, chunk = job
    return number, contests[number].play(chunk)


def _cell(result: Evaluation, plus_minus: str) -> str:
    margin = result.ci95[1] - result.mean
    digits = 2 if max(abs(result.mean), margin if math.isfinite(margin) else 0) < 100 else 0
    return f"{result.mean:+z.{digits}f} {plus_minus}{margin:.{digits}f}"
