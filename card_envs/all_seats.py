"""A batch of games in which the caller plays every seat: for writing your own self-play."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from card_envs import checks, games
from card_envs._table import Table
from card_envs._views import all_or_nothing, setup_for, spaces
from card_envs.engine.jit import Array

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
        self.single_observation_space, self.single_action_space, self.observation_fields = spaces(self.ruleset)

    @all_or_nothing
    def reset(self, seed: Any = None, setup: Mapping[str, Any] | None = None) -> Turns:
        setup = setup_for(self.table, setup)
        if seed is not None:
            self.table.seed(seed)
        outputs = self._outputs or self.table.new_outputs()
        self.table.deal(setup, outputs)
        return Turns(self.table.seats(), *outputs, self.table.collect_rewards(), *self.table.results()[1:3])

    @all_or_nothing
    def step(self, actions: Any) -> Turns:
        table = self.table
        orders, outputs = table.orders_from(actions), self._outputs or table.new_outputs()
        table.check_ready()
        table.run(orders, *outputs)
        rewards, (_, terminated, truncated, illegal) = table.collect_rewards(), table.results()
        if not table.is_gpu and illegal.any():
            table.warn_of_illegal_action()
        table.deal(None, outputs, terminated | truncated)
        return Turns(table.seats(), *outputs, rewards, terminated, truncated)
