"""`play --resume`."""

import json
import re
import shutil
import sys
from contextlib import closing

import pytest

from card_envs._play.keeper import Keeper, match_key
from card_envs.agents import PRETRAINED
from tests.commands import command
from tests.console.shared import lines_of, recorded, replayed

FOLDS = ["f", "f"]


def play(arguments, typed=FOLDS, game="poker"):
    return command("play", game, "--no-rules", "--record", "r", *arguments.split(), typed=typed)


@pytest.mark.parametrize(
    ("first", "again", "agents"),
    [
        ("--opponents caller,trained -o stacks=30", "", None),
        ("--opponents caller --seed 4 -o ante=2", "--opponents caller --seed 4 -o ante=2", None),
        ("--simulations 20 --players 2 --names Zoë", "", ["human", "advisor:20"]),
        ("--level easy --players 3", "--level easy", ["human", "easy Station", "easy Rock"]),
        ("--opponents caller,trained:1", "", ["human", "caller", "trained:1"]),
        ("--opponents caller,caller.safetensors", "--opponents caller.safetensors", ["human", "caller", ""]),
        ("--opponents caller,mine.safetensors", "--opponents caller,mine.safetensors", None),
    ],
)
def test_a_match_goes_on_with_its_options_and_opponents(tmp_path, first, again, agents):
    for name in ("caller", "mine"):
        (tmp_path / f"{name}.safetensors").write_bytes((PRETRAINED / "poker.safetensors").read_bytes())
    play(f"{first} -o max_hands=4 -o limit=fixed")
    with (tmp_path / "r").open("a") as file:
        file.write('{"format": "card-envs rec')  # a crash
    result = play(f"{again} --resume")
    assert (result.status, result.err) == (0, "")
    assert "in 4 hands" in result.out
    deals = replayed("r")["deals"]
    assert [deal["deal"] for deal in deals] == [1, 2, 3, 4]
    assert all((deal["names"], deal.get("agents")) == (deals[0]["names"], agents) for deal in deals)
    assert "its last match is finished" in play("--resume").err


@pytest.mark.parametrize(
    ("game", "again", "cause"),
    [
        ("draw", "", "no finished deal of draw"),
        ("poker", "-o stacks=5", "played with stacks=100"),
        ("poker", "-o limit=pot", "played with limit=none"),
        ("poker", "--opponents advisor", "played by 'You' and 'caller'"),
        ("poker", "--names Other", "played by"),
        ("poker", "--players 3", "played by"),
        ("poker", "--watch", "played by"),
    ],
)
def test_a_match_cannot_be_changed(tmp_path, game, again, cause):
    play("--opponents caller --players 2")
    result = play(f"{again} --resume", game=game)
    assert (result.status, result.out) == (1, "")
    assert cause in result.err
    assert len(lines_of(tmp_path / "r")) == 2


@pytest.mark.parametrize("spec", ["this:s", "this:1", str(PRETRAINED / "poker.safetensors")])
def test_a_record_never_has_a_module_or_a_file_loaded(tmp_path, spec):
    play("--opponents caller --players 2", ["f"])
    (tmp_path / "r").write_text(json.dumps(lines_of(tmp_path / "r")[0] | {"agents": ["human", spec]}))
    assert "name 'caller' again with --opponents" in play("--resume").err
    assert "this" not in sys.modules


def test_a_match_of_the_first_release_goes_on_and_counts_its_earlier_games(tmp_path):
    first = recorded("27").read_text("utf-8").splitlines()[0]
    (tmp_path / "r").write_text(f"{first}\n", "utf-8")
    result = play("--resume", ["d"] * 18, game="27")
    assert "Game 1 " in result.out
    assert [line["deal"] for line in lines_of(tmp_path / "r")][:2] == [1, 2]
    assert lines_of(tmp_path / "27-results.jsonl")[0]["game"] == 2


def test_a_cut_line_in_the_middle_is_named_and_no_seen_hand_is_dealt_again(tmp_path):
    play("--opponents caller --players 2", ["f"] * 15)
    lines = (tmp_path / "r").read_text().splitlines()
    for length in (40, 300):
        (tmp_path / "r").write_text(damaged := "\n".join([*lines[:2], lines[2][:length], *lines[3:], ""]))
        result = play("--resume")
        assert (result.status, result.out) == (1, "")
        assert "line 3: the line is cut off; mend it, or start a new match" in result.err
        assert (tmp_path / "r").read_text() == damaged
        shutil.rmtree(tmp_path / "r.open", ignore_errors=True)  # as when the record alone is copied


@pytest.mark.parametrize("sound", [0, 2])
def test_last_lines_that_cannot_be_read_are_named(tmp_path, sound):
    play("--opponents caller --players 2", ["f"] * 3)
    shutil.rmtree(tmp_path / "r.open")
    lines = [line | {"version": 1 + (place >= sound)} for place, line in enumerate(lines_of(tmp_path / "r"))]
    (tmp_path / "r").write_text("\n".join(map(json.dumps, lines)))
    assert "line 3: the line is of version 2" in play("--resume").err


@pytest.mark.parametrize("hands", [0, 2])
def test_a_hand_goes_on_where_it_was_left(tmp_path, hands):
    first = play("--opponents caller --players 2 --seed 1", ["f"] * hands + ["s", "r 50"])
    assert "add --resume" in first.out
    result = play("--resume", ["s", "c"])
    assert "You bet 50." in result.words
    moves = [move for seat, move in lines_of(tmp_path / "r")[hands]["moves"] if seat == 0]
    assert moves == ["stand", "bet 50", "stand", "check"]
    assert replayed("r")["ok"]


def test_an_open_deal_that_the_record_has_finished_is_not_played_again(tmp_path):
    play("--opponents caller --players 2 --seed 1", ["f", "s"])
    (path,) = (tmp_path / "r.open").glob("*.json")
    stale = path.read_bytes()
    play("--resume", ["f"])
    path.write_bytes(stale)  # a crash came between the two writes
    play("--resume", ["f"])
    assert [deal["deal"] for deal in replayed("r")["deals"]] == [1, 2, 3]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "upgrade"),
        ({"moves": [[0, "bet 9999"]]}, "draw"),
        ({"moves": [7]}, "a move"),
        ({"deal": 2.5}, "whole"),
    ],
)
def test_a_damaged_open_deal_is_named(tmp_path, change, cause):
    play("--opponents caller --players 2 --seed 1", ["f", "s"])
    (path,) = (tmp_path / "r.open").glob("*.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    errors = play("--resume").err
    assert path.name in errors
    assert cause in errors


def test_people_who_share_a_deck_of_set_go_on_in_turn(tmp_path):
    play("--names A,B --opponents greedy --seed 1", ["y", *["d"] * 6, "s", "y", "d", "d"], game="set")
    result = play("--resume", ["y", *["d"] * 4, "s"], game="set")
    assert "greedy won, on the same deck." in result.out
    assert [line["names"] for line in lines_of(tmp_path / "r")] == [["A"], ["B"], ["greedy"]]
    assert not (tmp_path / "r.open").exists()


def test_a_match_is_played_in_one_place_at_a_time(tmp_path):
    play("--opponents caller --players 2 --seed 1")
    with closing(Keeper(tmp_path / "r", match_key("poker", 1))):
        result = play("--resume")
        assert (result.status, result.out) == (1, "")
        assert "is being played at another console" in result.err
        assert play("--opponents caller --players 2 --seed 2").status == 0
    assert play("--resume").status == 0


def test_a_tournament_ranks_by_who_lasted():
    table = "--opponents caller -o episode=tournament -o stacks=10,20,30,200 --seed 1"
    result = play(table, ["12345", "a", "12345", "y"])
    assert "You finished fourth of 4." in result.words
    rows = re.findall(r"(?m)^(You|caller \d) +([-+]\d+) +(\w+)(?: +out in hand (\d+))?$", result.out)[-4:]
    assert [row[2] for row in rows] == ["first", "second", "third", "fourth"]
    assert rows[-1] == ("You", "-10", "fourth", "1")
    assert int(rows[1][3]) >= int(rows[2][3])


def test_a_match_that_is_left_before_any_move_does_not_hide_the_one_before(tmp_path):
    play("--opponents caller --players 2 --seed 1")
    assert "add --resume" not in play("--opponents caller --players 2 --seed 2", []).out
    play("--resume")
    assert [(line["seed"], line["deal"]) for line in lines_of(tmp_path / "r")][-1] == (1, 4)
