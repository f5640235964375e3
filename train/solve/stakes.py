"""The tables that a solution is for: the game's standard one most of all, and any other that people might sit at."""

from typing import Any

import numpy as np

from card_envs import games, new_game
from card_envs.engine.jit import Array
from card_envs.games.poker.state import STATE
from train.solve.settings import Settings

TABLE_COUNT = 8192
STAKES = {"stacks", "ante", "blinds", "min_bet"}
STANDARD_SHARE = 0.5
BIG_BLIND = 20  # of the other tables; large, so that any ratio to it is a whole number of chips
SHORTEST, DEEPEST = 1, 300  # stacks, in big blinds


def first_states(settings: Settings, generator: np.random.Generator) -> Array:
    """The first turn of a hand at each of many tables. What the options set holds at all of them."""
    game, options, shares = settings.game, settings.options, np.array(settings.players) / sum(settings.players)
    defaults, states = games.load(game).defaults, np.zeros(TABLE_COUNT, STATE)
    for row in range(TABLE_COUNT):
        players = len(options["stacks"]) if isinstance(options.get("stacks"), list) else options.get("players")
        table: dict[str, Any] = {"players": players or 2 + int(generator.choice(len(shares), p=shares))}
        if generator.random() < (0.65 if defaults["final_call"] == "optional" else 0.97):
            table["final_call"] = "required"  # the harder of the two
        else:
            table["final_call"] = "optional"
        if generator.random() > STANDARD_SHARE and not options.keys() & STAKES:
            table |= _other_stakes(table["players"], defaults["blinds"] is not None, generator)
        states[row] = new_game(game, row, **table | options).state
    return states


def heads_up(settings: Settings) -> dict[str, Any]:
    """The options of the standard table for two, but with the last call required unless they say otherwise."""
    options = {"final_call": "required"} | settings.options | {"players": 2}
    stacks = options.pop("stacks", "random")
    return options if isinstance(stacks, str) else options | {"stacks": np.resize(stacks, 2).tolist()}


def _other_stakes(players: int, usually_blinds: bool, generator: np.random.Generator) -> dict[str, Any]:
    def between(low: float, high: float) -> int:
        """Of big blinds, evenly on a log scale."""
        return max(round(BIG_BLIND * low * (high / low) ** generator.random()), 1)

    ante, blinds = BIG_BLIND // 2, None
    if generator.random() < (0.85 if usually_blinds else 0.15):
        ante = between(0.1, 12) if generator.random() < 0.3 else 0
        blinds = [int(BIG_BLIND * generator.choice([0.5, 0.5, 0.5, 0.35, 1])), BIG_BLIND]
    depth = between(SHORTEST * 2, DEEPEST)
    uneven = generator.random() < 0.5
    return {
        "stacks": [
            between(SHORTEST, DEEPEST) if uneven and generator.random() < 0.6 else depth for _ in range(players)
        ],
        "ante": ante,
        "blinds": blinds,
        "min_bet": BIG_BLIND if generator.random() < 0.75 else between(0.04, 2),
        "limit": "pot" if generator.random() < 0.25 else "none",
    }
