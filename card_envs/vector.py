"""The native Gymnasium vector environment: one table of many games."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from card_envs import checks, games
from card_envs._table import Table, all_or_nothing
from card_envs._ui.rendering import RENDER_FPS, RENDER_MODES, make_renderer
from card_envs.agents import make_opponents
from card_envs.engine import rng
from card_envs.engine.driver import DEAL, Array
from card_envs.env import LEARNER, observation_space


class CardVectorEnv(gym.vector.VectorEnv[Array, Array, Array]):
    """Takes the arguments of `CardEnv`, and these.

    `autoreset_mode` is an `AutoresetMode` or its value. `threads` share the work and don't change the results.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        env_id: str,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
        max_episode_steps: int | None = None,
        opponents: Any = None,
        on_illegal: str = "replace",
        render_mode: str | None = None,
        setup: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            checks.one_of("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.ruleset = games.load(env_id, **options)
        self.table = Table(self.ruleset, num_envs, on_illegal, threads, max_episode_steps, setup)
        super().reset(seed=rng.checked_seed(None))
        self.table.seed(self.np_random_seed)
        self.num_envs = self.table.size
        self.single_observation_space = observation_space(self.ruleset)
        self.single_action_space = gym.spaces.Discrete(self.ruleset.action_count)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_fields = dict(self.ruleset.layout.fields)
        self.render_mode = render_mode
        self.table.seat([None, *make_opponents(opponents, self)], heroes=LEARNER)
        self._renderer = make_renderer(render_mode, self.table)
        self._ended = np.zeros(self.num_envs, bool)

    def __getattr__(self, name: str) -> Any:
        if name != "observation_space":
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        # Made on first use: its bounds take more memory than the games do.
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        return self.observation_space

    @all_or_nothing
    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        """`seed` is one number, or a list with one for each game. `options` is a setup, and may hold a `reset_mask`."""
        rows = None
        if isinstance(options, Mapping):
            options = dict(options)
            rows = self._checked_reset_mask(options.pop("reset_mask", None))
        setup = self.table.setup_for(options)  # a refused setup must change nothing, not even the seeds
        if seed is not None:
            self.table.seed(seed, rows)
            if checks.is_whole(seed):
                super().reset(seed=int(seed))
        table = self.table
        observations, masks = table.new_outputs() if rows is None else (table.observations(LEARNER), table.masks())
        table.deal(setup, (observations, masks), rows)
        self._ended &= False if rows is None else ~rows
        if self.render_mode == "human":
            self.render()
        return observations, self._infos(masks, np.zeros(self.num_envs, bool))

    @all_or_nothing
    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        table, mode = self.table, self.autoreset_mode
        orders = table.orders_from(actions)
        if not table.ready:
            raise gym.error.ResetNeeded("there are no episodes in progress: call reset")
        if mode is AutoresetMode.NEXT_STEP:
            np.putmask(orders, self._ended, DEAL)
        elif mode is AutoresetMode.DISABLED and self._ended.any():
            raise gym.error.ResetNeeded(f"game {self._ended.argmax()} has ended: reset it with a reset_mask")

        observations, masks = table.new_outputs()
        table.run(orders, observations, masks)
        rewards, terminated, truncated, illegal = table.results()
        self._ended = terminated | truncated
        infos = self._infos(masks, illegal)
        if mode is AutoresetMode.SAME_STEP and self._ended.any():
            infos |= self._final_infos(observations, masks, illegal)
            table.deal(None, (observations, masks), self._ended)
        if illegal.any():
            table.warn_of_illegal_action()
        if self.render_mode == "human":
            self.render()
        return observations, rewards, terminated, truncated, infos

    def action_masks(self) -> Array:
        return self.table.masks()

    def render(self) -> Any:
        """A frame for each game; "human" shows only the first."""
        if self._renderer is None:
            return None
        if not self.table.ready:
            raise gym.error.ResetNeeded("no game has been dealt: call reset")
        if self.render_mode == "human":
            return self._renderer(self.table.game(), LEARNER)
        return tuple(self._renderer(self.table.game(row), LEARNER) for row in range(self.num_envs))

    def _checked_reset_mask(self, rows: Any) -> Array | None:
        if rows is None:
            return None
        rows = np.asarray(rows)
        if rows.dtype != bool or rows.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must be {self.num_envs} booleans, not {rows.dtype} of shape {rows.shape}")
        if not self.table.ready and not rows.all():
            raise gym.error.ResetNeeded("reset all the games before resetting some")
        return rows

    def _infos(self, masks: Array, illegal: Array, rows: Array | None = None) -> dict[str, Any]:
        rows = np.ones(self.num_envs, bool) if rows is None else rows.copy()
        return {"action_mask": masks, "_action_mask": rows, "illegal_action": illegal, "_illegal_action": rows.copy()}

    def _final_infos(self, observations: Array, masks: Array, illegal: Array) -> dict[str, Any]:
        rows = np.flatnonzero(self._ended)
        final_observations = np.empty(self.num_envs, object)
        final_observations[rows] = np.fromiter(observations.take(rows, axis=0), object, len(rows))
        return {
            "final_obs": final_observations,
            "_final_obs": self._ended.copy(),
            "final_info": self._infos(masks.copy(), illegal & self._ended, self._ended),
            "_final_info": self._ended.copy(),
        }
