"""Hints in a betting round, and `card-envs review`."""

import json
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from card_envs import games, make_agent, new_game
from card_envs._ui.console.review import chart
from card_envs._ui.console.turn import hints
from card_envs._ui.display.look import Look
from card_envs._ui.story import presentation_of
from card_envs._util.limits import MAX_REVIEWED
from card_envs.game import steps_of
from card_envs.games.poker.ranges import belief
from card_envs.records.lines import RECORD, Appender
from card_envs.records.writing import Recorder
from tests.console import calibration
from tests.console.terminal import piped

TRIPS, JUNK = "9s 9h 9d 4c 2d", "Js 8h 6d 4h 2c"


def played(name, moves, seed=0, **options):
    game = new_game(name, seed, **options)
    for move in moves:
        game.play(move)
    return game


def heads_up(deck, *moves, **options):
    return played("draw", moves, players=2, setup={"button": 0, "deck": deck}, **options)


def hint(game):
    show = presentation_of(game.env_id)(game.ruleset, "ABCDEF"[: game.players], Look())
    return " ".join(line.plain for line in hints(show, game, 0)())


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
    result = piped("review", path, "--json", *arguments)
    assert (result.status, result.err) == (0, "")
    return json.loads(result.out)


def test_the_chance_follows_what_the_other_player_drew_and_bet():
    def chance(*moves):
        game = heads_up("Ks Kh 9d 4c 2d 3s 3h 8c 6d 5h Qc 7c Jd Tc 7d 6s", "call", "check", *moves)
        return belief.chance_of_best_hand(game, make_agent("trained:1", game), 0)

    checked, bet = (chance("discard 8c 6d 5h", "discard 9d 4c 2d", move) for move in ("check", "bet 7"))
    assert checked > bet + 0.1
    assert checked > chance("discard 8c 6d 5h 3s 3h", "stand", "bet 4")


@pytest.mark.parametrize("name", ["poker", "draw"])
def test_a_hint_uses_only_what_the_seat_knows(name):
    game = played(name, [], players=6, stacks="random", episode="tournament")
    caller, judged = make_agent("caller", game), 0
    for _ in range(26):
        if game.action_mask()[33]:
            deals = [
                belief.possible_deals(each, belief.rival_ranges(each, caller), 9, 0)
                for each in (game, game.resample(game.seat, 1))
            ]
            for field in ("hands", "muck"):
                assert np.array_equal(deals[0][field], deals[1][field])
            for state in deals[0]:
                piles = [
                    *state.hands,
                    *state.muck,
                    *(1 << int(card) for card in state.deck[state.deck_top : state.deck_end]),
                ]
                assert sum(map(int, piles)) == 2**52 - 1, "each card is in one place"
                assert state.hands[game.seat] == game.state.hands[game.seat]
            judged += 1
        game.play(33 if game.action_mask()[33] else 31)  # so many cards are drawn that the discards are shuffled back
    assert judged > 9


@pytest.mark.parametrize(("hand", "bet", "verdict"), [(TRIPS, 2, "stay in"), (JUNK, 98, "fold")])
def test_the_advice_agrees_with_its_own_odds(hand, bet, verdict):
    words = hint(heads_up(hand, "call", "check", "stand", "stand", f"bet {bet}"))
    chance, needed = map(int, re.findall(r"(\d+)%", words)[:2])
    assert f"A call of {bet} for a pot of {4 + 2 * bet} needs {needed}%, so the odds say {verdict}." in words
    assert (chance >= needed) == (verdict == "stay in")
    assert sum(map(int, re.findall(r"(\d+)%", words.partition("trained here")[2]))) == pytest.approx(100, abs=3)


def test_the_chance_is_calibrated():
    """Coarsely; tests/console/calibration.py measures each tenth of the scale."""
    promised, real = calibration.promised_and_real("draw", "trained:1", 400, players=3)
    for rows in (promised < 0.4, promised >= 0.4):
        assert abs(promised[rows].mean() - real[rows].mean()) < 0.07


def test_folding_three_of_a_kind_is_the_first_mistake():
    for seed in range(4):
        record("draw", [], then="trained", seed=seed, players=2)
    record(
        "draw",
        ["raise 6", "call", "discard 3s 5d 7c", "discard 4c 2d", "bet 6", "fold"],
        {"button": 0, "deck": f"{TRIPS} Ks Kh 3s 5d 7c 2h 6c Jd Qc 8s"},
        players=2,
    )
    found = reviewed()
    first = found["decisions"][0]
    assert (first["deal"], first["move"], first["played"], first["mistake"]) == (5, 6, "fold", True)
    assert first["best"] != "fold"
    assert 8 < first["loss"] < 60
    assert found["statistics"]["hands"] == found["statistics"]["deals"] == 5
    assert reviewed("--last", 1)["statistics"]["totals"] == [-6]

    out = piped("review", "r", "--ascii").out
    assert re.search(rf"(?m)^1  hand 5  Qc 9s 9h 9d 8s, pot 18, 6 to call +fold +{first['best']}", out)
    assert "Style, in shares of all hands: plays" in out
    assert out.isascii()


def test_the_cards_that_came_make_no_difference():
    for path, theirs in (("won", JUNK), ("lost", "As Ah Ad Ac Kc")):
        record(
            "draw",
            ["all-in", "call", "stand", "stand"],
            {"button": 0, "deck": f"{TRIPS} {theirs}"},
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
    assert "another game or player: 1 of 2 deals" in piped("review", "r").out


def test_what_cannot_be_reviewed_is_refused(tmp_path, monkeypatch):
    (tmp_path / "r").write_text("")
    assert "no finished deal" in piped("review", "r").err
    record("draw", ["fold"], players=2)
    assert "--seat must be" in piped("review", "r", "--seat", 2).err
    line = (tmp_path / "r").read_text()
    (tmp_path / "r").write_text(line * (MAX_REVIEWED + 1))
    assert "at most 2,000 deals, and r has more; add --last N" in piped("review", "r").err
    with monkeypatch.context() as patch:
        patch.setattr("card_envs.records.review.MAX_REVIEWED_MOVES", 2)
        (tmp_path / "r").write_text(line * 3)
        assert "at most 2 moves" in piped("review", "r").err
    (tmp_path / "r").write_text(line + line[:50])
    result = piped("review", "r")
    assert "in 1 hand" in result.out
    assert (result.status, result.err) == (1, "error: r, line 2: the line is cut off\n")


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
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


def test_an_outside_game_is_played_and_reviewed_with_its_own_bot(monkeypatch):
    entry = games.Entry("ten", "CardEnvs/Ten-v0", "docs.examples.ten", "Ten")
    monkeypatch.setattr(games, "GAMES", [*games.GAMES, entry])
    assert piped("play", "ten", "--watch", "--level", "easy", "--seed", 1, "--record", "r").status == 0
    assert "played out by careful" in piped("review", "r").words
