"""Programs of release 0.1.0 keep working. tests/fixtures/released has its test of names, and its manual's code."""

import runpy

import pytest

from tests.constants import FIXTURES, ROOT
from tests.programs import run

RELEASED = FIXTURES / "released"
NAMES = runpy.run_path(str(RELEASED / "public_names.py"))
globals().update({name: test for name, test in NAMES.items() if name.startswith("test_")})

PROGRAM = """
import pathlib, runpy, sys
for page in sorted(pathlib.Path(sys.argv[1]).glob("*.py")):
    try:
        runpy.run_path(str(page), run_name="__main__")
    except SystemExit as stop:  # the agent `human` quits at the end of its input
        assert page.stem == "console" and not stop.code
print(sys.modules["docs.examples.ten.ruleset"].__file__)
"""


@pytest.mark.slow
def test_the_released_manual_runs_with_the_released_example(tmp_path):
    output = run("-c", PROGRAM, RELEASED / "manual", cwd=tmp_path, PYTHONPATH=f"{RELEASED}:{ROOT}")
    assert output.endswith(str(RELEASED / "docs/examples/ten/ruleset.py"))
