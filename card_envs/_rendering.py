"""The render modes. Each shows what one seat may see."""

from collections.abc import Callable
from typing import Any

from card_envs import checks
from card_envs._table import Table
from card_envs._util.defaults import seat_names
from card_envs.game import Game

RENDER_MODES = ["ansi", "human", "rgb_array"]
METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 2}

Renderer = Callable[[Game, int], Any]


def make_renderer(mode: str | None, table: Table, viewer: int | None) -> Renderer | None:
    """`viewer` is the seat that "human" calls "You"."""
    if mode is None:
        return None
    if checks.one_of("render_mode", mode, RENDER_MODES) == "human":
        from card_envs._story import Narrator  # rich and Pillow load only for those who draw

        narrator = Narrator(table.ruleset, viewer)
        table.watch(narrator.story)
        return narrator.tell
    if mode == "ansi":
        return Game.text
    table.keep_histories()  # a picture may tell of the last moves
    return picture


def picture(game: Game, seat: int) -> Any:
    return _presentation(game, seat).picture(game, seat)


def rules_in_force(game: Game) -> list[str]:
    show = _presentation(game, None)
    return [f"The game is {show.title}.", *show.rules()]


def _presentation(game: Game, viewer: int | None) -> Any:
    from card_envs._display.look import Look
    from card_envs._story import presentation_of

    return presentation_of(game.env_id)(game.ruleset, seat_names(game.players, viewer), Look())
