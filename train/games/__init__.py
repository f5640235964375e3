"""What is special to each game, under the names that settings use. A game that isn't here gets the plain defaults."""

from collections.abc import Callable
from typing import Any

import numpy as np

from card_envs.engine.ruleset import Ruleset
from train.games import one_card, points27, poker
from train.games import set as set_game
from train.games.set.networks import DeepLineNetwork, LineNetwork
from train.networks import Mlp, Network
from train.view import View

DEFAULTS: dict[str, Callable[[Ruleset, dict[str, Any]], dict[str, Any]]] = {
    "poker": poker.defaults,
    "draw": poker.defaults,
    "set": set_game.defaults,
    "27": points27.defaults,
    "kuhn": one_card.defaults,
    "leduc": one_card.defaults,
}
"""(ruleset, the settings that were asked for) -> the game's values for the rest."""
FOR_EXPLOITERS = dict.fromkeys(["poker", "draw"], poker.tightest_restriction)
"""(game, the frozen agent, the options) -> the settings that suit that agent."""
MEASURED_EXACTLY = ("kuhn", "leduc")
"""Their learning curves show exact exploitability."""

VIEWS: dict[str, type[View]] = {"plain": View, "poker": poker.PokerView, "set": set_game.SetView}
NETWORKS: dict[str, Callable[[int, list[int], int], Network]] = {
    "mlp": Mlp,
    "lines": LineNetwork,
    "deep_lines": DeepLineNetwork,
}
MIXES: dict[str, Callable[[Ruleset, np.random.Generator, dict[str, Any]], dict[str, Any]]] = {
    "poker": poker.random_table,
    "points27": points27.random_table,
}
"""Each draws rule options to go with the given ones, so that one policy learns all the tables that it may sit at."""
