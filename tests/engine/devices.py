"""What every device must do as NumPy does. Run as a module, it checks a GPU's code in numba's simulator."""

import copy

import gymnasium as gym
import numpy as np
import pytest
import torch

import card_envs
from card_envs._table import Table
from tests.constants import DRAW, POINTS, POKER, SET
from tests.playing import pick
from tests.policies import random_policy

BATCHES = [
    (POKER, {"opponents": ["advisor:2", "random", "bluffer"], "stacks": "random", "episode": "match"}),
    (DRAW, {"opponents": "trained:1", "advice": False, "limit": "pot", "autoreset_mode": "SameStep"}),
    (DRAW, {"players": 2, "setup": {"deck": "As Ks", "button": 1}, "limit": "fixed", "copy": False}),
    (SET, {"attributes": 4, "max_episode_steps": 5, "autoreset_mode": "Disabled"}),
    (POINTS, {"players": 3, "opponents": ["expert", random_policy("27")]}),
]


def assert_same(tensors, arrays, device):
    if isinstance(arrays, dict):
        for name, array in arrays.items():
            if name == "final_obs":
                ended = arrays["_final_obs"]
                assert_same(tensors[name][torch.as_tensor(ended)], np.stack(array[ended]), device)
            else:
                assert_same(tensors[name], array, device)
    elif isinstance(arrays, tuple):
        for pair in zip(tensors, arrays, strict=True):
            assert_same(*pair, device)
    else:
        assert tensors.device == device and tensors.numpy(force=True).dtype == arrays.dtype
        np.testing.assert_allclose(tensors.numpy(force=True), arrays, atol=1e-6)


def check_batch(device, size, steps, env_id, options):
    ours, theirs = (gym.make_vec(env_id, size, **options, device=each) for each in (device, None))
    generator, results = np.random.default_rng(0), theirs.reset(seed=1)
    assert_same(ours.reset(seed=1), results, ours.device)
    for _ in range(steps):
        actions = pick(results[-1]["action_mask"], generator)
        results = theirs.step(actions)
        assert_same(ours.step(torch.as_tensor(actions, device=ours.device)), results, ours.device)
        if options.get("autoreset_mode") == "Disabled" and (ended := results[2] | results[3]).any():
            results = theirs.reset(seed=2, options={"reset_mask": ended})
            assert_same(ours.reset(seed=2, options={"reset_mask": torch.as_tensor(ended)}), results, ours.device)
    assert ours.metadata["torch"] and ours.get_attr("game")[-1].text() == theirs.get_attr("game")[-1].text()


def check_all_seats(device, size, steps, env_id):
    ours, theirs = (card_envs.AllSeats(env_id, size, device=each) for each in (device, None))
    generator, turns = np.random.default_rng(0), theirs.reset(seed=range(size))
    assert_same(ours.reset(seed=range(size)), turns, ours.device)
    for step in range(steps):
        ours = copy.deepcopy(ours) if step == 1 else ours
        actions = pick(turns.masks, generator)
        turns = theirs.step(actions)
        assert_same(ours.step(actions), turns, ours.device)


def check_what_training_uses(device):
    rulesets = [card_envs.games.load(POKER, players=players) for players in (4, 2, 6)]
    agents = [None, *(card_envs.make_agent(spec, POKER) for spec in ("caller", random_policy()))]
    results = []
    for table in (Table(rulesets[0], 6, device=device), Table(rulesets[0], 6)):
        table.mix(rulesets)
        table.seat(agents, np.array([[0, 1, 2, 1, 2, 0], [2, 0, 0, 2, 2, 1]] * 3))
        table.seed(0)
        table.deal(None, outputs := table.new_outputs())
        results.append((table.restricted("sound", *outputs), table.state("profiles"), table.masks(), table.seats()))
    assert_same(*results, results[0][0].device)


def check_bad_input_on_a_gpu():
    envs, twin = gym.make_vec(DRAW, 4, device="cuda"), gym.make_vec(DRAW, 4)
    envs.reset(seed=0), twin.reset(seed=0)
    with pytest.warns(UserWarning, match="passive"):
        expected = twin.step([0, 0, 0, 33])
    assert_same(envs.step([0, -2, 39, 33]), expected, envs.device)
    assert expected[-1]["illegal_action"].tolist() == [True, True, True, False]

    strict = gym.make_vec(DRAW, 2, device="cuda", on_illegal="raise")
    strict.reset(seed=0)
    for actions, problem in [
        ([33, 0], "0 is illegal in game 1"),
        ([99, 33], "range"),
        ([1.0, 1.0], "whole"),
        ([1], "shape"),
    ]:
        with pytest.raises(ValueError, match=problem):
            strict.step(actions)
    strict.step([33, 33])

    wide = random_policy(hidden=2100)
    for options, name in [
        ({"opponents": "agents.advisor:make"}, "agents.advisor:make"),
        ({"opponents": pick}, "pick"),
        ({"opponents": wide}, "2100"),
        ({"opponents": {"caller": 1}}, "pool"),
        ({"render_mode": "human"}, "human"),
    ]:
        with pytest.raises(ValueError, match=f"{name}.* can't run on a GPU"):
            gym.make_vec(DRAW, 2, device="cuda", **options)


if __name__ == "__main__":
    for batch in BATCHES:
        check_batch("cuda", 3, 8, *batch)
    check_all_seats("cuda", 2, 12, POINTS)
    check_what_training_uses("cuda")
    check_bad_input_on_a_gpu()
    print("the same")
