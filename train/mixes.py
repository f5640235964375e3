"""Mixes of rule options, so that one policy learns all the tables that it may sit at."""

from collections.abc import Callable
from typing import Any

import numpy as np

from card_envs._util.limits import MAX_SEATS
from card_envs.engine.ruleset import Ruleset

Mix = Callable[[Ruleset, np.random.Generator], dict[str, Any]]

STANDARD_SHARE = 0.55


def poker_table(ruleset: Ruleset, generator: np.random.Generator) -> dict[str, Any]:
    """Mostly the standard table; otherwise any number of players, with stacks as a match leaves them."""
    options: dict[str, Any] = {}
    if ruleset.defaults["final_call"] == "optional" and generator.random() < 0.6:
        options["final_call"] = "required"  # the harder of the two
    if generator.random() < STANDARD_SHARE:
        return options
    players = options["players"] = int(generator.choice([2, 2, 2, 3, 3, 4, 4, 5, 6, 6]))
    kind = generator.random()
    if kind < 0.3:
        options["stacks"] = "random"
    elif kind < 0.7:
        chips = ruleset.defaults["stacks"] * generator.integers(players, MAX_SEATS + 1)  # of those who have left, too
        options["stacks"] = (1 + generator.multinomial(chips - players, generator.dirichlet([1] * players))).tolist()
    return options


MIXES: dict[str, Mix] = {"poker": poker_table}
