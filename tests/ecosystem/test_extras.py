"""A missing extra gives one line that names the install command."""

import importlib
import sys

import pytest
from sb3_contrib import MaskablePPO

from card_envs.sb3 import make_vec_env
from tests.helpers import POKER, refusal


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
def test_commands_name_the_ray_extra(arguments, monkeypatch, capsys):
    uninstall(monkeypatch, "ray")
    assert 'pip install ".[ray]"' in refusal(capsys, *arguments, "--ray")


def test_a_zip_names_the_train_extra(tmp_path, monkeypatch, capsys):
    MaskablePPO("MlpPolicy", make_vec_env(POKER)).save(tmp_path / "model.zip")
    uninstall(monkeypatch, "torch")
    assert 'pip install ".[train]"' in refusal(capsys, "eval", "poker", tmp_path / "model.zip")
