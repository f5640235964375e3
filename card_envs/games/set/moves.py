"""Moves as text."""

from card_envs import checks
from card_envs._util.words import counted
from card_envs.engine.jit import Record
from card_envs.games.set.cards import SET_SIZE, names, parse_cards, spell
from card_envs.games.set.state import ON_BOARD, deal_action, deck_left, picked, stop_action

_MOVES = "claim CARD CARD CARD, pick CARD, deal and stop"


def parse(state: Record, text: str) -> list[int]:
    cards, left = int(state.cards), int(deck_left(state))
    verb, _, rest = " ".join(text.split()).partition(" ")
    verb = verb.lower()
    if verb == "deal" and not rest:
        if not left:
            raise ValueError("you can't deal: the deck is empty")
        return [deal_action(cards)]
    if verb == "stop" and not rest:
        if left:
            raise ValueError(f"you can stop only once the deck is empty, and it still has {counted(left, 'card')}")
        return [stop_action(cards)]
    if verb not in {"claim", "pick"}:
        raise ValueError(f"{checks.brief(text)} is not a move; the moves are {_MOVES}")

    named, pending = parse_cards(rest, cards), picked(state)
    if len(named) != (SET_SIZE if verb == "claim" else 1):
        raise ValueError(f"{verb} needs {'three cards' if verb == 'claim' else 'one card'}, not {len(named)}")
    for card in named:
        if state.where[card] != ON_BOARD:
            raise ValueError(f"{names(cards)[card]} is not on the board")
    if verb == "pick" and named[0] in pending:
        raise ValueError(f"you have already picked {names(cards)[named[0]]}")
    if verb == "claim" and not set(pending) <= set(named):
        raise ValueError(f"the claim must include what you have already picked: {spell(pending, cards)}")
    return [card for card in named if card not in pending]


def move_text(state: Record, move: int) -> str:
    cards = int(state.cards)
    if move < cards:
        return f"pick {names(cards)[move]}"
    return "deal" if move == deal_action(cards) else "stop"
