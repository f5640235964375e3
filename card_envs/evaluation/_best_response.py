"""A best response to a poker agent, as a player: it follows the plan that the search over ranges has found."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from card_envs._table import Table
from card_envs._util.probabilities import played_chances
from card_envs.engine.driver import SKIP
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset
from card_envs.engine.state import LIVE
from card_envs.game import Game, new_game
from card_envs.games.poker.moves import cards_drawn, label
from card_envs.games.poker.ranges import search
from card_envs.games.poker.ranges.choices import move_for
from card_envs.games.poker.ranges.plan import NONE
from card_envs.games.poker.state import FOLD, STAND

SEATS = 2


class BestResponse:
    """For the options that it was found for. Where its plan ends, it plays as its target would."""

    def __init__(self, ruleset: Ruleset, target: Any, nodes: int, seed: int, progress: Callable[[float], None]) -> None:
        self.ruleset, self.target, self.generator = ruleset, target, np.random.default_rng(seed)
        # With equal stacks, the second button only mirrors the first.
        self.buttons = len(set(np.atleast_1d(ruleset.options["stacks"]).tolist()))
        roots = [(self._deal(button).state, seat) for button in range(self.buttons) for seat in range(SEATS)]
        self.plan = search.search(self.target, np.array(roots, search.ROOT), nodes, progress, ruleset.options["advice"])

    def choose(self, game: Game) -> int:
        observations, masks = game.observation()[None], game.action_mask()[None]
        action = self.plan.actions(np.array([self._node_of(game)]), game.state.profiles[[game.seat]]).item()
        return action if action != NONE and masks[0, action] else self._as_target(observations, masks).item()

    def play(self, root: int, seeds: Array) -> tuple[Array, Array]:
        """A hand against the target for each seed. Returns what it won, and the last node of the plan in each."""
        button, seat = divmod(root, SEATS)
        table, ended = Table(self.ruleset, len(seeds)), np.full(len(seeds), root)
        nodes, (observations, masks) = ended.copy(), table.new_outputs()
        table.seed(seeds)
        table.deal({"button": button}, (observations, masks))
        while len(rows := np.flatnonzero(table.state("status") == LIVE)):
            actions = self.plan.actions(nodes[rows], table.state("profiles")[rows, seat])
            if len(asked := rows[actions == NONE]):
                actions[actions == NONE] = self._as_target(observations[asked], masks[asked])
            nodes[rows] = self.plan.follow(nodes[rows], actions)
            np.copyto(ended, nodes, where=nodes != NONE)
            orders = np.full(len(seeds), SKIP)
            orders[rows] = actions
            table.run(orders, observations, masks)
        return table.state("returns")[:, seat], ended

    def moves_to(self, node: int) -> Iterator[tuple[bool, str]]:
        """The line that leads to a node: for each move, whether it is the target's, and its public words."""
        root, choices = self.plan.path(node)
        game = self._deal(root // SEATS)
        for choice in choices:
            move = move_for(bool(game.action_mask()[STAND]), choice)
            yield game.seat != root % SEATS, label(game, move)
            game.play(move)

    def _deal(self, button: int) -> Game:
        return new_game(self.ruleset.env_id, 0, setup={"button": button}, **self.ruleset.options)

    def _node_of(self, game: Game) -> int:
        if game.env_id != self.ruleset.env_id:
            raise ValueError(f"this best response is for {self.ruleset.env_id}, not {game.env_id}")
        if game.players != SEATS:
            raise ValueError(f"this best response is for two players, not {game.players}")
        button, seat = int(game.state.button), game.seat
        nodes = np.array([button * SEATS + seat if button < self.buttons else seat ^ button])
        dummy = self._deal(button)
        for _, text in game.history():
            menu = {dummy.move_text(action): action for action in dummy.legal_actions() if action >= FOLD}
            if (cards := cards_drawn(text)) is not None:
                menu[text] = move_for(True, cards)
            if text not in menu or nodes[0] == NONE:  # a size that isn't on the menu
                return NONE
            nodes = self.plan.follow(nodes, np.array([menu[text]]))
            dummy.play(menu[text])
        return nodes.item()

    def _as_target(self, observations: Array, masks: Array) -> Array:
        totals = np.cumsum(played_chances(self.target, observations, masks) * masks, axis=1)
        return (totals > self.generator.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1)
