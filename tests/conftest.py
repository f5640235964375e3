"""Settings and fixtures for every test."""

import os
import signal
from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings

# Set before NumPy or torch load. Tests run side by side, and their threads would only fight for the cores.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
os.environ["RAY_TQDM_PATCH_PRINT"] = "0"  # numba can't compile the `print` that Ray would leave behind

# A shell's background job ignores Ctrl-C, and so would the programs that the tests start and then interrupt.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

# The first example of a test may have to compile a game, so time limits would fail at random.
settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not (find_spec("numba_cuda") and torch.cuda.is_available()):
            pytest.skip("needs a GPU")


@pytest.fixture
def importable(tmp_path, monkeypatch):
    """A folder for `write_module`."""
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


@pytest.fixture
def forget_games():
    from gymnasium import registry

    from card_envs.games import GAMES

    known = GAMES.copy()
    yield
    for entry in GAMES[len(known) :]:
        del registry[entry.env_id]
    GAMES[:] = known
