"""The observation's fields, in scripted spots."""

import gymnasium as gym
import numpy as np
import pytest

from card_envs._util.limits import MAX_CHIPS
from card_envs.games.poker import advise, evaluate_hand
from tests.constants import DRAW, POKER
from tests.playing import fields, play
from tests.poker.spots import ACES, DECK, QUADS, QUEEN_HIGH, ROYAL, deal


def chips(*amounts, min_bet=2):
    return [amount / (amount + 10 * min_bet) for amount in amounts]


def only(size, *places):
    return [float(place in places) for place in range(size)]


def assert_fields(game, seat, **expected):
    seen = fields(game, seat)
    for name, values in expected.items():
        assert seen[name].tolist() == pytest.approx(np.ravel(values).tolist(), abs=1e-4), name


def test_every_field_in_the_last_round():
    game = deal(POKER, ROYAL, "Kd 9h 9d 4c 2s", ACES, QUEEN_HIGH, then="Kc 7s 5c 6c", button=2,
                stacks=[100, 60, 40, 100], final_call="required")  # fmt: skip
    play(game, "fold, stand, discard 4c 2s, discard 3s", "bet 2, raise 6, call, raise 10, call, call")
    play(game, "stand, stand, discard 2h", "bet 8")
    hand = "Kd Kc 9h 9d 7s"
    strength, best = evaluate_hand(hand).strength, advise(hand)[0]
    lowest, highest = (evaluate_hand(cards).strength for cards in ("3s 3h 2s 2h 4d", "As Ah Ks Kh Qd"))
    expected = {
        "ranks": [11 / 12, 11 / 12, 7 / 12, 7 / 12, 5 / 12],
        "suits": [only(4, suit) for suit in (2, 3, 1, 2, 0)],
        "discards": only(52, DECK.index("4c"), DECK.index("2s")),
        "category": only(9, 2),
        "strength": strength / 7462,
        "strength_in_category": (strength - lowest) / (highest - lowest),
        "advised_discard": only(5, 4),
        "expected_value": best.value,
        "two_draws": 1,
        "final_call_required": 1,
        "match": 0,
        "min_bet": 2 / 12,
        "ante": chips(1),
        "blinds": [0, 0],
        "phase": only(4, 3),
        "position": 2 / 3,
        "rivals": 2 / 5,
        "yet_to_act": 1 / 5,
        "fewest_drawn": [1 / 6, 1 / 6],
        "pot": chips(42),
        "to_call": chips(8),
        "pot_odds": 8 / 50,
        "effective_stack": chips(49),
        "prices": chips(8, 16, 33, 0, 0, 49),
        "seated": only(6, 0, 1, 2, 3),
        "folded": only(6, 2),
        "button": only(6, 1),
        "stacks": chips(49, 29, 99, 81, 0, 0),
        "bets": [chips(10, 10, 0, 10, 0, 0), chips(0, 0, 0, 8, 0, 0)],
        "raises": [[1 / 2, 0, 0, 2 / 3, 0, 0], [0, 0, 0, 1 / 2, 0, 0]],
        "drawn": np.array([[3, 2, 0, 1, 0, 0], [1, 2, 0, 1, 0, 0]]) / 6,
    }
    assert list(expected) == list(fields(game))
    assert_fields(game, 1, **expected)


def test_blinds_and_the_single_draw_of_the_card_room_game():
    game = deal(DRAW, players=3, button=0, blinds=[5, 10], min_bet=10, episode="match")
    assert_fields(
        game, 0, two_draws=0, match=1, min_bet=0.5, blinds=chips(5, 10, min_bet=10), phase=only(4, 1), position=1,
        bets=chips(0, 5, 10, *[0] * 9, min_bet=10), raises=[0] * 12, fewest_drawn=[0, 0], yet_to_act=2 / 5,
    )  # fmt: skip
    assert_fields(game, 1, position=0, to_call=chips(5, min_bet=10), prices=[0] * 6)
    play(game, "call, call, check", 0b111)
    assert_fields(game, 2, phase=only(4, 2), drawn=np.array(only(12, 8)) * 4 / 6, fewest_drawn=[0, 4 / 6], to_call=0)


def test_nothing_is_owed_in_the_optional_round():
    game = deal(POKER, moves=["stand, stand, check, check, stand, stand, bet 30"])
    assert_fields(game, 1, to_call=0, pot_odds=0, pot=chips(32), prices=chips(0, 2, 16, 32, 64, 99))


def test_a_folded_hand_counts_as_discards():
    game = deal(POKER, ROYAL, ACES, QUADS, moves=["fold"])
    thrown = only(52, *map(DECK.index, ROYAL.split()))
    assert_fields(game, 0, ranks=[0] * 5, category=[0] * 9, discards=thrown, folded=only(6, 0), rivals=2 / 5)


def test_without_advice_only_the_advice_is_zero():
    advised, plain = (fields(deal(POKER, ACES, advice=advice)) for advice in (True, False))
    different = [name for name in advised if not np.array_equal(advised[name], plain[name])]
    assert different == ["advised_discard", "expected_value"]
    assert not any(plain[name].any() for name in different)


@pytest.mark.parametrize(
    ("one", "other"), [(["stand, stand, bet 4"], ["stand, stand, bet 40"]), ([0b10000], [0b11100])]
)
def test_an_opponents_bets_and_draws_show(one, other):
    first, second = (deal(POKER, moves=moves).observation(1) for moves in (one, other))
    assert not np.array_equal(first, second)


@pytest.mark.parametrize("stack", [1, 100, MAX_CHIPS])
def test_the_observation_stays_in_its_space_when_one_player_holds_every_chip(stack):
    space = gym.make(POKER).observation_space
    game = deal(DRAW, ROYAL, players=6, stacks=stack, blinds=None, min_bet=1, episode="match")
    for move in ["all-in"] * 6 + ["stand"] * 6:
        game.play(move)
        assert all(space.contains(game.observation(seat)) for seat in range(6))
    assert game.done and game.returns[0] == 5 * stack
