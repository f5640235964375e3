"""The moves of a public tree, numbered alike in every turn: the betting actions, or the cards to draw and a fold."""

from card_envs.engine.jit import rule
from card_envs.games.poker.cards import HAND_SIZE
from card_envs.games.poker.state import ACTIONS, CALL, FOLD

MOVES = ACTIONS - FOLD  # at most, in any turn
FOLDS, CALLS = 0, CALL - FOLD  # in a betting turn
FOLDS_IN_DRAW = HAND_SIZE + 1


@rule
def move_for(drawing: bool, choice: int) -> int:
    """The move for one of the MOVES, where the cards in the state are dummies."""
    if drawing:
        return FOLD if choice == FOLDS_IN_DRAW else (1 << choice) - 1
    return FOLD + choice
