"""A best response as a player: it follows the plans that the search has found for each seat."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from card_envs.agents import Seated
from card_envs.agents._kinds import drawn_from
from card_envs.agents._solver import strategy_by_probabilities
from card_envs.game import Game, Move, new_game
from card_envs.solving.asking import Asker, ByProbabilities
from card_envs.solving.response import Response
from card_envs.solving.tree import NONE


class BestResponse:
    """For the options that it was found for. Where its plan ends, it plays as its target would."""

    def __init__(self, asker: Asker, target: Any, nodes: int, seed: int) -> None:
        """`nodes` are shared out among the seats and setups."""
        abstraction, ruleset = asker.abstraction, asker.abstraction.ruleset
        self.asker, self.ruleset, self.target, self.seated = asker, ruleset, target, Seated(target)
        self.generator, seats = np.random.default_rng(seed), range(ruleset.players)
        deals = [new_game(ruleset.env_id, 0, setup=setup, **ruleset.options) for setup in abstraction.setups()]
        roots = [(abstraction.opening(deal), seat) for deal in deals for seat in seats]
        ranges, menu = dict.fromkeys(seats, abstraction.fine.dealt), abstraction.full_menu(None)
        size = max(nodes // len(roots), 2)
        self.responses = [Response(asker, *root, ranges, menu, size, abstraction.is_exact) for root in roots]

    def search(self, share: float, progress: Callable[[float], None] = lambda done: None) -> float:
        """Go on until that share of the nodes is used. Returns what the model expects the plans to win."""

        def report() -> None:
            progress(sum(each.tree.size / each.size for each in self.responses) / len(self.responses))

        return float(np.mean([response.search(share, report).plan() for response in self.responses]))

    def choose(self, game: Game) -> Move:
        """An action, where the move is one."""
        move = drawn_from(self.strategy(game), int(self.generator.integers(2**63)))
        return {game.move_text(action): action for action in game.legal_actions()}.get(str(move), move)

    def strategy(self, game: Game) -> dict[Move, float]:
        if (move := self._planned(game)) is not None:
            return {move: 1.0}
        if isinstance(self.asker, ByProbabilities):
            return strategy_by_probabilities(self.asker, game)
        return self.target.strategy(game)

    def _planned(self, game: Game) -> str | None:
        if game.env_id != self.ruleset.env_id:
            raise ValueError(f"this best response is for {self.ruleset.env_id}, not {game.env_id}")
        if game.players != self.ruleset.players:
            raise ValueError(f"this best response is for {_SEATS[self.ruleset.players]} players, not {game.players}")
        abstraction = self.asker.abstraction
        position = abstraction.position_of(game)
        if not (response := self._response_at(position.opening, game.seat)):
            self._warn(game)
            return None
        rows, hand = np.zeros(1, int), abstraction.parse_hand(position, abstraction.cards_of(game))
        for move in position.line:
            rows = response.tree.follow(rows, np.array([move]))
        node, stage = response.tree.nodes[rows[0]], abstraction.stage(position, game.seat)
        weights = response.weights[
            node["first"] : node["first"] + node["children"], abstraction.fine_class(stage, hand)
        ]
        if rows[0] == NONE or not weights.any():
            return None
        move = int(response.tree.nodes["move"][node["first"] + weights.argmax()])
        return abstraction.named_move(move, hand) or abstraction.words(position, move)

    def _response_at(self, opening: Any, seat: int) -> Response | None:
        """For this very seat, or else for the one that sits alike at a turned table."""
        abstraction, players = self.asker.abstraction, self.ruleset.players
        place, key = (seat - abstraction.leader(opening)) % players, abstraction.key(opening)
        alike = [
            each
            for each in self.responses
            if (each.hero - abstraction.leader(each.position)) % players == place
            and abstraction.key(each.position) == key
        ]
        return max(alike, key=lambda each: each.hero == seat, default=None)

    def _warn(self, game: Game) -> None:
        ours, theirs = (rules.defaults | rules.options for rules in (self.ruleset, game.ruleset))
        made_for = ", ".join(f"{name}={ours[name]}" for name in ours if ours[name] != theirs[name])
        warnings.warn(f"this best response was found for {made_for}, so here it plays as its target does", stacklevel=1)


_SEATS = dict(enumerate(["two", "three", "four", "five", "six"], start=2))
