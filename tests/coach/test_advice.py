"""What the coach says in spots whose answer is known."""

import re

import pytest

from card_envs import new_game
from card_envs._play.coach import hint
from card_envs.games.poker.show.coach import PokerCoach
from tests.coach.shared import SHORT, judged, worth
from tests.commands import command
from tests.constants import DRAW, FOLD, POKER
from tests.playing import play
from tests.poker.spots import JUNK, NINES, deal

FLUSH, STRAIGHT = "Kh Jh 8h 5h 3h", "9c 8d 7s 6c 5d"


def why(advice):
    return " ".join(advice["why"])


def at_table(hand, players, *moves, **options):
    """Seat 0 has the button."""
    return deal(DRAW, hand, button=0, players=players, moves=moves, **options)


def test_a_raise_with_three_eights_is_no_mistake():
    game = at_table("8h 8d 8s Kc 3h", 4, "fold")
    advice = hint(game)
    usual = [option["move"] for option in advice["options"] if option["chance"] >= 0.1]
    assert (advice["reference"], advice["best"] in usual) == ("trained", True)
    assert [move for move in [*usual, "raise 7"] if judged(game, move)["mistake"]] == []
    assert judged(game, "fold")["best"] == advice["best"]


def test_a_call_that_comes_back_whole_is_advised():
    table = ["--players", 2, "-o", "blinds=10/20", "-o", "stacks=1980,5", "-o", "min_bet=auto", "--seed", 2]
    words = command("play", "draw", *table, typed=["h"]).words
    assert "The solver's move: call." in words
    assert "A call costs nothing" in words


@pytest.mark.parametrize("rival", ["easy Station", "caller"])
def test_against_a_player_who_calls_the_hint_says_not_to_bluff(rival):
    moves = ["call, check, discard Qd 7s 3c, discard 6d 4h 2c, check"]
    game = deal(DRAW, JUNK, "As Ad Qd 7s 3c", then="Kc 9h 5s 2d 3d 5c", button=0, moves=moves, **SHORT)
    advice = hint(game, ["human", rival])
    assert any(option["move"] != "check" and option["chance"] > 0.1 for option in advice["options"]), "it bluffs"
    table = advice["table"]
    assert (table["best"], table["differs"]) == ("check", True)
    assert table["words"].startswith(f"Against {rival.split()[-1]}")
    assert hint(game, ["human", "trained"])["table"] is hint(game, ["human", "human"])["table"] is None


def test_at_a_full_table_the_seated_agents_play_the_choices_out():
    table = hint(at_table("As Ah Ad Ac 2c", 4, "call"), ["human", "caller", "caller", "caller"])["table"]
    assert (table["best"], table["differs"]) == ("all-in", True)
    assert worth(table)["all-in"] == pytest.approx(300, abs=3)


def test_the_price_goes_by_what_the_others_are_likely_to_do():
    game = deal(DRAW, JUNK, players=4, button=1)
    pot, needed = map(
        int, re.search(r"pot of about (\d+) with those likely to stay, needs (\d+)%", why(hint(game))).groups()
    )
    assert 5 <= pot < 8, "it would be 8 if all called"
    assert needed == pytest.approx(200 / pot, abs=4)


@pytest.mark.parametrize(("hand", "bet", "best"), [("As Ah Ad Ac 2c", 98, "call"), (JUNK, 98, "fold")])
def test_the_reasons_lead_to_the_advice(hand, bet, best):
    advice = hint(at_table(hand, 2, "raise 4, all-in"))
    wins, needed = map(int, re.search(r"win (\d+)% of showdowns.* pot of 200 needs (\d+)%", why(advice)).groups())
    assert (advice["best"], needed, wins > needed) == (best, 48, best == "call")
    (rival,) = advice["rivals"]
    assert (rival["seat"], sum(rival["holds"].values())) == (1, pytest.approx(1))


def test_a_fold_that_the_price_speaks_against_is_not_advised(monkeypatch):
    monkeypatch.setattr(PokerCoach, "usual_plays", lambda coach, game: [([FOLD], 1.0)])
    game = at_table("As Ah Ad Ac 2c", 3)
    assert hint(game)["best"] == "call"
    assert not judged(game, "call")["mistake"]
    assert "The reference folds even so, at a loss." in why(judged(game, "fold"))


def test_a_bet_is_called_value_or_a_bluff():
    line = "call, check, discard 3s 3h 2s, stand, check"
    strong, weak = (deal(DRAW, hand, "Qs Qd 3s 3h 2s", button=0, moves=[line], **SHORT) for hand in (STRAIGHT, JUNK))
    assert "is for value" in why(judged(strong, "bet 4"))
    assert "is a bluff" in why(judged(weak, "bet 4"))


@pytest.mark.parametrize("players", [2, 3])
def test_against_a_pat_hand_a_flush_draw_beats_a_small_pair(players):
    line = ["raise 6", *["call"] * (players - 1), *["stand"] * (players - 1)]
    advice = hint(at_table("5s 5d 8s Ks 2s", players, *line))
    assert advice["best"] == "discard 5d"
    assert "flush 19%" in advice["options"][0]["note"]
    assert worth(advice)["discard 5d"] > worth(advice)["discard Ks 8s 2s"]


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize(
    ("hand", "line", "blunder", "fault"),
    [
        (FLUSH, "", "fold", "folding too much"),
        (JUNK, "call, all-in", "call", "calling too much"),
        (STRAIGHT, "call", "discard 9c 8d", "keeping the wrong cards"),
    ],
)
def test_blunders_are_marked(players, hand, line, blunder, fault):
    game, moves = at_table(hand, players, *["call"] * (players > 2), stacks=20), line.split(", ") if line else []
    play(game, *moves)
    while game.seat:
        game.play(0b11100 if game.action_mask()[0] else "call")
    found = judged(game, blunder)
    assert (found["mistake"], found["grade"], found["fault"]) == (True, "mistake", fault)
    assert found["reference"] == ("solver" if players == 2 else "trained")
    assert found["loss"] == pytest.approx(worth(found)[found["best"]] - worth(found)[blunder])


def test_raises_that_nobody_can_match_are_one_move():
    game = at_table(NINES, 2, stacks=[100, 5])
    chances = {judged(game, move)["chance"] for move in ("raise 6", "raise 10", "all-in")}
    assert len(chances) == 1
    assert [option["move"] for option in judged(game, "raise 10")["options"]].count("raise 10") == 1


def test_a_bet_that_nobody_has_to_call_is_a_mistake():
    game = deal(POKER, JUNK, moves=["stand, stand, check, check, stand, stand"], **SHORT)
    found = judged(game, "bet 5")
    assert (found["mistake"], found["best"], "money given away" in why(found)) == (True, "check", True)


def test_in_set_another_valid_set_is_compared_in_words():
    game = new_game("set", 0, setup={"deck": "1ec 1es 1et 1fc 1sc 2ec 3ec 2fs 3st"})
    advice = hint(game)
    assert judged(game, advice["options"][0]["play"])["grade"] == "best"
    others = [
        claim
        for claim in ("1ec 1es 1et", "1ec 1fc 1sc")
        if set(claim.split()) - set(advice["options"][0]["play"].split())
    ]
    found = judged(game, f"claim {others[0]}")
    assert why(found).startswith("Both are SETs")
    assert advice["best"].removeprefix("claim ") in why(found)
    assert "The fill fails: empty, empty, full." in why(judged(game, "claim 1ec 1es 1fc"))
    assert judged(game, "deal")["fault"] == "overlooking a SET"


@pytest.mark.parametrize(
    ("cards", "words"),
    [
        ("K K Q Q", "27 is out of reach"),
        ("K K Q A", "draw five times"),
        ("A A 2 2 3", "27 is out of reach"),
        ("A A 2 3 K", "You need the 7: "),
        ("A 2 Q Q 3", "Discard the 3"),
    ],
)
def test_in_27_points_the_hint_knows_what_is_in_reach(cards, words):
    deck = [card for pair in zip(cards.split(), ["8", "8", "9", "9", "10"], strict=False) for card in pair]
    game = play(new_game("27", 0, setup={"order": [0, 1], "deck": deck}), *["draw"] * len(deck))
    assert words in why(hint(game))


def test_kuhn_is_judged_by_the_solver():
    game = play(new_game("kuhn", 0, setup={"first": 1, "deck": "K J"}), "bet")
    found = judged(game, "fold")
    assert (found["reference"], found["best"], found["mistake"]) == ("solver", "call", True)
    assert found["loss"] == pytest.approx(3)
