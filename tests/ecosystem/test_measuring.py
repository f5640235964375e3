"""Intervals, details and paired comparisons."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from card_envs import compare, evaluate
from tests.helpers import CALL, DRAW, POINTS, POKER, SET, command


@pytest.mark.parametrize(
    ("env_id", "agent", "opponents", "episodes"),
    [
        (POINTS, "expert", "random", 100),
        (DRAW, "advisor", "random", 200),
        (POKER, "advisor", "random", 100),
        (POKER, "advisor", "caller", 2000),
        (SET, "expert:3", None, 100),
    ],
)
def test_an_interval_covers_the_truth_93_times_in_100(env_id, agent, opponents, episodes):
    truth = evaluate(env_id, agent, opponents=opponents, episodes=500 * min(episodes, 400), seed=1000).mean
    intervals = [evaluate(env_id, agent, opponents=opponents, episodes=episodes, seed=seed).ci95 for seed in range(200)]
    assert np.mean([low <= truth <= high for low, high in intervals]) >= 0.93
    assert all(low < high for low, high in intervals)


def test_a_result_that_never_varied_has_a_width_and_a_large_sample_has_nearly_students():
    won_all = evaluate(POINTS, "expert", opponents="random", episodes=100, seed=1)
    assert won_all.mean == 1 and 0.9 < won_all.ci95[0] < 0.979
    result = evaluate(POKER, "random", opponents="caller", episodes=20_000, seed=0, details=True)
    student = 2 * 1.96 * result.returns.mean(axis=1).std() / np.sqrt(5000)
    assert 1 < (result.ci95[1] - result.ci95[0]) / student < 1.05


@pytest.mark.parametrize(("env_id", "enough"), [(SET, 100), (POKER, 2000)])
def test_too_few_episodes_get_a_warning(env_id, enough):
    few, many = (evaluate(env_id, "random", episodes=episodes, seed=0) for episodes in (enough - 4, enough))
    assert str(few).endswith(f"Warning: under {enough:,} episodes the interval may be too narrow")
    assert many.warning is None and str(many).endswith("episodes)")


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


def test_eval_prints_the_details(capsys):
    expected = evaluate(POINTS, "random", episodes=10, seed=0, details=True)
    printed = json.loads(
        command(capsys, "eval", "27", "random", "--episodes", 10, "--seed", 0, "--details", "--json")[1]
    )
    assert printed == asdict(expected) | {"ci95": list(expected.ci95), "returns": expected.returns.tolist()}
    lines = command(capsys, "eval", "draw", "caller", "--opponents", "caller", "--episodes", 40, "--details")[1]
    assert ["plays", "1.000", "1.000", "0.000", "1.000"] in [line.split() for line in lines.splitlines()]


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
    result = evaluate(POKER, "caller", opponents="caller", episodes=40, details=True, setup={"deck": "As Ks Qs Js Ts"})
    assert result.statistics["mean_by_seat"] == [3, -1, -1, -1]


def test_a_paired_comparison_is_sharper_than_two_evaluations():
    paired = compare(DRAW, "advisor", "advisor:100", opponents="caller", episodes=2000, seed=0, limit="fixed")
    assert paired.first == evaluate(DRAW, "advisor", opponents="caller", episodes=2000, seed=0, limit="fixed")
    gains = (paired.first.returns - paired.second.returns).mean(axis=1)
    assert paired.mean == pytest.approx(gains.mean()) == paired.first.mean - paired.second.mean
    student = 2 * 1.96 * gains.std() / np.sqrt(len(gains))
    assert student < np.ptp(paired.ci95) < 1.2 * student
    assert np.ptp(paired.ci95) < 0.8 * np.hypot(np.ptp(paired.first.ci95), np.ptp(paired.second.ci95))


def test_a_comparisons_interval_covers_the_truth():
    truth = compare(POINTS, "expert", "random", opponents="random", episodes=50_000, seed=1000).mean
    intervals = [
        compare(POINTS, "expert", "random", opponents="random", episodes=100, seed=seed).ci95 for seed in range(200)
    ]
    assert np.mean([low <= truth <= high for low, high in intervals]) >= 0.93
