"""The VecEnv that training uses: one table of mixed games, seen through a view."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from card_envs.engine.driver import DEAL, SKIP, Array
from card_envs.engine.ruleset import Ruleset
from card_envs.env import LEARNER
from card_envs.table import Table
from train.views import View

# Far more forced moves in a row than any game with choices has.
MAX_FORCED_MOVES = 1000


class Arena(VecEnv):
    """Asks the learner only where it has a choice. Its observations end with the view's secrets, for the critic."""

    def __init__(self, table: Table, view: View, restriction: str | None, reward_scale: float) -> None:
        self.table, self.view, self.reward_scale = table, view, reward_scale
        self.restrict = table.ruleset.restrictions[restriction] if restriction else lambda observations, masks: masks
        self.head_of_action = np.eye(view.heads.max() + 1, dtype=np.float32)[view.heads]
        self.observations, self.masks = table.new_outputs()
        self.allowed = np.zeros_like(self.masks)
        self.render_mode = None
        space = gym.spaces.Box(-1, 1, (len(view.inputs) + view.secret_count,), np.float32)
        super().__init__(table.size, space, gym.spaces.Discrete(self.head_of_action.shape[1]))

    def reset(self) -> Array:
        self._play(np.full(self.num_envs, DEAL))
        return self._seen()

    def step_async(self, actions: Array) -> None:
        self.chosen = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        actions = (self.allowed & (self.view.heads == self.chosen[:, None])).argmax(axis=1)
        rewards, dones = self._play(actions)
        # A limit counts as an end: the observation tells how near it is.
        return self._seen(), rewards * np.float32(self.reward_scale), dones, [{}] * self.num_envs

    def _play(self, orders: Array) -> tuple[Array, Array]:
        """Carry out the orders, then forced moves and new deals, until the learner has a choice in every game."""
        rewards, dones = np.zeros(self.num_envs, np.float32), np.zeros(self.num_envs, bool)
        rows = np.arange(self.num_envs)
        for _ in range(MAX_FORCED_MOVES):
            self.table.run(orders, self.observations, self.masks)
            reports = self.table.reports.take(rows)
            ended = reports["terminated"] | reports["truncated"]
            rewards[rows] += reports["reward"] * ~dones[rows]  # a later episode without a choice teaches nothing
            dones[rows] |= ended
            live = rows[~ended]
            allowed = self.allowed[live] = self.restrict(self.observations[live], self.masks[live])
            forced = allowed.sum(axis=1, dtype=np.int16) == 1
            orders = np.full(self.num_envs, SKIP)
            orders[rows[ended]], orders[live[forced]] = DEAL, allowed[forced].argmax(axis=1)
            rows = np.flatnonzero(orders != SKIP)
            if len(rows) == 0:
                return rewards, dones
        raise ValueError("with these options the learner never has a choice, so there is nothing to train")

    def _seen(self) -> Array:
        return np.hstack(
            [self.observations.take(self.view.inputs, axis=1), self.view.secrets(self.table.slots["game"])]
        )

    def action_masks(self) -> Array:
        return self.allowed.astype(np.float32) @ self.head_of_action > 0

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        return getattr(self, method_name)(*args, **kwargs)

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        pass


def mixed_table(variants: Sequence[Ruleset], size: int, agents: list[Any], lineups: Array | None) -> Table:
    """A table whose games take their options from `variants` in turn."""
    table = Table(variants[0], size)
    for number, variant in enumerate(variants):
        table.slots[number :: len(variants)] = variant.new_slots(1)
    table.seat(agents, lineups, LEARNER)
    return table
