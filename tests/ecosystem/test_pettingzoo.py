"""The PettingZoo view."""

import copy
import warnings

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from card_envs.pettingzoo import env as make
from tests.constants import ALL_IN, DRAW, IDS, POINTS, POKER
from tests.playing import episode, pick, stay_in

with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    from pettingzoo.test import api_test, render_test, seed_test

TABLES = [
    *((env_id, {}) for env_id in IDS),
    (POKER, {"players": 6, "stacks": "random", "final_call": "required"}),
    (POKER, {"players": 3, "stacks": 6, "episode": "match"}),
    (DRAW, {"players": 4, "stacks": [1, 1, 9, 30], "episode": "match", "max_hands": 3}),
    (DRAW, {"players": 2, "stacks": 1}),  # the blinds leave nobody a bet to make
    (POINTS, {"players": 4, "max_games": 5}),
]


@pytest.mark.filterwarnings(
    "ignore:(Observation|Action mask numpy)"
)  # it expects dict observations only of its own games
@pytest.mark.parametrize(("env_id", "options"), TABLES)
def test_pettingzoo_accepts_it(env_id, options):
    api_test(make(env_id, **options), num_cycles=30)
    seed_test(lambda: make(env_id, **options), num_cycles=30)


@pytest.mark.parametrize("env_id", IDS)
def test_every_render_mode_works(env_id):
    render_test(lambda render_mode=None: make(env_id, render_mode=render_mode))


def play(env, agent, seed):
    """Each agent's total reward as `last` reports it, and the actions taken."""
    env.reset(seed=seed)
    totals, actions = dict.fromkeys(env.possible_agents, 0.0), []
    for name in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        totals[name] += reward
        if terminated or truncated:
            assert not seen["action_mask"].any()
            env.step(None)
        else:
            actions.append(agent(seen["observation"], seen["action_mask"]))
            env.step(actions[-1])
    return list(totals.values()), actions


@pytest.mark.parametrize(("env_id", "options"), TABLES)
def test_payouts_are_those_of_the_game_and_of_all_seats(env_id, options):
    options = options | {"max_games": 5} if env_id == POINTS else options
    env, generator = make(env_id, **options), np.random.default_rng(0)
    for seed in range(8):
        totals, actions = play(env, lambda _, mask: pick(mask, generator), seed)
        game, table = card_envs.new_game(env_id, seed, **options), card_envs.AllSeats(env_id, 1, **options)
        table.reset(seed)
        paid = sum(table.step([action]).rewards[0] for action in actions)
        for action in actions:
            game.play(action)
        assert game.done
        assert totals == pytest.approx(game.returns)
        assert totals == pytest.approx(paid)


@pytest.mark.parametrize("env_id", IDS)
def test_payouts_are_those_of_the_gymnasium_env(env_id):
    env = make(env_id)
    baseline = card_envs.make_agent(env.ruleset.baseline, env)

    def bot(observations, masks):  # it never mixes its moves
        return baseline.probabilities(observations, masks).argmax(axis=-1)

    single = gym.make(env_id, opponents=[bot] * (env.ruleset.players - 1))
    paid = []
    for seed in range(10):
        total = episode(single, bot, seed=seed)[1]
        paid.append(total)
        assert play(env, bot, seed)[0][0] == total
    assert any(paid)


def with_a_loser(max_hands):
    env = make(POKER, players=3, stacks=[1, 50, 50], episode="match", max_hands=max_hands)
    env.reset(seed=0, options={"deck": "7s 5d 4c 3h 2s As Ah Ad Ac Kd"})
    return env


def test_a_bankrupt_agent_leaves_at_once_and_a_limit_truncates_the_rest():
    env = with_a_loser(max_hands=2)
    endings = []
    for name in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        if terminated or truncated:
            endings.append((name, terminated, truncated, env.game.done))
            assert name != "player_0" or reward == -1
        env.step(None if terminated or truncated else stay_in(seen["action_mask"]))
    assert endings[0] == ("player_0", True, False, False)
    assert sorted(endings[1:]) == [("player_1", False, True, True), ("player_2", False, True, True)]


def test_a_bankruptcy_in_the_last_hand_leaves_all_truncated():
    env = with_a_loser(max_hands=1)
    while not env.game.done:
        env.step(stay_in(env.last()[0]["action_mask"]))
    assert (list(env.terminations.values()), all(env.truncations.values())) == ([True, False, False], True)


def test_waiting_agents_see_their_own_cards_and_have_no_move():
    env = make(POKER)
    env.reset(seed=3)
    for seat, name in enumerate(env.agents):
        assert (env.observe(name)["observation"] == env.game.observation(seat)).all()
        assert env.observe(name)["action_mask"].any() == (name == env.agent_selection)


def test_bad_actions_change_nothing():
    env = make(POKER, on_illegal="raise")
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    before = env.table._backend.slots.tobytes()
    for action in (-1, 39, 1.5, None, 38):
        with pytest.raises(ValueError, match="action"):
            env.step(action)
    assert env.table._backend.slots.tobytes() == before


def test_a_masked_out_action_is_replaced_and_flagged():
    env = make(POKER)
    env.reset(seed=0)
    mover = env.agent_selection
    with pytest.warns(UserWarning, match="masked-out"):
        env.step(ALL_IN)
    assert env.infos[mover]["illegal_action"]
    assert env.agent_selection != mover


def test_a_copy_has_the_same_future():
    env = make(POKER)
    env.reset(seed=0)
    env.step(3)
    twin, before = copy.deepcopy(env), env.game.text(1)
    twin.step(31)
    assert env.game.text(1) == before != twin.game.text(1)
    env.step(31)
    assert all(env.game.text(seat) == twin.game.text(seat) for seat in range(4))
