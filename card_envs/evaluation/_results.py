"""What `evaluate` and `compare` return."""

from dataclasses import dataclass, field
from typing import Any

from card_envs._util.words import counted
from card_envs.engine.jit import Array


@dataclass(frozen=True)
class Evaluation:
    mean: float
    """The agent's reward per episode."""
    ci95: tuple[float, float]
    """A 95% interval, over deals. It is infinite for a single deal."""
    episodes: int
    win_rate: float
    """The share of episodes that were played to their end with the agent alone on the highest, positive return."""
    truncated: int
    """Episodes that a limit cut short. They count with what they had paid."""
    illegal: int = 0
    """How many of the agent's moves were replaced."""
    warning: str | None = None
    """Why the interval may be too narrow."""
    returns: Array | None = field(default=None, compare=False, repr=False)
    """With `details`: the agent's return in each deal, from each seat."""
    statistics: dict[str, Any] | None = field(default=None, compare=False, repr=False)
    """With `details`: how the returns are spread, and whatever the game tells of a player's style."""

    @property
    def margin(self) -> float:
        """The longer side of the interval."""
        return max(self.ci95[1] - self.mean, self.mean - self.ci95[0])

    def __str__(self) -> str:
        return _in_words(self.mean, self.ci95, self)


@dataclass(frozen=True)
class Comparison:
    mean: float
    """How much more the first agent gets per episode than the second."""
    ci95: tuple[float, float]
    first: Evaluation
    second: Evaluation

    def __str__(self) -> str:
        return _in_words(self.mean, self.ci95, self.first)


def with_interval(mean: float, ci95: tuple[float, float], sample: str) -> str:
    return f"{mean:+.3f} (95% interval {ci95[0]:+.3f} to {ci95[1]:+.3f}, {sample})"


def _in_words(mean: float, ci95: tuple[float, float], result: Evaluation) -> str:
    words = with_interval(mean, ci95, counted(result.episodes, "episode"))
    return f"{words}. Warning: {result.warning}" if result.warning else words
