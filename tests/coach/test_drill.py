"""`card-envs drill`."""

import re

import pytest

from card_envs._play.coach import hint
from card_envs._play.drill import Drill
from card_envs._play.judge import judge_of
from tests.coach.shared import SHORT, judged, record
from tests.commands import command, refusal
from tests.console.terminal import Terminal

TABLE = ["-o", "stacks=12", "-o", "players=2"]


@pytest.mark.parametrize("name", ["draw", "poker", "kuhn", "set", "27"])
def test_following_the_hints_scores_full_marks(name):
    drill = Drill(name, SHORT if name in ("draw", "poker") else {}, count=3, seed=1)
    while question := drill.question():
        assert drill.question() is question
        assert drill.answer(hint(question.game)["options"][0]["play"])["grade"] in ("best", "good")
    assert drill.score["words"] == "Score: 3 of 3 right."
    with pytest.raises(ValueError, match="the drill is over"):
        drill.answer("fold")


def test_each_question_is_worth_a_thought_and_graded_as_a_review_would():
    drill, kinds, lost = Drill("draw", SHORT, count=14, seed=1), set(), 0
    while question := drill.question():
        game = question.game
        assert not judge_of(game).coach.is_routine(game)
        with pytest.raises(ValueError, match="not a move"):
            drill.answer("dance")
        worst = min(hint(game)["options"], key=lambda option: (option["chance"] >= 0.1, option["value"]))["play"]
        found = drill.answer(worst)
        assert found == judged(game, worst)
        kinds, lost = kinds | {found["kind"]}, lost + found["loss"]
    assert len(kinds) >= 3
    assert (drill.score["right"], drill.score["lost"]) == (0, pytest.approx(lost))


def test_a_drill_starts_with_the_players_own_mistakes():
    record("draw", ["fold"], {"button": 0, "deck": "As Ah Ad Ac 2c"}, players=2, **SHORT)
    arguments = "drill", "draw", "--from", "r", "--count", 2, "--seed", 1, "--ascii", *TABLE
    result = command(*arguments, typed=["h", "k", "f"])
    first, second = result.words.split("Mistake: fold. Better: ")
    assert "As Ah Ad Ac 2c" in first and "Question 1 of 2, from your mistakes" in first
    assert "A drill gives no hints" in first and "You can't check" in first
    assert re.search(r"Question 2 of 2 > Score: 0 of 1 right\. 1 mistake cost about [\d.]+ chips\.$", second)
    assert command(*arguments, typed=["h", "k", "f"]) == result


def test_what_cannot_be_drilled_is_refused():
    record("27", [], then="expert", max_games=1)
    assert "those deals are of 27, not of draw" in refusal("drill", "draw", "--from", "r")
    assert "--count must be" in refusal("drill", "draw", "--count", 0)
    assert "missing" in refusal("drill", "draw", "--from", "missing")


def test_a_drill_on_a_terminal(tmp_path):
    terminal = Terminal(tmp_path, "drill", "kuhn", "--count", 1, "--seed", 1)
    assert "Question 1 of 1" in terminal.prompt
    terminal.type("c")
    assert "solver plays" in terminal.text
    terminal.type("")
    assert terminal.status == 0
    assert "of 1 right" in terminal.latest
