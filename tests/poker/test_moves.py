"""Poker's moves in words, its options and setups as typed, and its errors."""

import pickle

import pytest

from card_envs import games
from tests.constants import DRAW, POKER
from tests.poker.spots import ACES, ROYAL, deal, hand_of


@pytest.mark.parametrize(
    ("words", "same_as"),
    [
        ("  RAISE   to 12\n", "raise 12"),
        ("bet 12", "raise 12"),
        ("All In", "raise 100"),
        ("raise 0004", 34),
        ("Call", 33),
    ],
)
def test_bets_as_people_type_them(words, same_as):
    assert deal(DRAW, moves=[words]).text(0) == deal(DRAW, moves=[same_as]).text(0)


def test_discards_as_people_type_them():
    game = deal(POKER, ROYAL)
    assert game.read("Discard 10♠, as") == [0b10001] and game.read("stand pat") == [0]


@pytest.mark.parametrize(
    ("earlier", "move", "reason"),
    [
        ([], "check", "this is a draw"),
        ([], "discard", "name the cards"),
        ([], "discard As", "you don't hold As"),
        ([], "discard Ah Ah", "Ah appears twice"),
        ([], "shuffle", "the moves are fold, check"),
        ([], 39, "from 0 to 38"),
        ([], 2.0, "whole number"),
        ([0, 0], "stand", "this is a betting round"),
        ([0, 0], "bet 1", "the smallest bet is 2"),
        ([0, 0], "bet 100", "the most you can put in this round is 99"),
        ([0, 0], "bet -5", "whole number of chips"),
        ([0, 0], "bet 2.5", "whole number of chips"),
        ([0, 0, "bet 10"], "raise 19", "the smallest raise is to 20"),
        ([0, 0, "bet 10"], "check", "it is 10 to call"),
        ([0, 0, "all-in"], "raise 99", "a call takes all your chips"),
        (["fold"], "stand", "the game is over"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(earlier, move, reason):
    game = deal(POKER, ACES, moves=earlier)
    before = pickle.dumps(game)
    with pytest.raises(ValueError, match=reason):
        game.play(move)
    assert pickle.dumps(game) == before


def test_the_deck_of_a_setup_deals_seat_by_seat_and_then_replacements():
    game = deal(DRAW, ROYAL, ACES, then="2c 2d", moves=["call, check, discard As, discard Kh"])
    assert (hand_of(game, 0), hand_of(game, 1)) == (["Ks", "Qs", "Js", "Ts", "2c"], ["Ah", "Ad", "3s", "2h", "2d"])


def test_options_as_people_type_them():
    typed = games.load(POKER, final_call="Required", blinds="10/20", min_bet=" Auto", stacks="Random", limit="POT")
    clean = games.load(POKER, final_call="required", blinds=[10, 20], min_bet=20, stacks="random", limit="pot")
    assert typed.options == clean.options
