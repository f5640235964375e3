"""How often an agent really makes each move."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

TOLERANCE = 0.01  # of a sum of chances


def played_chances(agent: Any, observations: NDArray[Any], masks: NDArray[Any]) -> NDArray[Any]:
    """Its `probabilities`, except that a policy which doesn't sample always takes its likeliest action."""
    chances = np.asarray(agent.probabilities(observations, masks))
    return chances if getattr(agent, "sample", True) else np.eye(chances.shape[-1])[chances.argmax(axis=-1)]


def fault_in(chances: NDArray[Any]) -> str | None:
    """Why these aren't the chances of one decision."""
    if not np.isfinite(chances).all():
        return "are not finite"
    if (chances < 0).any():
        return "are negative"
    return f"sum to {chances.sum():.4g}, not to 1" if abs(chances.sum() - 1) > TOLERANCE else None
