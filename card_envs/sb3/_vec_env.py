"""The native batch as a Stable-Baselines3 VecEnv."""

import time
from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from card_envs import checks
from card_envs._util import extras
from card_envs._views import all_or_nothing
from card_envs.engine import rng
from card_envs.engine.jit import Array
from card_envs.vector import CardVectorEnv

with extras.needs("train"):
    from stable_baselines3.common.vec_env import VecEnv

Indices = None | int | Iterable[int]


class CardVecEnv(VecEnv):
    """The native batch in SB3's terms. It reports episode statistics itself, so it needs no `VecMonitor`."""

    def __init__(self, batch: CardVectorEnv) -> None:
        self.batch = batch
        self.ruleset, self.table = batch.ruleset, batch.table
        self.observation_fields = batch.observation_fields
        super().__init__(batch.num_envs, batch.single_observation_space, batch.single_action_space)
        self._next_seeds: list[int] | None = None
        self.set_options()
        self._started = time.time()
        self._returns = np.zeros(self.num_envs)
        self._lengths = np.zeros(self.num_envs, np.int64)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        # SB3's own seed + i would give two batches with neighbouring seeds nearly the same deals.
        seeds = self._next_seeds = rng.spread(rng.checked_seed(seed), self.num_envs).tolist()
        return seeds

    def set_options(self, options: Any = None) -> None:
        self._next_setups = deepcopy(options if checks.is_list(options) else [options or {}] * self.num_envs)

    @all_or_nothing
    def reset(self) -> Array:
        seeds, setups, self._next_seeds = self._next_seeds, self._next_setups, None
        self.set_options()
        if all(setup == setups[0] for setup in setups):
            observations, batched = self.batch.reset(seed=seeds, options=setups[0])
        else:
            self.batch.reset()
            for row, setup in enumerate(setups):
                observations, batched = self.batch.reset(
                    seed=seeds, options={**setup, "reset_mask": np.arange(self.num_envs) == row}
                )
        self._returns[:] = self._lengths[:] = 0
        self.reset_infos = [{"action_mask": mask, "illegal_action": False} for mask in batched["action_mask"]]
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    @all_or_nothing
    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, batched = self.batch.step(self._actions)
        dones = terminated | truncated
        self._returns += rewards
        self._lengths += 1
        replaced = np.where(dones, batched.get("final_info", batched)["illegal_action"], batched["illegal_action"])
        infos = [
            {"action_mask": mask, "illegal_action": illegal, "TimeLimit.truncated": cut}
            for mask, illegal, cut in zip(batched["action_mask"], replaced.tolist(), truncated.tolist(), strict=True)
        ]
        rows, seconds = np.flatnonzero(dones), round(time.time() - self._started, 6)
        for row, total, length in zip(
            rows.tolist(), self._returns[rows].tolist(), self._lengths[rows].tolist(), strict=True
        ):
            infos[row]["terminal_observation"] = batched["final_obs"][row]
            infos[row]["episode"] = {"r": total, "l": length, "t": seconds}
            self.reset_infos[row] = {"action_mask": infos[row]["action_mask"], "illegal_action": False}
        self._returns[rows] = self._lengths[rows] = 0
        return observations, rewards.astype(np.float32), dones, infos

    def action_masks(self) -> Array:
        return self.batch.action_masks()

    def get_images(self) -> Sequence[Any]:
        return self.env_method("render")

    def close(self) -> None:
        self.batch.close()

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        if attr_name == "seated":
            seated = self.batch.get_attr(attr_name)
            return [seated[row] for row in self._rows(indices)]
        name = {"observation_space": "single_observation_space", "action_space": "single_action_space"}.get(attr_name)
        return [getattr(self.batch, name or attr_name)] * len(self._rows(indices))

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        if len(set(self._rows(indices))) != self.num_envs:
            raise ValueError("the games of a native batch share their attributes, so set them for all at once")
        setattr(self.batch, attr_name, value)

    def env_method(self, method_name: str, *method_args: Any, indices: Indices = None, **method_kwargs: Any) -> Any:
        if method_name not in {"action_masks", "render"}:
            raise AttributeError(f"the games of a native batch have only action_masks and render, not {method_name}")
        results = getattr(self.batch, method_name)(*method_args, **method_kwargs)
        if results is None:  # a render mode without frames
            results = [None] * self.num_envs
        return results if indices is None else [results[row] for row in self._rows(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        # SB3's evaluation asks about Monitor to learn whether infos hold `episode`, and they do.
        return [wrapper_class.__name__ == "Monitor"] * len(self._rows(indices))

    def _rows(self, indices: Indices) -> Sequence[int]:
        return range(self.num_envs) if indices is None else [indices] if isinstance(indices, int) else list(indices)


def make_vec_env(env_id: str, n_envs: int = 1, seed: int | None = None, **options: Any) -> CardVecEnv:
    """`options` are those of `gym.make_vec`, but for `autoreset_mode`, `device` and `copy`."""
    if "autoreset_mode" in options:
        raise ValueError("SB3 always resets in the same step, so autoreset_mode can't be set")
    if options.get("device") is not None or not options.get("copy", True):
        raise ValueError("SB3 needs NumPy arrays that it can keep, so device and copy can't be set")
    env = CardVecEnv(CardVectorEnv(env_id, n_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options))
    if seed is not None:
        env.seed(seed)
    return env
