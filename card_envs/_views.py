"""What the environments share. Each is a view of a table."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import gymnasium as gym
import numpy as np

from card_envs._table import Table
from card_envs.engine.ruleset import Ruleset

LEARNER = 0
FOREIGN_KEYS = ("minari_",)  # other libraries pass their own settings through `reset`

Method = TypeVar("Method", bound=Callable[..., Any])


def observation_space(ruleset: Ruleset) -> gym.spaces.Box:
    return gym.spaces.Box(0, 1, (ruleset.layout.size,), np.float32)


def spaces(ruleset: Ruleset) -> tuple[gym.spaces.Box, Any, dict[str, slice]]:
    """The observation space, the action space, and the observation's fields."""
    return observation_space(ruleset), gym.spaces.Discrete(ruleset.action_count), dict(ruleset.layout.fields)


def mask_space(action_count: int) -> gym.spaces.Box:
    return gym.spaces.Box(0, 1, (action_count,), np.int8)


def setup_for(table: Table, options: Mapping[str, Any] | None) -> dict[str, Any]:
    """The setup that the `options` of a reset make of the table's own. Call it first: a refusal must change nothing."""
    if isinstance(options, Mapping):
        options = {key: value for key, value in options.items() if not str(key).startswith(FOREIGN_KEYS)}
    table.ruleset.staged(options)
    return {**table.setup, **(options or {})}


def all_or_nothing(method: Method) -> Method:
    """For `step` and `reset` of whatever has a `table`: once Ctrl-C or an error loses results, a reset is needed."""

    @functools.wraps(method)
    def guarded(self: Any, *arguments: Any, **named: Any) -> Any:
        runs = self.table.runs
        try:
            return method(self, *arguments, **named)
        except BaseException:
            self.table.ready &= self.table.runs == runs
            raise

    return cast(Method, guarded)
