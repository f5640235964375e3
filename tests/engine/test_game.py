"""`Game`: moves in words, copies, and errors."""

import copy
import pickle

import pytest

import card_envs
from card_envs._util.limits import MAX_CHIPS
from tests.poker.spots import ACES, DRAW, POKER, ROYAL, TWICE_POT, deal, hand_of, legal, play


@pytest.mark.parametrize(
    "duplicate", [card_envs.Game.clone, copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_a_copy_has_the_same_future_and_leaves_the_original_alone(duplicate):
    game = deal(POKER, moves=[7, 31, "check, check"])
    before = game.text(0)
    twin = play(duplicate(game), 31, 31, "check, check")
    assert twin.done and game.text(0) == before
    assert play(game, 31, 31, "check, check").text(0) == twin.text(0)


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


def test_the_words_for_each_legal_action_play_it():
    for game in (deal(POKER), deal(DRAW), deal(POKER, moves=[0, 0]), deal(DRAW, moves=["raise 60"])):
        for action in legal(game):
            assert play(game.clone(), action).text(0) == play(game.clone(), game.move_text(action)).text(0)


def test_the_deck_of_a_setup_deals_seat_by_seat_and_then_replacements():
    game = deal(DRAW, ROYAL, ACES, then="2c 2d", moves=["call, check, discard As, discard Kh"])
    assert (hand_of(game, 0), hand_of(game, 1)) == (["Ks", "Qs", "Js", "Ts", "2c"], ["Ah", "Ad", "3s", "2h", "2d"])


@pytest.mark.parametrize("seat", [-1, 2, 0.0, "0"])
def test_a_seat_must_be_at_the_table(seat):
    game = deal(POKER)
    for method in (game.observation, game.text, game.resample, game.is_out):
        with pytest.raises(ValueError, match="seat must be a whole number from 0 to 1"):
            method(seat)


@pytest.mark.filterwarnings("error")
def test_words_for_the_largest_pot_do_not_overflow():
    game = deal(DRAW, players=6, stacks=MAX_CHIPS, ante=MAX_CHIPS - 10, blinds=None, min_bet=2)
    assert game.move_text(TWICE_POT) == f"bet {12 * (MAX_CHIPS - 10)}"
    with pytest.raises(ValueError, match="the most you can put in this round is 10"):
        game.play(TWICE_POT)
