"""The kinds of agent, and how each is asked."""

from typing import Any, Protocol

import numpy as np

from card_envs.engine.driver import Array
from card_envs.game import Game, Move


class BatchAgent(Protocol):
    def __call__(self, observations: Array, masks: Array) -> Any:
        """An action for each row."""


class GameAgent(Protocol):
    def choose(self, game: Game) -> Move:
        """One move. All that the seat can't see in `game` has been dealt anew."""


_METHODS = {GameAgent: "choose", BatchAgent: "__call__"}  # an agent of two kinds is asked as the first


def kind_of(agent: Any) -> type | None:
    return next((kind for kind, method in _METHODS.items() if hasattr(agent, method)), None)


class Seated:
    """An agent with its kind settled. Tables and the console ask through this, and give it only what its seat sees."""

    def __init__(self, agent: Any) -> None:
        self.agent, self.kind = agent, kind_of(agent)

    def actions(self, observations: Array, masks: Array) -> Array:
        actions = np.asarray(self.agent(observations, masks))
        if actions.shape != (len(masks),):
            raise ValueError(f"an agent's actions must have the shape {(len(masks),)}, not {actions.shape}")
        return actions

    def move(self, game: Game, seed: int) -> Move:
        """One decision, from any kind of agent."""
        if self.kind is GameAgent:
            return self.agent.choose(game.resample(game.seat, seed))
        return self.actions(game.observation()[None], game.action_mask()[None]).item()
