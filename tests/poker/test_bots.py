"""The scripted players."""

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from card_envs.games.poker import advise
from tests.constants import ALL_IN, CALL, DRAW, FOLD, POKER
from tests.playing import rollout
from tests.poker.spots import ACES, QUEEN_HIGH, ROYAL, STRAIGHTS, VARIED_TABLES, deal, hand_of


def choice(spec, game):
    return card_envs.make_agent(spec, game, seed=0)(game.observation(), game.action_mask())


def random_steps(env_id, options, opponents):
    envs = gym.make_vec(env_id, 256, opponents=opponents, on_illegal="raise", **options)
    return [(observations, info["action_mask"], rewards) for observations, rewards, _, _, info in rollout(envs, 30)[1:]]


@pytest.mark.parametrize("bot", ["advisor", "caller", "bluffer"])
@pytest.mark.parametrize(("env_id", "options"), VARIED_TABLES)
def test_a_bot_at_the_table_plays_as_it_does_from_observations(env_id, options, bot):
    agent = card_envs.make_agent(bot, env_id)
    asked = random_steps(env_id, options, lambda observations, masks: agent(observations, masks))
    for compiled, through_python in zip(random_steps(env_id, options, bot), asked, strict=True):
        assert all(map(np.array_equal, compiled, through_python))


@pytest.mark.parametrize("bot", ["advisor", "caller", "bluffer"])
def test_bots_discard_as_advised(bot):
    for seed in range(20):
        game = card_envs.new_game(POKER, seed)
        assert choice(bot, game) == advise(hand_of(game, game.seat))[0].action


def test_more_simulations_make_a_better_advisor():
    games = [card_envs.new_game(POKER, seed) for seed in range(100)]
    values = [{option.action: option.value for option in advise(hand_of(game, game.seat))} for game in games]
    regrets = [
        np.mean([max(value.values()) - value[choice(spec, game)] for game, value in zip(games, values, strict=True)])
        for spec in ("advisor:1", "advisor:30", "advisor:3000")
    ]
    assert regrets[0] > regrets[1] > regrets[2] and regrets[2] < 0.002


def test_the_advisor_bets_by_its_cards():
    def facing(hand, bet):
        return choice("advisor", deal(DRAW, STRAIGHTS[0], hand, blinds=None, ante=1, moves=[bet]))

    assert facing(QUEEN_HIGH, "check") == CALL
    assert facing(QUEEN_HIGH, "bet 10") == FOLD
    assert facing(ACES, "bet 4") == CALL
    assert facing(ACES, "bet 50") == FOLD
    assert facing(ROYAL, "bet 10") == ALL_IN


@pytest.mark.parametrize(("env_id", "options"), VARIED_TABLES)
def test_the_advisor_never_folds_for_free_and_checks_in_the_optional_round(env_id, options):
    advisor, places = card_envs.make_agent("advisor", env_id), gym.make(env_id).unwrapped.observation_fields
    for observations, masks, _ in random_steps(env_id, options, "caller"):
        actions = advisor(observations, masks)
        assert masks[np.arange(len(masks)), actions].all()
        assert not (actions[observations[:, places["to_call"].start] == 0] == FOLD).any()
        last_round = observations[:, places["phase"]][:, 3] == 1
        assert (actions[last_round & (observations[:, places["final_call_required"].start] == 0)] == CALL).all()


def test_the_caller_calls_and_the_bluffer_waits_for_the_last_round():
    first = deal(DRAW, ROYAL, QUEEN_HIGH, blinds=None, moves=["bet 60"])
    last = deal(DRAW, ROYAL, QUEEN_HIGH, blinds=None, moves=["check, check, stand, stand, bet 60"])
    assert [choice(bot, game) for bot in ("caller", "bluffer") for game in (first, last)] == [CALL, CALL, CALL, ALL_IN]


@pytest.mark.parametrize("limit", ["pot", "fixed"])
def test_the_bluffer_bets_the_most_that_the_limit_allows(limit):
    game = deal(DRAW, limit=limit, moves=["raise 4, call, stand, stand"])
    assert choice("bluffer", game) == game.legal_actions()[-1] > CALL
