"""Scripted hands whose right result is known."""

import random

import pytest

import card_envs
from tests.constants import ALL_IN, CALL, DRAW, FOLD, HALF_POT, POKER, POT, SMALLEST_RAISE, TWICE_POT
from tests.playing import fields, play, stay_in
from tests.poker.spots import ACES, QUADS, QUEEN_HIGH, ROYAL, STRAIGHTS, deal, hand_of


def stand_and_check(game):
    """Play on to the end without another card or raise."""
    while not game.done:
        game.play(stay_in(game.action_mask()))
    return game


def unforced(*hands, moves=(), **options):
    """The card-room game without blinds, in which seat 0 acts first."""
    return deal(DRAW, *hands, moves=[moves] if moves else [], blinds=None, **options)


def test_a_side_pot_is_split_above_a_short_winner():
    game = unforced(ROYAL, *STRAIGHTS[:2], ACES, stacks=[10, 50, 50, 50], moves="all-in, all-in, call, call")
    assert stand_and_check(game).returns == [30, 10, 10, -50]


def test_bets_after_an_all_in_go_to_a_side_pot():
    game = unforced(ROYAL, QUADS, ACES, stacks=[10, 50, 50], moves="all-in, call, call, stand, stand, stand")
    assert play(game, "bet 20, call").returns == [20, 10, -30]


def test_three_tied_players_share_the_chips_of_two_who_folded():
    moves = "raise 11, call, call, fold, fold"
    game = deal(DRAW, *STRAIGHTS, ROYAL, QUADS, button=2, moves=[moves])
    assert stand_and_check(game).returns == [1, 1, 1, -1, -2]


@pytest.mark.parametrize(("button", "returns"), [(4, [1, 1, 0]), (0, [0, 1, 1]), (1, [1, 0, 1])])
def test_odd_chips_go_one_each_from_the_left_of_the_button(button, returns):
    game = stand_and_check(deal(POKER, *STRAIGHTS, ACES, QUEEN_HIGH, button=button))
    assert game.returns == [*returns, -1, -1]


def test_two_all_in_players_get_the_second_draw_and_no_more_bets():
    game = deal(POKER, ROYAL, ACES, moves=["stand, stand, all-in, call"])
    for seat in (0, 1):
        assert (game.seat, game.legal_actions()) == (seat, list(range(33)))
        game.play("stand")
    assert game.done and game.returns == [100, -100]


def test_a_player_short_of_the_ante_draws_and_wins_only_what_they_covered():
    game = deal(POKER, ROYAL, QUADS, ACES, stacks=[1, 50, 50], ante=2)
    assert game.seat == 0
    play(game, "stand, stand, stand")
    assert game.seat == 1
    assert stand_and_check(game).returns == [3 - 1, 2 - 2, -2]


def test_a_short_all_in_does_not_reopen_the_betting():
    game = unforced(stacks=[16, 100, 19, 100], moves="all-in, call, all-in, call")
    assert (game.seat, game.legal_actions()) == (1, [FOLD, CALL])
    assert "3 to call" in game.text()
    for move in ("raise 40", "all-in", "check", ALL_IN):
        with pytest.raises(ValueError, match=r"hasn't grown by a full raise|3 to call"):
            game.play(move)


def test_two_short_all_ins_that_add_up_to_a_full_raise_reopen_it():
    game = unforced(stacks=[100, 15, 20, 100], moves="bet 10, all-in, all-in, call")
    assert game.move_text(SMALLEST_RAISE) == "raise 30" and SMALLEST_RAISE in game.legal_actions()


def test_sizes_beyond_the_stack_are_masked_out():
    game = unforced(stacks=[80, 200], moves="bet 50, call, stand, stand")
    assert game.legal_actions() == [CALL, SMALLEST_RAISE, ALL_IN]
    for action in game.legal_actions():
        assert play(game.clone(), action).seat == 1


def test_a_pot_sized_raise_first_calls():
    game = deal(DRAW, players=3, button=0)
    sizes = [game.move_text(action) for action in (SMALLEST_RAISE, HALF_POT, POT, TWICE_POT)]
    assert sizes == ["raise 4", "raise 4", "raise 7", "raise 12"]
    assert game.legal_actions() == [FOLD, CALL, SMALLEST_RAISE, POT, TWICE_POT, ALL_IN]


def test_all_in_stays_among_equal_sizes():
    assert deal(DRAW, stacks=[7, 50, 50], button=0).legal_actions() == [FOLD, CALL, SMALLEST_RAISE, ALL_IN]


def test_with_two_players_the_button_acts_first_and_then_last():
    game = deal(DRAW, button=0)
    seats = []
    while not game.done:
        seats.append(game.seat)
        game.play(stay_in(game.action_mask()))
    assert seats == [0, 1, 1, 0, 1, 0]


def test_the_others_owe_the_whole_of_a_short_big_blind():
    game = deal(DRAW, stacks=[50, 50, 3], blinds=[5, 10], button=0)
    assert "Seat 0 to act, 10 to call" in game.text()


def test_an_unmatched_bet_goes_back():
    game = unforced(ACES, ROYAL, stacks=[100, 30], moves="all-in, call")
    assert "seat 0 (you): stack 70" in game.text(0)
    assert stand_and_check(game).returns == [-30, 30]


def test_chips_of_the_optional_round_join_the_last_pot_and_need_no_call():
    game = deal(POKER, ROYAL, ACES, QUADS, stacks=[5, 50, 50])
    play(game, "stand, stand, stand, all-in, call, call, stand, stand, stand, bet 20, check")
    assert game.done and game.returns == [15 + 20 - 5, -25, -5]


def test_the_last_player_in_shows_nothing():
    game = deal(POKER, ROYAL, ACES, moves=["stand, fold"])
    assert game.returns == [1, -1]
    assert "shows" not in game.text(1) and "As" not in game.text(1)


def test_the_card_room_game_has_no_free_fold():
    for game in (unforced(), unforced(moves="check, check")):
        with pytest.raises(ValueError, match="only when facing a bet"):
            game.play("fold")


def test_a_discard_action_counts_places_in_the_sorted_hand():
    game = deal(POKER, "2c 9d As 9h Kc", ACES, then="3c 4c")
    assert hand_of(game, 0) == ["As", "Kc", "9h", "9d", "2c"]
    assert hand_of(play(game, 0b01001), 0) == ["Kc", "9h", "4c", "3c", "2c"]


@pytest.mark.parametrize("seed", range(30))
def test_six_players_swap_five_cards_twice(seed):
    chooser = random.Random(seed)
    game = card_envs.new_game(POKER, seed, players=6)
    ever_dealt, out_of_play = {card for seat in range(6) for card in hand_of(game, seat)}, set()
    while not game.done:
        seat, before = game.seat, set(hand_of(game, game.seat))
        if CALL in game.legal_actions():
            game.play(CALL)
            continue
        folding = seed % 2 and chooser.random() < 0.1
        game.play(FOLD if folding else 31)
        after = set(hand_of(game, seat))
        assert len(after) == (0 if folding else 5) and not after & before
        held = [card for other in range(6) for card in hand_of(game, other)]
        assert len(held) == len(set(held))
        ever_dealt |= after
        assert not after & out_of_play or len(ever_dealt) == 52  # the deck's last cards come before any discard
        out_of_play |= before
    assert len(ever_dealt) == 52


def test_a_match_moves_the_button_past_a_bankrupt_seat():
    game = unforced(ACES, ROYAL, QUADS, stacks=[10, 10, 50], episode="match", moves="all-in, call, fold, stand, stand")
    assert (game.done, game.returns, game.is_out(0)) == (False, [-10, 10, 0], True)
    assert fields(game, 1)["button"][0] == 1 and hand_of(game, 0) == []


def test_kickers_decide_between_flushes():
    assert stand_and_check(deal(POKER, "Ah Jh 9h 6h 3h", "As Js 9s 6s 2s")).returns == [1, -1]
