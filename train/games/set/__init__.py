"""SET: its settings, and the learner's view."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from card_envs.engine.ruleset import Ruleset
from card_envs.games.set.ruleset import Set
from card_envs.games.set.state import cards_for, deal_action
from train.games.set.regrets import write_regrets
from train.view import View, columns

SETTINGS = {
    "steps": 1_500_000,
    "sample": True,  # or it would repeat a wrong claim until the game is cut short
    "interval": 250_000,
    "episodes": 500,
    "view": "set",
    "network": "lines",
    "hidden": [8, 12, 10],
    "envs": 256,
    "batch": 256,
    "epochs": 1,
    "learning_rate": [3e-3, 1e-4],
    "entropy": [0.02, 0.002],
    "barrier": [0.002, 0.00002],
    # A cheap wrong claim becomes a way to take back a pick. A dear one from the start teaches never to claim.
    "penalty_scale": [2, 15],
    "normalize": True,
    "gamma": 0.99,
    "gae_lambda": 0.8,
}


SUPERVISED = {
    "steps": 2_000_000,
    "episodes": 2000,
    "sample": False,
    "network": "deep_lines",
    "hidden": [4, 4, 4, 6],
    "envs": 512,
    "rollout": 64,
    "batch": 128,
    "epochs": 4,
    "learning_rate": [1e-2, 3e-4],
    "averaging": 0.5,
}


def defaults(ruleset: Ruleset, asked: dict[str, Any]) -> dict[str, Any]:
    return SETTINGS | (SUPERVISED if asked.get("supervised") else {})


class SetView(View):
    """Three numbers a card, and nothing else: the counts follow from them."""

    def __init__(self, ruleset: Ruleset) -> None:
        if not isinstance(ruleset, Set):
            raise ValueError("the view 'set' is for SET")
        super().__init__(ruleset)
        self.inputs = columns(ruleset, ["board", "picked", "unseen"])

    def regrets(self, inputs: Tensor, masks: Tensor) -> Tensor:
        regrets = np.full(masks.shape, np.inf, np.float32)
        write_regrets(inputs.numpy().reshape(len(inputs), 3, -1) > 0, regrets)
        return torch.from_numpy(regrets)

    def detours(self, heads: Tensor, masks: Tensor) -> Tensor:
        """Needless deals at a third of the tables, at each with a chance of its own."""
        chances, deal = torch.linspace(-2, 1, len(heads)).clamp(min=0).square(), deal_action(cards_for(masks.shape[1]))
        return torch.where(masks[:, deal] & (torch.rand(len(heads)) < chances), deal, heads)
