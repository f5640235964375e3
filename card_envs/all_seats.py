"""A batch of games in which the caller plays every seat: for writing your own self-play."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import gymnasium as gym

from card_envs import checks, games
from card_envs._table import Table, all_or_nothing
from card_envs.engine.jit import Array
from card_envs.env import observation_space

__all__ = ["AllSeats", "Turns"]


class Turns(NamedTuple):
    """A row for each game. Where a game has ended, the first three fields already belong to the next one."""

    seats: Array
    """Whose turn it is."""
    observations: Array
    masks: Array
    rewards: Array
    """What the last move paid, with a column for each seat."""
    terminated: Array
    truncated: Array


class AllSeats:
    """Each step makes one move in every game. A game that ends is dealt again in the same step.

    `threads`, `device` and `copy` are as for `CardVectorEnv`.
    """

    def __init__(
        self,
        env_id: str,
        num_games: int,
        *,
        threads: int = 1,
        on_illegal: str = "replace",
        setup: Mapping[str, Any] | None = None,
        device: Any = None,
        copy: bool = True,
        **options: Any,
    ) -> None:
        self.ruleset = games.load(env_id, **options)
        self.table = Table(self.ruleset, num_games, on_illegal, threads, setup=setup, device=device)
        self.device = self.table.device
        self._outputs = None if checks.flag("copy", copy) else self.table.new_outputs()
        self.num_games, self.players = self.table.size, self.ruleset.players
        self.single_observation_space = observation_space(self.ruleset)
        self.single_action_space = gym.spaces.Discrete(self.ruleset.action_count)
        self.observation_fields = dict(self.ruleset.layout.fields)

    @all_or_nothing
    def reset(self, seed: Any = None, setup: Mapping[str, Any] | None = None) -> Turns:
        self.ruleset.staged(setup)  # a refused setup must change nothing, not even the seeds
        if seed is not None:
            self.table.seed(seed)
        outputs = self._outputs or self.table.new_outputs()
        self.table.deal(setup, outputs)
        return Turns(self.table.seats(), *outputs, self.table.collect_rewards(), *self.table.results()[1:3])

    @all_or_nothing
    def step(self, actions: Any) -> Turns:
        table = self.table
        orders, outputs = table.orders_from(actions), self._outputs or table.new_outputs()
        if not table.ready:
            raise gym.error.ResetNeeded("there are no games in progress: call reset")
        table.run(orders, *outputs)
        rewards, (_, terminated, truncated, illegal) = table.collect_rewards(), table.results()
        if not table.is_gpu and illegal.any():
            table.warn_of_illegal_action()
        table.deal(None, outputs, terminated | truncated)
        return Turns(table.seats(), *outputs, rewards, terminated, truncated)
