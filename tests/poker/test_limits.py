"""Pot-limit and fixed-limit, and the smallest bet."""

import warnings

import pytest

import card_envs
from card_envs._util.limits import MAX_CHIPS
from tests.constants import ALL_IN, CALL, DRAW, FOLD, POKER, POT, SMALLEST_RAISE, STAND
from tests.playing import play
from tests.poker.spots import deal


def test_a_pot_limit_raise_adds_at_most_the_pot_after_the_call():
    game = deal(DRAW, players=3, limit="pot")
    assert game.legal_actions() == [FOLD, CALL, SMALLEST_RAISE, POT]
    for move in ("raise 8", "all-in"):
        with pytest.raises(ValueError, match="is 7, by the limit"):
            game.play(move)
    play(game, "raise 7")
    assert [game.move_text(action) for action in game.legal_actions()[2:]] == ["raise 12", "raise 15", "raise 23"]


def test_the_smallest_bet_is_allowed_into_a_smaller_pot():
    assert deal(POKER, limit="pot", min_bet=10, moves=[STAND, STAND]).legal_actions() == [FOLD, CALL, SMALLEST_RAISE]


def test_fixed_limit_has_four_bets_a_round_and_the_big_blind_is_the_first():
    game = deal(DRAW, limit="fixed", moves=["raise 4, raise 6, raise 8"])
    assert game.legal_actions() == [FOLD, CALL]
    with pytest.raises(ValueError, match="4 bets a round"):
        game.play("raise 10")
    play(game, "call, stand, stand")
    with pytest.raises(ValueError, match="smallest bet is 4"):
        game.play("bet 2")
    assert play(game, "bet 4, raise 8, raise 12").legal_actions() == [FOLD, CALL, SMALLEST_RAISE]
    assert play(game, "raise 16").legal_actions() == [FOLD, CALL]


@pytest.mark.parametrize(("stack", "action"), [(3, ALL_IN), (4, ALL_IN), (5, SMALLEST_RAISE)])
def test_a_fixed_raise_that_takes_the_last_chip_is_the_all_in(stack, action):
    assert deal(DRAW, limit="fixed", stacks=[50, stack]).legal_actions() == [FOLD, CALL, action]


@pytest.mark.parametrize(("limit", "bets"), [("pot", [6, 12, 24, 48, 96]), ("fixed", [4] * 5)])
def test_the_optional_round_keeps_to_the_limit_and_has_no_cap(limit, bets):
    game = deal(POKER, players=6, limit=limit, moves=[*[STAND] * 6, *[CALL] * 6, *[STAND] * 6])
    for bet in bets:
        with pytest.raises(ValueError, match="by the limit"):
            game.play(f"bet {bet + 1}")
        game.play(f"bet {bet}")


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
