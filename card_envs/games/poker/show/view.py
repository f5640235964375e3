"""The poker table and a person's choices as plain data, for the browser."""

from collections.abc import Sequence
from typing import Any

from card_envs._display.presentation import Position
from card_envs.engine.bits import has, members
from card_envs.engine.jit import Record
from card_envs.games.poker import betting
from card_envs.games.poker.cards import NAMES
from card_envs.games.poker.show.facts import bet_in_view, last_moves, pots_so_far, stage, stakes
from card_envs.games.poker.state import HALF_POT, POT, SETTLED, draws_of, is_drawing, owes
from card_envs.games.poker.text import hand_title, standing


def table(game: Position, viewers: Sequence[int]) -> dict[str, Any]:
    state = game.state
    is_over = state.phase == SETTLED
    moves = {} if is_over else last_moves(game)
    return {
        "kind": "poker",
        "stage": stage(state),
        "stakes": stakes(state),
        "pots": state.pots[: state.pot_count].tolist() if is_over else pots_so_far(state),
        "button": int(state.button),
        "turn": None if is_over else game.seat,
        "seats": [_seat(state, seat, seat in viewers, moves.get(seat, "")) for seat in range(state.players)],
    }


def _seat(state: Record, seat: int, is_viewer: bool, last_move: str) -> dict[str, Any]:
    is_over = state.phase == SETTLED
    hand = state.hands[seat] if is_viewer else state.shown[seat] if is_over else 0
    return {
        "chips": int(state.stacks[seat]),
        "bet": bet_in_view(state, seat),
        "in_hand": bool(has(state.in_hand, seat)),
        "status": standing(state, seat) or last_move,
        "drew": draws_of(state, seat),
        "cards": [NAMES[card] for card in members(hand)],
        "hand": hand_title(hand) if hand else "",
        "thrown": [NAMES[card] for card in members(state.thrown[seat]) if is_viewer],
        "net": int(state.net[seat]) if is_over and has(state.dealt_in, seat) else None,
        "won": bool(is_over and any(has(winners, seat) for winners in state.pot_winners[: state.pot_count])),
    }


def controls(state: Record) -> dict[str, Any]:
    buttons = [{"label": "Fold", "move": "fold", "key": "f"}] if betting.may_fold(state) else []
    if is_drawing(state):
        return {"buttons": buttons, "discard": True}
    owed = owes(state, state.seat)
    buttons.append({"label": f"Call {owed:,}" if owed else "Check", "move": "call" if owed else "check", "key": "c"})
    if not betting.may_raise(state):
        return {"buttons": buttons}
    least, most = int(betting.cheapest_raise(state)), int(betting.largest_raise(state))
    named = {"Min": least, "½ pot": betting.raise_total(state, HALF_POT), "Pot": betting.raise_total(state, POT)}
    sizes = {name: min(max(int(total), least), most) for name, total in named.items()}
    if most == betting.all_in_total(state, state.seat):
        sizes["All-in"] = most
    label, verb = ("Raise to", "raise") if state.highest_bet else ("Bet", "bet")
    return {"buttons": buttons, "bet": {"label": label, "verb": verb, "least": least, "most": most, "sizes": sizes}}
