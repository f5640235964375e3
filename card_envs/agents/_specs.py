"""From a spec to an agent."""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import gymnasium as gym

import card_envs.agents._sb3_zip as sb3_zip
from card_envs import checks, games
from card_envs.agents._builtin import Agent, BotAgent, PolicyAgent
from card_envs.agents._kinds import kind_of
from card_envs.engine import rng
from card_envs.engine.driver import Array
from card_envs.engine.ruleset import Ruleset
from card_envs.policy import Policy

PRETRAINED = Path(__file__).parents[1] / "pretrained"
HUMAN = "card_envs._ui.console.human:make"  # by name, because the console is built on this module


class UserAgent(Agent):
    """What a `module:name` spec built. It is built again when a table is seeded, so that the seed fixes its moves."""

    def __init__(self, ruleset: Ruleset, spec: str, env: Any, seed: int) -> None:
        super().__init__(ruleset)
        if not hasattr(getattr(env, "unwrapped", None), "observation_fields"):  # factories may count on these
            env = gym.make(ruleset.env_id, **ruleset.options)
        self.spec, self.env = spec, env
        self.rebuild(seed)

    def rebuild(self, seed: int) -> None:
        self.inner = _import_factory(self.spec)(self.env, seed % 2**32)  # the seeds that every library accepts
        if not kind_of(self.inner):
            raise ValueError(
                f"{self.spec} must return a callable or an object with `choose`, not {checks.brief(self.inner)}"
            )

    def act(self, observations: Array, masks: Array) -> Any:
        return self.inner(observations, masks)

    def __call__(self, observations: Any, masks: Any) -> Any:
        if not callable(self.inner):
            raise TypeError(f"{self.spec} needs a game, not an observation: use `choose(game)`")
        return super().__call__(observations, masks)

    def __getattr__(self, name: str) -> Any:
        if name == "inner" or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.inner, name)  # `choose`, for one


def ruleset_of(env: Any) -> Ruleset:
    """The rules of an environment of any kind and under any wrappers, of a `Game`, or of an id."""
    if isinstance(env, str):
        return games.load(env)
    inner = getattr(env, "unwrapped", env)
    if hasattr(inner, "ruleset"):
        return inner.ruleset
    if hasattr(inner, "get_attr"):  # Gymnasium's and SB3's batches of single environments
        return inner.get_attr("ruleset")[0]
    raise ValueError(f"{checks.brief(env)} is not a card-envs environment")


def make_agent(spec: Any, env: Any, seed: int | None = None, *, deterministic: bool | None = None) -> Any:
    """Build the agent that `spec` names for `env`. An agent is returned as it is.

    `deterministic` overrides a policy file's own choice between sampling and taking the likeliest action.
    """
    ruleset, seed = ruleset_of(env), rng.checked_seed(seed)
    if isinstance(spec, Policy):
        return PolicyAgent(ruleset, spec, seed, deterministic)
    if isinstance(spec, BotAgent | PolicyAgent) and spec.ruleset.observation_version != ruleset.observation_version:
        raise ValueError(f"this agent was made for {spec.ruleset.env_id}, not for {ruleset.env_id}")
    if kind_of(spec):
        return spec
    is_path = isinstance(spec, os.PathLike)
    spec = checks.text("an agent spec", os.fspath(spec) if is_path else spec)

    if not is_path:
        if bot := ruleset.find_bot(spec):
            return BotAgent(ruleset, bot, seed)
        if spec == "human":
            return resolve_name(HUMAN)(env, seed)
        if names_a_factory(spec):
            return UserAgent(ruleset, spec, env, seed)
    path = PRETRAINED / f"{games.find(ruleset.env_id).name}.safetensors" if spec == "trained" else Path(spec)
    if not (is_path or path.suffix or os.sep in spec or os.path.exists(path)):  # noqa: PTH110  (never raises)
        known = ["random", *ruleset.bots, *(f"{name}:N" for name in ruleset.bots_with_effort), "trained", "human"]
        raise ValueError(
            f"unknown agent {checks.brief(spec)} for {ruleset.env_id}; "
            f"use {', '.join(known)}, a policy file or module:name"
        )
    policy = _load_policy(path, ruleset)
    try:
        return PolicyAgent(ruleset, policy, seed, deterministic)
    except ValueError as error:
        raise ValueError(f"can't seat {spec!r}: {error}") from None


def make_opponents(opponents: Any, env: Any) -> list[Any]:
    """One agent for each seat but the first, from a spec, an agent or a list of them. Equal specs share an agent."""
    ruleset = ruleset_of(env)
    seats = ruleset.players - 1
    if opponents is None:
        opponents = ruleset.baseline
    elif seats == 0 and opponents != []:
        raise ValueError(f"{ruleset.env_id} is played alone, so it takes no opponents")
    specs = list(opponents) if checks.is_list(opponents) else [opponents] * seats
    if len(specs) != seats:
        raise ValueError(f"opponents must list one agent for each of the {seats} other seats, not {len(specs)}")
    made: dict[Any, Any] = {}
    keys = [spec if isinstance(spec, str) else id(spec) for spec in specs]
    for key, spec in zip(keys, specs, strict=True):
        if key not in made:
            made[key] = make_agent(spec, env)
    return [made[key] for key in keys]


def _load_policy(path: Path, ruleset: Ruleset) -> Policy:
    return sb3_zip.load(path, ruleset) if sb3_zip.is_zip(path) else Policy.load(path)


def names_a_factory(spec: str) -> bool:
    module, _, name = spec.partition(":")
    return all(part.isidentifier() for part in [*module.split("."), name])


def _import_factory(spec: str) -> Callable[[Any, int], Any]:
    module, _, name = spec.partition(":")
    here = str(Path.cwd())
    if here not in sys.path and "" not in sys.path:  # an installed command doesn't look in the working folder
        sys.path.append(here)
    try:
        factory = getattr(import_module(module), name, None)
    except ImportError as error:
        raise ValueError(f"can't import the agent {spec}: {error}") from error
    if not callable(factory):
        raise ValueError(f"can't import the agent {spec}: {module} has no function {name}")
    return factory
