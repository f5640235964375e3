"""Compiling behind the player's back: a process for each game fills the cache, and the game doesn't wait for it."""

import os
import subprocess
import sys
import threading
import time
from pkgutil import resolve_name

from card_envs import games
from card_envs.engine import _cache as cache
from card_envs.engine import _meanwhile as meanwhile

DELAY = 1.0  # seconds, in which the first screen has the processor to itself


class HeadStart:
    def __init__(self) -> None:
        self._helpers: dict[str, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()
        meanwhile.compilers.append(self._is_at_work)

    def begin(self, game: str) -> None:
        """If the helper fails, each kernel compiles when it is first called, as it does in any program."""
        env_id = games.find(game).env_id
        with self._lock:
            if env_id not in self._helpers:
                self._helpers[env_id] = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__, env_id],
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,  # out of reach of Ctrl-C and Ctrl-Z
                )

    def close(self) -> None:
        meanwhile.compilers.remove(self._is_at_work)
        for helper in [*self._helpers.values()]:
            helper.communicate()

    def _is_at_work(self) -> bool:
        return any(helper.poll() is None for helper in [*self._helpers.values()])


def _leave_with_parent() -> None:
    """The input ends however the parent does, even if it is killed."""
    os.read(sys.stdin.fileno(), 1)
    with cache.storing:
        os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    time.sleep(DELAY)
    resolve_name("card_envs._play.coach:warm_up")(sys.argv[1])  # not imported above: it takes a while
