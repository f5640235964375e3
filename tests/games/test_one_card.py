"""Kuhn and Leduc poker: their rules beside OpenSpiel's, their words, and their bot."""

import itertools
import random

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from card_envs.games.one_card.rules import pack
from tests.playing import play
from train.equilibrium import table_for

both = pytest.mark.parametrize("name", ["kuhn", "leduc"])


def dealt(name, deck, *moves, first=0):
    return play(card_envs.new_game(name, 0, setup={"first": first, "deck": deck}), *moves)


@both
def test_random_playthroughs_are_openspiels(name):
    theirs, chooser = pytest.importorskip("pyspiel").load_game(f"{name}_poker"), random.Random(0)
    for seed in range(500):
        game, state = card_envs.new_game(name, seed), theirs.new_initial_state()
        seats = [game.seat, 1 - game.seat]  # its player 0 speaks first
        for seat in seats:
            state.apply_action(game.state.cards[seat])
        while True:
            if state.is_chance_node():
                state.apply_action(game.state.public)
            for player, seat in enumerate(seats):
                assert game.observation(seat).tolist() == state.information_state_tensor(player)
            assert game.done == state.is_terminal()
            if game.done:
                break
            assert (game.seat, game.legal_actions()) == (seats[state.current_player()], state.legal_actions())
            game.play(action := chooser.choice(game.legal_actions()))
            state.apply_action(action)
        assert [game.returns[seat] for seat in seats] == state.returns()


@pytest.mark.parametrize(
    ("name", "deck", "moves", "won"),
    [
        ("kuhn", "K J", "check check", 1),
        ("kuhn", "J K", "bet fold", 1),
        ("kuhn", "Q K", "check bet call", -2),
        ("kuhn", "K Q", "pass bet pass", -1),
        ("kuhn", "K Q", "bet bet", 2),
        ("leduc", "J K J", "check bet raise call check bet raise call", 13),
        ("leduc", "J K Q", "raise call call call", -3),
        ("leduc", "Q Q K", "bet call bet call", 0),
        ("leduc", "K J K", "bet call bet raise fold", -7),
    ],
)
def test_the_payoffs(name, deck, moves, won):
    game = dealt(name, deck, *moves.split())
    assert game.done and game.returns == [won, -won]


@both
def test_every_deal_and_first_speaker_is_as_likely(name):
    batch = gym.make_vec(card_envs.games.find(name).env_id, 24_000, opponents=lambda _, masks: masks[:, -1] * 0 + 1)
    batch.reset(seed=0)
    for _ in range(2):
        batch.step(np.ones(24_000, np.int64))
        if name == "kuhn":
            break
    table = batch.unwrapped.table
    deals = np.column_stack([table.state("cards"), table.state("public"), table.state("first")])
    counts = np.unique(deals, axis=0, return_counts=True)[1]
    assert len(counts) == {"kuhn": 12, "leduc": 240}[name]
    assert np.abs(counts - counts.mean()).max() < 4.5 * counts.mean() ** 0.5


def test_a_setup_names_cards_by_rank_name_or_number_and_lasts_one_episode():
    for deck in ("k, KS j", ["Kh", "Ks", "J"], [5, 4, 0], "Kh Ks Js Jh Q Q"):
        game = dealt("leduc", deck, "check", "check", first=1)
        assert (game.state.cards.tolist(), game.state.public, game.seat) == ([5, 4], 0, 1)
    env = gym.make("CardEnvs/Leduc-v0")
    env.reset(seed=0, options={"first": 1, "deck": "Kh"})
    assert len({env.reset()[0][:8].tobytes() for _ in range(200)}) == 12


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"setup": {"deck": "K K K"}}, "'K' is named too often"),
        ({"setup": {"deck": "As"}}, "'As' is not a card; the cards are Js, Jh"),
        ({"setup": {"deck": [6]}}, "a card must be a whole number from 0 to 5"),
        ({"setup": {"first": 2}}, "first must be a whole number from 0 to 1"),
        ({"players": 3}, "is for 2 players, not 3"),
    ],
)
def test_a_bad_setup_or_option_names_the_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        card_envs.new_game("leduc", **options)


def test_a_move_may_name_its_fixed_size_and_no_other():
    game = dealt("leduc", "K J Q", "Bet 2", "raise to 4", "call 2", "raise 4")
    assert [move for _, move in game.history()] == ["bet", "raise", "call", "bet"]
    for move, cause in [("raise 6", "the sizes are fixed"), ("check", "you can fold, call or raise")]:
        with pytest.raises(ValueError, match=cause):
            game.play(move)


def test_cards_are_shown_at_a_showdown_and_not_after_a_fold():
    assert "shows Jh" in dealt("leduc", "Ks Jh Qs", *["check"] * 4).text(0)
    folded = dealt("leduc", "Ks Jh Qs", "check", "check", "bet", "fold")
    assert "Jh" not in folded.information_state(0) and "Public card: Qs" in folded.text(0)


def turns(game):
    if not game.done:
        yield game
        for action in game.legal_actions():
            yield from turns(play(game.clone(), action))


@both
def test_the_equilibrium_plays_its_exact_chances_whatever_its_seed(name):
    decks = itertools.permutations(range(3) if name == "kuhn" else [0, 1, 2, 4], 3)
    games = {game.observation().tobytes(): game for deck in decks for game in turns(dealt(name, deck))}.values()
    observations, masks = np.array([g.observation() for g in games]), np.array([g.action_mask() for g in games])
    bot, twin = (card_envs.make_agent("equilibrium", name, seed) for seed in range(2))
    chances = bot.probabilities(observations, masks)
    assert np.array_equal(chances, twin.probabilities(observations, masks))
    assert np.allclose((chances * masks).sum(axis=1), 1)
    played = np.mean([np.eye(masks.shape[1])[bot(observations, masks)] for _ in range(2000)], axis=0)
    assert np.abs(played - chances).max() < 0.05


@pytest.mark.parametrize(("name", "value"), [("kuhn", -1 / 18), ("leduc", -0.0856)])
def test_the_equilibrium_at_the_table_gets_the_games_value(name, value):
    batch = gym.make_vec(card_envs.games.find(name).env_id, 100_000, setup={"first": 0})
    bot, (observations, info) = card_envs.make_agent("equilibrium", name, 0), batch.reset(seed=0)
    returns, live = np.zeros(100_000), np.ones(100_000, bool)
    while live.any():
        observations, rewards, ended, _, info = batch.step(bot(observations, info["action_mask"]))
        returns, live = returns + rewards * live, live & ~ended
    assert abs(returns.mean() - value) < 3.5 * returns.std() / len(returns) ** 0.5


@both
def test_the_frozen_table_is_an_equilibrium(name):
    assert card_envs.exploitability(name, "equilibrium").mean < 2e-5


def test_the_command_makes_a_table_of_kuhns_known_equilibria():
    """They differ in one number: how often the first player bluffs with the jack."""
    table, rules = table_for("kuhn", 1e-4), card_envs.games.load("kuhn")

    def bets(card, *moves):
        game = dealt("kuhn", card, *moves, first=len(moves) % 2)
        return table[rules.situation_of(pack(game.observation())), 1]

    bluffs = bets("J")
    found = [bets("Q"), bets("K"), bets("Q", "check", "bet"), bets("J", "check"), bets("Q", "bet")]
    assert found == pytest.approx([0, 3 * bluffs, bluffs + 1 / 3, 1 / 3, 1 / 3], abs=0.02)
