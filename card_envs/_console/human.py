"""The `human` agent: whoever is at the console."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np

from card_envs._console.dialog import Dialog
from card_envs._console.terminal import Leaving, Terminal
from card_envs._console.turn import People
from card_envs._display.screen import Scene
from card_envs._story import story_of
from card_envs._views import LEARNER
from card_envs.agents import Agent, ruleset_of
from card_envs.engine.jit import Array
from card_envs.game import Game


class Human(Agent):
    """`quit` and the end of input raise SystemExit, as there is no other way out of someone else's loop."""

    def __init__(self, env: Any, seed: int) -> None:
        super().__init__(ruleset_of(env))
        inner = getattr(env, "unwrapped", env)
        self.env = getattr(inner, "batch", inner)  # SB3's view holds a vector environment
        self.rng, self.people = random.Random(seed), People()
        self.is_rendered = getattr(self.env, "render_mode", None) == "human"
        self.story = story_of(self.ruleset, LEARNER if self.is_rendered else None)
        table = getattr(self.env, "table", None)
        if table is not None and table.size == 1 and not self.is_rendered:
            table.watch(self.story)
        self.queued: dict[int, tuple[Array, list[int]]] = {}  # by row: the rest of a claim, and when it is due

    def choose(self, game: Game) -> str:
        return self._ask(game)

    def act(self, observations: Array, masks: Array) -> list[int]:
        return [self._action(row, observations[row], masks[row]) for row in range(len(masks))]

    def _action(self, row: int, observation: Array, mask: Array) -> int:
        due, actions = self.queued.pop(row, (observation, []))
        game = self._game(row)
        if game.done or not np.array_equal(game.observation(), observation):
            if mask.sum() == 1:  # the episode was over before this seat's turn
                return int(mask.argmax())
            raise ValueError("the human agent needs the latest observation of the environment that it was made for")
        if not (actions and np.array_equal(due, observation)):
            seen = game.resample(game.seat, self.rng.getrandbits(64))
            actions = _actions(seen, self._ask(seen, row, lambda move: _actions(seen, move)))
        if actions[1:]:
            game.play(actions[0])
            self.queued[row] = game.observation(), actions[1:]
        return actions[0]

    def _game(self, row: int) -> Game:
        if isinstance(self.env, Game):
            return self.env.clone()
        if hasattr(self.env, "table") and row < self.env.table.size:
            return self.env.table.game(row)
        if isinstance(game := getattr(self.env, "game", None), Game):
            return game.clone()
        raise ValueError("the human agent can't see this table: make it for the environment, or use choose(game)")

    def _ask(self, game: Game, row: int = 0, check: Callable[[str], object] | None = None) -> str:
        screen, story = Terminal(), self.story
        if move := self.people.automatic_move(story.show, game):
            return move
        story.show_endings(screen, None)
        is_in_view = self.is_rendered and row == 0 and game.seat == LEARNER
        scene = Scene() if is_in_view else story.scene(game, game.seat)
        try:
            return self.people.ask(Dialog(screen, story.show), scene, game, self.rng.getrandbits(64), check)
        except Leaving:
            raise SystemExit(0) from None


def _actions(game: Game, move: str) -> list[int]:
    """A move as actions, which are fewer than the legal moves."""
    orders, legal = game.read(move), game.action_mask().nonzero()[0].tolist()
    if max(orders) < game.ruleset.action_count:
        return orders
    menu = {game.move_text(action): action for action in legal}
    if game.move_text(orders[0]) not in menu:
        raise ValueError("this environment takes only the sizes on offer")
    return [menu[game.move_text(orders[0])]]
