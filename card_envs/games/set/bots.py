"""The scripted players. Each gives every SET on the board a cost, and picks the cards of the cheapest.

They decide from `where`, which says of each card whether it is taken, on the board or in the deck, and no more.
"""

import numpy as np

from card_envs.engine import rng
from card_envs.engine.jit import Array, Record, rule
from card_envs.engine.scratch import scratch_numbers
from card_envs.games.set import lookahead
from card_envs.games.set import observation as seen
from card_envs.games.set.cards import MOST_CARDS, third_card
from card_envs.games.set.state import IN_DECK, NO_CARD, ON_BOARD, TAKEN, cards_for, deal_action, full_board, stop_action

GREEDY, EXPERT = range(1, 3)


@rule
def usual_horizon(cards: int) -> int:
    """The size of the deck from which the expert looks ahead."""
    return 6 if cards == MOST_CARDS else 9


@rule
def sets_through(where: Array, card: int) -> int:
    """Twice the number of SETs that the card could still be part of."""
    partners = -1  # the card makes no SET with itself
    for other in range(len(where)):
        partners += (where[other] != TAKEN) & (where[third_card(card, other)] != TAKEN)
    return partners


@rule
def renumber(where: Array, bits: Array, sets: Array) -> tuple[int, int, int]:
    """Give each card that is left a bit, and list the SETs among them. Returns the board, the deck and that count."""
    board = unseen = set_count = 0
    bit = 1
    for card in range(len(where)):
        if where[card] == TAKEN:
            continue
        bits[card] = bit
        board |= bit * (where[card] == ON_BOARD)
        unseen |= bit * (where[card] == IN_DECK)
        for second in range(card):
            first = third_card(card, second)
            if first < second and where[first] != TAKEN and where[second] != TAKEN:
                sets[set_count] = bits[first] | bits[second] | bit
                set_count += 1
        bit <<= 1
    return board, unseen, set_count


@rule
def hashed_cost(board_code: int, first: int, second: int) -> int:
    """A cost that is as good as random, yet stays the same for all three picks."""
    return np.int64(rng.scramble(np.uint64((board_code * MOST_CARDS + first) * MOST_CARDS + second)) >> np.uint64(32))  # type: ignore[return-value]


@rule
def choose(where: Array, pick: int, other_pick: int, kind: int, horizon: int) -> int:
    """The next action. The picks that have been made are cards, and the others NO_CARD."""
    cards = len(where)
    board = scratch_numbers()
    board_count = deck_count = board_code = 0
    for card in range(cards):
        board[board_count] = card
        board_count += where[card] == ON_BOARD
        deck_count += where[card] == IN_DECK
        board_code += (where[card] == ON_BOARD) << (card & 31)

    exact = kind == EXPERT and deck_count <= (horizon or usual_horizon(cards))
    exact &= board_count + deck_count <= lookahead.MOST_CARDS_LEFT and other_pick == NO_CARD
    bits, sets = scratch_numbers(), scratch_numbers()
    board_bits, unseen_bits, set_count = renumber(where, bits, sets) if exact else (0, 0, 0)

    action, least, any_set = NO_CARD, lookahead.WORST, False
    for first_place in range(board_count):
        for second_place in range(first_place + 1, board_count):
            first, second = board[first_place], board[second_place]
            third = third_card(first, second)
            if third < second or where[third] != ON_BOARD:
                continue
            any_set = True
            if pick not in (NO_CARD, first, second, third) or other_pick not in (NO_CARD, first, second, third):
                continue
            if exact:
                rest = board_bits ^ (bits[first] | bits[second] | bits[third])
                cost = lookahead.waste(sets[:set_count], full_board(cards), rest, unseen_bits, least) if least else 0
            elif kind == EXPERT:
                cost = 0
                for card in (first, second, third):
                    cost += sets_through(where, card)
            else:
                cost = hashed_cost(board_code, first, second)
            if cost < least:
                least = cost
                for card in (third, second, first):
                    action = action if card in (pick, other_pick) else card

    if not any_set:
        return deal_action(cards) if deck_count else stop_action(cards)
    if action == NO_CARD:  # someone else's picks lead nowhere, and only a wrong claim clears them
        for place in range(board_count - 1, -1, -1):
            action = action if board[place] in (pick, other_pick) else board[place]
    return action


@rule
def bot_at_table(state: Record, tables: Record, kind: int, horizon: int) -> int:
    pick = np.int64(state.picks[0] if state.pick_count > 0 else NO_CARD)
    other_pick = np.int64(state.picks[1] if state.pick_count > 1 else NO_CARD)
    return choose(state.where[: state.cards], pick, other_pick, kind, horizon)  # type: ignore[arg-type]


@rule
def bot_from_observation(
    observation: Array, mask: Array, tables: Record, kind: int, horizon: int, streams: rng.Streams
) -> int:
    cards = cards_for(len(mask))
    where = scratch_numbers()[:cards]
    pick = other_pick = NO_CARD
    for card in range(cards):
        where[card] = IN_DECK if observation[seen.at(seen.UNSEEN, card, cards)] else TAKEN
        if observation[seen.at(seen.BOARD, card, cards)]:
            where[card] = ON_BOARD
        if observation[seen.at(seen.PICKED, card, cards)]:
            pick, other_pick = card, pick
    return choose(where, pick, other_pick, kind, horizon)
