"""What the learner sees of a game and chooses from. It changes how fast it learns, never what it may know."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor

from card_envs.engine.ruleset import Ruleset


class View:
    """The whole observation, and an output for each action."""

    secret_count = 0

    def __init__(self, ruleset: Ruleset) -> None:
        self.inputs = torch.arange(ruleset.layout.size)
        """The columns of the observation that the network reads."""
        self.heads = torch.arange(ruleset.action_count)
        """The network's output for each action. Actions that are never legal together may share one."""
        self.entropy_weights = torch.ones(ruleset.action_count)
        """How much each output counts in the entropy bonus."""

    def secrets(self, state: Callable[[str], Tensor], seats: Tensor) -> Tensor:
        """What only the critic is told, from the fields of the state. It lowers the variance of the advantages."""
        return torch.empty(len(seats), 0, device=seats.device)

    def regrets(self, inputs: Tensor, masks: Tensor) -> Tensor:
        """For supervised learning: how much reward each output loses against the best."""
        raise ValueError("the setting supervised is for SET, with the view 'set'")

    def detours(self, heads: Tensor, masks: Tensor) -> Tensor:
        """The moves to play in supervised learning. Others than the learner's own show it states off its path."""
        return heads


def columns(ruleset: Ruleset, fields: Iterable[str]) -> Tensor:
    return torch.cat([torch.arange(ruleset.layout.size)[ruleset.layout.fields[name]] for name in fields])
