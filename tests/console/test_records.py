"""Records: the wrapper, the files, and replay's checks."""

import copy
import errno
import io
import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from card_envs import RecordGames, make_agent
from card_envs._util.limits import MAX_RECORD_LINE
from card_envs.records import lines
from card_envs.records.lines import RECORD, Appender
from card_envs.records.reading import FIELDS, Deal, read_record
from card_envs.records.writing import Recorder
from tests.commands import command
from tests.console.tables import lines_of, recorded
from tests.constants import FOLD, NAMES
from tests.playing import episode
from tests.strategies import WITH_FIXTURES, json_values


def run(env, episodes=1, **reset):
    """The learner's total reward."""
    agent = make_agent("random", env, seed=0)
    return sum(episode(env, agent, **({} if number else reset))[1] for number in range(episodes))


def check(path):
    return json.loads(command("replay", path, "--json").out)


@pytest.mark.parametrize(
    ("name", "deals", "totals", "words"),
    [
        ("poker", 2, [-8, -14, -20, 42], "advisor won the side pot of 40: two pair, tens and threes."),
        ("draw", 3, [10, -5, -5], "North won the pot of 15: straight flush, ace high."),
        ("set", 1, [6.4], "greedy found 7 SETs."),
        ("27", 2, [-0.5, -0.5, 1], "South made 27 and won the match."),
    ],
)
def test_records_of_format_1_replay_for_ever(name, deals, totals, words):
    report = check(recorded(name))
    assert (report["ok"], len(report["deals"])) == (True, deals)
    assert np.sum([deal["rewards"] for deal in report["deals"]], axis=0).tolist() == pytest.approx(totals)
    assert words in command("replay", recorded(name)).words


@pytest.mark.parametrize(
    ("env_id", "options", "setup"),
    [
        ("CardEnvs/Poker-v0", {"episode": "match", "stacks": "random"}, {"button": np.int64(2), "deck": ("As", "Ks")}),
        ("CardEnvs/FiveCardDraw-v0", {"players": 6, "opponents": "random"}, None),
        ("CardEnvs/Set-v0", {"max_steps": 50}, {"deck": "1ec 2fs"}),
        ("CardEnvs/Points27-v0", {"players": 3, "nearness": 0.3}, {"order": np.array([2, 1, 0])}),
    ],
)
def test_the_wrapper_records_what_was_played_and_changes_nothing(env_id, options, setup):
    total = run(RecordGames(gym.make(env_id, **options), "r"), 3, seed=1, options=setup)
    assert total == run(gym.make(env_id, **options), 3, seed=1, options=setup)
    report = check("r")
    assert report["ok"], report["errors"]
    assert sum(deal["rewards"][0] for deal in report["deals"]) == pytest.approx(total)
    assert [bool(deal["setup"]) for deal in report["deals"] if deal["deal"] == 1] == [bool(setup), False, False]


def test_a_refused_setup_is_not_recorded(tmp_path):
    env = RecordGames(gym.make("CardEnvs/Poker-v0").unwrapped, "r", names=list("ABCD"))
    with pytest.raises(ValueError, match="button"):
        env.reset(options={"button": 9})
    run(env, seed=0)
    assert [(line["setup"], line["names"]) for line in lines_of(tmp_path / "r")] == [({}, list("ABCD"))]


def test_a_batch_of_wrapped_matches_may_share_a_file():
    envs = gym.make_vec(
        "CardEnvs/Poker-v0", 3, vectorization_mode="sync", wrappers=[lambda env: RecordGames(env, "r")], episode="match"
    )
    envs.reset(seed=0)
    for _ in range(4):
        envs.step(np.full(3, FOLD))
    assert [deal["deal"] for deal in check("r")["deals"]] == [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4]


def test_the_wrapper_says_what_it_cannot_wrap():
    for env in (gym.make_vec("CardEnvs/Poker-v0", 2), gym.make("CartPole-v1")):
        with pytest.raises(ValueError, match="single card-envs environment"):
            RecordGames(env, "r")
    with pytest.raises(ValueError, match="each of the 4 seats"):
        RecordGames(gym.make("CardEnvs/Poker-v0"), "r", names="ABCD")


def test_names_stay_text_and_are_never_imported(tmp_path):
    names = ["[bold]Zoë", "a\x1b[2J\n\u2028\x9b\ud800", "this:s", "=1+1"]
    run(RecordGames(gym.make("CardEnvs/Poker-v0"), "r", names), seed=0)
    assert lines_of(tmp_path / "r")[0]["names"] == names
    assert (tmp_path / "r").read_text("utf-8").removesuffix("\n").isprintable()
    out = command("replay", "r").out
    assert "[bold]Zoë" in out
    assert "a?[2J????" in out
    assert "this" not in sys.modules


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
    report, original = check("r"), check(recorded("poker"))
    assert report["ok"]
    assert [deal | {"line": 0} for deal in report["deals"]] == [deal | {"line": 0} for deal in original["deals"]]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda line: line | {"version": 2}, "version 2"),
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


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"x" * (MAX_RECORD_LINE + 1), "at most 4,000,000 characters"),
        (b" " * (MAX_RECORD_LINE + 1) + b"{}", "at most 4,000,000 characters"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"format": "\xff"}', "not in UTF-8"),
        (b'{"seed": 1, "seed": 2}', "appears twice"),
        (b'{"seed": ' + b"9" * 5000 + b"}", "number"),
        (b'{"seed" 1, "deal": 2}', "not JSON at column 9"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_line_that_cannot_be_read(tmp_path, content, cause):
    (tmp_path / "r").write_bytes(content)
    ((line, found),) = read_record("r")
    assert line == 1
    assert cause in found


def test_a_line_is_seen_to_be_cut_off_wherever_the_cut_is():
    line = recorded("draw").read_text("utf-8").splitlines()[0]
    for length in range(1, len(line)):
        with pytest.raises(ValueError, match="is cut off"):
            lines.parse_line(line[:length].strip(), RECORD)


def test_nothing_is_appended_onto_a_cut_off_line(tmp_path):
    (tmp_path / "r").write_bytes(recorded("poker").read_bytes()[:-40])
    run(RecordGames(gym.make("CardEnvs/Set-v0"), "r"), seed=0)
    report, cut = check("r"), len(lines_of(recorded("poker")))
    assert report["errors"] == [{"line": cut, "cause": "the line is cut off"}]
    assert [deal["line"] for deal in report["deals"]] == [*range(1, cut), cut + 1]


@pytest.mark.parametrize("content", [b"# Notes\n", b'{"format": "card-envs results"}\n', "{}".encode("utf-16")])
def test_another_kind_of_file_is_not_added_to(tmp_path, content):
    (tmp_path / "r").write_bytes(content)
    result = command("play", "set", "--record", "r")
    assert result.status == 1
    assert "can't add to" in result.err
    assert (tmp_path / "r").read_bytes() == content


def test_an_empty_record_and_a_missing_one():
    command("play", "set", "--record", "r")
    assert command("replay", "r") == (0, "0 deals played by the rules.\n", "")
    assert command("replay", "nothing") == (1, "", "error: nothing: No such file or directory\n")


def test_a_full_disk_is_one_line_and_leaves_the_record_whole(tmp_path):
    arguments = ["play", "poker", "--opponents", "caller", "--record", "r"]
    command(*arguments, typed=["f"])
    before = (tmp_path / "r").read_bytes()
    limit = len(before) + 100
    result = subprocess.run(
        [sys.executable, "-B", "-m", "card_envs", *arguments],
        input="f\n",
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1:] == [f"error: {tmp_path / 'r'}: {os.strerror(errno.EFBIG)}"]
    assert "Traceback" not in result.stderr
    assert (tmp_path / "r").read_bytes() == before


@pytest.mark.parametrize("trouble", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_half_a_line_is_taken_back_and_written_later(tmp_path, monkeypatch, trouble):
    class Failing(io.FileIO):
        def write(self, content):
            super().write(content[:50])
            raise trouble

    env = RecordGames(gym.make("CardEnvs/Poker-v0"), "r")
    run(env, seed=0)
    before = (tmp_path / "r").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", lambda path, *_, **__: Failing(path, "a+"))
        with pytest.raises(type(trouble)):
            run(env)
    assert (tmp_path / "r").read_bytes() == before
    run(env)
    assert len(check("r")["deals"]) == 3


@pytest.mark.parametrize("when", ["moved", "written"])
def test_after_ctrl_c_in_a_step_the_record_stays_sound(monkeypatch, when):
    def interrupted(*arguments):
        if when == "written":
            append(*arguments)
        raise KeyboardInterrupt

    env, append = RecordGames(gym.make("CardEnvs/Poker-v0", episode="match"), "r"), Appender.append
    env.reset(seed=0)
    env.step(FOLD)
    with monkeypatch.context() as patch:
        patch.setattr(*((Appender, "append") if when == "written" else (Recorder, "moved")), interrupted)
        with pytest.raises(KeyboardInterrupt):
            env.step(FOLD)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(FOLD)
    env.reset()
    env.step(FOLD)
    assert check("r")["errors"] == []
    assert [deal["deal"] for deal in check("r")["deals"]] == ([1, 2, 1] if when == "written" else [1, 1])


def test_a_copy_records_only_once_it_has_a_seed_of_its_own():
    env = RecordGames(gym.make("CardEnvs/Poker-v0", episode="match"), "r")
    unused = copy.deepcopy(env)
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    with pytest.warns(UserWarning, match="records nothing"):
        twin.step(FOLD)
    twin.reset(seed=1)
    unused.reset(seed=2)
    for each in (env, twin, unused) * 2:
        each.step(FOLD)
    assert check("r")["errors"] == []
    assert [deal["seed"] for deal in check("r")["deals"]] == [0, 1, 2] * 2


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    command("play", "27", "--watch", "--record=~/r.jsonl", "--results=~/results.jsonl")
    assert len(lines_of(tmp_path / "home/r.jsonl")) == len(lines_of(tmp_path / "home/results.jsonl")) > 0
    assert check("~/r.jsonl")["ok"]


def test_a_read_only_folder_is_one_line_before_the_game(tmp_path, monkeypatch):
    def refuse(path, mode="r", *arguments, **settings):
        if path.parent == tmp_path:  # permissions don't bind the superuser, so the refusal is played
            raise OSError(errno.EROFS, "Read-only file system", str(path))
        return open(path, mode, *arguments, **settings)  # noqa: PTH123

    monkeypatch.setattr(Path, "open", refuse)
    assert command("play", "set", "--record", "r") == (1, "", f"error: {tmp_path / 'r'}: Read-only file system\n")


def test_a_line_too_long_to_read_is_not_written(tmp_path):
    with pytest.raises(ValueError, match="at most 4,000,000"):
        Appender("r", RECORD).append({"moves": "x" * MAX_RECORD_LINE})
    assert (tmp_path / "r").read_bytes() == b""


VALUES = json_values("players", "stacks", "blinds", "deck", "order", "button", "max_steps", "nearness", "x")
FUZZ = settings(max_examples=200, suppress_health_check=WITH_FIXTURES)


def assert_played_or_refused(path):
    for entry in read_record(path):
        assert list(entry.steps()) if isinstance(entry, Deal) else 5 < len(entry.cause) < 400


@FUZZ
@given(
    name=st.sampled_from(NAMES),
    field=st.sampled_from([*FIELDS, "version", "agents"]),
    value=VALUES,
    merge=st.booleans(),
)
def test_any_value_in_any_field_is_played_or_refused(tmp_path, name, field, value, merge):
    line = lines_of(recorded(name))[0]
    if merge and type(value) is type(line.get(field)) is dict:
        value = line[field] | value
    (tmp_path / "r").write_text(json.dumps(line | {field: value}))
    assert_played_or_refused("r")


@FUZZ
@given(name=st.sampled_from(NAMES), start=st.integers(0, 900), length=st.integers(0, 5), noise=st.binary(max_size=4))
def test_damaged_bytes_are_played_or_refused(tmp_path, name, start, length, noise):
    content = recorded(name).read_bytes().split(b"\n")[0]
    start %= len(content)
    (tmp_path / "r").write_bytes(content[:start] + noise + content[start + length :])
    assert_played_or_refused("r")
