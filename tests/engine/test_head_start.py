"""The console and the browser play at once, while another process compiles."""

import contextlib
import os
import subprocess
import sys
import time

import numpy as np
import pytest

from card_envs._play.head_start import HeadStart
from card_envs.engine import _cache as cache
from card_envs.engine import _meanwhile as meanwhile
from card_envs.engine.jit import kernel, rule
from card_envs.games.poker import bots
from tests.commands import command, environment
from tests.constants import ROOT
from tests.programs import start


@pytest.fixture
def misses(tmp_path, monkeypatch):
    """On an empty cache."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "on_miss", [lambda: found.append(1)])
    found = []
    return found


@rule
def one():
    return 1


def counter():
    def count(rows, steps):
        for _ in range(steps):
            rows[0] += one()

    return kernel(count, at_once=True)


def test_a_single_game_runs_as_python_until_its_code_is_in_the_cache(misses, monkeypatch):
    monkeypatch.setattr(meanwhile, "compilers", [lambda: True])
    count, row = counter(), np.zeros(1, np.int64)
    count(row, 3)
    assert (row[0], misses, count.signatures) == (3, [], [])
    counter()(np.zeros(2, np.int64), 3)  # a batch compiles
    count(row, 3)
    assert (row[0], misses, len(count.signatures)) == (6, [1], 1)


def test_a_long_call_is_undone_and_compiled(misses, monkeypatch):
    monkeypatch.setattr(meanwhile, "compilers", [lambda: True])
    monkeypatch.setattr(meanwhile, "PATIENCE", 0.05)
    counter()(row := np.ones(1, np.int64), 10**9)
    assert (row[0], misses) == (1 + 10**9, [1])


def test_the_helper_fills_the_cache_and_after_it_kernels_compile_as_usual(misses, tmp_path):
    with contextlib.closing(HeadStart()) as head_start:
        head_start.begin("27")
        while meanwhile.is_worthwhile(([0],)):
            time.sleep(0.1)
        counter()(np.zeros(1, np.int64), 1)
    assert misses == [1]
    files = set(tmp_path.rglob("*"))
    arguments = "-m", "card_envs", "play", "27", "--level", "easy", "--no-rules"
    played = subprocess.run([sys.executable, *arguments], input="h\nd\nh\n", cwd=ROOT, capture_output=True, text=True)
    assert (played.stderr, set(tmp_path.rglob("*"))) == ("", files)


@pytest.mark.parametrize(
    "arguments",
    [
        "poker --opponents trained,trained:1,advisor,random -o episode=match -o max_hands=4",
        "draw --level easy -o episode=tournament -o max_hands=6",
        "set --opponents greedy",
        "27 --opponents trained,expert",
        "leduc",
    ],
)
def test_a_seed_gives_the_same_game_before_and_after_compiling(arguments, tmp_path):
    arguments = "play", *arguments.split(), "--watch", "--no-rules", "--seed", "3"
    cold = subprocess.run(
        [sys.executable, "-m", "card_envs", *arguments],
        env=environment(NUMBA_CACHE_DIR=str(tmp_path), COLUMNS="80"),
        cwd=ROOT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert (cold.returncode, cold.stdout, cold.stderr) == command(*arguments)
    assert not list(tmp_path.rglob("*.tmp"))


def test_python_compares_a_price_with_the_advisors_limit_as_compiled_code_does():
    assert np.float32(4) / np.float32(24) > bots.price_limit(bots.ADVISOR, 1 / 3)


@pytest.mark.skipif(os.name != "posix", reason="needs ps")
def test_the_helper_leaves_with_a_parent_that_is_killed(tmp_path):
    program = """
import time
from card_envs._play.head_start import HeadStart
(head_start := HeadStart()).begin("poker")
print(head_start._helpers["CardEnvs/Poker-v0"].pid, flush=True)
time.sleep(600)
"""
    with start("-c", program, NUMBA_CACHE_DIR=tmp_path) as parent:
        helper = int(parent.stdout.readline())
        parent.kill()
    while subprocess.run(["ps", "-o", "stat=", "-p", str(helper)], capture_output=True).stdout.strip()[:1] not in b"Z":
        time.sleep(0.1)
    assert not list(tmp_path.rglob("*run*"))
