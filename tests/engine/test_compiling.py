"""The cache of compiled code. A copy of the package with one tiny kernel stands for an installation."""

import os
import shutil
import time

import pytest

from card_envs.engine import _cache as cache
from tests.constants import ROOT
from tests.programs import finish, run, start

HELPER = """
from card_envs.engine.jit import rule

@rule
def bonus():
    return {}
"""
KERNEL = """
from card_envs.engine import _cache as cache
from card_envs.engine.jit import kernel
from helper import bonus

@kernel
def score(points):
    return points + bonus()

misses = []
cache.on_miss.append(lambda: misses.append(1))
print(score(40), "compiled" if misses else "cached")
"""
BOLD_TEN = """
import card_envs
from card_envs.engine.driver import Rules, compile_rules
from card_envs.engine.jit import rule
from docs.examples.ten import ruleset as ten

@rule
def write_mask(state, mask):
    mask[0] = mask[1] = 1

card_envs.register("ten", "CardEnvs/Ten-v0", ten.Ten)
first = card_envs.new_game("ten").action_mask()
others = ten.passive_move, ten.observe, ten.bot_at_table, ten.bot_from_observation
ten.Ten.kernels = compile_rules(Rules(ten.begin, ten.play, write_mask, *others))
print(first, card_envs.new_game("ten").action_mask())
"""


@pytest.fixture
def install(tmp_path):
    shutil.copytree(ROOT / "card_envs", tmp_path / "card_envs", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "helper.py").write_text(HELPER.format(1))
    (tmp_path / "score.py").write_text(KERNEL)
    return tmp_path


def start_scoring(install, **environment):
    settings = {"NUMBA_CACHE_DIR": None, "XDG_CACHE_HOME": None, "HOME": install / "home"} | environment
    return start("-B", "score.py", cwd=install, **settings)


def score(install, **environment):
    return finish(start_scoring(install, **environment))


def test_an_edited_helper_takes_effect_after_the_cache_is_warm(install):
    assert [score(install), score(install)] == ["41 compiled", "41 cached"]
    (install / "helper.py").write_text(HELPER.format(2))
    assert score(install) == "42 compiled"


def test_code_that_was_compiled_for_debugging_is_kept_apart(install):
    assert [score(install, NUMBA_OPT=0), score(install)] == ["41 compiled", "41 compiled"]


def test_a_constant_from_a_subfolder_takes_effect_after_the_cache_is_warm(install):
    (install / "deep").mkdir()
    (install / "helper.py").write_text("from deep.numbers import BONUS" + HELPER.format("BONUS"))
    for bonus in (1, 2):
        (install / "deep/numbers.py").write_text(f"BONUS = {bonus}")
        assert score(install) == f"{40 + bonus} compiled"


def test_two_games_that_share_some_rules_each_get_their_own(tmp_path):
    (tmp_path / "bold.py").write_text(BOLD_TEN)
    for _ in range(2):
        assert run("bold.py", cwd=tmp_path, PYTHONPATH=ROOT, NUMBA_CACHE_DIR=tmp_path) == "[1 0] [1 1]"


def test_a_read_only_install_uses_the_home_folder_and_works_without_one(install):
    # A file where a folder should be stops root too, as permissions would not.
    (install / "card_envs/engine/__pycache__").touch()
    (install / "no-home").touch()
    files = set(install.rglob("*"))
    assert score(install, HOME=install / "no-home") == "41 compiled"
    assert set(install.rglob("*")) == files
    assert [score(install), score(install)] == ["41 compiled", "41 cached"]
    assert len(list(install.glob("home/.cache/card-envs/*.bin"))) == 1


def test_two_processes_may_start_on_a_cold_cache_and_a_damaged_entry_is_rebuilt(install):
    racing = [start_scoring(install) for _ in range(2)]
    assert [finish(process).split()[0] for process in racing] == ["41", "41"]
    (entry,) = (install / "card_envs/engine/__pycache__").iterdir()
    entry.write_bytes(entry.read_bytes()[:-100])
    assert [score(install), score(install)] == ["41 compiled", "41 cached"]


@pytest.mark.parametrize("damage", [lambda entry: b"", lambda entry: entry[:20], lambda entry: entry[:-1] + b"?"])
def test_a_damaged_entry_is_a_miss(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    cache.store("table", "1", b"content")
    assert (cache.load("table", "1"), cache.load("table", "2")) == (b"content", None)
    (entry,) = tmp_path.rglob("*.bin")
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.load("table", "1") is None


def test_unused_versions_of_an_entry_are_cleared_away(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    cache.store("table", "old", b"old")
    cache.store("table", "used", b"used")
    cache.store("other", "old", b"old")
    for entry in tmp_path.rglob("*.bin"):
        os.utime(entry, (time.time() - 2 * cache.STALE_SECONDS,) * 2)
    cache.load("table", "used")
    cache.store("table", "new", b"new")
    assert sorted(entry.stem for entry in tmp_path.rglob("*.bin")) == ["other.old", "table.new", "table.used"]
