"""The compiled forward pass, against plain NumPy."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import card_envs
from card_envs import games
from card_envs.engine.network import tanh
from card_envs.policy import Layer, Scaling
from tests.engine.policies import SUMS, encoded_policy, random_policy
from tests.poker.spots import DRAW, POKER


def decisions(env_id=POKER, steps=12, **options):
    batch, generator = card_envs.AllSeats(env_id, 32, **options), np.random.default_rng(0)
    turns = [batch.reset(seed=0)]
    for _ in range(steps):
        turns.append(batch.step((generator.random(turns[-1].masks.shape) * turns[-1].masks).argmax(axis=1)))
    return np.concatenate([each.observations for each in turns]), np.concatenate([each.masks for each in turns])


def assert_agrees_with_numpy(policy, observations, masks):
    agent, before = card_envs.make_agent(policy, policy.env_id), masks.copy()
    narrowed = agent.ruleset.restrictions[policy.restriction](observations, masks) if policy.restriction else masks
    logits = np.where(narrowed, policy.logits(observations), -np.inf)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances = agent.probabilities(observations, masks)
    np.testing.assert_allclose(chances, weights / weights.sum(axis=1, keepdims=True), atol=2e-5)
    assert not chances[narrowed == 0].any() and np.array_equal(masks, before)


@pytest.mark.parametrize("activation", ["relu", "tanh"])
@pytest.mark.parametrize("hidden", [[], [1], [64, 65], [200, 63, 130]])
def test_networks_of_any_shape(hidden, activation):
    generator = np.random.default_rng(0)
    layers = [
        Layer(
            generator.standard_normal((outputs, inputs), "f4") / inputs**0.5, generator.standard_normal(outputs, "f4")
        )
        for inputs, outputs in pairwise([180, *hidden, 39])
    ]
    layers[0].weight[:, ::3] = 0
    policy = replace(random_policy(activation=activation), layers=layers)
    assert_agrees_with_numpy(policy, *decisions())
    scaling = Scaling(*(generator.random(180, "f4") + 0.1 for _ in range(3)))
    assert_agrees_with_numpy(replace(policy, scaling=scaling, restriction="sensible"), *decisions())


def test_rows_that_share_their_features_still_get_their_own_slices(monkeypatch):
    monkeypatch.setattr(type(games.load(POKER)), "encoders", {"sums": SUMS})
    observations, masks = (np.repeat(array, 6, axis=0) for array in decisions())
    observations[:, 4] = np.arange(len(observations)) % 6 / 5
    assert_agrees_with_numpy(encoded_policy(), observations, masks)


def test_a_restriction_may_be_a_python_function(monkeypatch):
    def never_last(observations, masks):
        return masks * (np.arange(39) != 38)

    poker = type(games.load(POKER))
    monkeypatch.setattr(poker, "restrictions", {"never_last": never_last} | poker.restrictions)
    for name in ("never_last", "sound"):
        assert_agrees_with_numpy(random_policy(restriction=name), *decisions(DRAW))


def test_tanh_is_exact_to_rounding():
    values = np.array([*np.linspace(-12, 12, 4001), -1e30, 1e-30, np.inf], np.float32)
    np.testing.assert_allclose([tanh(value) for value in values], np.tanh(values.astype(float)), atol=3e-7)
