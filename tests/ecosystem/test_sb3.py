"""Stable-Baselines3 as people use it."""

import functools

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import PPO
from stable_baselines3.common import env_util
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor, VecNormalize

from card_envs.sb3 import make_vec_env
from tests.constants import ALL_IN, IDS, KUHN, POINTS, POKER, STAND
from tests.playing import pick
from tests.poker.spots import ROYAL

TINY = {"n_steps": 16, "batch_size": 16, "n_epochs": 1, "policy_kwargs": {"net_arch": [8]}, "seed": 0}


def monitored(env_id, **options):
    """A factory that also works in a fresh process."""
    make = functools.partial(gym.make, f"card_envs:{env_id}", on_illegal="raise", **options)
    return lambda: Monitor(make())


@pytest.mark.parametrize("env_id", IDS)
def test_the_native_batch_is_a_dummy_vec_env_step_for_step(env_id):
    options = {"max_episode_steps": 5}
    native, dummy = make_vec_env(env_id, 3, **options), DummyVecEnv([monitored(env_id, **options)] * 3)
    dummy._seeds = list(native.seed(7))
    np.testing.assert_equal(native.reset(), dummy.reset())
    generator, episodes = np.random.default_rng(0), 0
    for _ in range(25):
        np.testing.assert_equal(get_action_masks(native), get_action_masks(dummy))
        np.testing.assert_equal(native.reset_infos, dummy.reset_infos)
        actions = pick(get_action_masks(native), generator)
        ours, theirs = native.step(actions), dummy.step(actions)
        np.testing.assert_equal(ours[:3], theirs[:3])
        for info, expected in zip(ours[3], theirs[3], strict=True):
            assert info.keys() == expected.keys()
            assert info["TimeLimit.truncated"] == expected["TimeLimit.truncated"]
            if "episode" in info:
                episodes += 1
                np.testing.assert_equal(info["terminal_observation"], expected["terminal_observation"])
                assert [info["episode"][key] for key in "rl"] == pytest.approx(
                    [expected["episode"][key] for key in "rl"]
                )
    assert episodes >= 15


def test_seeds_and_setups_are_used_once():
    env = make_vec_env(POKER, 2, seed=0)
    first = env.reset()
    assert (env.reset() != first).any()
    assert not {*map(bytes, first)} & {*map(bytes, make_vec_env(POKER, 2, seed=1).reset())}
    env.seed(0)
    env.set_options([{"deck": ROYAL}, {}])
    staged = env.reset()
    assert staged[0, env.observation_fields["strength"]] == 1
    np.testing.assert_equal(staged[1], first[1])
    assert env.reset()[0, env.observation_fields["strength"]] < 1


BATCHES = {
    "native": lambda: make_vec_env(POKER, 2, on_illegal="raise"),
    "normalized": lambda: VecNormalize(make_vec_env(POKER, 2, on_illegal="raise")),
    "dummy": lambda: DummyVecEnv([monitored(POKER)] * 2),
    "sb3's own": lambda: env_util.make_vec_env(POKER, 2, env_kwargs={"on_illegal": "raise"}),
}


def learn_with_masks(env, evaluation_env, tmp_path):
    callback = MaskableEvalCallback(evaluation_env, eval_freq=8, n_eval_episodes=3, log_path=tmp_path, verbose=0)
    model = MaskablePPO("MlpPolicy", env, **TINY).learn(16 * env.num_envs, callback)
    assert np.shape(callback.evaluations_results) == (2, 3)
    assert len(model.ep_info_buffer) > 2


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("batch", BATCHES)
def test_masked_training_never_makes_an_illegal_move(batch, tmp_path):
    learn_with_masks(BATCHES[batch](), BATCHES[batch](), tmp_path)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Training and eval env are not of the same type")
@pytest.mark.parametrize("start_method", ["spawn", "forkserver"])
def test_masked_training_works_in_subprocesses(start_method, tmp_path):
    env = SubprocVecEnv([monitored(POKER)], start_method)
    try:
        learn_with_masks(env, monitored(POKER)(), tmp_path)
        assert len(evaluate_policy(MaskablePPO("MlpPolicy", env, **TINY), env, 3, return_episode_rewards=True)[0]) == 3
    finally:
        env.close()


@pytest.mark.parametrize("env_id", IDS)
def test_a_single_env_trains_as_it_is(env_id):
    env = gym.make(env_id, on_illegal="raise", max_episode_steps=4)
    assert len(MaskablePPO("MlpPolicy", env, **TINY).learn(16).ep_info_buffer) >= 4


@pytest.mark.parametrize("env_id", [env_id for env_id in IDS if env_id != KUHN])  # it masks nothing out
def test_plain_ppo_trains_without_masks(env_id):
    with pytest.warns(UserWarning, match="masked-out") as caught:
        model = PPO("MlpPolicy", make_vec_env(env_id, 4, max_episode_steps=8), **TINY).learn(64)
    assert len(caught) == 1
    assert len(model.ep_info_buffer) >= 8


@pytest.mark.filterwarnings("ignore:The environment is already wrapped")
def test_a_vec_monitor_finds_the_same_episodes():
    envs = make_vec_env(POINTS, 4, seed=0), VecMonitor(make_vec_env(POINTS, 4, seed=0))
    model = MaskablePPO("MlpPolicy", envs[0], **TINY)
    envs[0].seed(0)
    ours, theirs = (evaluate_policy(model, env, 4, return_episode_rewards=True) for env in envs)
    assert ours == theirs


def test_attributes_follow_the_vec_env_contract():
    env = make_vec_env(POKER, 3, render_mode="rgb_array")
    env.reset()
    assert env.has_attr("action_masks") and not env.has_attr("nothing")
    assert env.get_attr("action_space", [0, 2]) == [env.action_space] * 2
    np.testing.assert_equal(env.env_method("action_masks", indices=1), [env.action_masks()[1]])
    assert len(env.get_images()) == 3 and env.render().ndim == 3
    with pytest.raises(ValueError, match="share their attributes"):
        env.set_attr("anything", 1, indices=0)
    with pytest.raises(ValueError, match="same step"):
        make_vec_env(POKER, autoreset_mode="NextStep")
    for option in ({"copy": False}, {"device": "cpu"}):
        with pytest.raises(ValueError, match="NumPy arrays that it can keep"):
            make_vec_env(POKER, **option)


@pytest.mark.parametrize("render_mode", ["human", None])
def test_modes_without_frames_render_none_for_each_game(render_mode):
    env = make_vec_env(POKER, 2, render_mode=render_mode)
    env.reset()
    assert (env.env_method("render", indices=0), env.env_method("render")) == ([None], [None, None])


def test_a_final_step_tells_of_its_own_action_and_the_next_episodes_mask():
    env = make_vec_env(POKER, 2, seed=0, max_episode_steps=1)
    env.reset()
    with pytest.warns(UserWarning, match="masked-out"):
        _, _, dones, infos = env.step(np.array([ALL_IN, STAND]))
    assert dones.all() and [info["illegal_action"] for info in infos] == [True, False]
    np.testing.assert_equal([info["action_mask"] for info in infos], env.action_masks())
