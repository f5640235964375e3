"""The compiled forward pass, against plain NumPy."""

from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from card_envs import games
from card_envs.agents import PolicyAgent
from card_envs.engine._network import tanh
from card_envs.policy import Policy, Scaling
from tests.constants import DRAW, POKER
from tests.playing import rollout, spots
from tests.policies import SUMS, encoded_policy, random_policy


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
    generator, policy = np.random.default_rng(0), random_policy(hidden=hidden, activation=activation)
    for weight, _ in policy.layers:
        weight *= 2 / weight.shape[1] ** 0.5
    policy.layers[0].weight[:, ::3] = 0
    assert_agrees_with_numpy(policy, *spots())
    scaling = Scaling(*(generator.random(180, "f4") + 0.1 for _ in range(3)))
    assert_agrees_with_numpy(replace(policy, scaling=scaling, restriction="sensible"), *spots())


def test_rows_that_share_their_features_still_get_their_own_slices(with_encoder):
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


def played(env_id, opponents, size=48, steps=40, **options):
    results = rollout(gym.make_vec(env_id, size, opponents=opponents, **options), steps)
    return b"".join(array.tobytes() for *arrays, infos in results for array in (*arrays, infos["illegal_action"]))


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
    inside = played(env_id, opponents, **options)
    asked_by_the_table(monkeypatch)
    assert played(env_id, opponents, **options) == inside


def test_the_table_does_not_ask_a_policy_that_plays_inside_the_kernel(monkeypatch):
    monkeypatch.delattr(PolicyAgent, "act_with")
    played(DRAW, MIXED, advice=False)
    asked_by_the_table(monkeypatch)
    with pytest.raises(AttributeError, match="act_with"):
        played(DRAW, MIXED)


def test_a_network_reads_its_encoder_and_uses_the_slices_of_the_variant(with_encoder, tmp_path):
    encoded_policy().save(tmp_path / "policy.safetensors")
    policy = Policy.load(tmp_path / "policy.safetensors")
    observations = card_envs.AllSeats(POKER, 50).reset(seed=0).observations
    (first, first_bias), (second, second_bias), (last, last_bias) = policy.layers
    assert len(set(SUMS(observations)[1])) > 3
    for observation, logits in zip(observations, policy.logits(observations), strict=True):
        features = np.zeros(SUMS.size, np.float32)
        variant = SUMS.encode(observation, features)
        hidden = np.maximum(first[variant // 3] @ features + first_bias[variant // 3], 0)
        expected = last[variant] @ np.maximum(second @ hidden + second_bias, 0) + last_bias[variant]
        assert logits == pytest.approx(expected, abs=1e-3)
