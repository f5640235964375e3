"""What a game's `Show` draws with: `canvas` for pictures, `drawing` and `look` for characters."""

from card_envs.display import canvas, drawing, look, presentation

__all__ = ["canvas", "drawing", "look", "presentation"]
