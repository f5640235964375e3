"""The benchmarks run, and count honestly. What they measure is not asserted."""

import json
import math

import pytest

from benchmarks import ours
from tests.programs import run


def test_the_batch_does_not_count_autoreset_filler():
    with_filler, without = ours.batch(size=64), ours.batch(size=64, autoreset_mode="SameStep")
    assert sum(without() for _ in range(20)) == 20 * 64
    assert 10 * 64 < sum(with_filler() for _ in range(20)) < 18 * 64


def test_the_workloads_for_a_gpu_do_not_count_autoreset_filler():
    assert ours.tensors("cpu", 64)() == ours.TENSOR_STEPS * 64
    assert 0.5 < ours.tensors("cpu", 64, "advisor")() / (ours.TENSOR_STEPS * 64) < 0.9


@pytest.mark.slow
def test_the_command_compares_us_with_every_peer(tmp_path):
    pytest.importorskip("pyspiel", reason="needs the bench extra")
    flags = ["--only", "peers", "--seconds", "0.01", "--json", "--chart", tmp_path / "chart.png"]
    printed = run("-m", "benchmarks", *flags)
    rows = json.loads(printed)["rows"]
    assert {row["against"] for row in rows} == {"OpenSpiel", "CartPole-v1", "RLCard", "PettingZoo", "eval7"}
    assert all(0 < row[figure] < math.inf for row in rows for figure in ("value", "their_value", "ratio"))
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
