"""A seat's range at the end of a line, given that it plays as some agent does."""

from typing import NamedTuple

import numpy as np

from card_envs.engine.jit import Array
from card_envs.solving.asking import Asker
from card_envs.solving.model import Model
from card_envs.solving.passes import range_after
from card_envs.solving.tree import Position


class Belief(NamedTuple):
    range: Array
    """It sums to 1."""
    off_path: bool = False

    def after(self, model: Model, position: Position, moves: list[int], chances: Array, move: int | None) -> "Belief":
        """Once the seat has made the move that leads to `position`, which is read as `move` among the `moves`.

        A move that no class makes leaves the range as it was, but for the cards that it draws.
        """
        draw = int(position.node["draw"])
        if move in moves and (part := range_after(model, self.range, chances, moves.index(move), draw)).any():
            return Belief(part / part.sum(), self.off_path or move != position.move)
        return Belief(range_after(model, self.range, np.ones((1, model.width)), 0, draw), True)


def belief_in(asker: Asker, position: Position, seat: int, tremble: float = 0) -> Belief:
    """Over the fine classes. A size that the agent never bets is read as its nearest.

    `tremble` is added to every chance, for a player who may not play quite like the agent.
    """
    model = asker.model(position.opening)
    belief = Belief(model.dealt)
    for step in position.path:
        if step.parent and step.parent.seat == seat:
            moves, chances = asker.strategy_at(step.parent)
            move = step.move if step.move in moves else asker.abstraction.nearest(step.parent, step.move, moves)
            belief = belief.after(model, step, moves, chances + tremble, move)
    return belief
