"""What can only be measured in a new process: start-up time and peak memory."""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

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


@contextlib.contextmanager
def _command(*arguments: str) -> Iterator[Any]:
    """Yields `card-envs`, running with an empty cache and an empty home folder."""
    with tempfile.TemporaryDirectory() as home:
        variables = os.environ | dict.fromkeys(["NUMBA_CACHE_DIR", "HOME", "XDG_DATA_HOME"], home)
        command = [sys.executable, "-m", "card_envs", *arguments]
        with subprocess.Popen(command, cwd=home, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
            try:
                yield run
            finally:
                run.terminate()


def prompt_seconds(game: str) -> float:
    """From launching `play` on an empty cache until it asks for the first move."""
    start, shown = time.perf_counter(), b""
    with _command("play", game, "--no-rules", "--level", "hard", "--seed", "0") as run:
        while not (shown.endswith(b" > ") and b"hint" in shown):
            if shown.endswith(b" > "):  # "Are you ready?"
                os.write(run.stdin.fileno(), b"\n")
            if not (more := run.stdout.read1()):
                raise RuntimeError(f"play {game} has ended without a prompt")
            shown += more
        return time.perf_counter() - start


def table_seconds(game: str, players: int) -> float:
    """From launching `web` on an empty cache until it has listed the games and shown the person's first turn."""
    start = time.perf_counter()
    with _command("web", "--port", "0", "--no-browser") as run:
        address = run.stdout.readline().decode().strip()
        site, browser = address.partition("/?")[0], build_opener(ProxyHandler({}), HTTPCookieProcessor())

        def call(name: str, **arguments: Any) -> Any:
            return json.load(
                browser.open(Request(f"{site}/api/{name}", json.dumps(arguments).encode(), {"Origin": site}))
            )

        browser.open(address)
        call("lobby")
        table = call("table/new", game=game, seats=[{"who": "human"}, *[{"who": "hard"}] * (players - 1)], seed=0)
        while table["stage"] != "turn":
            table = call("table/next", key=table["key"], moment=table["moment"])
        return time.perf_counter() - start


def solve_seconds(game: str) -> float:
    """The whole of `solve` on an empty cache."""
    start = time.perf_counter()
    with _command("solve", game) as run:
        if not run.communicate()[0]:
            raise RuntimeError(f"solve {game} has failed")
    return time.perf_counter() - start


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
