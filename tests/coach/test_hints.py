"""Hints."""

import re

import numpy as np
import pytest

from card_envs import make_agent, new_game
from card_envs._console.turn import hints
from card_envs.games.poker import advise
from card_envs.games.poker.ranges import belief
from tests.coach import calibration
from tests.coach.shared import SHORT
from tests.commands import command
from tests.console.shared import show_of
from tests.constants import CALL, DRAW, POKER
from tests.poker.spots import deal, places_of_cards


def test_the_hint_leaves_out_cards_that_were_thrown():
    game = deal(POKER, "As Ks Qs Js 9s", "3c 4c 5c 6c 8h", then="2d", moves=["discard 9s, stand, check, check"])
    best = hints(show_of(game), game, 0)()[3].plain.split()
    chances = advise("As Ks Qs Js 2d", dead="9s")[0].chances
    assert best[:5] == ["5", "A♠", "K♠", "Q♠", "J♠"]
    assert best[11] == f"{100 * chances['flush']:.1f}" == "15.2"  # 7 of 46


def test_simulations_reach_the_hint():
    assert "from 30 deals each" in command("play", "poker", "--simulations", "30", typed=["h"]).out
    assert "(exact)" in command("play", "poker", typed=["h"]).out


def test_hints_in_set_come_a_card_at_a_time():
    show = show_of(game := new_game("set", 0, setup={"deck": "1ec 1es 1ft 1et"}))
    hint = hints(show, game, 0)
    first, second, third = (hint()[0].plain for _ in range(3))
    one, two = re.search(r"Start with (\d) and (\d);", second).groups()
    assert re.search(rf"Start with [{one}{two}];", first)
    claim = re.search(r"move: claim (\d \d \d)", third)[1]
    assert {one, two} < set(claim.split())
    game.play(show.translate(game, claim))
    assert game.returns == [1]


def test_the_chance_follows_what_the_other_player_drew_and_bet():
    def chance(*moves):
        deck = "Ks Kh 9d 4c 2d 3s 3h 8c 6d 5h Qc 7c Jd Tc 7d 6s"
        return calibration.promised(deal(DRAW, deck, button=0, moves=["call, check", *moves], **SHORT))

    checked, bet = (chance("discard 8c 6d 5h", "discard 9d 4c 2d", move) for move in ("check", "bet 7"))
    assert checked > bet + 0.1


@pytest.mark.parametrize("name", ["poker", "draw"])
def test_a_hint_uses_only_what_the_seat_knows(name):
    game = new_game(name, 0, players=6, stacks="random", episode="tournament")
    caller, judged = make_agent("caller", game), 0
    for _ in range(26):
        if game.action_mask()[CALL]:
            deals = [
                belief.possible_deals(each, belief.rival_ranges(each, caller), 9, 0)
                for each in (game, game.resample(game.seat, 1))
            ]
            for field in ("hands", "muck"):
                assert np.array_equal(deals[0][field], deals[1][field])
            for state in deals[0]:
                assert sorted(places_of_cards(state)) == list(range(52))
                assert state.hands[game.seat] == game.state.hands[game.seat]
            judged += 1
        game.play(CALL if game.action_mask()[CALL] else 31)  # so many draws that the discards are shuffled back
    assert judged > 9
