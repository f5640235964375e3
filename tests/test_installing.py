"""The Makefile's check of Python, and the files of versions."""

import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from tests.constants import ROOT


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_an_old_python_is_named_and_leaves_no_environment_behind(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = 3, 9, 0")
    old, venv = f"PYTHONPATH={tmp_path} {sys.executable}", tmp_path / "venv"
    made = subprocess.run(
        ["make", "-s", "run", f"PYTHON={old}", f"VENV={venv}"], cwd=ROOT, capture_output=True, text=True
    )
    assert made.stderr.startswith(f"card-envs needs Python 3.11 to 3.14, but {old} is 3.9: name another")
    assert made.returncode and not venv.exists()


def test_the_oldest_versions_are_the_declared_floors():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [line for name, lines in project["optional-dependencies"].items() if name != "cuda" for line in lines]
    floors = re.findall(r"(?m)^([\w-]+)(?:\[.*\])?>=([\d.]+)", "\n".join([*project["dependencies"], *extras]))
    oldest = re.findall(r"(?m)^([\w-]+)==(.*)", (ROOT / "requirements/oldest.txt").read_text())
    assert {(name, version.removesuffix(".0")) for name, version in oldest} == set(floors)


def test_the_pins_leave_cuda_to_torch():
    """PyPI's torch for Linux demands exact versions of its own, which a CPU build doesn't show."""
    assert not re.search("(?m)^(cuda|nvidia)-", (ROOT / "requirements/pinned.txt").read_text())


@pytest.mark.parametrize(("machine", "allowed"), [("x86_64", False), ("arm64", True)])
def test_an_intel_mac_gets_a_numba_that_has_a_wheel_for_it(machine, allowed):
    needs = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    mac = {"sys_platform": "darwin", "platform_machine": machine}
    bounds = [
        need.specifier for need in needs if need.name == "numba" and (not need.marker or need.marker.evaluate(mac))
    ]
    assert [all(version in bound for bound in bounds) for version in ("0.62.1", "0.63.0")] == [True, allowed]
