"""A missing extra gives one line that names the install command."""

import importlib
import sys

import pytest
from sb3_contrib import MaskablePPO

import card_envs
from card_envs.sb3 import make_vec_env
from tests.commands import refusal
from tests.constants import POKER


def uninstall(monkeypatch, package):
    for name in [package, *sys.modules]:
        if name.partition(".")[0] == package:
            monkeypatch.setitem(sys.modules, name, None)


@pytest.mark.parametrize(
    ("module", "package", "extra"),
    [("pettingzoo", "pettingzoo", "pettingzoo"), ("sb3", "stable_baselines3", "train"), ("sb3", "torch", "train")],
)
def test_imports_name_their_extra(module, package, extra, monkeypatch):
    uninstall(monkeypatch, package)
    for name in ("pettingzoo", "sb3", "sb3._export", "sb3._vec_env"):
        monkeypatch.delitem(sys.modules, f"card_envs.{name}", raising=False)
    with pytest.raises(ImportError, match=rf'^this needs {package}.*pip install "\.\[{extra}\]"$'):
        importlib.import_module(f"card_envs.{module}")


@pytest.mark.parametrize("arguments", [("eval", "poker", "caller"), ("ladder", "poker", "caller")])
def test_commands_name_the_ray_extra(arguments, monkeypatch):
    uninstall(monkeypatch, "ray")
    assert 'pip install ".[ray]"' in refusal(*arguments, "--ray")


def test_a_zip_names_the_train_extra(tmp_path, monkeypatch):
    MaskablePPO("MlpPolicy", make_vec_env(POKER)).save(tmp_path / "model.zip")
    uninstall(monkeypatch, "torch")
    assert 'pip install ".[train]"' in refusal("eval", "poker", tmp_path / "model.zip")


def test_a_gpu_names_the_cuda_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    with pytest.raises(ImportError, match=r"numba_cuda.*\[cuda\]"):
        card_envs.AllSeats(POKER, 2, device="cuda")
