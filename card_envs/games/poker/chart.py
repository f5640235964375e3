"""A picture of a policy: in one spot, how often it makes each move with each class of hand."""

import textwrap
from typing import Any

from PIL import Image

from card_envs import checks
from card_envs._display.canvas import GREY, HEIGHT, ROOM, WHITE, WIDTH, Canvas
from card_envs.games.poker.cards import DISCARD_SIZES
from card_envs.games.poker.moves import label
from card_envs.games.poker.ranges.asking import ask
from card_envs.games.poker.ranges.classes import NAMES
from card_envs.games.poker.ruleset import Poker

__all__ = ["move_chances", "policy_chart"]

DRAW_COLOURS = WHITE, "#c7e9b4", "#7fcdbb", "#41b6c4", "#3478c0", "#7a52b3"
BET_COLOURS = "#46566b", "#3aa675", "#f7e08a", "#f2b84e", "#ec8233", "#d8452e", "#a3195b"  # fold, call, the raises
COLOURS = [*(DRAW_COLOURS[size] for size in DISCARD_SIZES), *BET_COLOURS]
COLUMNS, MARGIN, LABEL, TOP, BOTTOM = 3, 14, 98, 60, 42


def move_chances(agent: Any, game: Any) -> dict[str, dict[str, float]]:
    """For each class of hand, weakest first, the chance of each legal move of the seat whose turn it is in `game`.

    The agent is asked about a typical hand of each class. Discards are told apart only by their number of cards.
    """
    if not isinstance(getattr(game, "ruleset", None), Poker) or getattr(game, "done", True):
        raise ValueError(f"the spot must be a poker game in progress, as from new_game, not {checks.brief(game)}")
    if not hasattr(agent, "probabilities"):
        raise ValueError(f"this needs an agent with `probabilities`, as from make_agent, not {checks.brief(agent)}")
    if not isinstance(made_for := getattr(agent, "ruleset", game.ruleset), Poker):
        raise ValueError(f"this agent was made for {made_for.env_id}, not for poker")
    chances = ask(agent, game.observation()[None], game.action_mask()[None], made_for.options["advice"])[0]
    found = {name: dict.fromkeys(_legend(game), 0.0) for name, row in zip(NAMES, chances, strict=True) if row.any()}
    for action in game.legal_actions():
        for name, shares in found.items():
            shares[label(game, action)] += float(chances[NAMES.index(name), action])
    return found


def policy_chart(agent: Any, game: Any) -> Image.Image:
    """`move_chances` as a bar for each class. A notebook shows it, and `save(path)` writes it."""
    chances, legend, canvas = move_chances(agent, game), _legend(game), Canvas(ROOM)
    canvas.text((MARGIN, 18), f"Seat {game.seat} to act, pot {game.state.pot}", 16, anchor="lm", bold=True)
    moves = "; ".join(f"seat {seat}: {move}" for seat, move in game.history()[-6:]) or "no moves yet"
    canvas.text((MARGIN, 39), textwrap.shorten(moves, 130), 12, GREY, anchor="lm")

    rows = -(-len(chances) // COLUMNS)
    width, height = (WIDTH - MARGIN) / COLUMNS, (HEIGHT - TOP - BOTTOM) / rows
    for place, (name, shares) in enumerate(chances.items()):
        x, y = place // rows * width + LABEL, TOP + (place % rows + 0.5) * height
        canvas.text((x - 6, y), name, 12, WHITE, anchor="rm")
        for move, share in shares.items():
            length = share * (width - LABEL)
            if length >= 0.5:
                canvas.box((x + length / 2, y), (length, height - 3), legend[move], radius=0)
            x += length

    for place, (move, colour) in enumerate(legend.items()):
        x, y = MARGIN + place * (WIDTH - MARGIN) / len(BET_COLOURS), HEIGHT - BOTTOM / 2
        canvas.box((x + 7, y), (14, 14), colour, radius=2)
        canvas.text((x + 20, y), move, 13, anchor="lm")
    return Image.fromarray(canvas.pixels())


def _legend(game: Any) -> dict[str, str]:
    return {label(game, action): COLOURS[action] for action in game.legal_actions()}
