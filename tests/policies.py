"""Small policies for tests."""

from itertools import pairwise

import numpy as np

import card_envs
from card_envs import games
from card_envs.checks import as_list
from card_envs.engine.inputs import Encoder
from card_envs.engine.jit import rule
from card_envs.policy import Layer, Policy
from tests.constants import POKER


def random_policy(game="poker", hidden=8, **details):
    ruleset, generator = games.load(game), np.random.default_rng(0)
    layers = [
        Layer(
            generator.standard_normal((outputs, inputs), np.float32) / 2, generator.standard_normal(outputs, np.float32)
        )
        for inputs, outputs in pairwise([ruleset.layout.size, *as_list(hidden), ruleset.action_count])
    ]
    options = ruleset.policy_options
    details = {"activation": "tanh", "sample": True, "options": options} | details
    return Policy(ruleset.env_id, ruleset.observation_version, layers, **details)


@rule
def sum_up(observation, features):
    for index in range(121, len(observation)):
        features[index % 10] += observation[index]
    return int(observation[4] * 11.9) // 2


SUMS = Encoder(sum_up, size=10, variants=6)
"""Poker's public fields folded into a few features. The variant tells the rank of the last card."""


def encoded_policy():
    generator = np.random.default_rng(0)
    layers = [
        Layer(generator.standard_normal(shape, np.float32) / 2, generator.standard_normal(shape[:-1], np.float32))
        for shape in [(2, 12, 10), (8, 12), (6, 39, 8)]
    ]
    return Policy(POKER, "poker-1", layers, "relu", sample=True, encoder="sums")


def randomise(module, deviation):
    """Give a torch module weights as large as trained ones: a new one's chances are all but equal."""
    for weights in module.parameters():
        weights.data.normal_(std=deviation)


def choices_of(path, env_id=POKER):
    """The policy plays every seat of a few seeded hands, and takes its likeliest action."""
    agent, choices = card_envs.make_agent(path, env_id, deterministic=True), []
    for seed in range(12):
        game = card_envs.new_game(env_id, seed, players=3, final_call="required")
        choices.append([])
        while not game.done:
            choices[-1].append(agent(game.observation(), game.action_mask()))
            game.play(choices[-1][-1])
    return choices
