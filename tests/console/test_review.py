"""`card-envs review`."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from card_envs import make_agent, new_game
from card_envs._console.review import chart
from card_envs._display.look import Look
from card_envs._util.limits import MAX_REVIEWED
from card_envs.game import steps_of
from card_envs.records.lines import RECORD, Appender
from card_envs.records.writing import Recorder
from tests.commands import command
from tests.console import calibration
from tests.poker.spots import JUNK, NINES
from tests.strategies import WITH_FIXTURES


def record(name, moves, setup=None, then=None, seed=0, path="r", **options):
    """A deal of `moves`, finished by the agent `then`."""
    game = new_game(name, seed, setup=setup, **options)
    recorder, agent = Recorder({"names": list("ABCDEF"[: game.players])}), then and make_agent(then, game, 0)
    recorder.next_setup, moves = setup or {}, list(moves)
    recorder.dealt(game)
    while not game.done:
        for step in steps_of(game, moves.pop(0) if moves else agent(game.observation(), game.action_mask())):
            recorder.moved(*step)
        game = step.after
    recorder.save(Appender(path, RECORD))


def reviewed(*arguments, path="r"):
    result = command("review", path, "--json", *arguments)
    assert (result.status, result.err) == (0, "")
    return json.loads(result.out)


def test_folding_three_of_a_kind_is_the_first_mistake():
    for seed in range(4):
        record("draw", [], then="trained", seed=seed, players=2)
    record(
        "draw",
        ["raise 6", "call", "discard 3s 5d 7c", "discard 4c 2d", "bet 6", "fold"],
        {"button": 0, "deck": f"{NINES} Ks Kh 3s 5d 7c 2h 6c Jd Qc 8s"},
        players=2,
    )
    found = reviewed()
    first = found["decisions"][0]
    assert (first["deal"], first["move"], first["played"], first["mistake"]) == (5, 6, "fold", True)
    assert first["best"] != "fold"
    assert 8 < first["loss"] < 60
    assert found["statistics"]["hands"] == found["statistics"]["deals"] == 5
    assert reviewed("--last", 1)["statistics"]["totals"] == [-6]

    out = command("review", "r", "--ascii").out
    assert re.search(rf"(?m)^1  hand 5  Qc 9s 9h 9d 8s, pot 18, 6 to call +fold +{first['best']}", out)
    assert "Style, in shares of all hands: plays" in out
    assert out.isascii()


def test_the_cards_that_came_make_no_difference():
    for path, theirs in (("won", JUNK), ("lost", "As Ah Ad Ac Kc")):
        record(
            "draw",
            ["all-in", "call", "stand", "stand"],
            {"button": 0, "deck": f"{NINES} {theirs}"},
            path=path,
            players=2,
            seed=len(path),
        )
    won, lost = reviewed(path="won"), reviewed(path="lost")
    assert won["decisions"] == lost["decisions"]
    assert (won["statistics"]["totals"], lost["statistics"]["totals"]) == ([100], [-100])


def test_trained_makes_few_mistakes_and_a_random_player_many():
    sound, wild = (calibration.reviewed("draw", spec, 25).statistics for spec in ("trained", "random"))
    assert sound["mistakes"] < 0.15 * sound["decisions"]
    assert wild["mistakes"] > 0.3 * wild["decisions"]


def test_27_points_and_set_are_compared_with_the_expert():
    record("27", ["draw"] * 12, {"order": [0, 1], "deck": "K A K A 2 2 3 5 9 6 4 4"}, max_games=1)
    first, *rest = reviewed()["decisions"]
    assert (first["move"], first["played"], first["best"], first["mistake"]) == (11, "draw", "discard K", True)
    assert first["loss"] > 0.9
    assert [decision["loss"] for decision in rest] == [0] * 5

    record("set", ["claim 1ec 1es 1ft"], {"deck": "1ec 1es 1ft 1et"}, then="expert")
    first, *rest = reviewed()["decisions"]
    assert (first["played"], first["mistake"]) == ("claim 1 2 3", True)
    assert first["loss"] == pytest.approx(0.1)
    assert not any(decision["mistake"] for decision in rest)
    assert "another game or player: 1 of 2 deals" in command("review", "r").out


def test_what_cannot_be_reviewed_is_refused(tmp_path, monkeypatch):
    (tmp_path / "r").write_text("")
    assert "no finished deal" in command("review", "r").err
    record("draw", ["fold"], players=2)
    assert "the seat must be" in command("review", "r", "--seat", 2).err
    line = (tmp_path / "r").read_text()
    (tmp_path / "r").write_text(line * (MAX_REVIEWED + 1))
    assert "at most 2,000 deals, and r has more; add --last N" in command("review", "r").err
    with monkeypatch.context() as patch:
        patch.setattr("card_envs._play.review.MAX_REVIEWED_MOVES", 2)
        (tmp_path / "r").write_text(line * 3)
        assert "at most 2 moves" in command("review", "r").err
    (tmp_path / "r").write_text(line + line[:50])
    result = command("review", "r")
    assert "in 1 hand" in result.out
    assert (result.status, result.err) == (1, "error: r, line 2: the line is cut off\n")


@settings(max_examples=12, suppress_health_check=WITH_FIXTURES)
@given(
    name=st.sampled_from(["poker", "draw"]),
    seed=st.integers(0, 99),
    players=st.integers(2, 6),
    stacks=st.sampled_from([1, 3, "random", 100_000_000]),
    limit=st.sampled_from(["none", "pot", "fixed"]),
    advice=st.booleans(),
)
def test_any_table_can_be_reviewed(tmp_path, name, seed, players, stacks, limit, advice):
    (tmp_path / "r").unlink(missing_ok=True)
    record(name, [], then="random", seed=seed, players=players, stacks=stacks, limit=limit, advice=advice)
    for decision in reviewed("--seat", 1)["decisions"]:
        assert (decision["loss"] > 0) == (decision["best"] != decision["played"])


def test_the_chart_rises_from_the_lowest_total():
    lines = [line.plain for line in chart(Look(width=10), [-10, 0, 10, 21])]
    assert lines == ["+21 │   █", "    │  ▅█", "    │ ▃██", "-10 │▁███"]
