"""What users stored with a release opens and goes on.

Each folder tests/fixtures/written-by-VERSION holds what that release's own commands left behind: a tiny run of
`python -m train draw --opponents self`, with its policy's choices, and two matches that were quit at the console.
"""

import json
import shutil

import numpy as np
import pytest
import safetensors.numpy

from card_envs.policy import Policy
from tests.commands import command
from tests.console.shared import lines_of, replayed
from tests.constants import DRAW, FIXTURES
from tests.policies import choices_of
from train import checkpoint, run
from train.__main__ import app as train_app


@pytest.fixture(params=["0.1.0", "0.2.0"])
def stored(request, tmp_path):
    return shutil.copytree(FIXTURES / f"written-by-{request.param}", tmp_path / "stored")


def test_a_policy_chooses_as_it_did(stored):
    assert choices_of(stored / run.POLICY, DRAW) == json.loads((stored / "choices.json").read_text())


def test_a_checkpoint_is_restored_whole(stored):
    saved = checkpoint.load(stored / run.CHECKPOINT)
    checkpoint.save(stored / "again", checkpoint.restore(saved, saved.settings, "cpu"), saved.curve)
    np.testing.assert_equal(*(safetensors.numpy.load_file(stored / name) for name in ("again", run.CHECKPOINT)))


def test_a_run_resumes_with_its_settings_and_its_curve(stored):
    before, settings = checkpoint.load(stored / run.CHECKPOINT), Policy.load(stored / run.POLICY).settings
    assert command("draw", "--out", stored, "--resume", "--steps", 2000, app=train_app).status == 0
    after = checkpoint.load(stored / run.CHECKPOINT)
    assert after.steps >= 2000 > before.steps and after.curve[: len(before.curve)] == before.curve
    assert Policy.load(stored / run.POLICY).settings.items() >= (settings | {"steps": 2000}).items()


@pytest.mark.parametrize(("game", "typed"), [("draw", ["f", "c", "s"] * 3), ("27", ["d"] * 6)])
def test_a_match_resumes_and_its_record_replays(stored, game, typed):
    record, results = stored / f"{game}.jsonl", stored / "results.jsonl"
    old, old_results = lines_of(record), lines_of(results)
    flags = ["--results", results] if game == "27" else []
    result = command("play", game, "--record", record, "--resume", "--no-rules", *flags, typed=typed)
    assert (result.status, result.err) == (0, "")

    *kept, new = lines_of(record)[: len(old) + 1]
    assert kept == old and new["deal"] == len(old) + 1
    assert all(new.get(key) == old[-1].get(key) for key in ("seed", "options", "names", "agents"))
    assert replayed(record)["ok"]
    if game == "27":
        assert lines_of(results)[:-1] == old_results and lines_of(results)[-1]["game"] == new["deal"]
