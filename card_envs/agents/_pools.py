"""A seat whose agent is drawn anew for each episode."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from card_envs.engine import rng
from card_envs.engine.jit import Array

_SALT = np.uint64(0xA54FF53A5F1D36F1)


@dataclass(frozen=True)
class Pool:
    agents: tuple[Any, ...]
    weights: tuple[float, ...]

    def draw(self, seeds: Array, place: int) -> Array:
        """An agent's number for each episode's seed. `place` tells a table's pools apart, wherever they sit."""
        words = rng.scramble(rng.scramble(seeds ^ _SALT) + np.uint64(place))
        running = np.cumsum(self.weights)
        return np.searchsorted(running / running[-1], (words >> np.uint64(11)) * 2.0**-53, side="right")


def members(agents: Iterable[Any]) -> list[Any]:
    """With each pool's agents in its place."""
    return [each for agent in agents for each in (agent.agents if isinstance(agent, Pool) else [agent])]


def mapped(function: Callable[[Any], Any], agents: Iterable[Any]) -> list[Any]:
    """`function` of each agent, inside pools too."""
    return [
        replace(agent, agents=tuple(map(function, agent.agents))) if isinstance(agent, Pool) else function(agent)
        for agent in agents
    ]
