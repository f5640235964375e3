"""Writing records: `RecordGames`, and the file that it appends to."""

import copy
import errno
import io
import os
import resource
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from card_envs import RecordGames, make_agent
from card_envs._util.limits import MAX_RECORD_LINE
from card_envs.records.lines import RECORD, Appender
from card_envs.records.writing import Recorder
from tests.commands import command, refusal
from tests.console.shared import lines_of, recorded, replayed
from tests.constants import DRAW, FOLD, POINTS, POKER, SET
from tests.playing import episode


def run(env, episodes=1, **reset):
    """The learner's total reward."""
    agent = make_agent("random", env, seed=0)
    return sum(episode(env, agent, **({} if number else reset))[1] for number in range(episodes))


@pytest.mark.parametrize(
    ("env_id", "options", "setup"),
    [
        (POKER, {"episode": "match", "stacks": "random"}, {"button": np.int64(2), "deck": ("As", "Ks")}),
        (DRAW, {"players": 6, "opponents": "random"}, None),
        (SET, {"max_steps": 50}, {"deck": "1ec 2fs"}),
        (POINTS, {"players": 3, "nearness": 0.3}, {"order": np.array([2, 1, 0])}),
    ],
)
def test_the_wrapper_records_what_was_played_and_changes_nothing(env_id, options, setup):
    total = run(RecordGames(gym.make(env_id, **options), "r"), 3, seed=1, options=setup)
    assert total == run(gym.make(env_id, **options), 3, seed=1, options=setup)
    report = replayed("r")
    assert report["ok"], report["errors"]
    assert sum(deal["rewards"][0] for deal in report["deals"]) == pytest.approx(total)
    assert [bool(deal["setup"]) for deal in report["deals"] if deal["deal"] == 1] == [bool(setup), False, False]


def test_a_refused_setup_is_not_recorded(tmp_path):
    env = RecordGames(gym.make(POKER).unwrapped, "r", names=list("ABCD"))
    with pytest.raises(ValueError, match="button"):
        env.reset(options={"button": 9})
    run(env, seed=0)
    assert [(line["setup"], line["names"]) for line in lines_of(tmp_path / "r")] == [({}, list("ABCD"))]


def test_a_batch_of_wrapped_matches_may_share_a_file():
    envs = gym.make_vec(
        POKER, 3, vectorization_mode="sync", wrappers=[lambda env: RecordGames(env, "r")], episode="match"
    )
    envs.reset(seed=0)
    for _ in range(4):
        envs.step(np.full(3, FOLD))
    assert [deal["deal"] for deal in replayed("r")["deals"]] == [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4]


def test_the_wrapper_says_what_it_cannot_wrap():
    for env in (gym.make_vec(POKER, 2), gym.make("CartPole-v1")):
        with pytest.raises(ValueError, match="single card-envs environment"):
            RecordGames(env, "r")
    with pytest.raises(ValueError, match="each of the 4 seats"):
        RecordGames(gym.make(POKER), "r", names="ABCD")


def test_names_stay_text_and_are_never_imported(tmp_path):
    names = ["[bold]Zoë", "a\x1b[2J\n\u2028\x9b\ud800", "this:s", "=1+1"]
    run(RecordGames(gym.make(POKER), "r", names), seed=0)
    assert lines_of(tmp_path / "r")[0]["names"] == names
    assert (tmp_path / "r").read_text("utf-8").removesuffix("\n").isprintable()
    out = command("replay", "r").out
    assert "[bold]Zoë" in out
    assert "a?[2J????" in out
    assert "this" not in sys.modules


def test_nothing_is_appended_onto_a_cut_off_line(tmp_path):
    (tmp_path / "r").write_bytes(recorded("poker").read_bytes()[:-40])
    run(RecordGames(gym.make(SET), "r"), seed=0)
    report, cut = replayed("r"), len(lines_of(recorded("poker")))
    assert report["errors"] == [{"line": cut, "cause": "the line is cut off"}]
    assert [deal["line"] for deal in report["deals"]] == [*range(1, cut), cut + 1]


@pytest.mark.parametrize("content", [b"# Notes\n", b'{"format": "card-envs results"}\n', "{}".encode("utf-16")])
def test_another_kind_of_file_is_not_added_to(tmp_path, content):
    (tmp_path / "r").write_bytes(content)
    result = command("play", "set", "--record", "r")
    assert result.status == 1
    assert "can't add to" in result.err
    assert (tmp_path / "r").read_bytes() == content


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

    env = RecordGames(gym.make(POKER), "r")
    run(env, seed=0)
    before = (tmp_path / "r").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", lambda path, *_, **__: Failing(path, "a+"))
        with pytest.raises(type(trouble)):
            run(env)
    assert (tmp_path / "r").read_bytes() == before
    run(env)
    assert len(replayed("r")["deals"]) == 3


@pytest.mark.parametrize("when", ["moved", "written"])
def test_after_ctrl_c_in_a_step_the_record_stays_sound(monkeypatch, when):
    def interrupted(*arguments):
        if when == "written":
            append(*arguments)
        raise KeyboardInterrupt

    env, append = RecordGames(gym.make(POKER, episode="match"), "r"), Appender.append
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
    assert replayed("r")["errors"] == []
    assert [deal["deal"] for deal in replayed("r")["deals"]] == ([1, 2, 1] if when == "written" else [1, 1])


def test_a_copy_records_only_once_it_has_a_seed_of_its_own():
    env = RecordGames(gym.make(POKER, episode="match"), "r")
    unused = copy.deepcopy(env)
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    with pytest.warns(UserWarning, match="records nothing"):
        twin.step(FOLD)
    twin.reset(seed=1)
    unused.reset(seed=2)
    for each in (env, twin, unused) * 2:
        each.step(FOLD)
    assert replayed("r")["errors"] == []
    assert [deal["seed"] for deal in replayed("r")["deals"]] == [0, 1, 2] * 2


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    command("play", "27", "--watch", "--record=~/r.jsonl", "--results=~/results.jsonl")
    assert len(lines_of(tmp_path / "home/r.jsonl")) == len(lines_of(tmp_path / "home/results.jsonl")) > 0
    assert replayed("~/r.jsonl")["ok"]
    for name in ("replay", "review"):
        assert "~r.jsonl" in refusal(name, "~r.jsonl")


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
