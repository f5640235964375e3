"""Who sits where in each game of a table, and what the agents that learn are told."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from card_envs.agents import Pool, Seated, members
from card_envs.engine import rng
from card_envs.engine.jit import Array
from card_envs.engine.state import LIVE
from card_envs.game import Game, Step


class Seats:
    """`lineups` has a row for each game, which gives for each seat its place in `agents`."""

    def __init__(self, agents: Sequence[Any], lineups: Array) -> None:
        self.distinct = [Seated(agent) for agent in {id(each): each for each in members(agents)}.values()]
        """Each is asked once, for all its seats."""
        number = {id(seated.agent): number for number, seated in enumerate(self.distinct)}
        self._choices = [np.array([number[id(each)] for each in members([agent])], np.int16) for agent in agents]
        self.pools = {place: agent for place, agent in enumerate(agents) if isinstance(agent, Pool)}
        self._lineups = np.asarray(lineups) if self.pools else np.empty(0)
        self.numbers = np.array([choices[0] for choices in self._choices])[lineups]
        """In each game and seat: the agent's place in `distinct`."""
        self.drawn = np.zeros((len(lineups), len(agents) if self.pools else 0), np.int32)
        """In each game, for each of `agents`: which member of a pool plays this episode."""
        self.has_learners = any(seated.learns for seated in self.distinct)
        self._deals: dict[int, tuple[Game, list[int]]] = {}  # by game with a learner: its start, and the moves since

    def draw(self, rows: Array, seeds: Array) -> None:
        """Fill the pools' seats for the episodes that have these seeds."""
        for place, pool in self.pools.items():
            self.drawn[rows, place] = drawn = pool.draw(seeds, place)
            numbers = self._choices[place][drawn, None]
            self.numbers[rows] = np.where(self._lineups[rows] == place, numbers, self.numbers[rows])

    def dealt(self, row: int, game: Callable[[int], Game]) -> None:
        """An episode has begun."""
        self._deals.pop(row, None)
        if any(self.distinct[number].learns for number in self.numbers[row]):
            self._deals[row] = (start := game(row)), []
            for seat, number in enumerate(self.numbers[row, : start.players].tolist()):
                self.distinct[number].episode_began(seat, row)

    def moved(self, rows: Array, before: Array, moves: Array, after: Array) -> None:
        """A table's follower."""
        ends = (after["status"] != LIVE) | (after["streams"][:, rng.DEALS] != before["streams"][:, rng.DEALS])
        for row, move, is_last in zip(rows.tolist(), moves.tolist(), ends.tolist(), strict=True):
            if row in self._deals:
                self._deals[row][1].append(move)
                if is_last:
                    self._end_deal(row)

    def forget_episodes(self) -> None:
        self._deals.clear()
        for seated in self.distinct:
            seated.players.clear()

    def _end_deal(self, row: int) -> None:
        start, moves = self._deals[row]
        before = after = start
        for move in moves:
            before, after = after, after.clone()
            after._run(move)
        self._deals[row] = after, []
        for seat, number in enumerate(self.numbers[row, : start.players].tolist()):
            self.distinct[number].deal_ended(seat, start, Step(before, moves[-1], after), row)
