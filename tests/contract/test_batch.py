"""Every view of the table plays the same games."""

import gymnasium as gym
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from card_envs.sb3 import make_vec_env
from tests.contract.cases import every_case
from tests.playing import Player

GAMES = 4
STEPS = 200


def singles(env_id, options, autoreset_mode):
    """Single environments side by side, in Gymnasium's own loop."""
    return gym.make_vec(env_id, GAMES, "sync", vector_kwargs={"autoreset_mode": autoreset_mode}, **options)


@every_case
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_batch_matches_single_environments(env_id, options, mode):
    reference, batch = singles(env_id, options, mode), gym.make_vec(env_id, GAMES, autoreset_mode=mode, **options)
    seeds, player, endings = [5, 6, 7, 8], Player(batch), 0
    observations, info = reference.reset(seed=seeds)
    assert_array_equal(batch.reset(seed=seeds)[0], observations)
    for _ in range(STEPS):
        actions = player(observations, info["action_mask"])
        *expected, info = reference.step(actions)
        *got, got_info = batch.step(actions)
        for ours, theirs in zip([*got, got_info["action_mask"]], [*expected, info["action_mask"]], strict=True):
            assert_array_equal(ours, theirs, strict=True)
        observations, _, terminated, truncated = expected
        endings += (terminated | truncated).sum()
        for row in np.flatnonzero(info.get("_final_obs", [])):
            assert_array_equal(got_info["final_obs"][row], info["final_obs"][row])
    assert endings


@every_case
def test_the_sb3_view_matches_single_environments(env_id, options):
    reference, view = singles(env_id, options, "SameStep"), make_vec_env(env_id, GAMES, **options)
    player, endings = Player(view), 0
    observations, info = reference.reset(seed=list(view.seed(5)))
    assert_array_equal(view.reset(), observations)
    for _ in range(STEPS):
        assert_array_equal(np.stack(view.env_method("action_masks")), info["action_mask"])
        actions = player(observations, info["action_mask"])
        observations, rewards, terminated, truncated, info = reference.step(actions)
        got_observations, got_rewards, dones, infos = view.step(actions)
        assert_array_equal(got_observations, observations)
        assert_array_equal(got_rewards, rewards.astype(np.float32))
        assert_array_equal(dones, terminated | truncated)
        for row in np.flatnonzero(dones):
            assert_array_equal(infos[row]["terminal_observation"], info["final_obs"][row])
            assert infos[row]["TimeLimit.truncated"] == truncated[row]
            endings += 1
    assert endings


@every_case
def test_a_large_batch_stays_inside_its_space_and_repeats_after_reseeding(env_id, options):
    batch = gym.make_vec(env_id, 256, on_illegal="raise", **options)

    def run():
        player, digests = Player(batch), []
        observations, info = batch.reset(seed=0)
        for _ in range(60):
            observations, rewards, _, _, info = batch.step(player(observations, info["action_mask"]))
            assert observations in batch.observation_space and info["action_mask"].any(axis=1).all()
            digests.append(hash(observations.tobytes() + rewards.tobytes()))
        return digests

    assert run() == run()
