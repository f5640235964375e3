"""Runs in a folder: their files, resuming, and the commands."""

import os
import re
import shutil
import signal
import sys
import time

import numpy as np
import pytest
import torch

import card_envs
from card_envs.policy import Policy
from tests import programs
from tests.commands import command, refusal
from tests.console.terminal import Terminal
from tests.constants import FIXTURES, ROOT
from tests.training.trainers import TINY_FLAGS, tiny
from train import checkpoint, exploit, run, settings, sweep
from train.__main__ import app as train_app
from train.folder import claimed
from train.torch_loop import TorchLoop
from train.trainer import Trainer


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
    terminal = Terminal(
        ROOT, "draw", "--steps=1000", f"--out={tmp_path}", *TINY_FLAGS, program=(sys.executable, "-m", "train")
    )
    assert terminal.status == 0
    assert "Training" in terminal.output
    assert "Training" not in terminal.text
    assert len(re.findall(r"^ +[\d,]+ steps .* chips against advisor$", terminal.text, re.MULTILINE)) == 2


def test_a_checkpoint_restores_weights_optimiser_schedule_and_pool(finished, tmp_path):
    source, trainer = finished
    saved = checkpoint.load(source / run.CHECKPOINT)
    restored = checkpoint.restore(saved, saved.settings, "cpu")
    checkpoint.save(tmp_path / "again", restored, saved.curve)
    assert (tmp_path / "again").read_bytes() == (source / run.CHECKPOINT).read_bytes()
    assert {name.partition(".")[0] for name in saved.tensors} == {"model", "optimizer", "pool"}
    assert restored.steps == trainer.steps
    assert np.array_equal(restored.pool[0][0].weight, trainer.policy().layers[0].weight)


def test_a_resumed_run_deals_fresh_cards_and_keeps_its_curve(folder):
    saved = checkpoint.load(folder / run.CHECKPOINT)
    first, later = (Trainer(saved.settings, steps).arena.table for steps in (0, saved.steps))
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


@pytest.mark.parametrize("app", [train_app, sweep.app], ids=["train", "sweep"])
def test_after_an_overwrite_that_died_early_nothing_resumes_the_old_run(app, finished, tmp_path, monkeypatch):
    folders = [tmp_path / name for name in ("", "seed-0", "seed-1")]
    for folder in folders:
        shutil.copytree(finished[0], folder, dirs_exist_ok=True)
    monkeypatch.setattr(Trainer, "learn_rollout", lambda trainer: sys.exit(9))
    assert command("draw", "--out", tmp_path, "--overwrite", *TINY_FLAGS, app=app).status == 9
    left = [(folder / run.CHECKPOINT).exists() for folder in folders]
    assert left == ([False, True, True] if app is train_app else [True, False, False])


def test_sigterm_saves_an_exploiter(tmp_path, monkeypatch):
    learn, earlier = Trainer.learn_rollout, signal.getsignal(signal.SIGTERM)

    def terminated(trainer):
        signal.raise_signal(signal.SIGTERM), signal.raise_signal(signal.SIGTERM)  # as `timeout` does
        return learn(trainer)

    monkeypatch.setattr(Trainer, "learn_rollout", terminated)
    result = command("leduc", "random", "--out", tmp_path / "x", *TINY_FLAGS, app=exploit.app)
    assert result.status == 130 and "The exploiter is in" in result.err and Policy.load(tmp_path / "x")
    assert signal.getsignal(signal.SIGTERM) == earlier


@pytest.mark.parametrize("held", [run.POLICY, run.CHECKPOINT, run.CURVE])
def test_training_goes_on_while_a_reader_holds_a_file_as_on_windows(held, folder, monkeypatch, capsys):
    def replace(source, target):
        if target.name == held:
            raise PermissionError(13, "Access is denied")
        os.replace(source, target)  # noqa: PTH105

    before = {name: (folder / name).read_bytes() for name in (run.POLICY, run.CHECKPOINT, run.CURVE)}
    monkeypatch.setattr("pathlib.Path.replace", replace)
    assert run.resume(folder, {"steps": 2000}).steps >= 2000
    assert f"can't replace {folder / held}" in capsys.readouterr().err
    assert [name for name, content in before.items() if (folder / name).read_bytes() == content] == [held]


def out_of_gpu_memory(*_):
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")


@pytest.mark.parametrize("allocate", [out_of_gpu_memory, lambda *_: torch.empty(2**60, dtype=torch.int8)])
def test_running_out_of_memory_names_the_setting_to_lower(allocate, tmp_path, monkeypatch):
    monkeypatch.setattr(TorchLoop, "learn_rollout", allocate)
    assert "lower the setting envs" in refusal("leduc", "--opponents=self", "--out", tmp_path, app=train_app)


def test_the_curve_of_leduc_is_its_exact_exploitability(tmp_path):
    result = command("leduc", "--opponents=self", "--steps=1000", "--out", tmp_path, *TINY_FLAGS, app=train_app)
    exact = card_envs.exploitability("leduc", tmp_path / run.POLICY).mean
    assert checkpoint.load(tmp_path / run.CHECKPOINT).curve[-1][1:] == pytest.approx([exact] * 3)
    assert f"exploitability {exact:.4f}" in result.err


def test_a_second_run_in_a_folder_is_refused(folder):
    with claimed(folder, resume=True):
        for flag in ("--resume", "--overwrite"):
            assert "another run is writing" in refusal("draw", "--out", folder, flag, app=train_app)
        assert "another run is writing" in refusal("draw", "--out", folder, app=sweep.app)
    with exploit.reserved(folder / "x"):
        assert "another run is writing" in refusal("27", "expert", "--out", folder / "x", app=exploit.app)


@pytest.mark.parametrize(
    ("game", "opponents", "changes", "complaint"),
    [
        (
            "27",
            None,
            {"hidden": [4096, 4096]},
            "checkpoint.safetensors comes to 463 MB, which is larger than the limit of 256",
        ),
        ("27", "self", {"hidden": [1024, 1024], "pool": 64}, "checkpoint.safetensors comes to"),
        ("set", None, {"hidden": [300, 300]}, "policy.safetensors comes to"),
        ("27", None, {"seed": np.int64(1)}, "must be plain data"),
    ],
)
def test_a_run_whose_files_couldnt_be_read_back_is_refused_at_the_start(tmp_path, game, opponents, changes, complaint):
    with pytest.raises(ValueError, match=complaint):
        run.start(tmp_path / "run", settings.for_game(game, {}, opponents, changes))
    assert not list(tmp_path.iterdir())


def test_diverged_weights_never_replace_a_checkpoint(folder):
    saved = checkpoint.load(folder / run.CHECKPOINT)
    trainer = checkpoint.restore(saved, saved.settings, "cpu")
    next(trainer.learner.critic.parameters()).data[0] = np.inf
    with pytest.raises(ValueError, match="NaN or infinite"):
        checkpoint.save(folder / run.CHECKPOINT, trainer, saved.curve)
    assert checkpoint.load(folder / run.CHECKPOINT).steps == saved.steps


def test_a_long_curve_is_thinned(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "MOST_POINTS", 2)
    trainer = run.start(tmp_path, tiny("advisor", steps=96, rollout=1, interval=1, episodes=4))
    assert [point.steps for point in checkpoint.load(tmp_path / run.CHECKPOINT).curve] == [32, trainer.steps]


def test_a_tilde_in_out_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for app, arguments in [(train_app, ["--out=~/a"]), (exploit.app, ["~/a/policy.safetensors", "--out=~/b"])]:
        assert command("27", *arguments, "--steps=2", *TINY_FLAGS, app=app).status == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]


def test_a_run_resumes_in_the_other_loop(tmp_path):
    run.start(tmp_path, tiny("advisor", steps=2))
    saved = checkpoint.load(tmp_path / run.CHECKPOINT)
    trainer = checkpoint.restore(saved, saved.settings, "cpu")
    trainer.loop = TorchLoop(trainer.arena, trainer.learner)  # as on a GPU
    trainer.learn_rollout()
    checkpoint.save(tmp_path / run.CHECKPOINT, trainer, saved.curve)
    assert checkpoint.load(tmp_path / run.CHECKPOINT).tensors.keys() == saved.tensors.keys()
    assert run.resume(tmp_path, {"steps": trainer.steps + 1}).steps > trainer.steps > saved.steps


@pytest.mark.slow
def test_a_run_goes_on_in_the_cuda_simulator(tmp_path):
    pytest.importorskip("numba_cuda")
    run.start(tmp_path, tiny("advisor", steps=2, envs=2, rollout=3))
    programs.run(
        "-m", "train", "draw", "--out", tmp_path, "--resume", "--steps=12", "--device=cuda", NUMBA_ENABLE_CUDASIM=1
    )
    assert run.resume(tmp_path, {"steps": 24}).steps >= 24
    assert len(checkpoint.load(tmp_path / run.CHECKPOINT).curve) == 3


@pytest.mark.gpu
@pytest.mark.parametrize("opponents", ["advisor", "self"])
def test_a_run_moves_to_a_gpu_and_back(tmp_path, opponents):
    steps = run.start(tmp_path, tiny(opponents)).steps
    for device in ("cuda", "cpu"):
        trainer = run.resume(tmp_path, {"steps": steps + 1}, device)
        assert next(trainer.learner.parameters()).device.type == device
        assert trainer.steps > steps
        steps = trainer.steps


@pytest.mark.parametrize("damage", [lambda data: data[:-20], lambda data: data.replace(b"settings", b"sittings")])
def test_a_damaged_checkpoint_is_named(folder, damage):
    (folder / run.CHECKPOINT).write_bytes(damage((folder / run.CHECKPOINT).read_bytes()))
    with pytest.raises(ValueError, match=r"can't resume from .*checkpoint.safetensors.*damaged"):
        run.resume(folder, {})


@pytest.mark.parametrize("spec", ["agents.advisor:make", {"agents.advisor:make": 1, "caller": 1}], ids=["spec", "pool"])
def test_a_checkpoint_never_has_code_imported(spec, tmp_path, monkeypatch):
    run.start(tmp_path, tiny(spec, steps=2, rollout=1, episodes=4))
    monkeypatch.delitem(sys.modules, "agents.advisor")
    with pytest.raises(ValueError, match="repeat --opponents"):
        run.resume(tmp_path, {"steps": 40})
    assert "agents.advisor" not in sys.modules
    assert run.resume(tmp_path, {"steps": 40, "opponents": spec}).steps >= 40


@pytest.mark.parametrize("version", [1, 2])
def test_a_checkpoint_of_each_format_resumes(tmp_path, version):
    shutil.copy(FIXTURES / f"checkpoint-format-{version}.safetensors", tmp_path / run.CHECKPOINT)
    saved = checkpoint.load(tmp_path / run.CHECKPOINT)
    assert run.resume(tmp_path, {"steps": saved.steps + 1}).steps > saved.steps >= 1000


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_goes_on_from_its_checkpoint(tmp_path, stop):
    arguments = "-m", "train", "poker", "--out", tmp_path, "--steps", 10**9, *TINY_FLAGS
    with programs.start(*arguments) as process:
        while not (tmp_path / run.CURVE).exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
        process.send_signal(stop)
        said = process.stderr.read()
    assert "Traceback" not in said
    if stop != signal.SIGKILL:
        assert (process.returncode, "--resume" in said) == (130, True)
    steps = checkpoint.load(tmp_path / run.CHECKPOINT).steps
    assert run.resume(tmp_path, {"steps": steps + 1}).steps > steps
    assert card_envs.evaluate("poker", tmp_path / run.POLICY, episodes=4).episodes == 4


@pytest.mark.parametrize(
    ("app", "arguments", "complaint"),
    [
        (train_app, ["chess"], "unknown game"),
        (train_app, ["set", "--steps", -1], "steps must be"),
        (train_app, ["27", "--device", "tpu"], "device must be"),
        (train_app, ["27", "--resume"], "no such folder"),
        (train_app, ["27", "--set", "options=3"], "not with --set"),
        (exploit.app, ["set", "greedy"], "played alone"),
        (exploit.app, ["draw", "advisor", "--set", "game=poker"], "not with --set"),
        (exploit.app, ["draw", "advisor", "--set", "opponents=caller"], "copies of AGENT"),
    ],
)
def test_errors_are_one_line(app, arguments, complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert complaint in refusal(*arguments, app=app)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
@pytest.mark.parametrize(("app", "arguments"), [(train_app, ["27"]), (exploit.app, ["27", "expert"])])
def test_cuda_says_what_is_missing(app, arguments):
    assert re.search(r"GPU|\[cuda\]", refusal(*arguments, "--device", "cuda", app=app))
