"""Agents, and the specs that name them."""

from card_envs.agents._builtin import Agent, BotAgent, PolicyAgent
from card_envs.agents._kinds import BatchAgent, GameAgent, Seated, kind_of
from card_envs.agents._specs import PRETRAINED, UserAgent, make_agent, make_opponents, names_a_factory, ruleset_of

__all__ = [
    "PRETRAINED", "Agent", "BatchAgent", "BotAgent", "GameAgent", "PolicyAgent", "Seated", "UserAgent", "kind_of",
    "make_agent", "make_opponents", "names_a_factory", "ruleset_of",
]  # fmt: skip
