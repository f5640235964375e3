"""Earlier import paths, which games that were copied from 27 points still use; see `card_envs.engine`."""

import sys

from card_envs._ui.display import canvas, drawing, look, presentation

__all__ = ["canvas", "drawing", "look", "presentation"]

sys.modules.update({f"{__name__}.{name}": globals()[name] for name in __all__})
