"""The single environment, and the kinds of opponent that it seats."""

import copy
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from tests.constants import ALL_IN, CALL, DRAW, FOLD, POKER, STAND
from tests.playing import each_way_to_copy, stay_in
from tests.poker.spots import ACES, QUADS, ROYAL, hand_of
from tests.policies import random_policy


def future(env):
    """What happens to a learner that stays in as cheaply as it can, through several episodes."""
    seen = []
    for _ in range(40):
        seen.append(env.step(stay_in(env.unwrapped.action_masks())))
        if seen[-1][2] or seen[-1][3]:
            seen.append(env.reset())
    return seen


@pytest.mark.parametrize("opponents", ["random", "advisor:5", random_policy()], ids=["random", "sampling", "policy"])
def test_a_seed_gives_the_same_game_on_a_new_env_and_on_one_stopped_mid_hand(opponents):
    new, used = (gym.make(POKER, players=3, stacks="random", opponents=opponents) for _ in range(2))
    used.reset(seed=9, options={"button": 1, "deck": ROYAL})
    used.step(31)
    np.testing.assert_equal([new.reset(seed=0), future(new)], [used.reset(seed=0), future(used)])


@pytest.mark.parametrize("opponents", ["random", random_policy()], ids=["bot", "policy"])
def test_watching_a_game_does_not_change_it(opponents):
    watched, unwatched = (gym.make(DRAW, opponents=opponents, render_mode=mode) for mode in ("human", None))
    np.testing.assert_equal([watched.reset(seed=0), future(watched)], [unwatched.reset(seed=0), future(unwatched)])


def test_new_game_deals_what_the_env_deals_and_a_games_seed_repeats_it():
    env = gym.make(POKER, stacks="random")
    for seed in (4, None, None):
        observation, _ = env.reset(seed=seed, options={"button": 3})
        repeat = card_envs.new_game(POKER, seed or env.unwrapped.game.seed, stacks="random", setup={"button": 3})
        assert np.array_equal(observation, repeat.observation(0))


def test_a_setup_holds_for_one_episode_and_a_refused_one_changes_nothing():
    env = gym.make(POKER)
    env.reset(seed=0, options={"deck": ROYAL})
    twin = copy.deepcopy(env)
    assert hand_of(env.unwrapped.game, 0) == ROYAL.split()
    for setup, problem in [({"button": 4}, "button"), ({"deck": "As As"}, "twice"), ({"dek": ""}, "button, deck")]:
        with pytest.raises(ValueError, match=problem):
            env.reset(seed=1, options=setup)
    np.testing.assert_equal(future(env), future(twin))
    assert hand_of(env.unwrapped.game, 0) != ROYAL.split()


@each_way_to_copy
@pytest.mark.parametrize("opponents", ["advisor:5", random_policy()], ids=["bot", "policy"])
def test_a_copy_between_two_draws_has_the_same_future(duplicate, opponents):
    env = gym.make(POKER, opponents=["caller", opponents, "caller"])
    env.reset(seed=3)
    env.step(0b111)
    before = pickle.dumps(env.unwrapped.game)
    copied_future = future(duplicate(env))
    assert pickle.dumps(env.unwrapped.game) == before
    np.testing.assert_equal(future(env), copied_future)


def test_a_learner_who_folds_or_is_knocked_out_is_paid_at_once():
    env = gym.make(POKER, players=3, stacks=[5, 50, 50], episode="match", opponents="caller")
    env.reset(seed=0, options={"button": 2})
    assert env.step(FOLD)[1:4] == (-1, False, False)
    env.reset(seed=0, options={"button": 2, "deck": f"{ACES} {ROYAL} {QUADS}"})
    assert [env.step(action)[1:3] for action in (STAND, ALL_IN, STAND)] == [(0, False), (0, False), (-5, True)]
    assert not env.unwrapped.game.done
    with pytest.raises(gym.error.ResetNeeded):
        env.step(CALL)


def test_max_hands_truncates_a_match():
    env = gym.make(POKER, episode="match", max_hands=3, opponents="caller")
    env.reset(seed=0)
    assert [env.step(FOLD)[1:4] for _ in range(3)] == [(-1, False, False)] * 2 + [(-1, False, True)]


def test_a_masked_out_action_becomes_the_passive_move_with_one_warning():
    def outcome(actions):
        env = gym.make(POKER, players=2, opponents="bluffer", final_call="required")
        env.reset(seed=0, options={"button": 0})
        steps = [env.step(action) for action in actions]
        return [step[:4] for step in steps], [step[4]["illegal_action"] for step in steps]

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        replaced, flags = outcome([ALL_IN, 7, CALL, 7])
    passive, no_flags = outcome([STAND, CALL, STAND, FOLD])
    np.testing.assert_equal(replaced, passive)
    assert (flags, no_flags, len(caught)) == ([True] * 4, [False] * 4, 1)


@pytest.mark.parametrize("action", [-1, 39, 1.5, 1.0, True, "fold", None, [0], np.array([0]), 2**70, CALL])
def test_a_refused_action_changes_nothing(action):
    env = gym.make(POKER, on_illegal="raise").unwrapped
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    with pytest.raises(ValueError, match="action"):
        env.step(action)
    np.testing.assert_equal(future(env), future(twin))


@pytest.mark.parametrize("action", [np.int8(3), np.uint64(3), np.array(3), np.array(3, np.int32)])
def test_any_kind_of_whole_number_is_an_action(action):
    one, other = gym.make(POKER), gym.make(POKER)
    np.testing.assert_equal([one.reset(seed=0), one.step(action)], [other.reset(seed=0), other.step(3)])


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"player": 3}, "unknown option 'player'; the valid ones are players, stacks"),
        ({"stacks": [5, 5]}, "each of the 4 players"),
        ({"blinds": [2, 1]}, "from 0 to 1"),
        ({"final_call": "maybe"}, "'optional' or 'required'"),
        ({"opponents": ["advisor"]}, "each of the 3 other seats"),
        ({"opponents": "greedy"}, "use random, advisor, caller"),
        ({"on_illegal": "ignore"}, "'replace' or 'raise'"),
    ],
)
def test_a_bad_argument_is_named(options, problem):
    with pytest.raises(ValueError, match=problem):
        gym.make(POKER, **options)


class Searcher:
    def __init__(self, move):
        self.move, self.games = move, []

    def choose(self, game):
        self.games.append(game)
        return "stand" if STAND in game.legal_actions() else self.move


def test_a_choose_opponent_sees_only_its_own_cards_and_may_bet_any_amount():
    searcher = Searcher("bet 17")
    env = gym.make(POKER, players=2, opponents=searcher)
    env.reset(seed=0, options={"button": 0, "deck": f"{ROYAL} {ACES}"})
    env.step(STAND)
    assert "17 to call" in env.unwrapped.game.text()
    assert [hand_of(game, 1) for game in searcher.games] == [ACES.split()] * 2
    assert all(hand_of(game, 0) != ROYAL.split() for game in searcher.games)


def test_after_an_opponents_error_the_env_asks_for_a_reset_and_then_works():
    searcher = Searcher("bet 1000")
    env = gym.make(POKER, players=2, opponents=searcher, on_illegal="raise")
    env.reset(seed=0, options={"button": 0})
    with pytest.raises(ValueError, match="the most you can put in"):
        env.step(STAND)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(CALL)
    searcher.move = "call"
    fresh = gym.make(POKER, players=2, opponents=Searcher("call"))
    np.testing.assert_equal([env.reset(seed=1), future(env)], [fresh.reset(seed=1), future(fresh)])


@pytest.mark.parametrize("answer", [[39], [-1], [0.0], [0, 0], None, ["fold"]])
def test_a_callable_opponents_answer_is_checked(answer):
    env = gym.make(POKER, players=2, opponents=lambda observations, masks: answer)
    with pytest.raises(ValueError, match="an agent's actions"):
        env.reset(seed=0, options={"button": 0})


def test_an_opponents_masked_out_action_is_not_blamed_on_the_learner():
    env = gym.make(POKER, players=2, opponents=lambda observations, masks: [CALL])
    env.reset(seed=0, options={"button": 1})
    with pytest.warns(UserWarning, match="masked-out"):
        assert env.step(STAND)[4]["illegal_action"] is np.False_


def test_an_action_may_be_a_tensor_and_the_info_holds_numpy_values():
    import torch

    env = gym.make(POKER)
    for info in env.reset(seed=0)[1], env.step(torch.tensor(STAND))[4]:
        assert all(value.dtype != object for value in info.values())
    assert (0, "stand") in env.unwrapped.game.history(0)
    with pytest.raises(ValueError, match="whole number"):
        env.step(torch.tensor(0.0))


def test_the_step_that_settles_a_hand_tells_what_was_shown():
    setup = {"button": 0, "deck": f"{ROYAL} {ACES}"}
    env = gym.make(DRAW, players=2, opponents="caller", episode="match", setup=setup, shown=True)
    assert "shown" not in env.reset(seed=0)[1]
    shown = [env.step(action)[4].get("shown") for action in (CALL, STAND, CALL)]
    assert shown == [None, None, {0: ROYAL, 1: env.unwrapped.ruleset.shown(env.unwrapped.game.state)[1]}]
    assert shown[2][1].startswith("Ah Ad")
    env.reset(seed=0)
    assert env.step(FOLD)[4]["shown"] == {}


def test_a_showdown_is_not_lost_to_a_hand_that_is_folded_in_the_same_step():
    class Timid:
        def choose(self, game):
            return FOLD if game.state.hands_played else stay_in(game.action_mask())

    env = gym.make(DRAW, players=2, opponents=Timid(), episode="match", setup={"button": 0}, shown=True)
    env.reset(seed=0)
    *_, info = (env.step(action)[4] for action in (CALL, STAND, CALL))
    assert env.unwrapped.game.state.hands_played == 2 and set(info["shown"]) == {0, 1}
