"""`card-envs replay`: what it accepts, what it names, and its memory."""

import json

import numpy as np
import pytest

from card_envs._console import replay as viewer
from card_envs.cli.replay import replay
from card_envs.records import lines
from card_envs.records.reading import CheckedRecord
from tests.commands import command
from tests.console.shared import lines_of, recorded, replayed


def test_replay_prints_each_deal_before_it_reads_the_next(monkeypatch, capsys):
    def watched(path):
        for entry in lines.read_lines(path):
            printed.append(capsys.readouterr().out.count('"line"'))
            yield entry

    printed = []
    monkeypatch.setattr("card_envs.records.reading.read_lines", watched)
    replay(recorded("draw"), as_json=True)
    assert printed == [0, 1, 1]


def test_a_jump_far_back_reads_the_record_again(monkeypatch):
    monkeypatch.setattr(viewer, "KEPT", 2)
    cache = viewer._DealCache(CheckedRecord(recorded("draw")))
    assert [cache.first_from(line).line for line in (3, 1, 2, 0)] == [3, 1, 2, 1]
    assert cache.first_from(4) is None


@pytest.mark.parametrize(
    ("name", "deals", "totals", "words"),
    [
        ("poker", 2, [-8, -14, -20, 42], "advisor won the side pot of 40: two pair, tens and threes."),
        ("draw", 3, [10, -5, -5], "North won the pot of 15: straight flush, ace high."),
        ("set", 1, [6.4], "greedy found 7 SETs."),
        ("27", 2, [-0.5, -0.5, 1], "South made 27 and won the match."),
        ("kuhn", 2, [2, -2], "Seat 0 won 1 chip, as Seat 1 folded."),
        ("leduc", 2, [-10, 10], "Seat 1 won 9 chips with a pair."),
    ],
)
def test_records_of_format_1_replay_for_ever(name, deals, totals, words):
    report = replayed(recorded(name))
    assert (report["ok"], len(report["deals"])) == (True, deals)
    assert np.sum([deal["rewards"] for deal in report["deals"]], axis=0).tolist() == pytest.approx(totals)
    assert words in command("replay", recorded(name)).words


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("\n", "\n\ufeff").encode(),
        lambda text: "\n".join(json.dumps(json.loads(line), sort_keys=True) for line in text.splitlines()).encode(),
    ],
)
def test_a_record_that_was_saved_again_replays_the_same(tmp_path, save):
    (tmp_path / "r").write_bytes(save(recorded("poker").read_text("utf-8")))
    report, original = replayed("r"), replayed(recorded("poker"))
    assert report["ok"]
    assert [deal | {"line": 0} for deal in report["deals"]] == [deal | {"line": 0} for deal in original["deals"]]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda line: line | {"version": 2}, "version 2"),
        (lambda line: line | {"version": "1"}, "version must be a number, such as 1, not '1'"),
        (lambda line: line | {"format": "other"}, "not a card-envs record"),
        (lambda line: line | {"id": "os:system"}, "unknown game"),
        (lambda line: line | {"seed": None}, "seed must be"),
        (lambda line: line | {"seed": 99}, "no sound line for deal 1"),
        (lambda line: line | {"deal": 3}, "no sound line for deal 2"),
        (lambda line: line | {"options": {"seed": 1}}, "unknown option"),
        (lambda line: line | {"names": ["A"]}, "one name for each"),
        (lambda line: line | {"rewards": [1000, *line["rewards"][1:]]}, "the rules give the rewards"),
        (lambda line: line | {"rewards": [float("nan")] * 4}, "a reward must be"),
        (lambda line: line | {"done": True}, "done is wrong"),
        (lambda line: line | {"moves": line["moves"][:-1]}, "stop before the deal is over"),
        (lambda line: line | {"moves": [*line["moves"], [0, "fold"]]}, "already over"),
        (lambda line: line | {"moves": line["moves"][1:]}, "it is the turn of seat"),
        (lambda line: line | {"moves": [[line["moves"][0][0], "bet 5"]]}, "move 1, "),
        (lambda line: {name: value for name, value in line.items() if name != "moves"}, "has no moves"),
    ],
)
def test_an_edit_is_named_and_the_lines_before_it_still_play(tmp_path, edit, cause):
    first, second = lines_of(recorded("poker"))[:2]
    (tmp_path / "r").write_text(f"{json.dumps(first)}\n\n{json.dumps(edit(second))}\n")
    result = command("replay", "r")
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert result.err.startswith("error: r, line 3: ")
    assert cause in result.err
    assert "1 deal played by the rules" in result.out


def test_an_empty_record_and_a_missing_one():
    command("play", "set", "--record", "r")
    assert command("replay", "r") == (0, "0 deals played by the rules.\n", "")
    assert command("replay", "nothing") == (1, "", "error: nothing: No such file or directory\n")
