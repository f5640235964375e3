"""Chance is fair: within a game, across a batch and across neighbouring seeds."""

import math

import numpy as np
import pytest

import card_envs

SIZE = 30_000


def assert_uniform(outcomes, possible):
    """Pearson's test, at five standard deviations to either side: too even a spread is a fault too."""
    counts = np.unique(outcomes, return_counts=True)[1]
    assert len(counts) == possible
    statistic, freedom = ((counts - counts.mean()) ** 2).sum() / counts.mean(), possible - 1
    assert abs(statistic - freedom) < 5 * math.sqrt(2 * freedom), (statistic, freedom)


@pytest.fixture(params=["one seed", "neighbouring seeds", "the next episode"])
def dealt(request):
    def deal(game, setup=None, **options):
        batch = card_envs.AllSeats(game, SIZE, **options)
        batch.reset(0 if request.param == "one seed" else list(range(SIZE)), setup)
        if request.param == "the next episode":
            batch.reset(None, setup)
        return batch

    return deal


def one_card_of(hands, seed=0):
    """A random card of each hand. The cards of one hand aren't independent, so a test may count only one."""
    for skipped in np.random.default_rng(seed).integers(5, size=len(hands)) > np.arange(4)[:, None]:
        hands = hands & (hands - skipped)
    return np.bitwise_count((hands & -hands) - 1).astype(int)


def test_poker_hands(dealt):
    batch = dealt("poker", {"button": 5}, players=6)
    hands = batch.table.state("hands")
    for seat in range(6):
        assert_uniform(one_card_of(hands[:, seat]), 52)
    first, last = one_card_of(hands[:, 0]), one_card_of(hands[:, 5], seed=1)
    assert_uniform(52 * first + last, 52 * 51)
    assert_uniform(52 * first[::2] + first[1::2] // 4, 52 * 13)  # a game says nothing about its neighbour

    for _ in range(6):  # the last of these draws is from the reshuffled discards
        batch.step(np.full(SIZE, 31))
    hands = batch.table.state("hands")
    assert_uniform(52 * first + one_card_of(hands[:, 0], seed=2), 52 * 51)
    assert_uniform(one_card_of(hands[:, 5]), 52)
    came_back = hands[:, 5:] & batch.table.state("thrown")[:, :4]
    assert np.bitwise_count(came_back).mean(axis=0) == pytest.approx([5 * 5 / 20] * 4, abs=0.03)


def test_the_button_and_random_stacks(dealt):
    states = dealt("poker", players=3, stacks="random", ante=0).table._backend.slots["game"]
    stacks = states["stacks"][:, :3]
    assert (stacks.sum(axis=1) == 300).all() and stacks.min() == 1
    assert_uniform(52 * states["button"].astype(int) + one_card_of(states["hands"][:, 0]), 3 * 52)
    at_least = np.arange(1, 299)
    exact = (300 - at_least) * (299 - at_least) / (299 * 298)  # if every split is equally likely
    for stack in stacks.T:
        found = 1 - np.searchsorted(np.sort(stack), at_least) / SIZE
        assert np.abs(found - exact).max() < 2.2 / math.sqrt(SIZE)  # Kolmogorov's test


def test_set_boards(dealt):
    places = dealt("set").table.state("places").astype(int)
    assert_uniform(27 * places[:, 0] + places[:, 8], 27 * 26)


def test_the_order_and_first_card_of_27_points(dealt):
    batch = dealt("27", players=4)
    batch.step(np.zeros(SIZE, int))
    states = batch.table._backend.slots["game"]
    assert_uniform(states["order"] @ 4 ** np.arange(4) * 14 + states["last_drawn"], 24 * 13)
