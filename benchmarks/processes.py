"""What can only be measured in a new process: start-up time and peak memory."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

_FIRST_STEP = """
import gymnasium as gym, card_envs
env = gym.make({env_id!r}, **{options!r})
_, info = env.reset(seed=0)
env.step(int(info["action_mask"].argmax()))
"""
_IMPORT = """
import time, gymnasium
start = time.perf_counter()
import card_envs
print(time.perf_counter() - start)
"""
# The peak of this program alone. getrusage would report the parent's, which a child inherits.
_PEAK = """
print(next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM")) * 1024)
"""
_BATCH = """
from benchmarks import ours
work = ours.batch(size={size})
for _ in range(10):
    work()
"""
_EVALUATE = """
import card_envs
card_envs.evaluate("poker", "random", episodes={episodes}, seed=0)
"""
_TOURNAMENT = """
import statistics
from benchmarks import solving
seconds = solving.decision_seconds({arguments})
print(statistics.median(seconds), max(seconds))
"""

CAN_READ_MEMORY = sys.platform == "linux"


def _run(code: str, **variables: str) -> str:
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | variables, check=True, capture_output=True, text=True
    ).stdout


def import_seconds() -> float:
    return statistics.median(float(_run(_IMPORT)) for _ in range(5))


def start_seconds(env_id: str, **options: str) -> tuple[float, float]:
    """From launching Python to the end of the first step and the exit: with an empty cache, then with a warm one."""
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(4):
            start = time.perf_counter()
            _run(_FIRST_STEP.format(env_id=env_id, options=options), NUMBA_CACHE_DIR=cache)
            seconds.append(time.perf_counter() - start)
    return seconds[0], statistics.median(seconds[1:])


def bytes_per_game(size: int) -> float:
    """What a stepping batch adds to the peak of a batch of one."""
    one, many = (int(_run(_BATCH.format(size=games) + _PEAK)) for games in (1, size))
    return (many - one) / size


def evaluation_peak(episodes: int) -> int:
    return int(_run(_EVALUATE.format(episodes=episodes) + _PEAK))


def tournament(arguments: str) -> list[float]:
    """The solver's median and slowest decision, and the peak of memory."""
    return [float(word) for word in _run(_TOURNAMENT.format(arguments=arguments) + _PEAK).split()]
