"""What the cards do, over classes of hand: how they are dealt, drawn to and shown down.

A game tells its hands apart as finely as it ever will, into its fine classes. A model may group those, for speed. The
classes may differ between the stages of a hand, such as before and after the last draw.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from card_envs.engine.jit import Array
from card_envs.engine.lanes import LANES, aligned, zeros


@dataclass(frozen=True, eq=False)
class Partition:
    """Groups of the fine classes."""

    groups: Array
    """By stage and fine class."""
    shares: Array
    """How often each fine class is dealt, by stage."""
    size: int

    def gather(self, stage: int, fine: Array) -> Array:
        """A range over the fine classes, as one over the groups."""
        return np.bincount(self.groups[stage], fine, self.size)

    def spread(self, stage: int, grouped: Array) -> Array:
        """The way back: a group's chance is shared out as the deal does it."""
        dealt = self.gather(stage, self.shares[stage])
        return (grouped / np.where(dealt > 0, dealt, 1))[self.groups[stage]] * self.shares[stage]

    def average(self, stage: int, fine: Array, weights: Array) -> Array:
        """Of rows by fine class, the mean in each group. A group without weight goes by the deal, or else is NaN."""
        weights = np.where(self.gather(stage, weights)[self.groups[stage]] > 0, weights, self.shares[stage])
        members = (self.groups[stage] == np.arange(self.size)[:, None]) * weights
        with np.errstate(invalid="ignore"):
            return members @ np.where(weights[:, None] > 0, fine, 0) / members.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Model:
    """Without `meetings`, the players' hands are independent, and at a showdown the later class wins."""

    classes: Partition
    forward: Array
    """For each way to draw, the chance to get from each class to each other. It carries ranges down a tree."""
    backward: Array
    """The same transposed, to carry values up."""
    meetings: Array = field(default_factory=lambda: zeros((0, 2, LANES, LANES)))
    """With card removal, by public card: how often a rival's class meets one's own, and how often it then loses."""

    @classmethod
    def of(cls, classes: Partition, draws: Array) -> "Model":
        return cls(classes, aligned(draws), aligned(draws.swapaxes(1, 2)))

    @property
    def width(self) -> int:
        return self.classes.size

    @property
    def dealt(self) -> Array:
        return self.classes.gather(0, self.classes.shares[0])

    def facing(self, rivals: "Model") -> "Model":
        """For a player who draws as in this model, against rivals who draw as in theirs."""
        return replace(self, forward=rivals.forward)

    def met(self, board: int, rival: Array) -> Array:
        """For each class, the chance that the rival holds a hand of that range beside it."""
        return rival @ self.meetings[board, 0] if len(self.meetings) else np.full(self.width, rival.sum())
