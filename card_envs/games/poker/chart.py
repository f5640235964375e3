"""A picture of a policy: in one spot, how often it makes each move with each class of hand."""

from pkgutil import resolve_name
from typing import Any

import numpy as np
from PIL import Image

from card_envs import checks
from card_envs._display.solution import bars
from card_envs.games.poker.abstraction import classes
from card_envs.games.poker.moves import label
from card_envs.games.poker.ranges.classes import NAMES
from card_envs.games.poker.ruleset import Poker
from card_envs.games.poker.state import STATE
from card_envs.solving.asking import Turns

__all__ = ["move_chances", "policy_chart"]

_ASKING = "card_envs.agents._asking"  # by name, because agents are built on the games


def move_chances(agent: Any, game: Any) -> dict[str, dict[str, float]]:
    """For each class of hand, weakest first, the chance of each legal move of the seat whose turn it is in `game`.

    The agent, or its spec, is asked about a typical hand of each of the 64 classes that `trained:2` tells apart.
    Discards are told apart only by their number of cards.
    """
    if not isinstance(getattr(game, "ruleset", None), Poker) or getattr(game, "done", True):
        raise ValueError(f"the spot must be a poker game in progress, as from new_game, not {checks.brief(game)}")
    asking = resolve_name(_ASKING)
    agent = agent if asking.can_be_asked(agent) else resolve_name("card_envs.agents:make_agent")(agent, game, 0)
    if not isinstance(made_for := getattr(agent, "ruleset", game.ruleset), Poker):
        raise ValueError(f"this agent was made for {made_for.env_id}, not for poker")
    asker, states = asking.asker_for(agent, made_for), np.frombuffer(bytearray(game.state.tobytes()), STATE)
    abstraction, states["advice"] = asker.abstraction, made_for.options["advice"]
    moves, chances = asker.answer(Turns(states, lambda _: abstraction.position_of(game), finely=False))
    labels = [label(game, game.read(game.move_text(move))[0]) for move in moves[0, : len(chances)].tolist()]
    never = {label(game, action): 0.0 for action in game.legal_actions()}
    stage = abstraction.stages(states, game.seat)[0]
    asked = dict(zip(classes.read_by("ranges")[stage].tolist(), abstraction.stand_ins[stage], strict=True))
    return {
        NAMES[name]: never | dict(zip(labels, chances[:, asked[name]].tolist(), strict=True)) for name in sorted(asked)
    }


def policy_chart(agent: Any, game: Any) -> Image.Image:
    """`move_chances` as a bar for each class. A notebook shows it, and `save(path)` writes it."""
    chances = move_chances(agent, game)
    moves = "; ".join(f"seat {seat}: {move}" for seat, move in game.history()[-6:]) or "no moves yet"
    return bars(f"Seat {game.seat} to act, pot {game.state.pot}", moves, chances)
