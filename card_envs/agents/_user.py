"""Agents that a `module:name` spec builds."""

import copy
import functools
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import gymnasium as gym

from card_envs import checks
from card_envs.agents._builtin import Agent
from card_envs.agents._kinds import METHODS, call, kind_of
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset

_BLAME = "It was raised by the agent"


class UserAgent(Agent):
    """It is built again when a table is seeded, so that the seed fixes its moves."""

    def __init__(self, ruleset: Ruleset, spec: str, env: Any, seed: int) -> None:
        super().__init__(ruleset)
        if not hasattr(getattr(env, "unwrapped", None), "observation_fields"):  # factories may count on these
            env = gym.make(ruleset.env_id, **ruleset.options)
        self.spec, self.env = spec, env
        self.rebuild(seed)

    def rebuild(self, seed: int) -> None:
        factory = self._factory()
        try:
            self.inner = self._run(factory, self.env, seed % 2**32)  # the seeds that every library accepts
        except ValueError as error:
            source, module = traceback.extract_tb(error.__traceback__)[-1], sys.modules[module_of(self.spec)]
            if source.filename == getattr(module, "__file__", None) and (source.line or "").startswith("raise "):
                error.__notes__.pop()  # it refuses this table, which is no bug
            raise
        if not kind_of(self.inner):
            raise ValueError(
                f"{self.spec} must return a callable or an object with `choose`, `strategy`, `new_player` or "
                "`act_with_memory`, "
                f"not {checks.brief(self.inner)}"
            )

    @property
    def _wrapped(self) -> Any:
        return self.inner

    def act(self, observations: Array, masks: Array) -> Any:
        return self._run(self.inner, observations, masks)

    def __call__(self, observations: Any, masks: Any) -> Any:
        if callable(self.inner):
            return super().__call__(observations, masks)
        for method in ("choose", "strategy"):
            if hasattr(self.inner, method):
                raise TypeError(f"{self.spec} needs a game, not an observation: use `{method}(game)`")
        if hasattr(self.inner, "new_player"):
            raise TypeError(f"{self.spec} makes a player for each episode: use `new_player()`")
        raise TypeError(f"{self.spec} has a memory: use `act_with_memory(observations, masks, ids, starts)`")

    def __getattr__(self, name: str) -> Any:
        if name == "inner" or name.startswith("__"):
            raise AttributeError(name)
        member = getattr(self.inner, name)
        if name == "new_player":
            return self._new_player
        return functools.partial(self._run, member) if name in (*METHODS, "deal_ended") else member

    def _new_player(self) -> "UserAgent":
        """Wrapped like its maker, so that its errors too are known to be the agent's."""
        player = copy.copy(self)
        player.inner = self._run(self.inner.new_player)
        return player

    def _run(self, function: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
        try:
            return call(functools.partial(function, **named), *arguments)
        except Exception as error:
            if not isinstance(error, ImportError):  # its message says all: what to install
                error.add_note(f"{_BLAME} {self.spec}.")
            raise

    def _factory(self) -> Callable[[Any, int], Any]:
        module, _, name = self.spec.partition(":")
        here = str(Path.cwd())
        if here not in sys.path and "" not in sys.path:  # an installed command doesn't look in the working folder
            sys.path.append(here)
        try:
            factory = getattr(self._run(import_module, module), name, None)
        except ImportError as error:
            raise ValueError(f"can't import the agent {self.spec}: {error}") from error
        if not callable(factory):
            raise ValueError(f"can't import the agent {self.spec}: {module} has no function {name}")
        return factory


def names_a_factory(spec: str) -> bool:
    module, _, name = spec.partition(":")
    return all(part.isidentifier() for part in [*module.split("."), name])


def module_of(spec: str) -> str:
    return spec.partition(":")[0]


def is_agents_fault(error: BaseException | None) -> bool:
    """Whether a `module:name` agent's own code raised the error or its cause. Its author needs the traceback."""
    while error is not None:
        if any(note.startswith(_BLAME) for note in getattr(error, "__notes__", ())):
            return True
        error = error.__cause__
    return False
