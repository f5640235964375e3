"""Gymnasium environments for five-card draw poker, SET and 27 points.

Importing this package registers the ids. Everything else loads on first use, which keeps numba out of the import.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from card_envs.games import add_installed_games, register

if TYPE_CHECKING:
    from card_envs._contract import check_game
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

__version__ = "0.1.0"
__all__ = [
    "AllSeats",
    "Comparison",
    "Evaluation",
    "Exploitability",
    "Game",
    "Ladder",
    "RecordGames",
    "check_game",
    "compare",
    "evaluate",
    "exploitability",
    "ladder",
    "make_agent",
    "new_game",
    "register",
]

_HOMES = {
    "AllSeats": "all_seats",
    "Comparison": "evaluation",
    "Evaluation": "evaluation",
    "Exploitability": "evaluation",
    "Game": "game",
    "Ladder": "evaluation",
    "RecordGames": "records.writing",
    "check_game": "_contract",
    "compare": "evaluation",
    "evaluate": "evaluation",
    "exploitability": "evaluation",
    "ladder": "evaluation",
    "make_agent": "agents",
    "new_game": "game",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


add_installed_games()
