"""Intervals, and paired comparisons."""

import numpy as np
import pytest

from card_envs import compare, evaluate
from tests.constants import DRAW, POINTS, POKER, SET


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


def test_an_interval_is_neither_too_narrow_nor_too_wide_for_mild_results():
    def measure(episodes, seed):
        return evaluate(POKER, "random", opponents="caller", episodes=episodes, seed=seed, players=2)

    truth = measure(400_000, seed=1000).mean
    intervals = [measure(200, seed).ci95 for seed in range(600)]
    assert 0.92 < np.mean([low <= truth <= high for low, high in intervals]) < 0.98
