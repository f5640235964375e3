"""`python -m train.sweep`."""

import json
import signal

import card_envs
from card_envs.policy import Policy
from tests.commands import command, refusal
from tests.training.trainers import TINY, TINY_FLAGS, tiny
from train import checkpoint, run, sweep
from train.trainer import Trainer


def test_a_sweep_keeps_each_seeds_run(tmp_path):
    arguments = "poker", "--seeds", "3,4", *TINY_FLAGS, "--json", "--steps", 256, "--out", tmp_path
    status, output, _ = command(*arguments, app=sweep.app)
    runs = json.loads(output)["runs"]
    assert (status, [one["seed"] for one in runs]) == (0, [3, 4])
    first, second = (card_envs.make_agent(one["policy"], "poker").policy for one in runs)
    assert (first.settings["seed"], second.settings["seed"]) == (3, 4)
    assert (first.layers[0].weight != second.layers[0].weight).any()

    assert "already holds a run" in refusal(*arguments, app=sweep.app)
    for seeds in ("1,1", "", "a,b", "-1"):
        assert "seed" in refusal("poker", "--out", tmp_path, "--seeds", seeds, app=sweep.app)
    assert "--seeds" in refusal("poker", "--out", tmp_path, "--set", "seed=1", app=sweep.app)


def test_seeds_that_had_not_begun_resume_with_the_settings_of_the_others(tmp_path):
    table = "-o", "players=2", "--opponents", "caller", *TINY_FLAGS, "--steps", 256
    command("draw", "--seeds", 1, *table, "--out", tmp_path, app=sweep.app)
    resumed = command("draw", "--seeds", "0,1", "--resume", "--json", "--out", tmp_path, app=sweep.app)
    runs = json.loads(resumed.out)["runs"]
    new, old = (Policy.load(one["policy"]).settings for one in runs)
    assert (new, old["opponents"]) == (old | {"seed": 0}, "caller")
    assert [one["episodes"] for one in runs] == [TINY["episodes"]] * 2


def test_a_sweep_that_cannot_resume_is_refused_before_any_seed_trains(tmp_path):
    for seed, spec in (1, "caller"), (2, "agents.advisor:make"):
        run.start(tmp_path / f"seed-{seed}", tiny(spec, seed=seed, steps=2, rollout=1, episodes=4))
    arguments = "draw", "--resume", "--out", tmp_path, "--seeds"
    assert "differ in opponents" in refusal(*arguments, "0,1,2", app=sweep.app)
    assert "repeat --opponents" in refusal(*arguments, "0,2", app=sweep.app)
    assert "the run has hidden=[8]" in refusal(*arguments, "0,1", "--set", "hidden=9", app=sweep.app)
    assert not (tmp_path / "seed-0").exists()


def test_sigterm_saves_the_seed_in_training_and_starts_no_other(tmp_path, monkeypatch):
    learn = Trainer.learn_rollout

    def terminated(trainer):
        signal.raise_signal(signal.SIGTERM)
        return learn(trainer)

    monkeypatch.setattr(Trainer, "learn_rollout", terminated)
    result = command("draw", "--seeds", "0,1", *TINY_FLAGS, "--out", tmp_path, app=sweep.app)
    assert result.status == 130 and "--resume" in result.err
    assert checkpoint.load(tmp_path / "seed-0" / run.CHECKPOINT).steps > 0
    assert not (tmp_path / "seed-1" / run.CHECKPOINT).exists()
