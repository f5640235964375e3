"""From a spec to an agent."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import card_envs.agents._sb3_zip as sb3_zip
from card_envs import checks, games
from card_envs._util.files import expanded
from card_envs._util.limits import MAX_COUNT
from card_envs._util.words import each_of
from card_envs.agents._builtin import BotAgent, PolicyAgent
from card_envs.agents._kinds import kind_of
from card_envs.agents._pools import Pool
from card_envs.agents._solver import SOLVER, Solver, is_solvable
from card_envs.agents._trained import trained_policy, warn_if_made_for_others
from card_envs.agents._user import UserAgent, names_a_factory
from card_envs.engine import rng
from card_envs.engine.ruleset import Ruleset
from card_envs.policy import Policy

PERSON = "human"
# By name, because both are built on this module.
HUMAN = "card_envs._console.human:Human"
SB3_TO_POLICY = "card_envs.sb3._export:policy_at"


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


def built_in_specs(ruleset: Ruleset) -> list[str]:
    """N stands for a number."""
    efforts = [f"{name}:N" for name in ruleset.bots_with_effort]
    return ["random", *ruleset.bots, *efforts, "trained", "trained:N", *[SOLVER] * is_solvable(ruleset), PERSON]


def is_built_in(spec: str, ruleset: Ruleset) -> bool:
    return not spec.endswith(":N") and re.sub(r":[0-9]+$", ":N", spec) in built_in_specs(ruleset)


def baseline_spec(ruleset: Ruleset, effort: int | None) -> str:
    return ruleset.baseline if effort is None else f"{ruleset.baseline}:{effort}"


def make_agent(spec: Any, env: Any, seed: int | None = None, *, deterministic: bool | None = None) -> Any:
    """Build the agent that `spec` names for `env`. An agent is returned as it is.

    `deterministic` overrides a policy file's own choice between sampling and taking the likeliest action.
    """
    ruleset, seed = ruleset_of(env), rng.checked_seed(seed)
    if not kind_of(spec) and hasattr(spec, "predict") and hasattr(spec, "policy"):
        spec = _sb3_policy(spec, ruleset)
    if isinstance(spec, Policy):
        return PolicyAgent(ruleset, spec, seed, deterministic)
    if isinstance(spec, BotAgent | PolicyAgent) and spec.ruleset.observation_version != ruleset.observation_version:
        theirs, ours = (f"{rules.env_id} ({rules.observation_version})" for rules in (spec.ruleset, ruleset))
        raise ValueError(f"this agent was made for {theirs}, not for {ours}")
    if isinstance(spec, PolicyAgent) and spec.shipped_as:
        warn_if_made_for_others(spec.shipped_as, spec.ruleset, ruleset)
    if kind_of(spec):
        return spec
    is_path = isinstance(spec, os.PathLike)
    spec = checks.text("an agent spec", os.fspath(spec) if is_path else spec)

    if not is_path:
        if bot := ruleset.find_bot(spec):
            return BotAgent(ruleset, bot, seed)
        if spec.partition(":")[0] == "trained" and not names_a_factory(spec):
            agent = PolicyAgent(ruleset, trained_policy(spec, ruleset), seed, deterministic)
            agent.shipped_as = spec
            return agent
        if spec == SOLVER and is_solvable(ruleset):
            return Solver()
        if spec == PERSON:
            return resolve_name(HUMAN)(env, seed)
        if names_a_factory(spec):
            return UserAgent(ruleset, spec, env, seed)
    path = expanded(spec)
    if not (is_path or path.suffix or os.sep in spec or os.path.exists(path)):  # noqa: PTH110  (never raises)
        raise ValueError(
            f"unknown agent {checks.brief(spec)} for {ruleset.env_id}; "
            f"use {', '.join(built_in_specs(ruleset))}, a policy file or module:name"
        )
    policy = _load_policy(path, ruleset)
    try:
        return PolicyAgent(ruleset, policy, seed, deterministic)
    except ValueError as error:
        raise ValueError(f"can't seat {spec!r}: {error}") from None


def opponent_specs(opponents: Any, ruleset: Ruleset) -> list[Any]:
    """One for each seat but the first, from a spec, an agent, a dict of them with their weights, or a list of those."""
    seats = ruleset.players - 1
    if opponents is None:
        opponents = ruleset.baseline
    elif seats == 0 and opponents != []:
        raise ValueError(f"{ruleset.env_id} is played alone, so it takes no opponents")
    specs = list(opponents) if checks.is_list(opponents) else [opponents] * seats
    if len(specs) != seats:
        raise ValueError(f"opponents must list one agent for {each_of(seats, 'other seat')}, not {len(specs)}")
    return [dict(spec) if _is_pool(spec) else spec for spec in specs]


def specs_in(opponents: Any) -> list[Any]:
    """All that `opponents` names."""
    return [each for spec in checks.as_list(opponents) for each in (spec if _is_pool(spec) else [spec])]


def make_opponents(opponents: Any, env: Any) -> list[Any]:
    """An agent or a `Pool` for each of the `opponent_specs`. Equal specs share an agent."""
    made: dict[Any, Any] = {}

    def agent(spec: Any) -> Any:
        if (key := spec if isinstance(spec, str) else id(spec)) not in made:
            made[key] = make_agent(spec, env)
        return made[key]

    def pool(weights: dict[Any, Any]) -> Pool:
        name = "the weight of {} in a pool".format
        checked = tuple(checks.number(name(checks.brief(spec)), weights[spec], 0, MAX_COUNT) for spec in weights)
        if not any(checked):
            raise ValueError("a pool of opponents needs an agent with a weight above 0")
        return Pool(tuple(map(agent, weights)), checked)

    return [pool(spec) if _is_pool(spec) else agent(spec) for spec in opponent_specs(opponents, ruleset_of(env))]


def _is_pool(spec: Any) -> bool:
    return isinstance(spec, Mapping) and not kind_of(spec)


def _sb3_policy(model: Any, ruleset: Ruleset) -> Policy:
    """A model's network as it stands now."""
    try:
        return resolve_name(SB3_TO_POLICY)(ruleset, model)
    except ValueError as error:
        way = "seat it through a function that calls its `predict`, as agents/sb3_model.py does"
        raise ValueError(f"can't seat this model as it is: {error}; {way}") from None


def _load_policy(path: Path, ruleset: Ruleset) -> Policy:
    return sb3_zip.load(path, ruleset) if sb3_zip.is_zip(path) else Policy.load(path)
