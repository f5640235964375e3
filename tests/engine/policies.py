"""Small policies for tests."""

from itertools import pairwise

import numpy as np

from card_envs import games
from card_envs.policy import Layer, Policy


def random_policy(game="poker", hidden=8, seed=0, **details):
    ruleset, generator = games.load(game), np.random.default_rng(seed)
    layers = [
        Layer(
            generator.standard_normal((outputs, inputs), np.float32) / 2, generator.standard_normal(outputs, np.float32)
        )
        for inputs, outputs in pairwise([ruleset.layout.size, hidden, ruleset.action_count])
    ]
    options = {name: ruleset.options[name] for name in ruleset.observation_options}
    details = {"activation": "tanh", "sample": True, "options": options} | details
    return Policy(ruleset.env_id, ruleset.observation_version, layers, **details)
