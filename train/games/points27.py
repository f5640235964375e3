"""27 points: its settings."""

from typing import Any

from card_envs.engine.ruleset import Ruleset

SETTINGS = {"steps": 2_000_000, "interval": 100_000, "normalize": True, "gae_lambda": 0.8, "entropy": [0.05, 0.01]}


def defaults(ruleset: Ruleset, asked: dict[str, Any]) -> dict[str, Any]:
    return SETTINGS
