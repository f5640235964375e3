"""SET's networks and regrets."""

import numpy as np
import pytest
import torch

import card_envs
from card_envs.policy import Policy
from tests.policies import randomise
from tests.training.trainers import finished_training
from train import settings
from train.games.set import SetView
from train.games.set.networks import DeepLineNetwork, LineNetwork
from train.trainer import Trainer

SEED = 1414


def random_planes(rows):
    """Each card is taken, unseen, on the board, or on it and picked."""
    places = torch.tensor([1.0, 3, 4, 1]).multinomial(rows * 27, replacement=True).view(rows, 27)
    return torch.stack([places >= 2, places == 3, places == 1], 1).float()


@pytest.mark.parametrize("kind", [LineNetwork, DeepLineNetwork])
def test_the_set_networks_follow_a_shuffle_of_attribute_values(kind):
    torch.manual_seed(0)
    network = kind(81, [4, 4, 4], 29)
    randomise(network, 0.2)
    shuffled = np.arange(27).reshape(3, 3, 3)[[2, 0, 1]][:, [0, 2, 1]].transpose(1, 2, 0).flatten()
    planes = random_planes(5)
    plain, moved = network(planes.flatten(1)), network(planes[:, :, shuffled].flatten(1))
    torch.testing.assert_close(moved, plain[:, [*shuffled, 27, 28]], atol=1e-3, rtol=1e-3)


def test_the_deep_network_exports_what_it_computes():
    torch.manual_seed(0)
    network, inputs = DeepLineNetwork(81, [2, 3], 29), random_planes(20).flatten(1)
    randomise(network, 0.2)
    exported = Policy("", "", network.dense_layers(), "relu", False).logits(inputs.numpy())
    np.testing.assert_allclose(exported, network(inputs).detach(), atol=1e-3)


def test_the_expert_has_no_regret_where_it_looks_ahead_and_greedy_loses_its_regrets():
    games = card_envs.AllSeats("set", 300)
    view, turns = SetView(games.ruleset), games.reset(SEED)
    expert, greedy = (card_envs.make_agent(name, games) for name in ("expert", "greedy"))
    rows, playing, total = np.arange(300), np.ones(300, bool), np.zeros(300)
    while playing.any():
        inputs = torch.from_numpy(turns.observations)[:, view.inputs]
        regrets = view.regrets(inputs, torch.from_numpy(turns.masks)).numpy()
        assert not regrets[rows, expert(turns.observations, turns.masks)][playing].any()
        turns = games.step(actions := greedy(turns.observations, turns.masks))
        total += (turns.rewards[:, 0] + regrets[rows, actions]) * playing
        playing &= ~turns.terminated
    assert total.mean() == pytest.approx(8.95, abs=0.1)  # what best play from a deck of nine finds


@pytest.mark.slow
def test_set_is_learned_from_regrets():
    changes = {"supervised": True, "steps": 16_000, "hidden": [4], "envs": 64, "rollout": 16, "learning_rate": 0.02}
    trainer = Trainer(settings.for_game("set", {}, None, changes, {"batch": 64, "epochs": 2}))
    assert finished_training(trainer).measure(200).mean > 4  # random play scores -4.7
