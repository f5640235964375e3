"""Runs in a folder: their files, resuming, and the commands."""

import json
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import card_envs
from card_envs.policy import Policy
from tests.console.terminal import Terminal
from train import checkpoint, run, settings
from train.exploit import tightest_restriction

ROOT = Path(__file__).parents[2]
TINY = {"envs": 32, "batch": 64, "hidden": [8], "interval": 500, "episodes": 40}
TINY_FLAGS = ["--set=envs=32", "--set=batch=64", "--set=hidden=8", "--set=interval=500", "--set=episodes=40"]


def tiny(opponents="self", **changes):
    return settings.for_game("draw", {}, opponents, TINY, {"steps": 1000, "rollout": 16}, changes)


def command(module, *arguments):
    return subprocess.run(
        [sys.executable, "-m", module, *map(str, arguments)], cwd=ROOT, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, run.start(folder, tiny())


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished[0], tmp_path / "run")


def test_a_run_leaves_a_policy_with_its_settings_a_curve_and_logs(folder):
    assert Policy.load(folder / run.POLICY).settings["opponents"] == "self"
    assert (folder / run.CURVE).read_bytes().startswith(b"\x89PNG")
    assert list((folder / run.LOGS).glob("events.out.tfevents.*"))


def test_on_a_terminal_the_results_stay_clear_of_the_progress_bar(tmp_path):
    terminal = Terminal(ROOT, "draw", "--steps=1000", f"--out={tmp_path}", *TINY_FLAGS, module="train")
    assert terminal.status == 0
    assert "Training" in terminal.output
    assert "Training" not in terminal.text
    assert len(re.findall(r"^ +[\d,]+ steps .* chips against advisor$", terminal.text, re.MULTILINE)) == 2


def test_a_checkpoint_restores_weights_optimiser_schedule_and_pool(finished, tmp_path):
    source, trainer = finished
    saved = checkpoint.load(source / run.CHECKPOINT)
    restored = checkpoint.restore(saved, saved.settings)
    checkpoint.save(tmp_path / "again", restored, saved.curve)
    assert (tmp_path / "again").read_bytes() == (source / run.CHECKPOINT).read_bytes()
    assert {name.partition(".")[0] for name in saved.tensors} == {"model", "optimizer", "pool"}
    assert restored.steps == trainer.steps
    assert np.array_equal(restored.pool[0][0].weight, trainer.policy().layers[0].weight)


def test_a_resumed_run_deals_fresh_cards_and_keeps_its_curve(folder):
    saved = checkpoint.load(folder / run.CHECKPOINT)
    first, later = (checkpoint.Trainer(saved.settings, steps).arena.table for steps in (0, saved.steps))
    assert not set(first.state("seed")) & set(later.state("seed"))
    assert run.resume(folder, {"steps": 2000}).steps >= 2000
    assert checkpoint.load(folder / run.CHECKPOINT).curve[: len(saved.curve)] == saved.curve


def test_a_run_is_replaced_only_when_asked(folder):
    before = (folder / run.CHECKPOINT).read_bytes()
    with pytest.raises(ValueError, match="already holds a run"):
        run.start(folder, tiny())
    with pytest.raises(ValueError, match="has seed=0"):
        run.resume(folder, {"seed": 5})
    assert (folder / run.CHECKPOINT).read_bytes() == before
    run.start(folder, tiny(seed=5), overwrite=True)
    assert checkpoint.load(folder / run.CHECKPOINT).settings.seed == 5


@pytest.mark.parametrize("damage", [lambda data: data[:-20], lambda data: data.replace(b"settings", b"sittings")])
def test_a_damaged_checkpoint_is_named(folder, damage):
    (folder / run.CHECKPOINT).write_bytes(damage((folder / run.CHECKPOINT).read_bytes()))
    with pytest.raises(ValueError, match=r"can't resume from .*checkpoint.safetensors.*damaged"):
        run.resume(folder, {})


def test_a_checkpoint_never_has_code_imported(tmp_path):
    spec = "agents.advisor:make"
    run.start(tmp_path, tiny(spec, steps=2, rollout=1, episodes=4))
    with pytest.raises(ValueError, match="repeat --opponents"):
        run.resume(tmp_path, {"steps": 40})
    assert run.resume(tmp_path, {"steps": 40, "opponents": spec}).steps >= 40


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    shutil.copy(ROOT / "tests/fixtures/checkpoint-format-1.safetensors", tmp_path / run.CHECKPOINT)
    saved = checkpoint.load(tmp_path / run.CHECKPOINT)
    assert run.resume(tmp_path, {"steps": saved.steps + 1}).steps > saved.steps >= 1000


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"speed": 1}, "the valid ones are"),
        ({"steps": 0}, "steps must be"),
        ({"entropy": [1, 2, 3]}, "one number, or two"),
        ({"hidden": "wide"}, "hidden size"),
        ({"restriction": "odd"}, "restriction must be"),
        ({"restriction": None, "view": "poker"}, "needs a restriction"),
        ({"network": "lines"}, "is for SET"),
        ({"view": "set"}, "is for SET"),
        ({"options": {"stacks": 1, "ante": 1}}, "never has a choice"),
    ],
)
def test_bad_settings_are_refused_by_name(tmp_path, changes, complaint):
    with pytest.raises(ValueError, match=complaint):
        run.start(tmp_path, tiny("advisor", **changes))


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_goes_on_from_its_checkpoint(tmp_path, stop):
    arguments = [sys.executable, "-m", "train", "poker", "--out", tmp_path, "--steps", str(10**9), *TINY_FLAGS]
    with subprocess.Popen(arguments, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        while not (tmp_path / run.CURVE).exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
        process.send_signal(stop)
        said = process.stderr.read()
    assert "Traceback" not in said
    if stop == signal.SIGINT:
        assert (process.returncode, "--resume" in said) == (130, True)
    steps = checkpoint.load(tmp_path / run.CHECKPOINT).steps
    assert run.resume(tmp_path, {"steps": steps + 1}).steps > steps
    assert card_envs.evaluate("poker", tmp_path / run.POLICY, episodes=4).episodes == 4


@pytest.mark.slow
def test_the_exploiter_finds_the_advisors_weakness():
    done = command("train.exploit", "draw", "advisor", "--steps", 80_000, "--json")
    assert json.loads(done.stdout)["ci95"][0] > 2


def test_the_exploiter_keeps_its_optional_bets_against_an_agent_that_can_be_scared():
    assert tightest_restriction("poker", "random", {}) == {}
    assert tightest_restriction("poker", "advisor", {}) == {"restriction": "sound"}
    assert tightest_restriction("27", "expert", {}) == {}


@pytest.mark.parametrize(
    "arguments", [("train", "chess"), ("train", "set", "--steps", -1), ("train.exploit", "set", "greedy")]
)
def test_errors_are_one_line(arguments):
    done = command(*arguments)
    assert done.returncode == 1
    assert done.stderr.startswith("error: ")
    assert done.stderr.count("\n") == 1
