"""`card_envs.solve` and its command. Most tables are short or fixed-limit, since those are solved in a moment."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import card_envs
from card_envs import solve
from card_envs.agents._solver import forget_solutions
from tests.commands import command, refusal
from train.presolve import TABLES

BEST, MIDDLE, WORST = "As Ks Qs Js Ts", "9s 9d 7h 4c 2s", "7s 5d 4h 3c 2s"


def assert_sound(spot):
    assert spot.strategy.shape == spot.values.shape == (len(spot.classes), len(spot.moves))
    assert spot.ranges.sum(axis=1) == pytest.approx([int(seat in spot.in_hand) for seat in range(len(spot.ranges))])
    if spot.seat is not None:
        assert (spot.strategy >= 0).all() and np.allclose(spot.strategy.sum(axis=1), 1)
        assert np.isfinite(spot.values[spot.ranges[spot.seat] > 0]).all() == np.isfinite(spot.value) == spot.solved
    assert max(map(len, str(spot).splitlines())) <= 80
    json.dumps(spot.as_dict(), allow_nan=False)


def test_a_last_round_has_its_known_solution():
    table = {"ante": 50, "blinds": None, "stacks": 150, "min_bet": 2}
    line = "check, check, stand, stand"
    names = solve("draw", line, **table)
    best, middle, worst = (names.classes[names.class_of(hand)] for hand in (BEST, MIDDLE, WORST))
    spot = solve("draw", line, **table, ranges=[{middle: 1}, {best: 1, worst: 1}], sizes=["all-in"], accuracy=0.01)
    assert (spot.seat, spot.pot, spot.moves) == (1, 100, ["check", "all-in"]) and spot.exploitability <= 0.01
    assert spot.for_hand(BEST)["all-in"] == pytest.approx(1, abs=0.01)
    assert spot.for_hand(WORST)["all-in"] == pytest.approx(0.5, abs=0.01)
    assert spot.after("all-in").for_hand(MIDDLE)["call"] == pytest.approx(0.5, abs=0.01)
    assert spot.value == pytest.approx(75 - 50, abs=0.05)


def test_the_ranges_follow_from_the_strategy_and_the_values_from_the_stakes():
    spot = solve("draw", stacks=12, accuracy=0.002)
    assert (
        spot.exploitability <= 0.003
        and not spot.off_path
        and spot.values[:, spot.moves.index("fold")] == pytest.approx(-1)
    )
    raising = spot.ranges[0] * spot.strategy[:, spot.moves.index("raise 4")]
    later = spot.after("raise 4")
    assert later.ranges[0] == pytest.approx(raising / raising.sum(), abs=1e-6)
    assert later.ranges[1] == pytest.approx(spot.ranges[1]) and later.line == ["raise 4"]
    assert spot.value == pytest.approx(spot.ranges[0] @ spot.values.max(axis=1), abs=0.01)


@pytest.mark.parametrize(
    "line", ["raise 5", "call, check, discard 5, discard 5, bet 7", "raise 4, call, stand, stand, bet 3"]
)
def test_a_move_off_the_path_leaves_the_range_and_gets_a_sound_answer(line):
    *earlier, last = line.split(", ")
    before = solve("draw", earlier, stacks=14)
    spot = before.after(last)
    assert spot.off_path and spot.ranges == pytest.approx(before.ranges, abs=1e-6)
    assert_sound(spot)
    assert spot.for_hand(BEST)["fold"] == 0


@settings(max_examples=25)
@given(st.data())
def test_any_legal_line_at_any_table_has_a_legal_strategy(data):
    players = data.draw(st.sampled_from([2, 2, 3]))
    options = {
        "players": players,
        "stacks": data.draw(st.lists(st.integers(1, 9), min_size=players, max_size=players)),
        "ante": data.draw(st.integers(0, 1)),
        "limit": data.draw(st.sampled_from(["none", "pot", "fixed"])),
        "final_call": data.draw(st.sampled_from(["optional", "required"])),
    }
    game = card_envs.new_game(
        data.draw(st.sampled_from(["draw", "draw", "poker"])), data.draw(st.integers(0, 9)), **options
    )
    while not game.done:
        assert_sound(spot := solve(game))
        strategy = spot.for_hand(spot._abstraction.cards_of(game))
        assert spot.seat == game.seat and sum(strategy.values()) == pytest.approx(1)
        for move in strategy:
            game.read(move)
        game.play(data.draw(st.sampled_from(game.legal_actions()[::-1])))
    assert_sound(end := solve(game))
    assert end.seat is None and end.moves == []


def test_an_answer_does_not_depend_on_what_was_asked_before_or_on_the_button():
    line = ["raise 5", "call", "discard 3", "discard 1", "check"]
    solve("draw", "call, raise 6", stacks=[11, 15]).as_dict()
    first = solve("draw", line, stacks=[11, 15]).strategy
    forget_solutions()
    turned = solve(card_envs.new_game("draw", 5, players=2, stacks=[15, 11], setup={"button": 1}), line)
    assert turned.seat == 1 and np.array_equal(turned.strategy, first)


def test_with_three_in_the_hand_it_is_trained_and_a_fold_leaves_its_chips_in_the_pot():
    crowded = solve("draw", "raise 4", players=3, stacks=10)
    assert not crowded.solved and crowded.exploitability is None and np.isnan(crowded.values).all()
    game = card_envs.new_game("draw", 0, players=3, stacks=10, setup={"button": 0, "deck": f"2c 3c 4d 7d 8d {MIDDLE}"})
    game.play("raise 4")
    trained = card_envs.make_agent("trained", game).probabilities(game.observation(), game.action_mask())
    assert crowded.for_hand(MIDDLE)["fold"] == pytest.approx(trained[32], abs=0.02)
    spot = crowded.after("fold")
    assert spot.solved and spot.pot == 7 and not spot.ranges[1].any()
    assert spot.ranges[0] @ spot.categories > spot.ranges[2] @ spot.categories and spot.exploitability < 0.03


def test_against_a_caller_it_never_bluffs_and_stays_the_responder():
    spot = solve("draw", "call, check, discard 3, discard 3", stacks=10, against="caller")
    assert spot.for_hand(WORST)["check"] == 1 and spot.for_hand(BEST)["all-in"] == 1
    assert spot.value_of(BEST, "all-in") == pytest.approx(10, abs=0.05)
    assert spot.value_of(BEST, "bet 3") == pytest.approx(5, abs=0.05)
    reply = spot.after("all-in")
    assert reply.for_hand(WORST) == {"call": 1} and reply.ranges[1, reply.class_of(WORST)] == 0
    assert_sound(spot)


def test_a_players_own_discard_is_valued_with_the_real_cards():
    spot, hand = solve("draw", "all-in, call", stacks=10), "9s 8d 7h 6c 5s"
    assert spot.value_of(hand, "stand") > 9 and spot.value_of(hand, "discard 7h") < -5
    pair = spot.value_of(MIDDLE, "discard 7h 4c 2s")
    assert pair == pytest.approx(spot.values[spot.class_of(MIDDLE), spot.moves.index("discard 3")], abs=0.3)
    assert spot.value_of(MIDDLE, "discard 9s 9d 2s") < pair - 2


@pytest.mark.parametrize(
    ("line", "arguments", "cause"),
    [
        ("raise 3", {}, r"'raise 3' is illegal at the start.*smallest raise is to 4.*Legal here: fold, call"),
        ("raise 6, stand", {}, r"'stand' is illegal after 'raise 6'.*Legal here: fold, call"),
        ("call, check, discard 6", {}, r"only 5 cards.*discard N"),
        ("fold, check", {}, "the hand is over"),
        ([3], {}, "a move must be text"),
        ("", {"sizes": [-1]}, "sizes"),
        ("", {"sizes": range(9)}, "sizes"),
        ("", {"accuracy": float("nan")}, "accuracy"),
        ("", {"ranges": [[1], [1]]}, "89 weights"),
        ("", {"ranges": 3}, "a row for each seat"),
        ("", {"ranges": [{"AA": 1}, {"aces": 1}]}, "unknown class 'aces'"),
        ("", {"ranges": [{"AA": 1}, {}]}, "seat 1 is empty"),
        ("", {"players": 3, "against": "caller"}, "two players in the hand"),
        ("", {"stacks": "random"}, "random stacks"),
        ("", {"against": lambda observations, masks: 0}, "neither `probabilities` nor `strategy`"),
    ],
)
def test_a_wrong_request_names_its_cause(line, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        solve("draw", line, **arguments)


def test_a_line_is_read_as_people_write_it():
    written = solve("draw", " Raise to 4 ,CALL, discard As Kd 2c,Draw 1,", stacks=10)
    assert written.line == ["raise 4", "call", "discard 3", "discard 1"]
    assert solve("draw", "raise 10", stacks=10).line == ["all-in"]


def test_the_command_prints_draws_and_tells_a_hand(tmp_path):
    words = "solve", "draw", "raise 4", "-o", "stacks=10", "--hand", MIDDLE
    spot, printed = solve("draw", "raise 4", stacks=10), command(*words, "--chart", tmp_path / "chart.png").out
    assert printed.startswith(str(spot)) and "class '99'" in printed and Image.open(tmp_path / "chart.png").width > 500
    data = json.loads(command(*words, "--json").out)
    assert data["strategy"] == spot.strategy.tolist() and data["hand"]["strategy"] == spot.for_hand(MIDDLE)
    assert "Legal here" in refusal("solve", "draw", "raise 3") and "only poker" in refusal("solve", "set")


@pytest.mark.parametrize(("game", "options"), [table[:2] for table in TABLES])
def test_a_shipped_solution_fits_todays_classes(game, options):
    """If this fails, run python -m train.presolve."""
    spot = solve(game, **options)
    assert spot._abstraction.shipped(spot._position) and spot.exploitability < 0.05
    assert spot._abstraction.shipped(spot._position).ranges[0] == pytest.approx(spot._abstraction.model.dealt)


def test_values_after_a_bet_that_the_solution_hardly_makes_agree_with_the_strategy():
    game = card_envs.new_game("draw", 187)
    for move in ("call", "fold", "fold", "check", "discard 5h 3c 2h", "discard 7h", "bet 5"):
        game.play(move)
    spot, hand = solve(game), "Qs Qh Qd Tc 3s"
    chances = spot.for_hand(hand)
    values = [spot.value_of(hand, move) for move in chances]
    assert chances["fold"] < 0.05 and np.dot([*chances.values()], values) > max(values) - 0.05 > spot.value_of(
        hand, "fold"
    )


def test_the_deepest_stacks_are_played_sensibly():
    spot = solve("draw", stacks=10**8)
    assert spot.for_hand("As Ad 9c 5c 2d")["fold"] == 0 and abs(spot.value) < 0.5 and spot.exploitability < 0.1
    shoved = spot.after("all-in")
    assert shoved.pot == 10**8 + 2 and shoved.for_hand("As Ad 9c 5c 2d")["fold"] == shoved.for_hand(BEST)["call"] == 1
