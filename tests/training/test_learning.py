"""Policies really learn, and what is saved is what was learned."""

import numpy as np
import pytest

import card_envs
from card_envs.agents import PolicyAgent
from tests.training.trainers import SMALL, finished_training
from train import settings
from train.ppo import log_chances
from train.torch_loop import TorchLoop
from train.trainer import Trainer


def trained(game, opponents=None, options=None, **changes):
    return finished_training(Trainer(settings.for_game(game, options or {}, opponents, changes)))


@pytest.mark.slow
def test_poker_learns_to_beat_the_advisor():
    assert trained("poker", steps=80_000).measure(8000).ci95[0] > 3


@pytest.mark.slow
def test_27_points_learns_without_an_aid():
    assert trained("27", steps=300_000).measure(2000).ci95[0] > -0.5  # random play scores -0.98


@pytest.mark.slow
def test_self_play_learns_to_beat_callers():
    policy = trained("draw", "self", steps=120_000, envs=128, batch=256).policy()
    assert card_envs.evaluate("draw", policy, opponents="caller", episodes=8000, seed=0).ci95[0] > 0


@pytest.mark.parametrize(
    ("game", "opponents", "options"),
    [
        ("poker", None, {}),
        ("poker", "self", {}),
        ("draw", "self", {"players": 3, "episode": "match", "max_hands": 5}),
        ("draw", ["caller", "random"], {"players": 3, "advice": False}),
        ("set", None, {}),
        ("27", "self", {"players": 3, "nearness": 0.1}),
    ],
)
def test_the_policy_file_gives_the_chances_of_the_torch_network(game, opponents, options):
    trainer = trained(game, opponents, options, steps=1500, averaging=1.0, **SMALL)
    arena, (_, inputs, masks) = trainer.arena, trainer.arena.turn()
    by_head = log_chances(trainer.learner.reference, inputs, masks).exp()
    chances = PolicyAgent(trainer.ruleset, trainer.policy(), 0).probabilities(
        arena.observations.numpy(), arena.masks.numpy()
    )
    np.testing.assert_allclose(chances, by_head[:, arena.heads] * arena.allowed, atol=1e-4)


@pytest.mark.slow
def test_the_torch_loop_learns_against_fixed_opponents():
    trainer = Trainer(settings.for_game("draw", {}, "advisor", {"steps": 80_000}))
    trainer.loop = TorchLoop(trainer.arena, trainer.learner)  # as on a GPU
    assert finished_training(trainer).measure(8000).ci95[0] > 2


def test_a_seed_repeats_a_run():
    first, again, other = (trained("draw", "self", steps=1500, seed=seed, **SMALL).policy() for seed in (1, 1, 2))
    assert np.array_equal(first.layers[0].weight, again.layers[0].weight)
    assert not np.array_equal(first.layers[0].weight, other.layers[0].weight)
