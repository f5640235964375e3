"""What a game's `Show` draws with: `card_envs.display.canvas` for pictures, `drawing` and `look` for characters."""

import sys

from card_envs._ui.display import canvas, drawing, look, presentation

__all__ = ["canvas", "drawing", "look", "presentation"]

# So that `from card_envs.display.look import ...` works too, as does the earlier path of `presentation`.
sys.modules.update({f"{__name__}.{name}": globals()[name] for name in __all__})
