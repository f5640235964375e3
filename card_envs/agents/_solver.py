"""The agent `solver`, and the solving side of a game."""

import functools
import json
from typing import Any

import numpy as np

from card_envs import checks, games
from card_envs.agents._builtin import PolicyAgent
from card_envs.agents._trained import trained_policy
from card_envs.engine.ruleset import Ruleset
from card_envs.game import Game, Move
from card_envs.solving import solution
from card_envs.solving.abstraction import Abstraction
from card_envs.solving.analysis import Equilibrium
from card_envs.solving.asking import ByProbabilities
from card_envs.solving.resolving import Resolver
from card_envs.solving.spot import Spot
from card_envs.solving.tree import Position

SOLVER = "solver"
KEPT_SPOTS = 8000  # of about 25 kB each


def is_solvable(ruleset: Ruleset) -> bool:
    kind = games.find(ruleset.env_id).part("Abstraction")
    return isinstance(kind, type) and issubclass(kind, Abstraction)


def resolver_of(ruleset: Ruleset) -> Resolver:
    return _resolver(ruleset.env_id, json.dumps(ruleset.options))


@functools.lru_cache(64)
def _resolver(env_id: str, options: str) -> Resolver:
    abstraction = games.find(env_id).part("Abstraction")(games.load(env_id, **json.loads(options)))
    return Resolver(abstraction, functools.partial(_blueprint, abstraction))


@functools.lru_cache(8)
def _blueprint(abstraction: Abstraction) -> ByProbabilities:
    ruleset = abstraction.ruleset
    return ByProbabilities(abstraction, PolicyAgent(ruleset, trained_policy("trained", ruleset), 0))


def heads_up(game: str, options: dict[str, Any]) -> Ruleset:
    """The rules for two players, unless the options say otherwise."""
    players = len(options["stacks"]) if checks.is_list(options.get("stacks")) else 2
    return games.load(game, **{"players": players} | options)


def strategy_by_probabilities(asker: ByProbabilities, game: Game) -> dict[Move, float]:
    position = lambda _: asker.abstraction.position_of(game)  # noqa: E731
    chances = asker.chances(game.observation()[None], game.action_mask()[None], position)[0].tolist()
    return {game.move_text(action): chances[action] for action in game.legal_actions() if chances[action]}


class Solver:
    """Plays what `card_envs.solve` finds, at whatever table. With more than two in the hand it plays as `trained`."""

    _never_peeks = True  # so it needs no `resample`

    def strategy(self, game: Game) -> dict[Any, float]:
        if game.done:
            raise ValueError("the game is over")
        resolver = resolver_of(game.ruleset)
        abstraction = resolver.abstraction
        spot = _spot(resolver, abstraction.rewound(game).tobytes(), *abstraction.line_of(game))
        if not spot.solved:
            return strategy_by_probabilities(resolver.blueprint(), game)
        return spot.for_hand(abstraction.cards_of(game))


@functools.lru_cache(KEPT_SPOTS)
def _spot(resolver: Resolver, deal: bytes, *line: str) -> Spot:
    abstraction = resolver.abstraction
    opening = Position(abstraction, np.frombuffer(bytearray(deal), abstraction.ruleset.slot["game"]))
    return Spot(Equilibrium(resolver), abstraction.follow(opening, line), None)


def forget_solutions() -> None:
    _spot.cache_clear()
    solution.KEPT.clear()
