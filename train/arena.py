"""The VecEnv that training uses: one table of mixed games, seen through a view."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from card_envs._table import Table
from card_envs._util.limits import MAX_SEATS
from card_envs.engine.driver import DEAL, NOBODY, SKIP, Array
from card_envs.engine.ruleset import Ruleset
from card_envs.env import LEARNER
from train.settings import Settings
from train.views import View

# Far more forced moves in a row than any game with choices has.
MAX_FORCED_MOVES = 1000


class Arena(VecEnv):
    """Asks the learner only where it has a choice. Its observations end with the view's secrets, for the critic."""

    def __init__(self, table: Table, view: View, settings: Settings) -> None:
        self.table, self.view, self.settings = table, view, settings
        self.penalty_scale = 1.0
        self.exploring = np.zeros((table.size, MAX_SEATS), bool)
        self.head_of_action = np.eye(view.heads.max() + 1, dtype=np.float32)[view.heads]
        self.observations, self.masks = table.new_outputs()
        self.allowed = np.zeros_like(self.masks)
        self.all_rows = np.arange(table.size)
        self.render_mode = None
        space = gym.spaces.Box(
            -1, 1, (len(view.inputs) + view.secret_count + (settings.explorer_share > 0),), np.float32
        )
        super().__init__(table.size, space, gym.spaces.Discrete(self.head_of_action.shape[1]))

    def reset(self) -> Array:
        self._play(np.full(self.num_envs, DEAL))
        return self.seen(self.all_rows)

    def step_async(self, actions: Array) -> None:
        self.chosen = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        rewards, dones = self._play(self.actions_for(self.chosen, self.all_rows))
        rewards[rewards < 0] *= self.penalty_scale
        # A limit counts as an end: the observation tells how near it is.
        return self.seen(self.all_rows), rewards * np.float32(self.settings.reward_scale), dones, [{}] * self.num_envs

    def _play(self, orders: Array) -> tuple[Array, Array]:
        """Carry out the orders, then forced moves and new deals, until the learner has a choice in every game."""
        rewards, dones = np.zeros(self.num_envs, np.float32), np.zeros(self.num_envs, bool)
        rows = self.all_rows
        for _ in range(MAX_FORCED_MOVES):
            self.table.run(orders, self.observations, self.masks)
            reports = self.table.reports.take(rows)
            ended = reports["terminated"] | reports["truncated"]
            rewards[rows] += reports["reward"] * ~dones[rows]  # a later episode without a choice teaches nothing
            dones[rows] |= ended
            live = rows[~ended]
            forced = live[self.narrow(live)]
            orders = np.full(self.num_envs, SKIP)
            orders[rows[ended]], orders[forced] = DEAL, self.allowed[forced].argmax(axis=1)
            rows = np.flatnonzero(orders != SKIP)
            if len(rows) == 0:
                return rewards, dones
        raise ValueError("with these options the learner never has a choice, so there is nothing to train")

    def narrow(self, rows: Array) -> Array:
        """Work out what the learner may do in these games. Returns where that leaves it no choice."""
        allowed = self.masks.take(rows, axis=0)
        if self.settings.restriction:
            restrict = self.table.ruleset.restrictions[self.settings.restriction]
            allowed = restrict(self.observations.take(rows, axis=0), allowed)
        self.allowed[rows] = allowed
        return allowed.sum(axis=1, dtype=np.int16) == 1

    def seen(self, rows: Array) -> Array:
        seats = self.table.reports["seat"][rows]
        parts = [
            self.observations.take(rows, axis=0).take(self.view.inputs, axis=1),
            self.view.secrets(self.table.slots["game"], rows, seats),
        ]
        if self.settings.explorer_share:
            parts.append(self.exploring[rows, seats, None])
        return np.hstack(parts, dtype=np.float32)

    def action_masks(self, rows: Array | slice = slice(None)) -> Array:
        return self.allowed[rows].astype(np.float32) @ self.head_of_action > 0

    def actions_for(self, heads: Array, rows: Array) -> Array:
        return (self.allowed[rows] & (self.view.heads == heads[:, None])).argmax(axis=1)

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
    table.seat(agents, lineups, LEARNER if lineups is None else NOBODY)
    return table
