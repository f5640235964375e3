"""`evaluate`: duplicate deals, its counts and its details."""

import math
import os
import signal
import threading
from collections import Counter
from dataclasses import dataclass

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from card_envs import evaluate
from tests.constants import CALL, DRAW, POKER
from tests.playing import folder, passive
from tests.poker.spots import ROYAL
from tests.policies import random_policy


@pytest.mark.parametrize("options", [{}, {"stacks": "random", "players": 5}, {"stacks": [5, 50, 500], "players": 3}])
@pytest.mark.parametrize("env_id", [POKER, DRAW])
def test_an_agent_ties_with_itself_on_every_deal(env_id, options):
    result = evaluate(env_id, "advisor", episodes=3000, seed=0, **options)
    assert (result.mean, *result.ci95) == pytest.approx((0, 0, 0), abs=1e-12)


def test_the_agent_plays_each_deal_once_from_every_seat():
    places = gym.make(POKER).unwrapped.observation_fields

    def recorder(seen):
        def agent(observations, masks):
            for observation in observations[observations[:, places["phase"].start] == 1]:
                parts = [observation[places[name]] for name in ("ranks", "suits", "button", "stacks")]
                seen[np.concatenate(parts).tobytes()] += 1
            return passive(observations, masks)

        return agent

    ours, theirs = Counter(), Counter()
    evaluate(POKER, recorder(ours), opponents=recorder(theirs), episodes=30, seed=0, players=3, stacks="random")
    assert len(ours) == 30 and theirs == ours + ours


@pytest.mark.parametrize(("asked", "played"), [(1, 4), (4, 4), (5, 8), (20_001, 20_004)])
def test_episodes_round_up_to_whole_deals(asked, played):
    done = []
    result = evaluate(POKER, "random", episodes=asked, seed=0, progress=done.append)
    assert result.episodes == done[-1] == played
    assert (result.ci95 == (-math.inf, math.inf)) == (played == 4)


def test_matches_that_are_cut_short_count():
    result = evaluate(POKER, folder, opponents="caller", episodes=8, seed=0, episode="match", max_hands=5)
    assert (result.mean, result.episodes, result.truncated, result.win_rate) == (-5, 8, 8, 0)


def test_it_agrees_with_playing_the_env():
    envs = gym.make_vec(DRAW, 2000, autoreset_mode="SameStep")
    agent, (observations, info) = card_envs.make_agent("bluffer", envs), envs.reset(seed=0)
    returns, finished = [], np.zeros(2000)
    while finished.min() < 10:  # ten from each game, or short hands would count for too much
        observations, rewards, ended, _, info = envs.step(agent(observations, info["action_mask"]))
        returns += rewards[ended & (finished < 10)].tolist()
        finished += ended
    error = np.std(returns) / math.sqrt(len(returns))
    assert evaluate(DRAW, "bluffer", episodes=200_000, seed=1).mean == pytest.approx(np.mean(returns), abs=4 * error)


@pytest.mark.parametrize("agent", ["random", random_policy()], ids=["bot", "policy"])
def test_a_seed_fixes_the_result_on_any_number_of_threads(agent):
    one, four, other = (
        evaluate(POKER, agent, episodes=10_000, seed=seed, threads=threads)
        for seed, threads in [(0, 1), (0, 4), (1, 1)]
    )
    assert one == four != other


def test_ctrl_c_stops_the_threads_in_the_midst_of_endless_episodes():
    evaluate(POKER, "caller", episodes=1)  # compiled beforehand
    threads = set(threading.enumerate())
    (timer := threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])).start()
    with pytest.raises(KeyboardInterrupt):
        evaluate(POKER, "caller", threads=2, episode="match", top_up=True, max_hands=10**9)
    timer.join()
    assert set(threading.enumerate()) <= threads


def test_agents_are_never_compared_with_each_other():
    @dataclass
    class Linear:
        weights: np.ndarray

        def __call__(self, observations, masks):
            return (masks * self.weights).argmax(axis=1)

    bold, meek = Linear(np.arange(1.0, 40)), Linear(np.arange(39.0, 0, -1))
    assert evaluate(POKER, bold, opponents=meek, episodes=8, seed=0).episodes == 8


@pytest.mark.parametrize("options", [{}, {"players": 3, "episode": "match", "max_hands": 20, "stacks": 30}])
def test_details_change_nothing_and_account_for_every_chip(options):
    arguments = {"opponents": "trained:1", "episodes": 600, "seed": 0, **options}
    plain, result = (evaluate(DRAW, "random", details=details, **arguments) for details in (False, True))
    seats, statistics = options.get("players", 4), result.statistics
    assert plain == result and (plain.returns, plain.statistics) == (None, None)
    assert result.returns.shape == (600 // seats, seats) and result.returns.mean() == pytest.approx(result.mean)
    assert statistics["chips_per_hand"] * statistics["hands"] == pytest.approx(result.returns.sum())
    assert statistics["folds"] + statistics["shows_down"] < 1 and len(statistics["by_position"]) == seats


def test_a_callers_style_over_several_chunks():
    statistics = evaluate(DRAW, "caller", opponents="caller", episodes=9000, seed=0, details=True).statistics
    assert [statistics[name] for name in ("hands", "plays", "raises", "folds", "shows_down")] == [9000, 0.75, 0, 0, 1]
    assert [position["plays"] for position in statistics["by_position"].values()] == [1, 1, 0, 1]  # not the big blind
    assert statistics["wins_at_showdown"] == pytest.approx(0.25, abs=0.002)


def test_returns_that_would_fill_the_memory_are_refused_at_once():
    with pytest.raises(ValueError, match="whose returns are kept"):
        evaluate(POKER, "random", episodes=10**9, details=True)


@pytest.mark.filterwarnings("ignore:.*replaced by a passive move")
def test_only_the_agents_own_illegal_moves_count():
    class Mumbler:
        def choose(self, game):
            return "er"

    def always_calls(observations, masks):
        return np.full(len(masks), CALL)

    # Each hand has two draws, in which a call is illegal, and two rounds of checks.
    assert evaluate(POKER, always_calls, opponents=always_calls, episodes=40, seed=0).illegal == 80
    assert evaluate(POKER, Mumbler(), opponents="caller", episodes=8, seed=0).illegal == 32
    assert evaluate(POKER, "caller", opponents=always_calls, episodes=40, seed=0).illegal == 0


def test_a_setup_holds_for_every_deal():
    result = evaluate(POKER, "caller", opponents="caller", episodes=40, details=True, setup={"deck": ROYAL})
    assert result.statistics["mean_by_seat"] == [3, -1, -1, -1]
