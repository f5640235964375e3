"""Moves as text."""

from card_envs import checks
from card_envs.engine.jit import Record
from card_envs.games.points27.cards import NAMES, parse_cards
from card_envs.games.points27.state import DRAW


def parse(state: Record, text: str) -> int:
    verb, _, rest = " ".join(text.split()).partition(" ")
    if verb.lower() == "draw" and not rest:
        return DRAW
    if verb.lower() != "discard":
        raise ValueError(f"{checks.brief(text)} is not a move; the moves are draw and discard CARD")
    cards = parse_cards(rest)
    if len(cards) != 1:
        raise ValueError("discard needs one card, as in 'discard K'")
    if not state.hands[state.seat, cards[0]]:
        raise ValueError(f"you hold no {NAMES[cards[0]]}")
    return cards[0]


def move_text(move: int) -> str:
    return "draw" if move == DRAW else f"discard {NAMES[move]}"
