"""The game in plain words."""

from card_envs.engine.jit import Record
from card_envs.engine.state import LIVE
from card_envs.games.set.cards import SET_SIZE, flaws, names, sets_among, spell
from card_envs.games.set.state import NO_CARD, board, deck_left, picked


def describe(state: Record) -> str:
    cards = int(state.cards)
    lines = [
        f"SETs found {state.sets_found}, wrong claims {state.wrong_claims}, needless deals {state.needless_deals}, "
        f"deck {deck_left(state)}"
    ]
    gap = "-" * len(names(cards)[0])
    places = [gap if card == NO_CARD else names(cards)[card] for card in state.places[: state.place_count]]
    lines += ["  " + " ".join(places[start : start + SET_SIZE]) for start in range(0, len(places), SET_SIZE)]
    if state.last_claim[0] != NO_CARD:
        verdict = "a SET" if state.last_claim_was_set else f"not a SET ({', '.join(flaws(state.last_claim, cards))})"
        lines.append(f"Last claim: {spell(state.last_claim, cards)}, {verdict}")
    if state.status != LIVE:
        missed = ", ".join(spell(found, cards) for found in sets_among(board(state)))
        lines.append(f"Game over. SETs left on the board: {missed or 'none'}")
    elif state.pick_count:
        lines.append(f"Picked: {spell(picked(state), cards)}")
    return "\n".join(lines)
