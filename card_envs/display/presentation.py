"""An earlier import path; see `card_envs.engine`."""

from card_envs._ui.display.presentation import HintRequest, News, Position, Presentation

__all__ = ["HintRequest", "News", "Position", "Presentation"]
