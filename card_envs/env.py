"""The Gymnasium environment: a table of one game, with the learner in seat 0."""

import functools
from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np

from card_envs import checks, games
from card_envs._rendering import METADATA, make_renderer
from card_envs._table import Table
from card_envs._views import LEARNER, observation_space, setup_for, spaces
from card_envs.agents import make_opponents, opponent_specs
from card_envs.engine import rng
from card_envs.engine.driver import DEAL, PASSIVE
from card_envs.engine.jit import Array
from card_envs.game import Game, ends_deal

__all__ = ["LEARNER", "CardEnv", "observation_space"]


class _Showdowns:
    """A table's watcher that keeps what has been shown since a step last reported it."""

    def __init__(self) -> None:
        self.unreported: dict[int, str] | None = None

    def dealt(self, game: Game) -> None:
        self.unreported = None

    def moved(self, before: Game, move: int, after: Game) -> None:
        if ends_deal(before, after):  # a hand that everyone folds may follow in the same step
            self.unreported = self.unreported or after.ruleset.shown(after.state)


class CardEnv(gym.Env[Array, Any]):
    """`step` makes the learner's move and the opponents' replies. The game's page in the docs lists `options`.

    `setup` is for every episode. With `shown`, the info of a step that settles a hand has the cards of its showdown.
    That is off by default because Minari's `record_infos` needs the same keys on every step.
    """

    metadata = METADATA

    def __init__(
        self,
        env_id: str,
        *,
        opponents: Any = None,
        on_illegal: str = "replace",
        render_mode: str | None = None,
        setup: Mapping[str, Any] | None = None,
        shown: bool = False,
        **options: Any,
    ) -> None:
        self.ruleset = games.load(env_id, **options)
        self.observation_space, self.action_space, self.observation_fields = spaces(self.ruleset)
        self.render_mode = render_mode
        self.table = Table(self.ruleset, 1, on_illegal, setup=setup)
        self._seed(None)
        self.table.seat([None, *make_opponents(opponents, self)], heroes=LEARNER)
        self._specs = [None, *opponent_specs(opponents, self.ruleset)]
        self._renderer = make_renderer(render_mode, self.table, LEARNER)
        self._showdowns = _Showdowns()
        if checks.flag("shown", shown):
            self.table.watch(self._showdowns)
        self._action_count = self.ruleset.action_count
        self._orders = np.zeros(1, np.int64)
        self._observations, self._masks = self.table.new_outputs()

    @property
    def game(self) -> Game:
        """A copy of the game in progress, hidden cards and all."""
        self.table.check_dealt()
        return self.table.game()

    @property
    def seated(self) -> list[Any]:
        """Who is in each seat in this episode, as `opponents` named them; None is the learner."""
        return self.table.seated(self._specs)

    # `reset` and `step` do by hand what `all_or_nothing` does, because a single game feels every call.

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        """`options` is a setup, as for `new_game`."""
        table, (observation, mask) = self.table, self._rows
        if options is not None:
            options = setup_for(table, options)
        if seed is not None:
            self._seed(seed)
        table.ready, self._orders[0] = False, DEAL
        table.run(self._orders, self._observations, self._masks, self.ruleset.staged(options) if options else None)
        if self.render_mode == "human":
            self.render()
        result = observation.copy(), {"action_mask": mask.copy(), "illegal_action": _FALSE}
        table.ready = True
        return result

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        table, (observation, mask) = self.table, self._rows
        if type(action) not in _PLAIN_INTEGERS or not 0 <= action < self._action_count:
            action = self.ruleset.checked_action(action)
        if not table.ready:
            table.check_ready()
        self._orders[0] = action
        if table.strict and action < self._action_count and not mask[action]:
            table.refuse_illegal(self._orders)
        table.ready = False
        table.run(self._orders, self._observations, self._masks)
        reward, terminated, truncated, illegal = table.result()
        info: dict[str, Any] = {"action_mask": mask.copy(), "illegal_action": _TRUE if illegal else _FALSE}
        if illegal and action != PASSIVE:  # `TextEnv` has said why it sent that
            table.warn_of_illegal_action()
        if self._showdowns.unreported is not None:
            info["shown"], self._showdowns.unreported = self._showdowns.unreported, None
        if self.render_mode == "human":
            self.render()
        result = observation.copy(), reward, terminated, truncated, info
        table.ready = not (terminated or truncated)
        return result

    def action_masks(self) -> Array:
        return self.table.masks()[0]

    def render(self) -> Any:
        return self._renderer(self.game, LEARNER) if self._renderer else None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_rows"}  # copied views would be detached

    @functools.cached_property
    def _rows(self) -> tuple[Array, Array]:
        return self._observations[0], self._masks[0]

    def _seed(self, seed: int | None) -> None:
        """One number seeds Gymnasium and the table, so that `np_random_seed` repeats the deals."""
        seed = rng.checked_seed(seed)
        super().reset(seed=seed)
        self.table.seed(seed)


_FALSE, _TRUE = np.False_, np.True_  # TorchRL takes only NumPy values in an info
_PLAIN_INTEGERS = frozenset({int, np.int64})
