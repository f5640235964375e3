"""How often an agent really makes each move."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def played_chances(agent: Any, observations: NDArray[Any], masks: NDArray[Any]) -> NDArray[Any]:
    """Its `probabilities`, except that a policy which doesn't sample always takes its likeliest action."""
    chances = np.asarray(agent.probabilities(observations, masks))
    return chances if getattr(agent, "sample", True) else np.eye(chances.shape[-1])[chances.argmax(axis=-1)]
