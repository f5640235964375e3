"""Rewards that are easy to lose, through every interface."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import DummyVecEnv

import card_envs
from card_envs import pettingzoo, sb3
from tests.constants import CALL, DRAW, FOLD, SMALLEST_RAISE, STAND
from tests.playing import Blind, folder


def single(options, setup, action):
    env = gym.make(DRAW, opponents=folder, **options)
    mask = env.reset(seed=0, options=setup)[1]["action_mask"]
    return mask, *env.step(action)[1:3]


def vector(**mode):
    def view(options, setup, action):
        envs = gym.make_vec(DRAW, 2, opponents=folder, **mode, **options)
        masks = envs.reset(seed=0, options=setup)[1]["action_mask"]
        _, rewards, terminated, _, _ = envs.step(np.full(2, action))
        return masks[1], rewards[1], terminated[1]

    return view


def stable_baselines(native):
    def view(options, setup, action):
        if native:
            envs = sb3.make_vec_env(DRAW, 1, opponents=folder, **options)
        else:
            envs = DummyVecEnv([lambda: gym.make(DRAW, opponents=folder, **options)])
        envs.set_options(setup)
        envs.reset()
        mask = envs.env_method("action_masks")[0]
        _, rewards, dones, _ = envs.step(np.array([action]))
        return mask, rewards[0], dones[0]

    return view


LEARNERS_VIEWS = {
    "single": single,
    **{mode.value: vector(autoreset_mode=mode) for mode in AutoresetMode},
    "sync": vector(vectorization_mode="sync"),
    "sb3": stable_baselines(native=True),
    "dummy": stable_baselines(native=False),
}
# The rules, a setup in which the case arises, and all the moves.
BET_AND_FOLD = {"players": 2, "ante": 1, "blinds": None}, {"button": 1}, [SMALLEST_RAISE, FOLD]
FOLDED_TO_BIG_BLIND = {"players": 4}, {"button": 2}, [FOLD] * 3


@pytest.mark.parametrize("view", LEARNERS_VIEWS)
def test_a_bet_that_makes_the_opponent_fold_pays_on_that_step(view):
    assert LEARNERS_VIEWS[view](*BET_AND_FOLD[:2], SMALLEST_RAISE)[1:] == (1, True)


@pytest.mark.parametrize("view", LEARNERS_VIEWS)
def test_a_blind_won_before_the_first_turn_is_paid_by_the_only_action(view):
    mask, reward, terminated = LEARNERS_VIEWS[view](*FOLDED_TO_BIG_BLIND[:2], CALL)
    assert (np.flatnonzero(mask).tolist(), reward, terminated) == ([CALL], 1, True)


@pytest.mark.parametrize(("case", "paid"), [(BET_AND_FOLD, [1, -1]), (FOLDED_TO_BIG_BLIND, [1, 0, 0, -1])])
def test_the_views_of_all_seats_pay_on_the_last_fold(case, paid):
    options, setup, moves = case
    game, table = card_envs.new_game(DRAW, setup=setup, **options), card_envs.AllSeats(DRAW, 1, **options)
    env = pettingzoo.env(DRAW, **options)
    table.reset(setup=setup)
    env.reset(options=setup)
    for move in moves:
        game.play(move)
        env.step(move)
        turns = table.step([move])
    assert game.returns == list(env.rewards.values()) == turns.rewards[0].tolist() == paid
    assert game.done and all(env.terminations.values()) and turns.terminated[0]


def test_won_bets_and_won_blinds_count_in_the_evaluation():
    bettor = Blind(SMALLEST_RAISE, FOLD, CALL, STAND)
    assert card_envs.evaluate(DRAW, bettor, opponents=folder, episodes=20, **BET_AND_FOLD[0]).mean == 1
    # Once a deal it loses the small blind, and once it wins it without a turn.
    among_folders = card_envs.evaluate(DRAW, folder, opponents=folder, episodes=20)
    assert (among_folders.mean, among_folders.win_rate, among_folders.episodes) == (0, 0.25, 20)
