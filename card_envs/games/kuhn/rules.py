"""The course of a hand, what a seat sees, and the bot."""

from card_envs.engine import rng
from card_envs.engine.bits import lowest
from card_envs.engine.jit import Array, Record, rule
from card_envs.engine.layout import Layout
from card_envs.games.one_card import rules as common
from card_envs.games.one_card.rules import CALL, FOLD, NO_CARD, RAISE

CARD_NAMES = ("J", "Q", "K")
CARDS = len(CARD_NAMES)
PASS, BET = range(2)  # facing a bet, these fold and call
ACTIONS = 2
BET_SIZE = 1

LAYOUT = Layout()
POSITION = LAYOUT.add("position", 2)
CARD = LAYOUT.add("card", CARDS)
MOVES = LAYOUT.add("moves", 3 * 2)


@rule
def begin(state: Record, tables: Record) -> None:
    common.deal(state, CARDS)


@rule
def play(state: Record, tables: Record, move: int) -> None:
    common.note(state, move == BET)
    passive, bold = (FOLD, CALL) if state.raises else (CALL, RAISE)
    if common.bet(state, bold if move == BET else passive, BET_SIZE):
        common.settle(state, state.cards[0] - state.cards[1])


@rule
def write_mask(state: Record, mask: Array) -> None:
    mask[PASS] = mask[BET] = 1


@rule
def passive_move(state: Record) -> int:
    return PASS


@rule
def seen_by(state: Record, seat: int) -> int:
    return 1 << (POSITION + int(seat != state.first)) | 1 << (CARD + int(state.cards[seat])) | int(state.line) << MOVES


@rule
def observe(state: Record, tables: Record, seat: int, observation: Array) -> None:
    common.unpack(seen_by(state, seat), observation)


@rule
def situation_of(seen: int) -> int:
    return common.situation(lowest(seen >> CARD | 1 << CARDS), NO_CARD, seen >> MOVES)


@rule
def bot_at_table(state: Record, tables: Record, kind: int, effort: int) -> int:
    return common.sample(tables.equilibrium[situation_of(seen_by(state, state.seat))], state.streams)


@rule
def bot_from_observation(
    observation: Array, mask: Array, tables: Record, kind: int, effort: int, streams: rng.Streams
) -> int:
    return common.sample(tables.equilibrium[situation_of(common.pack(observation))], streams)
