"""Asking an agent what it does with a whole range. This protocol is private: users' agents are wrapped in it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from card_envs._util.probabilities import TOLERANCE, fault_in, played_chances
from card_envs.engine.jit import Array, kernel
from card_envs.solving.abstraction import Abstraction
from card_envs.solving.model import Model
from card_envs.solving.tree import MOST_MOVES, NONE, Position

NEGLIGIBLE = 1e-4  # as the chance of an illegal action
LARGEST_MOVE = 2**31 - 1


class Turns(NamedTuple):
    states: Array
    position: Callable[[int], Position]
    """Of each of them. It is slow, so ask only if the state doesn't tell enough."""
    finely: bool = True
    """Otherwise similar classes may get one answer."""

    @classmethod
    def at(cls, position: Position) -> "Turns":
        return cls(position.states, lambda _: position)


class Answers(NamedTuple):
    moves: Array
    """For each turn, the public moves that any class makes, as a tree takes them."""
    chances: Array
    """For each of those moves in turn, its chance in each fine class."""


class Asker(ABC):
    def __init__(self, abstraction: Abstraction) -> None:
        self.abstraction = abstraction

    @abstractmethod
    def answer(self, turns: Turns) -> Answers: ...

    def model(self, opening: Position) -> Model:
        """The fine model of how it draws."""
        return self.abstraction.fine

    def strategy_at(self, position: Position) -> tuple[list[int], Array]:
        moves, chances = self.answer(Turns.at(position))
        return moves[0, : len(chances)].tolist(), chances


class HandByHand(Asker):
    """For an agent that answers for one hand at a time. It is asked about a typical hand of each class."""

    def __init__(self, abstraction: Abstraction, agent: Any) -> None:
        super().__init__(abstraction)
        self.agent = agent
        self._model: Model | None = None
        self._exact = abstraction.stand_ins_of(getattr(getattr(agent, "policy", None), "encoder", None))
        self.reads_classes = self._exact is not None

    @abstractmethod
    def ask(self, turns: Turns, picks: Array, hands: Array) -> tuple[Array, Array]:
        """For each hand at its pick of the turns, the chance of each column; and for each turn, its columns' moves.

        The first columns are the actions.
        """

    def answer(self, turns: Turns) -> Answers:
        abstraction, fine = self.abstraction, np.arange(self.abstraction.fine.width)
        stages = abstraction.stages(turns.states, turns.states["seat"])
        stand_ins = np.tile(fine, (2, 1)) if turns.finely else abstraction.stand_ins
        stand_ins = (stand_ins if self._exact is None else self._exact)[stages]
        asked = (stand_ins == fine) & abstraction.can_hold(turns.states)
        picks, classes = np.divmod(np.flatnonzero(asked), len(fine))
        chances, columns = self.ask(turns, picks, abstraction.typical[stages[picks], classes])
        abstraction.kernels.publish(turns.states, columns)
        questions = np.take_along_axis((asked.cumsum().reshape(asked.shape) - 1).clip(0), stand_ins, axis=1)
        moves = np.full((len(stages), MOST_MOVES), NONE, np.int32)
        rows = np.empty((len(stages) * min(columns.shape[1], MOST_MOVES) + 1, len(fine)), np.float32)
        return Answers(moves, rows[: _tally(chances, columns, questions, moves, rows)])

    def model(self, opening: Position) -> Model:
        if self._model is None:
            self._model = self.abstraction.drawing_like(opening, self.actions_at)
        return self._model

    def actions_at(self, position: Position) -> Array:
        hands = self.abstraction.typical[self.abstraction.stage(position, position.seat)]
        chances, _ = self.ask(Turns.at(position), np.zeros(len(hands), np.int64), hands)
        return chances[:, : self.abstraction.ruleset.action_count]


class ByProbabilities(HandByHand):
    """The quick way: all hands of many turns go to the agent in one batch."""

    def ask(self, turns: Turns, picks: Array, hands: Array) -> tuple[Array, Array]:
        states, observations, masks = self.abstraction.holding(turns.states, picks, hands)
        columns = np.where(masks[np.searchsorted(picks, range(len(states)))], np.arange(masks.shape[1]), NONE)
        return self.chances(observations, masks, lambda row: turns.position(picks[row])), columns.astype(np.int32)

    def chances(self, observations: Array, masks: Array, position: Callable[[int], Position]) -> Array:
        given = np.ascontiguousarray(played_chances(self.agent, observations, masks), np.float32)
        if given.shape != masks.shape:
            raise ValueError(f"an agent's probabilities must have the shape {masks.shape}, not {given.shape}")
        if (row := _first_fault(given, masks)) != NONE:
            illegal = np.argmax(given[row] * (masks[row] == 0)) if np.isfinite(given[row]).all() else NONE
            cause = fault_in(given[row]) or f"give a chance to the illegal action {illegal}"
            raise ValueError(f"the agent's probabilities {cause}, {self.abstraction.where(position(row))}")
        return given


@kernel
def _first_fault(chances: Array, masks: Array) -> int:
    for row in range(len(chances)):
        total, wrong = np.float32(0), False
        for action in range(chances.shape[1]):
            total += chances[row, action]
            wrong |= (chances[row, action] < 0) | ((chances[row, action] > NEGLIGIBLE) & (masks[row, action] == 0))
        if wrong or not abs(total - 1) <= 1.001 * TOLERANCE:
            return row
    return NONE


@kernel
def _tally(chances: Array, columns: Array, questions: Array, moves: Array, rows: Array) -> int:
    """Add up the columns that are one public move. Returns the number of rows that were written."""
    size = 0
    for turn in range(len(columns)):
        listed, last = 0, NONE
        while listed < MOST_MOVES:
            move, row, most = LARGEST_MOVE, rows[size], np.float32(0)
            for public in columns[turn]:
                move = public if last < public < move else move
            if move == LARGEST_MOVE:
                break
            row[:], last = 0, move
            for column in range(columns.shape[1]):
                for number in range(len(row) if columns[turn, column] == move else 0):
                    row[number] += chances[np.uint64(questions[turn, number]), column]
                    most = max(most, row[number])
            if most > 0:
                moves[turn, listed], listed, size = move, listed + 1, size + 1
    return size
