"""27 points: its settings, and a mix of tables."""

from typing import Any

import numpy as np

from card_envs.engine.ruleset import Ruleset
from card_envs.games.points27.state import MOST_PLAYERS

SETTINGS = {"steps": 2_000_000, "interval": 100_000, "normalize": True, "gae_lambda": 0.8, "entropy": [0.05, 0.01]}


def defaults(ruleset: Ruleset, asked: dict[str, Any]) -> dict[str, Any]:
    return SETTINGS


def random_table(ruleset: Ruleset, generator: np.random.Generator, given: dict[str, Any]) -> dict[str, Any]:
    return {"players": int(generator.integers(2, MOST_PLAYERS + 1))}
