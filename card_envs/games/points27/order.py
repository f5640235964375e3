"""The draw for the order of play."""

from card_envs.engine import rng
from card_envs.engine.bits import has
from card_envs.engine.jit import Record, rule
from card_envs.engine.scratch import scratch_numbers
from card_envs.games.points27.state import HIGHEST_LOT, LOTS_KEPT


@rule
def draw_for_order(state: Record) -> None:
    """The highest number plays first. Tied players draw again, which settles only the order among them."""
    tied_with = scratch_numbers()
    for seat in range(state.players):
        tied_with[seat] = ((1 << state.players) - 1) ^ (1 << seat)
        state.positions[seat] = 0
    state.lot_rounds = 0
    ties = True
    while ties:
        state.lot_rounds = min(state.lot_rounds + 1, LOTS_KEPT)
        lots = state.lots[state.lot_rounds - 1]
        for seat in range(state.players):
            lots[seat] = 1 + rng.below(state.streams, rng.DEALS, HIGHEST_LOT) if tied_with[seat] else 0
        ties = False
        for seat in range(state.players):
            for other in range(state.players):
                if has(tied_with[seat], other) and lots[other] != lots[seat]:
                    tied_with[seat] ^= 1 << other
                    state.positions[seat] += lots[other] > lots[seat]
            ties |= tied_with[seat] != 0
    for seat in range(state.players):
        state.order[state.positions[seat]] = seat
