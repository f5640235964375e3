"""The agent `solver`, and the solving side of a game."""

import functools
import json
from typing import Any

from card_envs import games
from card_envs.agents._builtin import PolicyAgent
from card_envs.agents._trained import trained_policy
from card_envs.engine.ruleset import Ruleset
from card_envs.game import Game, Move
from card_envs.solving.abstraction import Abstraction
from card_envs.solving.analysis import Equilibrium
from card_envs.solving.asking import ByProbabilities
from card_envs.solving.resolving import Resolver
from card_envs.solving.spot import Spot

SOLVER = "solver"


def is_solvable(ruleset: Ruleset) -> bool:
    kind = games.find(ruleset.env_id).part("Abstraction")
    return isinstance(kind, type) and issubclass(kind, Abstraction)


def resolver_of(ruleset: Ruleset) -> Resolver:
    return _resolver(ruleset.env_id, json.dumps(ruleset.options))


@functools.lru_cache(64)
def _resolver(env_id: str, options: str) -> Resolver:
    ruleset = games.load(env_id, **json.loads(options))
    abstraction = games.find(env_id).part("Abstraction")(ruleset)

    @functools.cache
    def blueprint() -> ByProbabilities:
        return ByProbabilities(abstraction, PolicyAgent(ruleset, trained_policy("trained", ruleset), 0))

    return Resolver(abstraction, blueprint)


def strategy_by_probabilities(asker: ByProbabilities, game: Game) -> dict[Move, float]:
    position = lambda _: asker.abstraction.position_of(game)  # noqa: E731
    chances = asker.chances(game.observation()[None], game.action_mask()[None], position)[0].tolist()
    return {game.move_text(action): chances[action] for action in game.legal_actions() if chances[action]}


class Solver:
    """Plays what `card_envs.solve` finds, at whatever table. With more than two in the hand it plays as `trained`."""

    _never_peeks = True  # so it needs no `resample`

    def strategy(self, game: Game) -> dict[Any, float]:
        resolver = resolver_of(game.ruleset)
        if game.done:
            raise ValueError("the game is over")
        abstraction, position = resolver.abstraction, resolver.abstraction.position_of(game)
        if len(position.in_hand) > 2:
            return strategy_by_probabilities(resolver.blueprint(), game)
        return Spot(Equilibrium(resolver), position, None)._for(abstraction.hand_of(game))
