"""Making a record as a game is played."""

import json
import os
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym

from card_envs import checks
from card_envs.engine.driver import Array
from card_envs.game import Game, ends_deal
from card_envs.records.lines import RECORD, Appender

REWARD_DIGITS = 9


def checked_names(names: Any, players: int) -> list[str]:
    if not checks.is_list(names) or len(names) != players:
        raise ValueError(f"names must list one name for each of the {players} seats, not {checks.brief(names)}")
    return [str(checks.text("a name", name)) for name in names]


def rewards_between(start: Game, end: Game) -> list[float]:
    pairs = zip(start.returns, end.returns, strict=True)
    return [round(after - before, REWARD_DIGITS) + 0.0 for before, after in pairs]  # adding 0.0 turns -0.0 into 0.0


class Recorder:
    """A table's watcher that makes a line of each finished deal. `save` writes them."""

    def __init__(self, file: Appender, names: Sequence[str]) -> None:
        self.file, self.names = file, list(names)
        self.next_setup: Mapping[str, Any] = {}
        self._episode: dict[str, Any] = {}
        self._start: Game | None = None  # of the deal in progress
        self._deal = 0
        self._moves: list[tuple[int, str]] = []
        self._unsaved: deque[dict[str, Any]] = deque()

    def dealt(self, game: Game) -> None:
        self._episode = {
            "id": game.env_id,
            "options": game.ruleset.options,
            "names": self.names,
            "seed": game.seed,
            "setup": json.loads(json.dumps(dict(self.next_setup), default=_plain)),
        }
        self._start, self._deal, self._moves = game.clone(), 1, []

    def moved(self, before: Game, move: int, after: Game) -> None:
        if self._start is None:  # it began to watch in the middle of an episode
            return
        self._moves.append((before.seat, before.move_text(move)))
        if ends_deal(before, after):
            rewards = rewards_between(self._start, after)
            deal = {"deal": self._deal, "moves": self._moves, "rewards": rewards, "done": after.done}
            self._unsaved.append(self._episode | deal)
            self._start, self._deal, self._moves = after.clone(), self._deal + 1, []

    def save(self) -> None:
        """A line that can't be written is kept for the next call."""
        while self._unsaved:
            self.file.append(self._unsaved[0])
            self._unsaved.popleft()


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else list(value)


class RecordGames(gym.Wrapper[Array, Any, Array, Any], gym.utils.RecordConstructorArgs):
    """Appends each finished hand or game to `path`, with the moves of every seat, for `card-envs replay`."""

    def __init__(self, env: gym.Env[Array, Any], path: str | os.PathLike[str], names: Sequence[str] | None = None):
        table = getattr(getattr(env, "unwrapped", None), "table", None)
        if table is None or not isinstance(env, gym.Env):
            raise ValueError(
                "RecordGames wraps a single card-envs environment; for a batch, give it to make_vec in `wrappers`, "
                "with vectorization_mode='sync'"
            )
        gym.utils.RecordConstructorArgs.__init__(self, path=os.fspath(path), names=names)
        gym.Wrapper.__init__(self, env)
        players = table.ruleset.players
        names = [f"Seat {seat}" for seat in range(players)] if names is None else checked_names(names, players)
        self._recorder = Recorder(Appender(path, RECORD), names)
        table.watch(self._recorder)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        self._recorder.next_setup = {} if options is None else options
        try:
            result = self.env.reset(seed=seed, options=options)
        finally:
            self._recorder.next_setup = {}
        self._recorder.save()  # the opponents may have finished a hand already
        return result

    def step(self, action: Any) -> Any:
        result = self.env.step(action)
        self._recorder.save()
        return result
