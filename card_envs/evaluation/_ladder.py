"""A game's agents against each other, all on the same deals."""

import functools
import math
import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from io import StringIO
from itertools import groupby, product
from typing import Any, NamedTuple

from rich.cells import cell_len
from rich.table import Column, Table

from card_envs import checks
from card_envs._util.console import plain_console
from card_envs._util.defaults import DEFAULT_EPISODES
from card_envs._util.limits import MAX_EPISODES
from card_envs._util.notebook import html_table
from card_envs._util.words import counted
from card_envs.agents import has_trained
from card_envs.engine import rng
from card_envs.engine.ruleset import Ruleset
from card_envs.evaluation import _cluster as cluster
from card_envs.evaluation._evaluate import Chunk, Contest, Tally
from card_envs.evaluation._results import Evaluation

WIDTH = 80
LONGEST_LABEL = 14
GAP = 2


class Pairing(NamedTuple):
    agent: str
    opponents: str | None
    """Who fills all the other seats. None in a game that is played alone."""


@dataclass(frozen=True)
class Ladder:
    ruleset: Ruleset = field(compare=False, repr=False)
    seed: int
    agents: list[str]
    """Best first, by their worst result against another."""
    results: dict[Pairing, Evaluation]

    def text(self, plus_minus: str = "±") -> str:
        """Columns that don't fit go into a further table, and long names into a legend."""
        labels = {
            agent: agent if cell_len(agent) <= LONGEST_LABEL and agent.isprintable() else f"[{place}]"
            for place, agent in enumerate(self.agents, start=1)
        }
        columns = self._columns(plus_minus)
        widest = max(cell_len(cell) for cells in [labels.values(), *columns.values()] for cell in cells) + GAP
        headings, fitting = list(columns), max(WIDTH // widest - 1, 1)
        console = plain_console(file=(page := StringIO()), width=WIDTH, color_system=None, force_jupyter=False)
        page.write(textwrap.fill(self._caption(), WIDTH) + "\n")
        for first in range(0, len(headings), fitting):
            shown = headings[first : first + fitting]
            table = Table(
                "", *(Column(labels.get(name, name), justify="right") for name in shown), box=None, pad_edge=False
            )
            for row in zip(labels.values(), *(columns[name] for name in shown), strict=True):
                table.add_row(*row)
            console.print("", table)
        for agent, label in labels.items():
            if label != agent:
                page.write(f"\n{label} {agent if agent.isprintable() else repr(agent)}")
        return page.getvalue().rstrip("\n")

    __str__ = text

    def _repr_html_(self) -> str:
        columns = self._columns("±")
        return html_table(self._caption(), ["", *columns], zip(self.agents, *columns.values(), strict=True))

    def _caption(self) -> str:
        ruleset, results = self.ruleset, list(self.results.values())
        caption = f"{ruleset.env_id}: {ruleset.reward_unit} an episode, with 95% intervals, "
        caption += f"over {counted(results[0].episodes, 'episode')} each."
        if ruleset.players > 1:
            others = "the other" if ruleset.players == 2 else f"the other {ruleset.players - 1}"
            caption += f" The row's agent takes one seat, and the column's {others}."
        if cut_short := sum(result.truncated for result in results):
            caption += f" A limit cut {counted(cut_short, 'episode')} short."
        if illegal := sum(result.illegal for result in results):
            caption += f" Illegal moves that were replaced: {illegal:,}."
        return caption + "".join({f" Warning: {result.warning}." for result in results if result.warning})

    def _columns(self, plus_minus: str) -> dict[str, list[str]]:
        opponents: Sequence[str | None] = self.agents if self.ruleset.players > 1 else [None]
        return {
            name or "alone": [_cell(self.results[Pairing(agent, name)], plus_minus) for agent in self.agents]
            for name in opponents
        }


def default_agents(ruleset: Ruleset) -> list[str]:
    return ["random", *ruleset.bots, *["trained"] * has_trained(ruleset)]


def ladder(
    env_id: str,
    agents: Sequence[Any] | Mapping[str, Any] = (),
    *,
    episodes: int = DEFAULT_EPISODES,
    seed: int | None = None,
    ray: cluster.Where = None,
    progress: Callable[[float], None] | None = None,
    **options: Any,
) -> Ladder:
    """Evaluate each agent against a table full of each. `agents` are specs, or any agents in a dict by their names.

    Each result is what `evaluate` gives for that pairing and seed. `progress` is told the share that is done.
    """
    if unwanted := sorted(options.keys() & {"agent", "details", "opponents"}):
        raise ValueError(f"{unwanted[0]} is an argument of evaluate, not of ladder")
    ruleset, seed = Contest(env_id, "random", **options).ruleset, rng.checked_seed(seed)
    named = _by_name(agents or default_agents(ruleset))
    checks.whole("episodes", episodes, 1, MAX_EPISODES)
    pairings = [Pairing(*pair) for pair in product(named, named if ruleset.players > 1 else [None])]
    # A bad spec fails here, before any play.
    contests = [Contest(env_id, named[agent], named.get(opponents), **options) for agent, opponents in pairings]

    jobs = ((number, chunk) for number, contest in enumerate(contests) for chunk in contest.chunks(episodes, seed))
    modules = [module for contest in contests for module in contest.modules]
    results: dict[Pairing, Evaluation] = {}

    def report(done: int) -> None:
        if progress:
            progress((len(results) + min(done / episodes, 1)) / len(contests))

    with cluster.results_of(functools.partial(_play, contests), jobs, ray, modules) as tallies:
        for number, group in groupby(tallies, key=lambda numbered: numbered[0]):
            results[pairings[number]] = contests[number].summarise((tally for _, tally in group), report)

    def worst(agent: str) -> float:  # an average would mostly reward fleecing the weakest
        means = [result.mean for pairing, result in results.items() if pairing.agent == agent != pairing.opponents]
        return min(means, default=0.0)

    return Ladder(ruleset, seed, sorted(named, key=worst, reverse=True), results)


def _by_name(agents: Any) -> dict[Any, Any]:
    if isinstance(agents, Mapping):
        return {checks.text("an agent's name", name): agent for name, agent in agents.items()}
    if not checks.is_list(agents) or not all(isinstance(spec, str | os.PathLike) for spec in agents):
        raise ValueError(f"agents must be a list of specs, or a dict of agents by name, not {checks.brief(agents)}")
    return {os.fspath(spec): spec for spec in agents}


def _play(contests: list[Contest], job: tuple[int, Chunk]) -> tuple[int, Tally]:
    number, chunk = job
    return number, contests[number].play(chunk)


def _cell(result: Evaluation, plus_minus: str) -> str:
    margin = result.margin
    digits = 2 if max(abs(result.mean), margin if math.isfinite(margin) else 0) < 100 else 0
    return f"{result.mean:+z.{digits}f} {plus_minus}{margin:.{digits}f}"
