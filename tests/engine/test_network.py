"""The compiled forward pass, against plain NumPy."""

import pickle
from dataclasses import replace
from itertools import pairwise

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from card_envs import games
from card_envs.agents import PolicyAgent
from card_envs.engine._network import tanh
from card_envs.policy import Layer, Scaling
from tests.engine.policies import SUMS, encoded_policy, random_policy
from tests.helpers import pick, spots
from tests.poker.spots import DRAW, POKER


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
    assert_agrees_with_numpy(policy, *spots())
    scaling = Scaling(*(generator.random(180, "f4") + 0.1 for _ in range(3)))
    assert_agrees_with_numpy(replace(policy, scaling=scaling, restriction="sensible"), *spots())


def test_rows_that_share_their_features_still_get_their_own_slices(monkeypatch):
    monkeypatch.setattr(type(games.load(POKER)), "encoders", {"sums": SUMS})
    observations, masks = (np.repeat(array, 6, axis=0) for array in spots())
    observations[:, 4] = np.arange(len(observations)) % 6 / 5
    assert_agrees_with_numpy(encoded_policy(), observations, masks)


def test_a_restriction_may_be_a_python_function(monkeypatch):
    def never_last(observations, masks):
        return masks * (np.arange(39) != 38)

    poker = type(games.load(POKER))
    monkeypatch.setattr(poker, "restrictions", {"never_last": never_last} | poker.restrictions)
    for name in ("never_last", "sound"):
        assert_agrees_with_numpy(random_policy(restriction=name), *spots(DRAW))


def test_tanh_is_exact_to_rounding():
    values = np.array([*np.linspace(-12, 12, 4001), -1e30, 1e-30, np.inf], np.float32)
    np.testing.assert_allclose([tanh(value) for value in values], np.tanh(values.astype(float)), atol=3e-7)


def play(env_id, opponents, size=48, steps=40, **options):
    envs, generator = gym.make_vec(env_id, size, opponents=opponents, **options), np.random.default_rng(0)
    observations, infos = envs.reset(seed=0)
    seen = [observations]
    for _ in range(steps):
        masks = infos["action_mask"]
        observations, *results, infos = envs.step(pick(masks, generator))
        seen += [observations, *results, infos["illegal_action"]]
    return b"".join(array.tobytes() for array in seen)


def asked_by_the_table(monkeypatch):
    monkeypatch.setattr(PolicyAgent, "network_at", lambda self, ruleset: None)


MIXED = ["trained:1", "advisor", random_policy(options={"advice": False}, sample=False)]


@pytest.mark.parametrize(
    ("env_id", "opponents", "options"),
    [
        (POKER, "trained:1", {}),
        (POKER, MIXED, {"episode": "match", "autoreset_mode": "SameStep"}),
        (DRAW, MIXED, {"advice": False, "size": 1100, "threads": 2, "steps": 5}),
        (DRAW, ["random", "trained:1", "advisor:5000"], {"size": 6, "steps": 10}),  # it pauses every few moves
        (DRAW, "trained:1", {"size": 1}),
    ],
)
def test_a_policy_plays_the_same_inside_the_kernel_as_when_the_table_asks_it(monkeypatch, env_id, opponents, options):
    inside = play(env_id, opponents, **options)
    asked_by_the_table(monkeypatch)
    assert play(env_id, opponents, **options) == inside


def test_the_table_does_not_ask_a_policy_that_plays_inside_the_kernel(monkeypatch):
    monkeypatch.delattr(PolicyAgent, "act_with")
    play(DRAW, MIXED, advice=False)
    asked_by_the_table(monkeypatch)
    with pytest.raises(AttributeError, match="act_with"):
        play(DRAW, MIXED)


def test_a_copy_of_a_table_with_policies_plays_on_alike():
    envs = gym.make_vec(POKER, 8, opponents="trained:1")
    actions = envs.reset(seed=0)[1]["action_mask"].argmax(axis=1)
    twin = pickle.loads(pickle.dumps(envs))
    assert np.array_equal(twin.step(actions)[0], envs.step(actions)[0])
