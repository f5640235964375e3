"""What a game remembers of its deal. tests/contract/test_history.py has what holds for every game."""

import gymnasium as gym
import pytest

import card_envs
from card_envs.engine.driver import JOURNAL_MOVES
from card_envs.games.poker.cards import names
from tests.constants import DRAW, POKER, SET
from tests.playing import play
from tests.poker.spots import ACES, ROYAL, deal

DREW = "call, check, discard As Ks, stand"


def test_two_ways_to_the_same_bets_are_told_apart():
    low, high = (deal(DRAW, moves=[f"raise {first}, raise 20, call"]) for first in (4, 10))
    assert low.text(0) == high.text(0)
    assert low.information_state(0) != high.information_state(0)


def test_a_move_is_the_same_in_words_and_as_an_action():
    assert deal(DRAW, moves=["bet 4"]).information_state() == deal(DRAW, moves=[34]).information_state()


def test_another_players_discard_is_only_a_count():
    game = deal(DRAW, ROYAL, ACES, moves=[DREW])
    assert game.history(0) == [(1, "call"), (0, "check"), (0, "discard As Ks"), (1, "stand")]
    assert game.history(1) == [(1, "call"), (0, "check"), (0, "discard 2"), (1, "stand")]
    other = deal(DRAW, ROYAL, ACES, moves=[DREW.replace("As Ks", "Js Ts")])
    assert other.information_state(1) == game.information_state(1)


def test_a_seat_remembers_in_which_draw_a_card_came():
    moves = ["discard As, stand, check, check, discard Ks"]
    one, other = (deal(POKER, ROYAL, ACES, then=cards, moves=moves) for cards in ("2c 2d", "2d 2c"))
    assert (one.text(0), one.history(0)) == (other.text(0), other.history(0))
    assert one.information_state(0) != other.information_state(0)


def test_in_a_resampled_game_a_rival_remembers_the_cards_that_it_now_has():
    imagined = deal(DRAW, ROYAL, ACES, then="2c 2d", moves=[DREW]).resample(1, 0)
    discard = imagined.history(0)[2][1]
    assert discard == f"discard {names(imagined.state.thrown[0])}" != "discard As Ks"
    dealt, *_ = imagined.information_state(0).splitlines()
    drawn = set(names(imagined.state.hands[0]).split()) - set(dealt.split())
    real = deal(DRAW, dealt.removeprefix("Dealt: hand "), ACES, then=" ".join(drawn), moves=["call, check", discard, 0])
    assert real.information_state(0) == imagined.information_state(0)


def test_a_claim_that_a_limit_cuts_short_is_remembered_only_so_far():
    game = card_envs.new_game("set", max_steps=2, setup={"deck": "1ec 2fs 3st"})
    assert play(game, "claim 1ec 2fs 3st").history() == [(0, "pick 1ec"), (0, "pick 2fs")]


def test_a_new_hand_has_a_new_history():
    game = deal(DRAW, episode="match", moves=["raise 6, fold"])
    assert game.history() == []
    assert play(game, "call").history() == [(0, "call")]


@pytest.mark.parametrize(
    ("game", "lines"),
    [
        (
            lambda: deal(DRAW),
            ["fold", "call (it costs 1)", "raise N (your total for this round, from 4 to 100)", "all-in"],
        ),
        (
            lambda: deal(DRAW, limit="pot"),
            ["fold", "call (it costs 1)", "raise N (your total for this round, from 4 to 6)"],
        ),
        (lambda: deal(DRAW, limit="fixed", moves=["call"]), ["check", "raise 4"]),
        (lambda: deal(POKER, ROYAL), ["fold", "stand", "discard CARDS (any of As Ks Qs Js Ts)"]),
        (lambda: play(card_envs.new_game("27", setup={"deck": "K 2"}), 0, 0), ["draw", "discard K"]),
    ],
)
def test_a_prompt_ends_with_the_legal_moves_of_the_seat_to_move(game, lines):
    game = game()
    assert game.prompt().partition("Your legal moves:\n")[2].splitlines() == [f"  {line}" for line in lines]
    assert "legal moves" not in game.prompt(1 - game.seat)


def test_a_deal_may_be_longer_than_the_journal():
    env = gym.make(SET, max_steps=None, on_illegal="raise")
    for seed, steps in enumerate([2 * JOURNAL_MOVES + 5, JOURNAL_MOVES]):
        env.reset(seed=seed)
        game = card_envs.new_game("set", seed, max_steps=None)
        for _ in range(steps):
            action = game.legal_actions()[0]  # the same wrong claim, again and again
            game.play(action)
            env.step(action)
        assert len(game.history()) == steps
        assert env.unwrapped.game.information_state() == game.information_state()
        assert env.unwrapped.table.state("steps") == steps


def test_a_batch_of_bots_keeps_no_journal():
    envs = gym.make_vec(POKER, 2)
    envs.reset(seed=0)
    assert envs.table._backend.journals.nbytes == 0
    with pytest.raises(ValueError, match="no history"):
        envs.table.game().resample(0).history()
