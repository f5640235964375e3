"""Running Python in a process of its own."""

import os
import subprocess
import sys

from tests.constants import ROOT


def start(*arguments, cwd=ROOT, **environment):
    """A variable that is given as None is removed."""
    variables = {name: str(value) for name, value in (os.environ | environment).items() if value is not None}
    command = [sys.executable, *map(str, arguments)]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=cwd, env=variables, text=True, **pipes)


def finish(process):
    """What the process printed. It must succeed."""
    try:
        output, errors = process.communicate(timeout=600)
    finally:
        process.kill()
    assert process.returncode == 0, errors
    return output.strip()


def run(*arguments, **options):
    return finish(start(*arguments, **options))
