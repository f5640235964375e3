"""Gymnasium environments for five-card draw poker, SET, 27 points, and Kuhn and Leduc poker.

Importing this package registers the ids. Everything else loads on first use, which keeps numba out of the import.
"""

from typing import TYPE_CHECKING

from card_envs._util import lazy
from card_envs.games import add_all_games, register

if TYPE_CHECKING:
    from card_envs._contract import check_game
    from card_envs._solve import solve
    from card_envs.agents import make_agent
    from card_envs.all_seats import AllSeats
    from card_envs.evaluation import (
        Comparison,
        Evaluation,
        Exploitability,
        Ladder,
        compare,
        evaluate,
        exploitability,
        ladder,
    )
    from card_envs.game import Game, new_game
    from card_envs.records.writing import RecordGames
    from card_envs.solving.spot import Spot

__version__ = "0.3.0"
__all__ = [
    "AllSeats",
    "Comparison",
    "Evaluation",
    "Exploitability",
    "Game",
    "Ladder",
    "RecordGames",
    "Spot",
    "check_game",
    "compare",
    "evaluate",
    "exploitability",
    "ladder",
    "make_agent",
    "new_game",
    "register",
    "solve",
]


_HOMES = (".game", ".agents", ".all_seats", "._solve", ".records.writing", ".evaluation", "._contract")
__getattr__ = lazy.loader(__name__, __all__, _HOMES)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


add_all_games()
