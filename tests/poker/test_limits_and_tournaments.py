"""The betting limits, `min_bet="auto"` and rising stakes."""

import warnings
from itertools import pairwise

import numpy as np
import pytest

import card_envs
from card_envs._util.limits import MAX_CHIPS
from card_envs.games.poker.betting import big_blind_seat
from tests.poker.spots import ALL_IN, CALL, DRAW, FOLD, HALF_POT, POKER, POT, SMALLEST_RAISE, STAND, deal, legal, play


def test_a_pot_limit_raise_adds_at_most_the_pot_after_the_call():
    game = deal(DRAW, players=3, limit="pot")
    assert legal(game) == [FOLD, CALL, SMALLEST_RAISE, POT]
    for move in ("raise 8", "all-in"):
        with pytest.raises(ValueError, match="is 7, by the limit"):
            game.play(move)
    play(game, "raise 7")
    assert [game.move_text(action) for action in legal(game)[2:]] == ["raise 12", "raise 15", "raise 23"]
    assert HALF_POT in legal(game)


def test_the_smallest_bet_is_allowed_into_a_smaller_pot():
    assert legal(deal(POKER, limit="pot", min_bet=10, moves=[STAND, STAND])) == [FOLD, CALL, SMALLEST_RAISE]


def test_fixed_limit_has_four_bets_a_round_and_the_big_blind_is_the_first():
    game = deal(DRAW, limit="fixed", moves=["raise 4, raise 6, raise 8"])
    assert legal(game) == [FOLD, CALL]
    with pytest.raises(ValueError, match="4 bets a round"):
        game.play("raise 10")
    play(game, "call, stand, stand")
    with pytest.raises(ValueError, match="smallest bet is 4"):
        game.play("bet 2")
    assert legal(play(game, "bet 4, raise 8, raise 12")) == [FOLD, CALL, SMALLEST_RAISE]
    assert legal(play(game, "raise 16")) == [FOLD, CALL]


@pytest.mark.parametrize(("stack", "action"), [(3, ALL_IN), (4, ALL_IN), (5, SMALLEST_RAISE)])
def test_a_fixed_raise_that_takes_the_last_chip_is_the_all_in(stack, action):
    assert legal(deal(DRAW, limit="fixed", stacks=[50, stack])) == [FOLD, CALL, action]


@pytest.mark.parametrize(("limit", "bets"), [("pot", [6, 12, 24, 48, 96]), ("fixed", [4] * 5)])
def test_the_optional_round_keeps_to_the_limit_and_has_no_cap(limit, bets):
    game = deal(POKER, players=6, limit=limit, moves=[*[STAND] * 6, *[CALL] * 6, *[STAND] * 6])
    for bet in bets:
        with pytest.raises(ValueError, match="by the limit"):
            game.play(f"bet {bet + 1}")
        game.play(f"bet {bet}")


@pytest.mark.parametrize("limit", ["pot", "fixed"])
def test_the_bluffer_bets_the_most_that_the_limit_allows(limit):
    game = deal(DRAW, limit=limit, moves=["raise 4, call, stand, stand"])
    assert card_envs.make_agent("bluffer", game)(game.observation(), game.action_mask()) == legal(game)[-1] > CALL


@pytest.mark.parametrize(
    ("stakes", "expected"),
    [({"blinds": [5, 10], "ante": 30}, 10), ({"ante": 3}, 6), ({"ante": 0}, 1), ({"ante": MAX_CHIPS}, MAX_CHIPS)],
)
def test_the_automatic_smallest_bet_follows_the_stakes(stakes, expected):
    assert card_envs.new_game(POKER, min_bet="auto", **stakes).ruleset.options["min_bet"] == expected


def test_only_a_smallest_bet_that_was_left_too_low_is_warned_of():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for options in ({}, {"blinds": [5, 10], "min_bet": 2}, {"blinds": [5, 10]}):
            card_envs.new_game(DRAW, **options).clone()
    assert ["min_bet='auto'" in str(warning.message) for warning in caught] == [True]


def hands_of(env_id, agent, seed, **options):
    """The state at the start of each hand of a tournament."""
    game = card_envs.new_game(env_id, seed, episode="tournament", **options)
    agent, hands = card_envs.make_agent(agent, game, seed), []
    while not game.done:
        if game.state.hands_played == len(hands):
            hands.append(game.clone().state)
        game.play(agent(game.observation(), game.action_mask()))
    return hands


def test_the_stakes_rise_together_at_each_level():
    hands = hands_of(DRAW, "caller", 0, stacks=10_000, ante=1, level_hands=2, max_hands=14)
    stakes = [[hand.ante, hand.small_blind, hand.big_blind, hand.min_bet] for hand in hands]
    assert stakes == np.outer(np.repeat([1, 2, 3, 4, 6, 10, 15], 2), [1, 1, 2, 2]).tolist()


def test_the_stakes_stop_at_the_limit_on_chips():
    hands = hands_of(POKER, "caller", 0, stacks=MAX_CHIPS, ante=1000, min_bet=MAX_CHIPS, level_hands=1, limit="fixed")
    assert {hand.min_bet for hand in hands} == {MAX_CHIPS} and all(0 < hand.ante <= MAX_CHIPS for hand in hands)


def test_nobody_posts_the_big_blind_twice_running_or_skips_it():
    departures = 0
    for seed in range(25):
        hands = hands_of(DRAW, "random", seed, players=6, stacks="random", limit="pot")
        for hand, following in pairwise(hands):
            clockwise = [(big_blind_seat(hand) + step) % 6 for step in range(1, 6)]
            assert big_blind_seat(following) == next(seat for seat in clockwise if following.dealt_in >> seat & 1)
            departures += hand.dealt_in != following.dealt_in
    assert departures > 40
