"""How often an agent really makes each move."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

SELDOM = 0.005  # rounds to 0%


def played_chances(agent: Any, observations: NDArray[Any], masks: NDArray[Any]) -> NDArray[Any]:
    """Its `probabilities`, except that a policy which doesn't sample always takes its likeliest action."""
    chances = np.asarray(agent.probabilities(observations, masks))
    return chances if getattr(agent, "sample", True) else np.eye(chances.shape[-1])[chances.argmax(axis=-1)]


def frequencies(game: Any, agent: Any) -> str:
    """How often the agent makes each move here, as in "call 70%, fold 30%"."""
    chances = played_chances(agent, game.observation(), game.action_mask())
    likely = [action for action in np.argsort(-chances, kind="stable").tolist() if chances[action] > SELDOM]
    named = [f"{game.move_text(action)} {chances[action]:.0%}" for action in likely]
    return ", ".join(named[:7] + ["..."] * (len(named) > 7))
