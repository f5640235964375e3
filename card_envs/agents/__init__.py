"""Agents, and the specs that name them."""

from card_envs.agents._builtin import Agent, BotAgent, BuiltInAgent, PolicyAgent
from card_envs.agents._kinds import BatchAgent, GameAgent, MemoryAgent, Seated, SeenDeal, kind_of
from card_envs.agents._pools import Pool, mapped, members
from card_envs.agents._solver import SOLVER, is_solvable
from card_envs.agents._specs import (
    PERSON,
    baseline_spec,
    is_built_in,
    make_agent,
    make_opponents,
    opponent_specs,
    ruleset_of,
    specs_in,
)
from card_envs.agents._trained import PRETRAINED, best_spec, has_trained
from card_envs.agents._user import UserAgent, is_agents_fault, module_of, names_a_factory

__all__ = [
    "PERSON",
    "PRETRAINED",
    "SOLVER",
    "Agent",
    "BatchAgent",
    "BotAgent",
    "BuiltInAgent",
    "GameAgent",
    "MemoryAgent",
    "PolicyAgent",
    "Pool",
    "Seated",
    "SeenDeal",
    "UserAgent",
    "baseline_spec",
    "best_spec",
    "has_trained",
    "is_agents_fault",
    "is_built_in",
    "is_solvable",
    "kind_of",
    "make_agent",
    "make_opponents",
    "mapped",
    "members",
    "module_of",
    "names_a_factory",
    "opponent_specs",
    "ruleset_of",
    "specs_in",
]
