"""The scripted players, and the narrower masks for policies."""

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from card_envs.games.poker import advise
from tests.poker.spots import ACES, ALL_IN, CALL, DRAW, FOLD, POKER, QUEEN_HIGH, ROYAL, deal, fields, hand_of, legal

OPTIONS = [
    (POKER, {}),
    (POKER, {"final_call": "required", "stacks": "random", "players": 6, "advice": False}),
    (POKER, {"blinds": [2, 5], "min_bet": 1, "stacks": 1_000_000, "players": 2}),
    (DRAW, {"episode": "match", "stacks": "random", "players": 3}),
    (DRAW, {"final_call": "optional", "min_bet": 7, "stacks": 15}),
]


def choice(spec, game):
    return card_envs.make_agent(spec, game, seed=0)(game.observation(), game.action_mask())


def random_steps(env_id, options, opponents):
    envs = gym.make_vec(env_id, 256, opponents=opponents, on_illegal="raise", **options)
    learner = card_envs.make_agent("random", envs, seed=1)
    observations, info = envs.reset(seed=2)
    for _ in range(30):
        observations, rewards, _, _, info = envs.step(learner(observations, info["action_mask"]))
        yield observations, info["action_mask"], rewards


@pytest.mark.parametrize("bot", ["advisor", "caller", "bluffer"])
@pytest.mark.parametrize(("env_id", "options"), OPTIONS)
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
        return choice("advisor", deal(DRAW, "8h 7d 6c 5s 4h", hand, blinds=None, ante=1, moves=[bet]))

    assert facing(QUEEN_HIGH, "check") == CALL
    assert facing(QUEEN_HIGH, "bet 10") == FOLD
    assert facing(ACES, "bet 4") == CALL
    assert facing(ACES, "bet 50") == FOLD
    assert facing(ROYAL, "bet 10") == ALL_IN


@pytest.mark.parametrize(("env_id", "options"), OPTIONS)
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


def narrowed(name, game):
    return np.flatnonzero(game.ruleset.restrictions[name](game.observation()[None], game.action_mask()[None])).tolist()


def test_what_the_narrower_masks_allow():
    first_draw = deal(POKER, ACES)
    assert fields(first_draw)["advised_discard"].tolist() == [0, 0, 1, 1, 1]
    assert narrowed("sensible", first_draw) == narrowed("sound", first_draw) == [0, 0b10000, 0b11000, 0b11100]
    last_draw = deal(POKER, ACES, moves=["stand, stand, check, check"])
    assert narrowed("sound", last_draw) == [0b11100]
    assert narrowed("sensible", deal(POKER, ACES, moves=["stand, stand, all-in, call"])) == [0b11100]
    optional = deal(POKER, ACES, moves=["stand, stand, check, check, stand, stand"])
    assert narrowed("sensible", optional) == legal(optional)[1:] and narrowed("sound", optional) == [CALL]
    assert FOLD in narrowed("sound", deal(POKER, moves=["stand, stand, bet 5"]))


@pytest.mark.parametrize(("env_id", "options"), OPTIONS)
def test_a_narrower_mask_keeps_some_legal_action(env_id, options):
    restrictions = card_envs.new_game(env_id).ruleset.restrictions
    for observations, masks, _ in random_steps(env_id, options, "random"):
        for restrict in restrictions.values():
            before = masks.copy()
            narrow = restrict(observations, masks)
            assert narrow.any(axis=1).all() and (narrow <= masks).all() and np.array_equal(masks, before)
