"""The course of a hand, what a seat sees, and the bot."""

from card_envs.engine import rng
from card_envs.engine.bits import lowest
from card_envs.engine.jit import Array, Record, rule
from card_envs.engine.layout import Layout
from card_envs.games.one_card import rules as common
from card_envs.games.one_card.rules import CALL, FOLD, NO_CARD, RAISE, RANKS, ROUND_BITS

CARD_NAMES = ("Js", "Jh", "Qs", "Qh", "Ks", "Kh")
CARDS = len(CARD_NAMES)
SUITS = 2
ACTIONS = 3
FIRST_BET, SECOND_BET = 2, 4
MOST_RAISES = 2

LAYOUT = Layout()
POSITION = LAYOUT.add("position", 2)
CARD = LAYOUT.add("card", CARDS)
PUBLIC = LAYOUT.add("public", CARDS)
MOVES = LAYOUT.add("moves", 2 * ROUND_BITS)


@rule
def begin(state: Record, tables: Record) -> None:
    common.deal(state, CARDS)


@rule
def strength(card: int, public: int) -> int:
    """Any pair beats any high card."""
    return RANKS if card // SUITS == public // SUITS else card // SUITS


@rule
def play(state: Record, tables: Record, move: int) -> None:
    if move != FOLD:
        common.note(state, move == RAISE)
    if not common.bet(state, move, SECOND_BET if state.betting_round else FIRST_BET):
        return
    if state.betting_round:
        common.settle(state, strength(state.cards[0], state.public) - strength(state.cards[1], state.public))
    else:
        state.public = common.take_card(state, CARDS, 2)
        state.betting_round, state.turns, state.raises, state.seat = 1, 0, 0, state.first


@rule
def write_mask(state: Record, mask: Array) -> None:
    mask[FOLD] = state.raises > 0
    mask[CALL] = 1
    mask[RAISE] = state.raises < MOST_RAISES


@rule
def passive_move(state: Record) -> int:
    return CALL


@rule
def seen_by(state: Record, seat: int) -> int:
    seen = 1 << (POSITION + int(seat != state.first)) | 1 << (CARD + int(state.cards[seat])) | int(state.line) << MOVES
    return seen if state.public == NO_CARD else seen | 1 << (PUBLIC + int(state.public))


@rule
def observe(state: Record, tables: Record, seat: int, observation: Array) -> None:
    common.unpack(seen_by(state, seat), observation)


@rule
def rank_in(bits: int) -> int:
    """Of the card that the lowest bits mark, if any."""
    card = lowest(bits | 1 << CARDS)
    return NO_CARD if card == CARDS else card // SUITS


@rule
def situation_of(seen: int) -> int:
    return common.situation(rank_in(seen >> CARD), rank_in(seen >> PUBLIC), seen >> MOVES)


@rule
def bot_at_table(state: Record, tables: Record, kind: int, effort: int) -> int:
    return common.sample(tables.equilibrium[situation_of(seen_by(state, state.seat))], state.streams)


@rule
def bot_from_observation(
    observation: Array, mask: Array, tables: Record, kind: int, effort: int, streams: rng.Streams
) -> int:
    action = common.sample(tables.equilibrium[situation_of(common.pack(observation))], streams)
    return action if mask[action] else CALL  # at the end of a hand, or under a mask of the caller's own
