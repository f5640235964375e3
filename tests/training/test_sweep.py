"""`python -m train.sweep`."""

import json

import card_envs
from tests.commands import command, refusal
from tests.training.trainers import TINY_FLAGS
from train import sweep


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
