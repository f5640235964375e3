"""The native Gymnasium vector environment: one table of many games."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from card_envs import checks, games
from card_envs._rendering import METADATA, make_renderer
from card_envs._table import Table
from card_envs._views import LEARNER, all_or_nothing, setup_for, spaces
from card_envs.agents import make_opponents, opponent_specs
from card_envs.engine import rng
from card_envs.engine.jit import Array

__all__ = ["CardVectorEnv"]

_SHARED = ("action_space", "observation_space", "observation_fields", "ruleset", "render_mode", "metadata", "spec")


class CardVectorEnv(gym.vector.VectorEnv[Array, Array, Array]):
    """Takes the arguments of `CardEnv` but for `shown`, and these.

    `autoreset_mode` is an `AutoresetMode` or its value. `threads` share the work and don't change the results.
    With a `device`, arrays go in and out as torch tensors; with "cuda" the games live on the GPU. With `copy=False`,
    the next step may overwrite the observations and masks that this one returned.
    """

    metadata = METADATA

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
        device: Any = None,
        copy: bool = True,
        **options: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            checks.one_of("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.ruleset = games.load(env_id, **options)
        self.table = Table(self.ruleset, num_envs, on_illegal, threads, max_episode_steps, setup, device)
        self.device, self.copy = self.table.device, checks.flag("copy", copy)
        if self.device:
            self.metadata["torch"] = True
        super().reset(seed=rng.checked_seed(None))
        self.table.seed(self.np_random_seed)
        self.num_envs = self.table.size
        self.single_observation_space, self.single_action_space, self.observation_fields = spaces(self.ruleset)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.render_mode = render_mode
        self.table.seat([None, *make_opponents(opponents, self)], heroes=LEARNER)
        self._specs = [None, *opponent_specs(opponents, self.ruleset)]
        self._renderer = make_renderer(render_mode, self.table, LEARNER)
        self._outputs = None if self.copy else self.table.new_outputs()
        self._all = self.table.xp.asarray(np.ones(self.num_envs, bool), device=self.device)
        self._ended = ~self._all

    def __len__(self) -> int:
        return self.num_envs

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
        setup = setup_for(self.table, options or None)
        if seed is not None:
            self.table.seed(seed, rows)
            if checks.is_whole(seed):
                super().reset(seed=int(seed))
        table = self.table
        if rows is None:
            observations, masks = self._outputs or table.new_outputs()
        else:
            observations, masks = table.observations(LEARNER), table.masks()
        table.deal(setup, (observations, masks), rows)
        self._ended = ~self._all if rows is None else self._ended & ~rows
        if self.render_mode == "human":
            self.render()
        return observations, self._infos(masks, ~self._all, self._all)

    @all_or_nothing
    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        table, mode = self.table, self.autoreset_mode
        orders = table.orders_from(actions, self._ended if mode is AutoresetMode.NEXT_STEP else None)
        table.check_ready()
        if mode is AutoresetMode.DISABLED and self._ended.any():
            raise gym.error.ResetNeeded(
                f"game {self._ended.tolist().index(True)} has ended: reset it with a reset_mask"
            )

        observations, masks = self._outputs or table.new_outputs()
        table.run(orders, observations, masks)
        rewards, terminated, truncated, illegal = table.results()
        self._ended = terminated | truncated
        infos = self._infos(masks, illegal, self._all)
        if mode is AutoresetMode.SAME_STEP and (self.device or self._ended.any()):
            infos |= self._final_infos(observations, masks, illegal)
            infos["illegal_action"] = illegal & ~self._ended  # where an episode has ended, the info is its successor's
            table.deal(None, (observations, masks), self._ended)
        if not table.is_gpu and table.xp.count_nonzero(illegal):
            table.warn_of_illegal_action()
        if self.render_mode == "human":
            self.render()
        return observations, rewards, terminated, truncated, infos

    def action_masks(self) -> Array:
        return self.table.masks()

    def call(self, name: str, *arguments: Any, **named: Any) -> tuple[Any, ...]:
        """For each game, what a single environment's attribute would hold, or its method would return."""
        if name in ("action_masks", "render"):
            results = getattr(self, name)(*arguments, **named)
            return tuple(results) if name == "action_masks" or isinstance(results, tuple) else (None,) * self.num_envs
        if name == "game":
            self.table.check_ready()
            return tuple(map(self.table.game, range(self.num_envs)))
        if name == "seated":
            return tuple(self.table.seated(self._specs, row) for row in range(self.num_envs))
        if name not in _SHARED:
            raise AttributeError(
                f"the games of a batch have no {name!r}, only action_masks, render, game, seated, {', '.join(_SHARED)}"
            )
        return (getattr(self, f"single_{name}" if name.endswith("_space") else name),) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def render(self) -> Any:
        """A frame for each game; "human" shows only the first."""
        if self._renderer is None:
            return None
        self.table.check_ready()
        if self.render_mode == "human":
            return self._renderer(self.table.game(), LEARNER)
        return tuple(self._renderer(self.table.game(row), LEARNER) for row in range(self.num_envs))

    def _checked_reset_mask(self, rows: Any) -> Array | None:
        if rows is None:
            return None
        rows = self.table.xp.asarray(rows, device=self.device)
        if rows.dtype != self._all.dtype or rows.shape != (self.num_envs,):
            raise ValueError(
                f"reset_mask must be {self.num_envs} booleans, not {rows.dtype} of shape {tuple(rows.shape)}"
            )
        if not self.table.ready and not rows.all():
            raise gym.error.ResetNeeded("reset all the games before resetting some")
        return rows

    def _copied(self, array: Array) -> Array:
        return array.clone() if self.device else array.copy()  # type: ignore[attr-defined]

    def _infos(self, masks: Array, illegal: Array, rows: Array) -> dict[str, Any]:
        return {
            "action_mask": masks,
            "_action_mask": self._copied(rows),
            "illegal_action": illegal,
            "_illegal_action": self._copied(rows),
        }

    def _final_infos(self, observations: Array, masks: Array, illegal: Array) -> dict[str, Any]:
        if self.device:  # a tensor can't hold None, and picking the rows would wait for the GPU
            final_observations = self._copied(observations)
        else:
            rows = np.flatnonzero(self._ended)
            final_observations = np.empty(self.num_envs, object)
            final_observations[rows] = np.fromiter(observations.take(rows, axis=0), object, len(rows))
        return {
            "final_obs": final_observations,
            "_final_obs": self._copied(self._ended),
            "final_info": self._infos(self._copied(masks), illegal & self._ended, self._ended),
            "_final_info": self._copied(self._ended),
        }
