"""Ten: draw from the cards 1 to 6 for as long as you dare. Stopping pays your total; passing 10 pays nothing."""

import random
from typing import Any, ClassVar

import numpy as np

from card_envs.engine import (
    TERMINATED,
    Array,
    Layout,
    Record,
    Rules,
    Ruleset,
    bits,
    checks,
    compile_rules,
    pay,
    rng,
    rule,
    slot_dtype,
    state_dtype,
)

CARDS = 6
ALL_CARDS = 0b1111110  # bit n is the card n
HIGHEST_LIMIT = 20  # below the sum of the cards, so the deck never runs out
MOVES = ["draw", "stop"]
DRAW, STOP = range(2)
CAREFUL = 1  # bot 0 is `random`, which every game has
SAFE_ROOM = 4

STATE = state_dtype([("hand", np.int8), ("total", np.int8), ("limit", np.int8)])

LAYOUT = Layout()
HAND = LAYOUT.add("hand", CARDS)
ROOM = LAYOUT.add("room")


@rule
def begin(state: Record, tables: Record) -> None:
    rng.start_deal(state.streams)
    state.hand = state.total = 0  # the record still holds the last episode


@rule
def play(state: Record, tables: Record, move: int) -> None:
    if move == DRAW:
        deck = ALL_CARDS & ~state.hand
        card = bits.nth(deck, rng.below(state.streams, rng.CARDS, bits.count(deck)))
        state.hand |= 1 << card
        state.total += card
    else:
        pay(state, state.seat, state.total)
    if move == STOP or state.total > state.limit:
        state.status = TERMINATED


@rule
def write_mask(state: Record, mask: Array) -> None:
    mask[DRAW] = 1
    mask[STOP] = state.hand != 0


@rule
def passive_move(state: Record) -> int:
    return DRAW


@rule
def observe(state: Record, tables: Record, seat: int, observation: Array) -> None:
    for card in range(1, CARDS + 1):
        observation[HAND + card - 1] = bits.has(state.hand, card)
    observation[ROOM] = max(state.limit - state.total, 0) / HIGHEST_LIMIT


@rule
def choose(room: int) -> int:
    return DRAW if room >= SAFE_ROOM else STOP


@rule
def bot_at_table(state: Record, tables: Record, kind: int, effort: int) -> int:
    return choose(state.limit - state.total)


@rule
def bot_from_observation(
    observation: Array, mask: Array, tables: Record, kind: int, effort: int, streams: rng.Streams
) -> int:
    return choose(int(observation[ROOM] * HIGHEST_LIMIT + 0.5))


class Ten(Ruleset):
    defaults: ClassVar[dict[str, Any]] = {"limit": 10}
    setup_keys = ()
    kernels = compile_rules(Rules(begin, play, write_mask, passive_move, observe, bot_at_table, bot_from_observation))
    slot = slot_dtype(STATE, len(MOVES))
    action_count = len(MOVES)
    layout = LAYOUT
    observation_version = "ten-1"
    bots: ClassVar = {"careful": CAREFUL}
    baseline = "careful"
    reward_unit = "points"

    def check(self, options: dict[str, Any]) -> dict[str, Any]:
        return {"limit": checks.whole("limit", options["limit"], CARDS, HIGHEST_LIMIT)}

    def option_fields(self) -> dict[str, Any]:
        return self.options

    def setup_fields(self, setup: dict[str, Any]) -> dict[str, Any]:
        return {}

    def parse(self, state: Record, text: str) -> list[int]:
        move = MOVES.index(checks.one_of("a move", text.strip().lower(), MOVES))
        if move == STOP and not state.hand:
            raise ValueError("draw a card before you stop")
        return [move]

    def move_text(self, state: Record, move: int) -> str:
        return MOVES[move]

    def describe(self, state: Record, seat: int) -> str:
        return f"Cards {bits.members(state.hand)}, total {state.total} of {state.limit}"

    def redeal(self, state: Record, seat: int, shuffler: random.Random) -> None:
        """Nothing is hidden but the cards to come, and those lie in the random streams."""
