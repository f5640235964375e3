"""Making a record as a game is played."""

import json
import os
import warnings
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym

from card_envs._util.defaults import seat_names
from card_envs._views import all_or_nothing, setup_for
from card_envs.engine.jit import Array
from card_envs.game import Game, ends_deal
from card_envs.records.deal import Deal, checked_names, rewards_between
from card_envs.records.lines import RECORD, Appender

__all__ = ["RecordGames", "Recorder"]


class Recorder:
    """A table's watcher that makes a line of each finished deal. `seating` is the fields that say who plays."""

    def __init__(self, seating: Mapping[str, Any]) -> None:
        self.seating = seating
        self.next_setup: Mapping[str, Any] = {}
        self.unsaved: deque[Deal] = deque()
        self._open: Deal | None = None

    @property
    def has_begun(self) -> bool:
        return self._open is not None

    def dealt(self, game: Game) -> None:
        setup = json.loads(json.dumps(dict(self.next_setup), default=_plain))
        fields = {"id": game.env_id, "options": game.ruleset.options, **self.seating, "seed": game.seed, "setup": setup}
        self._open = Deal(1, fields | {"deal": 1, "moves": []}, game.clone())

    def go_on_from(self, deal: Deal, end: Game) -> None:
        number = deal.fields["deal"] + 1
        self._open = Deal(number, {**deal.fields, **self.seating, "deal": number, "moves": []}, end.clone())

    def moved(self, before: Game, move: int, after: Game) -> None:
        if (deal := self._open) is None:  # it began to watch in the middle of an episode
            return
        deal.fields["moves"].append((before.seat, before.move_text(move)))
        if ends_deal(before, after):
            deal.fields.update(rewards=rewards_between(deal.start, after), done=after.done)
            self.unsaved.append(deal)
            self.go_on_from(deal, after)

    def save(self, file: Appender) -> None:
        """A line that can't be written is kept for the next call."""
        while self.unsaved:
            try:
                file.append(self.unsaved[0].fields)
                self.unsaved.popleft()
            except KeyboardInterrupt:
                if self.unsaved and file.ends_with(self.unsaved[0].fields):
                    self.unsaved.popleft()
                raise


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
        names = seat_names(players) if names is None else checked_names(names, players)
        self._file, self._recorder = Appender(path, RECORD), Recorder({"names": names})
        self.table, self._is_copy = table, False
        table.watch(self._recorder)

    @all_or_nothing
    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        self._recorder.next_setup = setup_for(self.table, options)
        try:
            result = self.env.reset(seed=seed, options=options)
        finally:
            self._recorder.next_setup = self.table.setup
        self._is_copy &= seed is None
        self._save()  # the opponents may have finished a hand already
        return result

    @all_or_nothing
    def step(self, action: Any) -> Any:
        result = self.env.step(action)
        self._save()
        return result

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy will be dealt the same cards as the original, so their lines could not be told apart."""
        vars(self).update(state, _is_copy=state["_recorder"].has_begun)
        self._recorder.unsaved.clear()

    def _save(self) -> None:
        if self._is_copy and self._recorder.unsaved:
            self._recorder.unsaved.clear()
            warnings.warn("a copy of RecordGames records nothing until `reset` gives it a seed", stacklevel=4)
        self._recorder.save(self._file)
