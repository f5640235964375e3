"""What a rollout gives the learner: its inputs, rewards and targets."""

from collections import defaultdict

import numpy as np
import pytest
import torch

from card_envs._table import Table
from tests.training.trainers import SMALL, finished_training
from train import settings
from train.arena import Arena
from train.ppo import Learner, log_chances
from train.torch_loop import Moves, TorchLoop
from train.trainer import Trainer


def test_the_actor_never_reads_the_critics_secrets():
    trainer = finished_training(Trainer(settings.for_game("poker", {}, None, {"steps": 1000}, SMALL)))
    learner, (_, inputs, masks) = trainer.learner, trainer.arena.turn()
    blinded = inputs.clone()
    blinded[:, len(trainer.arena.view.inputs) :] = 0
    assert torch.equal(log_chances(learner.actor, inputs, masks), log_chances(learner.actor, blinded, masks))
    assert not torch.equal(learner.critic(inputs), learner.critic(blinded))


def targets_by_hand(rollouts, gamma, gae_lambda):
    """For each rollout, the targets of the decisions that it completes, from one list for each seat of each game."""
    waiting = defaultdict(list)
    for moves in rollouts:
        targets = []

        def settle(decisions, earned, target, targets=targets):
            for before, value in reversed(decisions):
                targets.append(earned - before + gamma * target)
                earned, target = before, value + gae_lambda * (targets[-1] - value)

        for row, game in np.ndindex(moves.seats.shape):
            if moves.decided[row, game]:
                waiting[game, moves.seats[row, game]].append((moves.earned[row, game], moves.values[row, game]))
            for seat, returned in enumerate(moves.returns[row, game]) if moves.ended[row, game] else []:
                settle(waiting.pop((game, seat), []), returned, 0)
        for decisions in waiting.values():
            settle(decisions[:-1], *decisions[-1])
            del decisions[:-1]
        yield sorted(targets)


@pytest.mark.parametrize(("opponents", "options"), [("self", {}), ("self", {"episode": "match"}), ("advisor", {})])
def test_each_seat_is_credited_with_its_own_chips_and_a_cut_episode_is_bootstrapped(opponents, options):
    changes = {"gamma": 0.9, "gae_lambda": 0.7, "reward_scale": 1.0, "rollout": 7, **SMALL}
    trainer = Trainer(settings.for_game("draw", options, opponents, changes))
    loop, rollouts, learned = TorchLoop(trainer.arena, trainer.learner), [], []
    for _ in range(4):
        moves = loop.play()
        rollouts.append(Moves(*(column[loop.seats :].numpy().copy() for column in moves)))
        learned.append(loop.experience(moves, 0).returns.sort().values)
    for ours, expected in zip(learned, targets_by_hand(rollouts, 0.9, 0.7), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-3)
    assert learned[-1].abs().max() > 2


class TableWithoutData:
    """Its tensors have only shapes, so reading one back raises, and so does mixing one with a tensor of the host."""

    device, is_gpu = torch.device("meta"), True

    def __init__(self, ruleset, size, device):
        self.real = Table(ruleset, size, device="cpu")

    def __getattr__(self, name):
        if name in ("seat", "seed", "mix", "run", "deal"):
            return lambda *_: None
        if name == "restricted":
            return lambda _, observations, masks: masks

        def without_data(*arguments):
            result = getattr(self.real, name)(*arguments)
            return [part.to("meta") for part in result] if isinstance(result, tuple) else result.to("meta")

        return without_data


@pytest.mark.parametrize(("game", "opponents"), [("draw", "self"), ("27", "expert"), ("set", None)])
def test_a_rollout_on_a_device_reads_nothing_back(game, opponents, monkeypatch):
    monkeypatch.setattr("train.arena.Table", TableWithoutData)
    arena = Arena(settings.for_game(game, {}, opponents, {"rollout": 2}, SMALL), np.random.default_rng(0), "cuda")
    moves = TorchLoop(arena, Learner(arena).to(arena.device)).play()
    assert all(column.is_meta for column in moves)


def test_penalties_grow_in_training_and_gains_dont():
    changes = {"steps": 4096, "rollout": 32, "penalty_scale": [1, 100], **SMALL}
    trainer = Trainer(settings.for_game("set", {"needless_deal": -0.1}, None, changes))
    for wrong_claim in (-0.1, -1.0):  # at the start, and halfway
        trainer.learn_rollout()
        assert np.unique(trainer.loop.rollout_buffer.rewards) == pytest.approx([wrong_claim, 0, 1])
