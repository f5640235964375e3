"""The policies that ship. docs/strength.md has the full measurements; these keep the claims true."""

import numpy as np
import pytest

import card_envs
from card_envs.agents import PRETRAINED
from card_envs.games import GAMES
from card_envs.games.poker.ranking.hands import FULL_HOUSE
from card_envs.games.poker.state import FOLD, STAND
from card_envs.policy import Policy

SEED = 2718


@pytest.mark.parametrize("entry", GAMES, ids=lambda entry: entry.name)
def test_each_game_has_a_small_policy_that_tells_how_it_was_made(entry):
    path = PRETRAINED / f"{entry.name}.safetensors"
    assert path.stat().st_size <= 2_000_000
    policy = Policy.load(path)
    assert (policy.env_id, policy.settings["game"]) == (entry.env_id, entry.name)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["poker", "draw"])
@pytest.mark.parametrize("opponents", ["advisor", "caller", "bluffer"])
def test_poker_beats_the_scripted_tables(game, opponents):
    assert card_envs.evaluate(game, "trained", opponents=opponents, episodes=100_000, seed=SEED).ci95[0] > 0


@pytest.mark.parametrize("game", ["poker", "draw"])
def test_poker_makes_no_laughable_plays(game):
    games = card_envs.AllSeats(game, 2048, stacks="random")
    agent, fields = card_envs.make_agent("trained", games, SEED), games.observation_fields
    turns, full_houses = games.reset(SEED), 0
    for _ in range(30):
        actions = agent(turns.observations, turns.masks)
        drawing = turns.masks[:, STAND] == 1
        free = drawing | (turns.observations[:, fields["to_call"]][:, 0] == 0)
        assert not (actions[free] == FOLD).any()
        full = drawing & (turns.observations[:, fields["category"]][:, FULL_HOUSE] == 1)
        assert (actions[full] == STAND).all()
        full_houses += np.count_nonzero(full)
        turns = games.step(actions)
    assert full_houses > 10


def test_set_plans_ahead():
    assert card_envs.evaluate("set", "trained", episodes=1000, seed=SEED).ci95[0] > 8.7


def test_27_points_holds_its_own_against_perfect_play():
    assert card_envs.evaluate("27", "trained", opponents="expert", episodes=20_000, seed=SEED).win_rate >= 0.485
