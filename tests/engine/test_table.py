"""What every interface gets from the table: setups, seeds, pauses and interrupts."""

import _thread
import threading
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from card_envs import games, pettingzoo
from card_envs._table import Table
from card_envs.engine import _cpu
from tests.constants import DRAW, FOLD, POKER, STAND
from tests.poker.spots import ROYAL, deal, hand_of

SETUP = {"button": 1, "deck": ROYAL}


def test_a_setup_holds_for_every_episode_and_a_reset_overrides_its_keys_once():
    env = gym.make(POKER, setup=SETUP).unwrapped
    for options, button in [(None, 1), ({"button": 2}, 2), ({}, 1), ({"minari_autoseed": False}, 1)]:
        env.reset(options=options)
        assert (hand_of(env.game, 0), env.game.state.button) == (ROYAL.split(), button)
    with pytest.raises(ValueError, match="unknown setup key 'buton'"):
        env.reset(options={"minari_autoseed": False, "buton": 0})
    with pytest.raises(ValueError, match="button must be"):
        gym.make(POKER, setup={"button": 9})


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", None])
def test_a_setup_holds_through_autoresets(mode):
    arguments = {"setup": SETUP, "players": 2}
    batch = (
        gym.make_vec(POKER, 4, autoreset_mode=mode, **arguments) if mode else card_envs.AllSeats(POKER, 4, **arguments)
    )
    batch.reset(seed=0)
    rivals = set()
    for _ in range(4):
        batch.step([FOLD] * 4)
        live = [game for row in range(4) if not (game := batch.table.game(row)).done]
        assert all(hand_of(game, 0) == ROYAL.split() for game in live)
        rivals |= {tuple(hand_of(game, 1)) for game in live}
    assert len(rivals) >= 8


@pytest.mark.parametrize("make", [gym.make, lambda env_id: gym.make_vec(env_id, 3)])
def test_np_random_seed_repeats_an_unseeded_deal(make):
    env = make(DRAW)
    np.testing.assert_equal(env.reset(), make(DRAW).reset(seed=env.np_random_seed))


def played_out(specs, follower=None, **options):
    game = deal(DRAW, players=len(specs), episode="match", **options)
    table = Table(game.ruleset, 5)
    table.seat([card_envs.make_agent(spec, game) for spec in specs])
    if follower:
        table.follow(follower)
    table.seed(0)
    table.deal(None, table.new_outputs())
    return table.state("stacks"), table.state("streams")


def test_neither_pauses_nor_followers_change_a_game(monkeypatch):
    specs, hands = ["advisor", "random", "trained:1"], np.zeros(5, int)

    def count_hands(rows, before, moves, after):
        assert (moves >= 0).all()
        hands[rows] += after["hands_played"] - before["hands_played"]

    plain = played_out(specs, max_hands=3, stacks=10_000, limit="fixed")
    np.testing.assert_equal(played_out(specs, count_hands, max_hands=3, stacks=10_000, limit="fixed"), plain)
    assert hands.tolist() == [3] * 5
    monkeypatch.setattr(_cpu, "LONGEST_BURST", 2)
    np.testing.assert_equal(played_out(specs, max_hands=3, stacks=10_000, limit="fixed"), plain)


def test_ctrl_c_reaches_a_match_that_would_take_hours():
    played_out(["advisor"] * 2, max_hands=1)  # compiled before the timer starts
    threading.Timer(0.1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        played_out(["advisor"] * 2, max_hands=10**9, stacks=10**8, limit="fixed")


@pytest.mark.parametrize(
    "make",
    [
        lambda: (gym.make(POKER).unwrapped, STAND),
        lambda: (gym.make_vec(POKER, 2), [STAND] * 2),
        lambda: (card_envs.AllSeats(POKER, 2), [STAND] * 2),
        lambda: (pettingzoo.env(POKER), STAND),
    ],
)
def test_after_ctrl_c_inside_a_step_a_reset_is_needed(make):
    def interrupted(*arguments):
        run(*arguments)
        raise KeyboardInterrupt

    env, action = make()
    env.reset(seed=0)
    run, env.table.run = env.table.run, interrupted
    with pytest.raises(KeyboardInterrupt):
        env.step(action)
    del env.table.run
    with pytest.raises(gym.error.ResetNeeded):
        env.step(action)
    env.reset(seed=0)
    env.step(action)


def test_at_a_mixed_table_each_seat_has_its_own_id_and_each_game_its_own_rules():
    ids_seen, sizes = set(), set()

    def act_with_memory(observations, masks, ids, starts):
        ids_seen.update(ids.tolist())
        return masks.argmax(axis=1)

    def choose(game):
        sizes.add(game.players)
        return game.legal_actions()[0]

    small, large = (games.load("27", players=players) for players in (2, 4))
    for agent in (SimpleNamespace(act_with_memory=act_with_memory), SimpleNamespace(choose=choose)):
        table = Table(small, 4)
        table.mix([large, small])
        table.seat([agent] * 4)
        table.seed(0)
        table.deal(None, table.new_outputs())
    assert (len(ids_seen), sizes) == (12, {2, 4})
