"""The board as plain data, for the browser."""

from typing import Any

from card_envs.engine.jit import Record
from card_envs.games.set.cards import ATTRIBUTES, SET_SIZE, features, names
from card_envs.games.set.state import NO_CARD, TAKEN, deck_left, picked, places_in_use


def table(state: Record) -> dict[str, Any]:
    cards = int(state.cards)

    def face(card: int) -> dict[str, str]:
        return {"name": names(cards)[card], **dict(zip(ATTRIBUTES, features(cards)[card], strict=False))}

    return {
        "kind": "set",
        "stage": [f"deck {deck_left(state)}"],
        "places": [None if card == NO_CARD else face(card) for card in places_in_use(state)],
        "picked": [names(cards)[card] for card in picked(state)],
        "taken": [face(card) for card in range(cards) if state.where[card] == TAKEN],
        "found": int(state.sets_found),
    }


def controls(state: Record) -> dict[str, Any]:
    label, move = ("Deal three more", "deal") if deck_left(state) else ("No SET left: stop", "stop")
    return {"buttons": [{"label": label, "move": move, "key": "+"}], "claim": SET_SIZE}
