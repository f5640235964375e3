"""The single environment: spaces, masks, seeds and copies."""

import json

import gymnasium as gym
import numpy as np
import pytest

from tests.constants import IDS, KUHN
from tests.contract.cases import every_case
from tests.playing import Player, each_way_to_copy


def play_on(env, observation, steps):
    """All that a single environment returns over some steps, in a form that compares with ==."""
    player, mask, trace = Player(env, 0), env.unwrapped.action_masks(), [observation.tolist()]
    for _ in range(steps):
        observation, reward, terminated, truncated, info = env.step(player(observation, mask))
        trace.append((observation.tolist(), reward, terminated, truncated, info["action_mask"].tolist()))
        if terminated or truncated:
            observation, info = env.reset()
        mask = info["action_mask"]
    return trace


@every_case
def test_steps_stay_inside_the_spaces_and_pay_the_whole_return(env_id, options):
    env = gym.make(env_id, on_illegal="raise", **options)
    player = Player(env)
    for seed in range(8):
        observation, info = env.reset(seed=seed)
        paid, terminated, truncated = 0.0, False, False
        while not (terminated or truncated):
            mask = info["action_mask"]
            assert mask.dtype == np.int8 and mask.shape == (env.action_space.n,) and mask.max() == 1
            assert np.array_equal(mask, env.unwrapped.action_masks())
            observation, reward, terminated, truncated, info = env.step(player(observation, mask))
            assert observation in env.observation_space
            paid += reward
        assert not (terminated and truncated)
        assert paid == pytest.approx(env.unwrapped.game.returns[0])


@every_case
def test_the_fields_tile_the_observation(env_id, options):
    env = gym.make(env_id, **options)
    indices = range(env.observation_space.shape[0])
    assert [index for field in env.unwrapped.observation_fields.values() for index in indices[field]] == list(indices)


@every_case
def test_a_masked_out_action_is_replaced_or_refused(env_id, options):
    lenient, strict = gym.make(env_id, **options), gym.make(env_id, on_illegal="raise", **options)
    lenient.reset(seed=0)
    observation, info = strict.reset(seed=0)
    if env_id == KUHN:
        pytest.skip("it masks nothing out")
    masked_out = int(info["action_mask"].argmin())
    with pytest.warns(UserWarning, match="masked-out"):
        assert lenient.step(masked_out)[4]["illegal_action"]
    for action in (masked_out, -1, strict.action_space.n):
        with pytest.raises(ValueError, match="action"):
            strict.step(action)
    assert play_on(strict, observation, 20) == play_on(lenient, lenient.reset(seed=0)[0], 20)


@every_case
def test_a_seed_fixes_all_that_follows_whatever_came_before(env_id, options):
    used = gym.make(env_id, **options)
    for steps_before in (0, 1, 2, 7, 40):
        play_on(used, used.reset(seed=99)[0], steps_before)
        new = gym.make(env_id, **options)
        assert play_on(used, used.reset(seed=1)[0], 60) == play_on(new, new.reset(seed=1)[0], 60)
    assert play_on(used, used.reset(seed=1)[0], 60) != play_on(used, used.reset(seed=2)[0], 60)


@every_case
@each_way_to_copy
def test_a_copy_has_the_same_future_and_leaves_the_original_alone(env_id, options, duplicate):
    env, untouched = gym.make(env_id, **options), gym.make(env_id, **options)
    for each in (env, untouched):
        play_on(each, each.reset(seed=3)[0], 5)
    observation = env.unwrapped.game.observation(0)
    future = play_on(duplicate(env), observation, 60)
    assert future == play_on(env, observation, 60) == play_on(untouched, observation, 60)


@pytest.mark.parametrize("env_id", IDS)
def test_an_unknown_option_lists_the_valid_ones(env_id):
    valid = ", ".join(gym.make(env_id).unwrapped.ruleset.defaults)
    with pytest.raises(ValueError, match=valid):
        gym.make(env_id, jokers=2)


@every_case
def test_the_settled_options_survive_json(env_id, options):
    settled = gym.make(env_id, **options).unwrapped.ruleset.options
    assert gym.make(env_id, **json.loads(json.dumps(settled))).unwrapped.ruleset.options == settled
