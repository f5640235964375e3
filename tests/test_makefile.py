"""`make` with a Python that is too old."""

import shutil
import subprocess
import sys

import pytest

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
