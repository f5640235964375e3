"""Kuhn and Leduc poker: their settings."""

from typing import Any

from card_envs.engine.ruleset import Ruleset
from train.keywords import SELF

SETTINGS: dict[str, Any] = {
    "steps": 500_000,
    "interval": 50_000,
    "sample": True,
    "hidden": [64, 64],
    "rollout": 8,
}
# Plain self-play goes round in circles, and forgets the lines that it has stopped playing. A high barrier keeps them.
SELF_PLAY: dict[str, Any] = {
    "steps": 1_500_000,
    "interval": 100_000,
    "pool_share": 0.0,
    "bot_share": 0.0,  # the only bot is the answer
    "epochs": 1,
    "learning_rate": [5e-3, 5e-4],
    "entropy": [0.3, 0.03],
    "barrier": [0.4, 0.075],
    "averaging": 0.02,
}


def defaults(ruleset: Ruleset, asked: dict[str, Any]) -> dict[str, Any]:
    scale = {"reward_scale": 6.0} if ruleset.env_id == "CardEnvs/Kuhn-v0" else {}  # its pots are so much smaller
    return SETTINGS | scale | (SELF_PLAY if asked["opponents"] == SELF else {})
