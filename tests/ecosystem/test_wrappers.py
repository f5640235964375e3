"""`MaskInObservation` and `TextEnv`."""

import copy
import json
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st

import card_envs
from card_envs.wrappers import MaskInObservation, TextEnv, move_in
from tests.constants import DRAW, FOLD, IDS, POKER, SET, STAND
from tests.playing import folder, pick


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
@pytest.mark.parametrize("wrapper", [MaskInObservation, TextEnv])
def test_gymnasium_accepts_it_and_makes_it_again_from_its_spec(wrapper):
    env = wrapper(gym.make(POKER))
    check_env(env, skip_render_check=True)
    assert type(gym.make(env.spec)) is type(copy.deepcopy(env)) is wrapper


def test_a_single_envs_mask_is_in_its_observation():
    env = MaskInObservation(gym.make(POKER), keys=("obs", "mask"))
    for seen, *_, info in [env.reset(seed=0), env.step(0)]:
        assert seen in env.observation_space and not np.shares_memory(seen["mask"], info["action_mask"])
        np.testing.assert_equal(seen["mask"], info["action_mask"])
    np.testing.assert_equal(seen["obs"], env.unwrapped.game.observation(0))


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_a_batch_is_a_batch_of_wrapped_envs(mode):
    def singles(**more):
        return gym.make_vec(POKER, 3, "sync", vector_kwargs={"autoreset_mode": mode}, **more)

    expected, generator = singles(wrappers=[MaskInObservation]), np.random.default_rng(0)
    batches = [expected, MaskInObservation(singles()), MaskInObservation(gym.make_vec(POKER, 3, autoreset_mode=mode))]
    assert all(batch.observation_space == expected.observation_space for batch in batches) and len(batches[2]) == 3
    results = [batch.reset(seed=[4, 5, 6]) for batch in batches]
    for _ in range(12):
        actions = pick(results[0][0]["action_mask"], generator)
        results = [batch.step(actions) for batch in batches]
        if mode == "Disabled" and (ended := results[0][2]).any():
            results = [batch.reset(options={"reset_mask": ended}) for batch in batches]
        wanted, *got = [(result[0], list(result[-1].get("final_obs", []))) for result in results]
        np.testing.assert_equal(got, [wanted] * 2)


def test_a_batch_of_tensors_has_the_mask_in_its_final_observations():
    batch = MaskInObservation(gym.make_vec(POKER, 8, autoreset_mode="SameStep", device="cpu"))
    seen, _ = batch.reset(seed=0)
    infos = batch.step(np.full(8, FOLD))[-1]
    assert infos["_final_obs"].all() and infos["final_obs"]["observation"].shape == seen["observation"].shape
    assert infos["final_obs"]["action_mask"].equal(infos["final_info"]["action_mask"])


@pytest.mark.parametrize("env_id", IDS)
def test_moves_in_words_play_the_same_games_as_actions(env_id):
    plain, text = gym.make(env_id), TextEnv(gym.make(env_id))
    agent = card_envs.make_agent(plain.unwrapped.ruleset.baseline, plain)
    for seed in range(4):
        (observation, info), (prompt, _), over = plain.reset(seed=seed), text.reset(seed=seed), False
        while not over:
            game, action = plain.unwrapped.game, agent(observation, info["action_mask"])
            assert prompt == game.prompt(0) and prompt in text.observation_space
            observation, *expected, info = plain.step(action)
            prompt, *got, _ = text.step(game.move_text(action))
            assert got == expected
            over = any(expected[1:])


def test_any_reply_collects_a_hand_that_was_over_before_the_learners_turn():
    env = TextEnv(gym.make(DRAW, players=2, opponents=folder))
    env.reset(seed=0, options={"button": 1})
    _, reward, terminated, _, info = env.step("anything")
    assert (reward, terminated, info["illegal_action"]) == (1, True, False)


def test_any_size_of_bet_is_played_and_recorded(tmp_path):
    env = TextEnv(card_envs.RecordGames(gym.make(DRAW, players=2, opponents="caller"), tmp_path / "hands.jsonl"))
    env.reset(seed=0, options={"button": 0})
    prompt = env.step('Let me see.\nMove: "raise 7".')[0]
    assert "pot 14" in prompt
    assert [env.step(move)[2] for move in ("stand", "check")] == [False, True]
    assert json.loads((tmp_path / "hands.jsonl").read_text())["moves"][0] == [0, "raise 7"]


def test_a_whole_claim_is_one_step():
    env = TextEnv(gym.make(SET))
    env.reset(seed=0)
    game, greedy, cards = env.unwrapped.game, card_envs.make_agent("greedy", env), []
    for _ in range(3):
        action = greedy(game.observation(), game.action_mask())
        cards.append(game.move_text(action).split()[-1])
        game.play(action)
    assert env.step(f"claim {' '.join(cards)}")[:2] == (game.prompt(), 1)


@pytest.mark.filterwarnings("error")
def test_the_last_unreadable_reply_raises_its_cause_if_asked_to():
    env = TextEnv(gym.make(POKER, on_illegal="raise"), tries=1)
    prompt, _ = env.reset(seed=0)
    with pytest.raises(ValueError, match="'dance' is not a move"):
        env.step("dance")
    assert env.unwrapped.game.prompt() == prompt and env.step("fold")[2]


def test_an_unreadable_reply_is_explained_and_then_becomes_the_passive_move():
    env = TextEnv(gym.make(DRAW, players=2), tries=2)
    first, _ = env.reset(seed=0, options={"button": 0})
    prompt, reward, terminated, _, info = env.step("check")
    assert prompt == f"{first}\nYour last reply was not a legal move: you can't check: it is 1 to call. Try again."
    assert (reward, terminated, info["illegal_action"]) == (0, False, True)
    prompt, reward, terminated, _, info = env.step("♠")
    assert (reward, terminated, info["illegal_action"]) == (-1, True, True)
    assert prompt.endswith("A passive move was made for you.")
    with pytest.raises(gym.error.ResetNeeded):
        env.step("call")


@settings(max_examples=60)
@given(env_id=st.sampled_from(IDS), reply=st.text() | st.sampled_from(["", "raise 1e9", "x" * 10_000]))
def test_any_reply_gives_a_prompt(env_id, reply):
    env = TextEnv(gym.make(env_id), tries=1)
    env.reset(seed=0)
    assert env.step(reply)[0] in env.observation_space


@pytest.mark.parametrize("reply", ["call", " Call.\n", "I think:\n```\ncall\n```", "**Move:** call (it costs 4)"])
def test_a_move_is_found_in_a_reply(reply):
    assert move_in(reply).lower() == "call"


def test_misuse_is_named():
    with pytest.raises(ValueError, match="two names"):
        MaskInObservation(gym.make(POKER), keys=("mask", "mask"))
    with pytest.raises(ValueError, match="single card-envs environment"):
        TextEnv(gym.make_vec(POKER, 2))
    (env := TextEnv(gym.make(POKER))).reset()
    with pytest.raises(ValueError, match="must be text"):
        env.step(0)


def test_an_unreadable_reply_leaves_the_warning_for_an_opponents_illegal_move():
    env = TextEnv(
        gym.make(POKER, players=2, opponents=lambda seen, masks: np.where(masks[:, STAND], STAND, 7)), tries=1
    )
    env.reset(seed=0, options={"button": 1})
    with warnings.catch_warnings(action="error"):
        env.step("dance")
    with pytest.warns(UserWarning, match="masked-out"):
        env.step("check")
