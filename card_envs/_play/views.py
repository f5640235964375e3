"""What some seats may see of a table, as plain data."""

from collections.abc import Sequence
from typing import Any

from card_envs._display.presentation import News, Position, Presentation

MAX_TOLD = 300  # sentences; a game of SET has no limit on misses


def seen(show: Presentation, game: Position, viewers: Sequence[int], news: Sequence[News]) -> dict[str, Any]:
    """A sentence's `tone` is its colour at the console, if it has one."""
    told = [
        {"topic": topic, "text": sentence.plain, "tone": str(sentence.spans[-1].style) if sentence.spans else ""}
        for topic, sentence in news[-MAX_TOLD:]
    ]
    board = show.view(game, viewers)
    return {"title": show.title, "names": show.full_names, "viewers": list(viewers), "board": board, "news": told}
