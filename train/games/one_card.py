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
# Plain self-play goes round in circles. A high entropy and a pull towards the running average make it settle, as in
# magnetic mirror descent (Sokota and others 2023).
SELF_PLAY: dict[str, Any] = {
    "steps": 3_000_000,
    "interval": 200_000,
    "pool_share": 0.0,
    "bot_share": 0.0,  # the only bot is the answer
    "entropy": [0.3, 0.03],
    "pull": 0.2,
    "averaging": 0.02,
}


def defaults(ruleset: Ruleset, asked: dict[str, Any]) -> dict[str, Any]:
    return SETTINGS | (SELF_PLAY if asked["opponents"] == SELF else {})
