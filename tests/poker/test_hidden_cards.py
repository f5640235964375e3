"""Nothing that a seat can't see reaches it, and `resample` deals exactly that anew."""

import pickle
import random
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from tests.constants import CALL, DRAW, FOLD, POKER
from tests.invariants import checked_resample
from tests.playing import fields, play
from tests.poker.spots import ACES, DECK, QUADS, ROYAL, STRAIGHTS, deal, hand_of, places_of_cards


def positions(env_id, seed, **options):
    """Every position of a random game with few folds and large draws, so that the deck runs out."""
    chooser = random.Random(seed)
    game = card_envs.new_game(env_id, seed, **options)
    yield game
    while not game.done:
        actions = game.legal_actions()
        game.play(chooser.choice([*actions[-6:], *[CALL if CALL in actions else 31] * 6]))
        yield game


@pytest.mark.parametrize("options", [{"players": 6}, {"players": 3, "episode": "match", "max_hands": 3}], ids=str)
@pytest.mark.parametrize("env_id", [POKER, DRAW])
def test_a_resampled_game_looks_the_same_and_keeps_every_card_once(env_id, options):
    for seed in range(12):
        for number, game in enumerate(positions(env_id, seed, **options)):
            for seat in {game.seat, number % game.players}:
                assert sorted(places_of_cards(checked_resample(game, seat, number).state)) == list(range(52))


def test_a_copy_does_not_tell_which_places_an_opponent_threw():
    one, other = (deal(POKER, ROYAL, ACES, moves=[places]).resample(1, 0) for places in (0b00011, 0b11000))
    assert pickle.dumps(one) == pickle.dumps(other)


def test_a_copy_forgets_a_scripted_deck():
    game = deal(POKER, ACES, ROYAL, then=QUADS)
    drawn = {tuple(hand_of(play(game.resample(0, seed), 31), 0)) for seed in range(20)}
    assert len(drawn) == 20


def test_resampled_games_can_be_played_out_and_resampled_for_other_seats():
    for seed in range(60):
        game, chooser = card_envs.new_game(POKER, seed, players=6), random.Random(seed)
        while not game.done:
            game = game.resample(chooser.randrange(6), seed)
            actions = game.legal_actions()
            game.play(chooser.choices([FOLD, CALL if CALL in actions else chooser.randrange(15, 32)], [1, 20])[0])
            assert sorted(places_of_cards(game.state)) == list(range(52))
        assert sum(game.returns) == 0


def test_every_unseen_card_is_as_likely_in_an_opponents_hand():
    game = deal(POKER, ACES, ROYAL, then="9s 9h 9d", moves=["discard Kh 3s 2h"])
    counts = Counter(card for seed in range(880) for card in hand_of(game.resample(0, seed), 1))
    assert set(counts) == set(DECK) - {*ACES.split(), "9s", "9h", "9d"}
    assert sum((count - 100) ** 2 / 100 for count in counts.values()) < 80  # chi-squared with 43 degrees of freedom


def test_recycled_discards_can_only_be_with_those_who_drew_since():
    game = play(card_envs.new_game(POKER, 0, players=6, setup={"button": 5}), *[31] * 6)
    thrown = {DECK[card] for card in np.flatnonzero(fields(game, 0)["discards"])}
    twins = [game.resample(0, seed) for seed in range(60)]
    assert {seat for twin in twins for seat in range(6) if thrown & set(hand_of(twin, seat))} == {4, 5}


@pytest.mark.parametrize("bot", ["advisor", "advisor:20", "caller", "bluffer", "random"])
def test_a_bot_plays_the_same_whatever_the_others_hold(bot):
    steps = []
    for learner, third in [(ROYAL, QUADS), (QUADS, ROYAL)]:
        env = gym.make(POKER, players=3, opponents=[bot, "caller"])
        env.reset(seed=5, options={"button": 2, "deck": f"{learner} {ACES} {third}"})
        env.step(0)
        env.step(CALL)
        steps.append(env.unwrapped.game)
    one, other = (fields(game, 1) for game in steps)
    assert all(np.array_equal(one[name][0], other[name][0]) for name in ("bets", "drawn", "folded"))


@pytest.mark.parametrize("mode", ["ansi", "human", "rgb_array"])
def test_info_and_screen_do_not_depend_on_the_others_cards(mode, capsys):
    seen = []
    for others in (f"{ROYAL} {STRAIGHTS[0]}", f"{STRAIGHTS[0]} {ROYAL}"):
        env = gym.make(POKER, players=3, opponents="caller", render_mode=mode)
        frames = [env.reset(seed=0, options={"button": 2, "deck": f"{ACES} {others}"}), env.render()]
        for action in (0, CALL, 0):
            frames += [env.step(action), env.render()]
        seen.append([frames, capsys.readouterr()])
    np.testing.assert_equal(*seen)
