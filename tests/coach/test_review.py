"""`card-envs review`."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from card_envs._console.review import chart
from card_envs._display.look import Look
from card_envs._util.limits import MAX_REVIEWED
from card_envs.records import review as records_review
from card_envs.records.reading import read_record
from tests.coach import calibration
from tests.coach.shared import SHORT, record, reviewed
from tests.commands import command, refusal
from tests.poker.spots import JUNK, NINES
from tests.strategies import WITH_FIXTURES


def test_folding_three_of_a_kind_is_the_first_mistake():
    for seed in range(4):
        record("draw", [], then="caller", seed=seed, players=2, limit="fixed")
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
            **SHORT,
        )
    won, lost = reviewed(path="won"), reviewed(path="lost")
    assert won["decisions"] == lost["decisions"]
    assert (won["statistics"]["totals"], lost["statistics"]["totals"]) == ([12], [-12])


@pytest.mark.parametrize(("options", "most"), [({"players": 2}, 0.02), ({"players": 4}, 0.05)])
def test_the_reference_makes_few_mistakes_and_a_random_player_many(options, most):
    sound, wild = (
        calibration.reviewed("draw", spec, 25, **SHORT, **options).statistics for spec in ("solver", "random")
    )
    assert sound["mistakes"] < most * sound["decisions"]
    assert wild["mistakes"] > 0.25 * wild["decisions"]


def test_the_json_keeps_its_keys_and_lists_the_options():
    record("draw", ["raise 5", "fold"], {"button": 0, "deck": NINES}, players=2, **SHORT)
    found = reviewed()
    (decision,) = found["decisions"]
    assert {"deal", "move", "played", "best", "loss", "standard_error", "mistake", "situation", "chance"} <= set(
        decision
    )
    assert all(list(option) == ["move", "chance", "value"] for option in decision["options"])
    assert {"raise 5", "fold", "call"} <= {option["move"] for option in decision["options"]}
    assert sum(option["chance"] for option in decision["options"]) == pytest.approx(1)
    assert (decision["reference"], found["statistics"]["skipped"]) == ("solver", [])


def test_against_the_seated_a_bluff_is_a_mistake():
    moves = ["call", "check", "discard Qd 7s 3c", "discard 6d 4h 2c", "check", "bet 4", "call"]
    setup = {"button": 0, "deck": f"{JUNK} As Ad Qd 7s 3c Kc 9h 5s 2d 3d 5c"}
    record("draw", moves, setup, agents=["human", "caller"], players=2, **SHORT)
    sound, seated = (
        {each["move"]: each for each in reviewed(*flags)["decisions"]} for flags in ([], ["--against", "seated"])
    )
    assert (sound[6]["mistake"], seated[6]["mistake"], seated[6]["best"]) == (False, True, "check")
    assert seated[6]["loss"] == pytest.approx(4, abs=0.6)
    unknown = reviewed("--seat", 1, "--against", "seated")
    assert unknown["decisions"] == reviewed("--seat", 1)["decisions"]
    assert "No opponent's habits are known" in unknown["notes"][0]
    assert "--against must be" in refusal("review", "r", "--against", "caller")


def test_losses_are_told_by_kind_with_the_main_leak_and_the_trend():
    strong = {"button": 0, "deck": "As Ah Ad Ac 2c"}
    record("draw", ["fold", "fold"], strong, players=2, episode="match", deals=2, **SHORT)
    record("draw", ["fold", "fold"], {"button": 0, "deck": JUNK}, players=2, episode="match", deals=2, seed=1, **SHORT)
    found = reviewed()
    facts, fold = found["statistics"], found["decisions"][0]
    rate = 100 * fold["loss"] / 2 / 4  # in big blinds, over four hands
    assert facts["by_kind"] == [{"kind": "opening", "decisions": 2, "mistakes": 1, "rate": pytest.approx(rate)}]
    assert (facts["leak"]["fault"], facts["rate_unit"]) == ("folding too much", "big blinds per 100 hands")
    assert [(part["first"], part["rate"]) for part in facts["trend"]] == [(1, pytest.approx(2 * rate)), (3, 0)]
    words = command("review", "r").words
    assert "Main leak: folding too much (opening), 1 time" in words
    assert re.search(r"Trend of losses.*: [\d.]+, 0 big blinds per 100 hands", words)
    assert reviewed("--last", 2)["statistics"]["trend"] == []


def test_the_released_functions_still_review():
    record("draw", ["fold"], {"button": 0, "deck": NINES}, players=2, **SHORT)
    result = records_review.review(*records_review.deals_of(list(read_record("r")), 0))
    deal, move, played, _, loss, _, mistake, _ = result.decisions[0]
    assert (deal, move, played, mistake, result.statistics["cost"]) == (1, 1, "fold", True, loss)
    assert [found and found["played"] for _, found in result.steps(1)] == ["fold"]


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
    assert reviewed()["statistics"]["skipped"] == [{"deal": 1, "cause": "it is of another game or player"}]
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


@settings(max_examples=8, suppress_health_check=WITH_FIXTURES)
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
