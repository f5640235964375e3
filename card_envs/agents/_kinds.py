"""The kinds of agent, and how each is asked."""

import random
from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np

from card_envs import checks
from card_envs._util.probabilities import fault_in
from card_envs.engine._orders import as_array
from card_envs.engine.jit import Array
from card_envs.game import Game, Move


class BatchAgent(Protocol):
    def __call__(self, observations: Array, masks: Array) -> Any:
        """An action for each row."""


class MemoryAgent(Protocol):
    def act_with_memory(self, observations: Array, masks: Array, ids: Array, starts: Array) -> Any:
        """An action for each row. An id names one seat of one game; `starts` marks its first decision in an episode."""


class GameAgent(Protocol):
    def choose(self, game: Game) -> Move:
        """One move. All that the seat can't see in `game` has been dealt anew.

        In its place an agent may have `strategy(game)`, which gives a chance for each move.
        """


# The first that an agent has counts.
METHODS = {"act_with_memory": MemoryAgent, "choose": GameAgent, "__call__": BatchAgent, "strategy": GameAgent}


def kind_of(agent: Any) -> type | None:
    agent = getattr(agent, "_wrapped", agent)
    return next((kind for method, kind in METHODS.items() if hasattr(agent, method)), None)


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except StopIteration as error:  # any loop above us would take it for its own end
        raise RuntimeError("an agent raised StopIteration") from error


def strategy_of(agent: Any, game: Game) -> Mapping[Move, float]:
    strategy = call(agent.strategy, game)
    try:
        chances = np.array([*strategy.values()], float).reshape(len(strategy))
    except (AttributeError, TypeError, ValueError):
        raise ValueError(
            f"an agent's strategy must be a dict of moves and chances, not {checks.brief(strategy)}"
        ) from None
    if cause := fault_in(chances):
        raise ValueError(f"the chances of the agent's strategy {cause}")
    return strategy


def drawn_from(strategy: Mapping[Move, float], seed: int) -> Move:
    return random.Random(f"move {seed}").choices([*strategy], [*strategy.values()])[0]  # unlike the seed's deal


class Seated:
    """An agent with its kind settled. Tables and the console ask through this, and give it only what its seat sees."""

    def __init__(self, agent: Any) -> None:
        self.agent, self.kind = agent, kind_of(agent)
        self._started: set[int] = set()

    def actions(self, observations: Array, masks: Array, ids: Array, starts: Array) -> Array:
        if self.kind is MemoryAgent:
            answer = call(self.agent.act_with_memory, observations, masks, ids, starts)
        else:
            answer = call(self.agent, observations, masks)
        actions = as_array("an agent's actions", answer)
        if actions.shape != ids.shape:
            raise ValueError(f"an agent's actions must have the shape {ids.shape}, not {actions.shape}")
        return actions

    def view(self, game: Game, seed: int) -> Game:
        return game if getattr(self.agent, "_never_peeks", False) else game.resample(game.seat, seed)

    def move(self, game: Game, seed: int) -> Move:
        """One decision, from any kind of agent. For one with memory, a `Seated` lasts for one episode of one game."""
        if self.kind is GameAgent:
            if hasattr(self.agent, "choose"):
                return call(self.agent.choose, self.view(game, seed))
            return drawn_from(strategy_of(self.agent, self.view(game, seed)), seed)
        ids, starts = np.array([game.seat]), np.array([game.seat not in self._started])
        self._started.add(game.seat)
        return self.actions(game.observation()[None], game.action_mask()[None], ids, starts).item()
