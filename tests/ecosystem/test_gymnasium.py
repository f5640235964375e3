"""Gymnasium as people use it."""

import gymnasium as gym
import imageio
import numpy as np
import pytest
import torch
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers
from packaging.version import Version

from tests.constants import CALL, FOLD, IDS, POKER
from tests.playing import pick, rollout

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def steps(env, count, seed=0):
    return [result for result in rollout(env, count, seed) if len(result) == 5]


def assert_same(ours, theirs):
    for one, other in zip(ours, theirs, strict=True):
        np.testing.assert_equal(one[:4], other[:4])


@pytest.mark.parametrize("env_id", IDS)
def test_async_workers_agree_with_the_native_batch(env_id):
    envs = gym.make_vec(env_id, 2, vectorization_mode="async")
    try:
        assert_same(steps(gym.make_vec(env_id, 2), 30, [4, 5]), steps(envs, 30, [4, 5]))
    finally:
        envs.close()


def test_async_workers_may_be_spawned():
    envs = gym.make_vec(POKER, 1, vectorization_mode="async", vector_kwargs={"context": "spawn"}, players=3)
    try:
        assert_same(steps(gym.make_vec(POKER, 1, players=3), 10), steps(envs, 10))
    finally:
        envs.close()


def test_episode_statistics_add_up_the_rewards():
    env = gym.wrappers.RecordEpisodeStatistics(gym.make(POKER))
    total, length, episodes = 0.0, 0, 0
    for _, reward, terminated, _, info in steps(env, 40):
        total, length = total + reward, length + 1
        if terminated:
            assert (info["episode"]["r"], info["episode"]["l"]) == (total, length)
            total, length, episodes = 0.0, 0, episodes + 1
    assert episodes > 5


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_vector_episode_statistics_add_up_the_rewards(mode):
    if mode is AutoresetMode.SAME_STEP and Version(gym.__version__) < Version("1.4"):
        pytest.skip("this Gymnasium's wrapper drops the first step of each episode in this mode, with any env")
    results = steps(wrappers.RecordEpisodeStatistics(gym.make_vec(POKER, 8, autoreset_mode=mode)), 20)
    endings = [info["episode"]["r"][info["_episode"]] for *_, info in results if "episode" in info]
    assert np.concatenate(endings).tolist() == [
        reward for _, rewards, ended, *_ in results for reward in rewards[ended]
    ]
    assert len(endings) > 5


def test_vector_wrappers_stack():
    plain = steps(gym.make_vec(POKER, 4), 20)
    envs = wrappers.ClipReward(wrappers.FlattenObservation(gym.make_vec(POKER, 4)), -1, 1)
    for (observations, rewards, *_), wrapped in zip(plain, steps(envs, 20), strict=True):
        np.testing.assert_equal(wrapped[:2], (observations, rewards.clip(-1, 1)))

    envs = wrappers.NormalizeReward(wrappers.NormalizeObservation(gym.make_vec(POKER, 4)))
    observations, rewards, *_ = steps(envs, 20)[-1]
    assert observations.min() < 0 and np.isfinite(observations).all() and np.isfinite(rewards).all()

    envs = wrappers.DictInfoToList(gym.make_vec(POKER, 4, autoreset_mode=AutoresetMode.SAME_STEP))
    envs.reset(seed=0)
    infos = envs.step(np.full(4, FOLD))[-1]
    assert [info["final_obs"].shape for info in infos] == [envs.single_observation_space.shape] * 4


def test_the_numpy_wrappers_give_tensors_under_numpy_to_torch():
    def wrapped():
        envs = wrappers.RecordEpisodeStatistics(gym.make_vec(POKER, 4))
        return wrappers.NormalizeReward(wrappers.NormalizeObservation(envs))

    envs, expected = wrappers.NumpyToTorch(wrapped()), steps(wrapped(), 10)
    generator, infos = np.random.default_rng(0), envs.reset(seed=0)[1]
    for arrays in expected:
        *tensors, infos = envs.step(torch.as_tensor(pick(infos["action_mask"].numpy(), generator)))
        np.testing.assert_equal([tensor.numpy() for tensor in tensors], list(arrays[:4]))
        assert ("episode" in infos) == ("episode" in arrays[4])


def test_the_flag_of_an_illegal_action_is_as_the_upgrade_note_says():
    envs = gym.make_vec(POKER, 1, autoreset_mode="SameStep", max_episode_steps=1)
    envs.reset(seed=0)
    with pytest.warns(UserWarning, match="masked-out"):
        infos = envs.step([CALL])[-1]
    assert (infos["illegal_action"][0], infos["final_info"]["illegal_action"][0]) == (False, True)
    assert gym.make(POKER).reset(seed=0)[1]["illegal_action"] is np.False_


def test_time_limits_truncate_alike():
    rules = {"episode": "match", "stacks": 10_000, "players": 2}
    wrapped = steps(gym.wrappers.TimeLimit(gym.make(POKER, **rules), 3), 9)
    assert [truncated for *_, truncated, _ in wrapped] == [False, False, True] * 3
    assert_same(wrapped, steps(gym.make(POKER, max_episode_steps=3, **rules), 9))
    native = gym.make_vec(POKER, 1, max_episode_steps=3, autoreset_mode=AutoresetMode.SAME_STEP, **rules)
    assert [truncated[0] for *_, truncated, _ in steps(native, 9)] == [False, False, True] * 3


@pytest.mark.parametrize("env_id", IDS)
def test_record_video_writes_a_film(env_id, tmp_path):
    env = gym.make(env_id, render_mode="rgb_array", max_episode_steps=2)
    env = gym.wrappers.RecordVideo(env, str(tmp_path / "films"), episode_trigger=lambda episode: episode == 0)
    steps(env, 2)
    frame = env.unwrapped.render()
    env.close()
    (film,) = (tmp_path / "films").glob("*.mp4")
    with imageio.get_reader(film) as reader:
        assert reader.get_data(1).shape == frame.shape
        assert reader.get_data(1).std() > 5


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        *((env_id, {}) for env_id in IDS),
        (POKER, {"players": 3, "stacks": (5, 9, 30), "blinds": (1, 2), "opponents": ("caller", "advisor:10")}),
    ],
)
def test_a_spec_survives_json(env_id, options):
    env = gym.wrappers.RecordEpisodeStatistics(gym.make(env_id, max_episode_steps=7, **options))
    assert_same(steps(env, 20), steps(gym.make(EnvSpec.from_json(env.spec.to_json())), 20))
    envs = gym.make_vec(env_id, 3, autoreset_mode="SameStep", **options)
    assert_same(steps(envs, 20), steps(gym.make_vec(EnvSpec.from_json(envs.spec.to_json())), 20))
