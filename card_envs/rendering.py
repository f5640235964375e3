"""The render modes. Each shows what one seat may see."""

from collections.abc import Callable
from typing import Any

from card_envs import checks
from card_envs.game import Game
from card_envs.table import Table

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2

Renderer = Callable[[Game, int], Any]


def make_renderer(mode: str | None, table: Table) -> Renderer | None:
    if mode is None:
        return None
    checks.one_of("render_mode", mode, RENDER_MODES)
    return Game.text
