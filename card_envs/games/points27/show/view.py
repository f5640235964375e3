"""The table of 27 points as plain data, for the browser."""

from typing import Any

from card_envs.engine.jit import Record
from card_envs.engine.state import LIVE
from card_envs.games.points27.cards import NAMES, held
from card_envs.games.points27.show.facts import distance, playing, stage
from card_envs.games.points27.state import ROUNDS, TARGET


def table(state: Record) -> dict[str, Any]:
    seats = [
        {
            "seat": seat,
            "cards": [NAMES[card] for card in held(state.hands[seat])],
            "total": int(state.totals[seat]),
            "distance": distance(int(state.totals[seat])),
            "on_target": bool(state.totals[seat] == TARGET),
            "games_won": int(state.games_won[seat]),
        }
        for seat in playing(state)
    ]
    return {
        "kind": "points27",
        "stage": stage(state),
        "turn": int(state.seat) if state.status == LIVE else None,
        "rounds": ROUNDS,
        "seats": seats,
        "pool": [[name, int(state.pool[card])] for card, name in NAMES.items()],
    }


def controls(state: Record) -> dict[str, Any]:
    cards = {NAMES[card]: f"discard {NAMES[card]}" for card in held(state.hands[state.seat])}
    return {
        "buttons": [{"label": "Draw a card", "move": "draw", "key": "d"}],
        "cards": cards,
    }
