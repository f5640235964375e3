"""The tables that a policy is for: the game's standard one most of all, and any other that people might sit at."""

from typing import Any

import numpy as np

from card_envs import new_game
from card_envs.engine.jit import Array, Record
from train.solve.settings import Settings
from train.solve.turns import View

STAKES = {"ante", "blinds", "min_bet"}
OTHER_STAKES_SHARE, OTHER_STACKS_SHARE = 0.25, 0.4  # the second is of the tables with the standard stakes
BIG_BLIND = 20  # of the other stakes; large, so that any ratio to it is a whole number of chips
SHORTEST, SHORT, DEEPEST = 1, 12, 1400  # stacks, in big blinds


def deal(view: View, settings: Settings, generator: np.random.Generator, players: int | None = None) -> Array:
    """An array of one state, at a random table. What the options set holds, but for given `players`."""
    options, shares = dict(settings.options), np.array(settings.players) / sum(settings.players)
    listed = options["stacks"] if isinstance(options.get("stacks"), list) else []
    options["players"] = players or len(listed) or options.get("players") or 2 + int(generator.choice(5, p=shares))
    if listed:
        options["stacks"] = generator.choice(listed, players, replace=False).tolist() if players else listed
    is_optional = generator.random() < (0.35 if view.ruleset.options["final_call"] == "optional" else 0.03)
    table: dict[str, Any] = {"final_call": "optional" if is_optional else "required"}  # the harder of the two
    if options.keys() & (STAKES | {"stacks"}):
        pass
    elif settings.short_stacks and generator.random() < settings.short_stacks:
        table["stacks"] = _between(2 * SHORTEST, SHORT, view.ruleset.options["min_bet"], generator)
    elif generator.random() < OTHER_STAKES_SHARE:
        table |= _other_stakes(view.ruleset.options["blinds"] is not None, generator)
        table["stacks"] = _other_stacks(options["players"], BIG_BLIND, generator)
    elif generator.random() < OTHER_STACKS_SHARE:
        table["stacks"] = _other_stacks(options["players"], view.ruleset.options["min_bet"], generator)
    return view.abstraction.rewound(new_game(settings.game, int(generator.integers(2**31)), **table | options))


def heads_up(settings: Settings) -> dict[str, Any]:
    """The options of the standard table for two, but with the last call required unless they say otherwise."""
    options = {"final_call": "required"} | settings.options | {"players": 2}
    stacks = options.pop("stacks", "random")
    return options if isinstance(stacks, str) else options | {"stacks": np.resize(stacks, 2).tolist()}


def is_short(state: Record) -> bool:
    return bool(state["first_stacks"].max() <= SHORT * state["min_bet"])


def _between(low: float, high: float, big_blind: int, generator: np.random.Generator) -> int:
    """Of big blinds, evenly on a log scale."""
    return max(round(big_blind * low * (high / low) ** generator.random()), 1)


def _other_stacks(players: int, big_blind: int, generator: np.random.Generator) -> list[int]:
    depth, odd_share = _between(2 * SHORTEST, DEEPEST, big_blind, generator), 0.6 * (generator.random() < 0.4)
    odd = [_between(SHORTEST, DEEPEST, big_blind, generator) for _ in range(players)]
    return [stack if generator.random() < odd_share else depth for stack in odd]


def _other_stakes(usually_blinds: bool, generator: np.random.Generator) -> dict[str, Any]:
    ante, blinds = BIG_BLIND // 2, None
    if generator.random() < (0.85 if usually_blinds else 0.15):
        ante = _between(0.1, 12, BIG_BLIND, generator) if generator.random() < 0.3 else 0
        blinds = [int(BIG_BLIND * generator.choice([0.5, 0.5, 0.5, 0.35, 1])), BIG_BLIND]
    min_bet = BIG_BLIND if generator.random() < 0.7 else _between(0.04, 2, BIG_BLIND, generator)
    return {"ante": ante, "blinds": blinds, "min_bet": min_bet, "limit": "pot" if generator.random() < 0.3 else "none"}
