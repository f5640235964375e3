"""Solved spots for the page."""

import contextlib
import functools
import json
import math
import threading
from collections.abc import Iterator
from typing import Any

from starlette.exceptions import HTTPException

from card_envs import checks
from card_envs._solve import solve
from card_envs._web.limits import MAX_LINE, MAX_SOLVES, MAX_SPOTS
from card_envs._web.lobby import checked_options
from card_envs.solving.spot import Spot


class Study:
    def __init__(self) -> None:
        self._places, self._turn = threading.Semaphore(MAX_SOLVES), threading.Lock()
        self._spot = functools.lru_cache(MAX_SPOTS)(self._new_spot)

    def spot(self, game: Any, options: Any, line: Any) -> dict[str, Any]:
        with self._path(game, options, line) as (*earlier, spot):
            return spot.as_dict() | {"movers": [each.seat for each in earlier]}

    def hand(self, game: Any, options: Any, line: Any, cards: Any) -> dict[str, Any]:
        with self._path(game, options, line) as (*_, spot):
            chances = spot.for_hand(checks.text("the cards", cards))
            values = [value if math.isfinite(value := spot.value_of(cards, move)) else None for move in chances]
            return {
                "class": spot.class_of(cards),
                "moves": [*chances],
                "chances": [*chances.values()],
                "values": values,
            }

    @contextlib.contextmanager
    def _path(self, game: Any, options: Any, line: Any) -> Iterator[list[Spot]]:
        """The spots from the deal on. They are solved when they are read, so they are read in here."""
        if not checks.is_list(line) or len(line) > MAX_LINE:
            raise ValueError(f"a line is a list of at most {MAX_LINE} moves")
        table, moves = json.dumps(checked_options(game, options)), tuple(checks.text("a move", move) for move in line)
        if not self._places.acquire(blocking=False):
            raise HTTPException(429, f"{MAX_SOLVES} solves are under way or waiting; try again when they are done")
        try:
            with self._turn:
                yield [self._spot(game, table, moves[:length]) for length in range(len(moves) + 1)]
        finally:
            self._places.release()

    def _new_spot(self, game: str, options: str, line: tuple[str, ...]) -> Spot:
        return self._spot(game, options, line[:-1]).after(line[-1]) if line else solve(game, **json.loads(options))
