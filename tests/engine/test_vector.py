"""The native batch."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import card_envs
from tests.constants import ALL_IN, CALL, DRAW, FOLD, POKER, STAND
from tests.playing import each_way_to_copy, passive, rollout
from tests.policies import random_policy


def plain(value):
    """Infos without what lies in rows that they mark as not valid."""
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: plain(item) if isinstance(item, dict) else list(item[value[f"_{key}"]])
        for key, item in value.items()
        if not key.startswith("_")
    }


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (POKER, {"opponents": ["advisor", "random", random_policy()]}),
        (DRAW, {"players": 2, "episode": "match", "max_hands": 3}),
        (POKER, {"max_episode_steps": 2}),
    ],
)
def test_the_batch_agrees_with_single_envs_in_gymnasiums_own_batch(env_id, options, mode):
    native = gym.make_vec(env_id, 6, autoreset_mode=mode, **options)
    singles = gym.vector.SyncVectorEnv([lambda: gym.make(env_id, **options)] * 6, autoreset_mode=mode)
    assert (native.observation_space, native.action_space) == (singles.observation_space, singles.action_space)
    seeds = [5, 0, 2**64 - 1, 7, 7, 1]
    for ours, theirs in zip(rollout(native, seed=seeds), rollout(singles, seed=seeds), strict=True):
        if len(ours) == 2:  # a reset: Gymnasium has no info for the games that go on, and we repeat their masks
            ours[1]["_action_mask"] = ours[1]["_illegal_action"] = theirs[1]["_action_mask"]
        else:  # TimeLimit calls an episode truncated even on the step that ends it
            theirs[3][theirs[2]] = False
        np.testing.assert_equal(plain(ours), plain(theirs))


def test_a_reset_mask_leaves_the_other_games_alone():
    envs = gym.make_vec(POKER, 4, autoreset_mode="Disabled", opponents="caller")
    envs.reset(seed=0)
    before, _, ended, _, info = envs.step([FOLD, STAND, FOLD, STAND])
    with pytest.raises(gym.error.ResetNeeded, match="game 0 has ended"):
        envs.step([CALL] * 4)
    after, new_info = envs.reset(seed=[8, 9, None, None], options={"reset_mask": ended})
    assert np.array_equal(after[~ended], before[~ended])
    assert np.array_equal(new_info["action_mask"][~ended], info["action_mask"][~ended])
    assert np.array_equal(after[0], gym.make(POKER, opponents="caller").reset(seed=8)[0])
    for mask in ([1, 0, 1, 0], [True], "all"):
        with pytest.raises(ValueError, match="reset_mask must be 4 booleans"):
            envs.reset(options={"reset_mask": mask})
    with pytest.raises(ValueError, match="one for each of the 4 games"):
        envs.reset(seed=[1, 2])


def test_batches_with_neighbouring_seeds_share_no_deal():
    seeds = []
    for seed in (0, 1):
        envs = gym.make_vec(POKER, 500)
        for episode in range(5):
            envs.reset(seed=None if episode else seed)
            seeds += [envs.table.game(row).seed for row in range(500)]
    assert len(set(seeds)) == len(seeds)


@pytest.mark.parametrize("opponents", ["random", "advisor:2", random_policy()], ids=["random", "sampling", "policy"])
def test_results_do_not_depend_on_threads(opponents):
    one, four = (rollout(gym.make_vec(POKER, 1030, threads=n, opponents=opponents), steps=8) for n in (1, 4))
    np.testing.assert_equal(one, four)


def test_two_python_threads_step_two_batches():
    def play(seed):
        return rollout(gym.make_vec(DRAW, 600, threads=2, opponents="advisor:2"), seed=seed)

    with ThreadPoolExecutor(2) as pool:
        np.testing.assert_equal(list(pool.map(play, [0, 1], timeout=300)), [play(0), play(1)])


@pytest.mark.parametrize("mode", AutoresetMode)
def test_arrays_from_one_step_outlast_the_next(mode):
    envs = gym.make_vec(POKER, 8, autoreset_mode=mode)
    kept = [envs.reset(seed=0), envs.action_masks(), envs.step([FOLD, STAND] * 4)]
    copied = copy.deepcopy(kept)
    if mode is not AutoresetMode.DISABLED:
        envs.step(envs.action_masks().argmax(axis=1))
    rollout(envs, seed=1)
    assert pickle.dumps(plain(kept)) == pickle.dumps(plain(copied))


@pytest.mark.parametrize(
    "actions",
    [[0, 0, -1], [0, 0, 39], [0, 0, 1.5], [0, 0], [[0, 0, 0]], 0, None, [True] * 3, [0, 0, 2**63], [0, 0, 2**70],
     [0, 0, [0]], np.array([0, 0, 2**64 - 2], np.uint64), [0, 0, CALL]],
)  # fmt: skip
def test_bad_actions_are_refused_before_any_game_changes(actions):
    envs = gym.make_vec(POKER, 3, on_illegal="raise")
    envs.reset(seed=0)
    before = [pickle.dumps(envs.table.game(row)) for row in range(3)]
    with pytest.raises(ValueError, match="action"):
        envs.step(actions)
    assert [pickle.dumps(envs.table.game(row)) for row in range(3)] == before
    envs.step(np.array([0, 9, 0, 9, 0], np.uint8)[::2])


def test_masked_out_actions_are_flagged_game_by_game_but_not_on_a_reset_step():
    envs = gym.make_vec(POKER, 3, opponents=random_policy(restriction="sensible"))
    envs.reset(seed=0)
    with pytest.warns(UserWarning, match="masked-out"):
        assert envs.step([FOLD, CALL, STAND])[4]["illegal_action"].tolist() == [False, True, False]
    assert not envs.step([7, CALL, CALL])[4]["illegal_action"].any()


def test_a_callable_opponent_is_asked_for_all_its_seats_and_games_at_once():
    sizes = []

    def counting(observations, masks):
        sizes.append(len(masks))
        return passive(observations, masks)

    gym.make_vec(POKER, 1000, opponents=counting).reset(seed=0, options={"button": 0})
    assert sizes == [1000] * 3


def test_a_choose_opponent_plays_in_a_batch_as_a_callable_does():
    advisor = card_envs.make_agent("advisor", POKER)

    class Chooser:
        def choose(self, game):
            return game.move_text(advisor(game.observation(), game.action_mask()))

    np.testing.assert_equal(*(rollout(gym.make_vec(POKER, 5, opponents=agent)) for agent in (Chooser(), "advisor")))


@each_way_to_copy
@pytest.mark.parametrize("opponents", ["random", "trained:1"])
def test_a_copy_of_a_batch_has_the_same_future(duplicate, opponents):
    envs = gym.make_vec(POKER, 8, opponents=opponents)
    rollout(envs, steps=2)
    twin = duplicate(envs)
    for _ in range(10):
        actions = envs.action_masks().argmax(axis=1)
        np.testing.assert_equal(twin.step(actions), envs.step(actions))


def test_without_copy_a_step_overwrites_its_arrays_and_plays_the_same():
    reusing, fresh = (gym.make_vec(POKER, 16, copy=copy) for copy in (False, True))
    (first, infos), _ = reusing.reset(seed=0), fresh.reset(seed=0)
    for _ in range(6):
        actions = infos["action_mask"].argmax(axis=1)
        observations, *_, infos = reusing.step(actions)
        assert observations is first and np.array_equal(observations, fresh.step(actions)[0])


def test_the_batch_answers_as_gymnasiums_own_does():
    ours, theirs = (
        gym.make_vec(POKER, 3, vectorization_mode=mode, render_mode="ansi") for mode in ("vector_entry_point", "sync")
    )
    ours.reset(seed=range(3)), theirs.reset(seed=range(3))
    assert len(ours) == 3 and np.array_equal(ours.call("action_masks"), theirs.call("action_masks"))
    for name in ("render", "action_space", "observation_space", "observation_fields", "render_mode"):
        assert ours.get_attr(name) == theirs.get_attr(name)
    assert [game.text() for game in ours.get_attr("game")] == [game.text() for game in theirs.get_attr("game")]
    with pytest.raises(AttributeError, match="'dice'"):
        ours.call("dice")


@pytest.mark.filterwarnings("ignore:a masked-out")
def test_after_a_same_step_reset_an_illegal_action_belongs_to_the_final_info():
    envs = gym.make_vec(POKER, 2, autoreset_mode="SameStep", max_episode_steps=1)
    envs.reset(seed=0)
    infos = envs.step([ALL_IN, STAND])[-1]
    assert infos["final_info"]["illegal_action"].tolist() == [True, False] and not infos["illegal_action"].any()
