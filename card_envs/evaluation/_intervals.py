"""95% intervals that hold for skewed results.

Student's interval fails when a rare result carries much of the mean: a sample without it is off, and looks precise.
So each bound is Student's for the sample with one more deal, in which one episode has the most extreme return on that
side. Agresti and Coull add outcomes to a proportion in the same way. The effect fades as the sample grows.
"""

import math
from typing import NamedTuple

from card_envs.engine.jit import Array


class Sample(NamedTuple):
    """A deal's score is the mean of its episodes, one for each seat."""

    deals: int = 0
    mean: float = 0.0
    squared_deviations: float = 0.0
    lowest: float = math.inf
    highest: float = -math.inf

    @classmethod
    def of(cls, returns: Array, possible: Array) -> "Sample":
        """`returns` is deals × seats. `possible` are returns that an episode is known to be able to have."""
        scores = returns.mean(axis=1)
        deviations = ((scores - scores.mean()) ** 2).sum()
        return cls(len(scores), *map(float, (scores.mean(), deviations, possible.min(), possible.max())))

    def merged(self, other: "Sample") -> "Sample":
        deals, gap = self.deals + other.deals, other.mean - self.mean
        deviations = self.squared_deviations + other.squared_deviations + gap * gap * self.deals * other.deals / deals
        extremes = min(self.lowest, other.lowest), max(self.highest, other.highest)
        return Sample(deals, self.mean + gap * (other.deals / deals), deviations, *extremes)

    def interval(self, seats: int) -> tuple[float, float]:
        if self.deals < 2:
            return -math.inf, math.inf
        unseen = max(abs(self.mean), 1) if self.lowest == self.highest else 0  # nothing has varied yet, but it may
        return self._bound(self.lowest - unseen, seats, -1), self._bound(self.highest + unseen, seats, 1)

    def _bound(self, extreme: float, seats: int, side: int) -> float:
        deals, mean, deviations, *_ = self.merged(Sample(1, self.mean + (extreme - self.mean) / seats))
        return mean + side * _student_975(deals - 1) * math.sqrt(deviations / (deals - 1) / deals)


def _student_975(freedom: int) -> float:
    """The 97.5% point of Student's t: tabulated while the series around the normal one is poor."""
    if freedom <= 4:
        return (12.7062, 4.3027, 3.1824, 2.7764)[freedom - 1]
    return 1.959964 + 2.372272 / freedom + 2.822499 / freedom**2 + 2.555850 / freedom**3 + 1.589534 / freedom**4
