"""Exact play near the end of the deck, over every order in which the unseen cards may come.

The cards that are left are numbered afresh, so that any group of them is the bits of one integer. A position's `waste`
is the number of cards that best play leaves on the board, summed over all the ways to deal the deck in threes. That is
a whole number, so ties are exact.
"""

from collections.abc import Callable

import numpy as np

from card_envs.engine.bits import count
from card_envs.engine.jit import Array, rule
from card_envs.engine.scratch import scratch_numbers
from card_envs.games.set.cards import SET_SIZE

DEEPEST_DECK = 9
MOST_CARDS_LEFT = 21  # on the board and in the deck; they hold at most 70 SETs, which fit in scratch memory
WORST = 1 << 40

Waste = Callable[[Array, int, int, int, int], int]
"""(sets, full_board, board, unseen, limit): the waste, or `limit` if that is less. `sets` holds every SET left."""


@rule
def list_sets_within(sets: Array, cards: int, found: Array) -> int:
    """Write the SETs that lie within `cards` to `found`, and return how many they are."""
    found_count = 0
    for index in range(len(sets)):
        found[np.uint64(found_count)] = sets[index]
        found_count += sets[index] & ~cards == 0
    return found_count


@rule
def next_within(sets: Array, start: int, end: int, cards: int) -> int:
    """The index of the first SET from `start` on that lies within `cards`, or `end`."""
    while start < end and sets[np.uint64(start)] & ~cards:
        start += 1
    return start


@rule
def list_deals(unseen: int, deals: Array) -> int:
    """Write each way to take three of the unseen cards to `deals`, and return how many they are."""
    if not unseen:  # a deal of nothing, which hands the position on to the last stage
        deals[0] = 0
        return 1
    deal_count, firsts = 0, unseen
    while firsts:
        first = firsts & -firsts
        firsts = seconds = firsts ^ first
        while seconds:
            second = seconds & -seconds
            seconds = thirds = seconds ^ second
            while thirds:
                deals[np.uint64(deal_count)] = first | second | (thirds & -thirds)
                deal_count += 1
                thirds &= thirds - 1
    return deal_count


@rule
def waste_with_empty_deck(sets: Array, full_board: int, board: int, unseen: int, limit: int) -> int:
    path = scratch_numbers()  # the SETs taken so far, in rising order
    depth = index = 0
    while True:
        limit = min(limit, count(board))
        index = next_within(sets, index, len(sets), board)
        if index < len(sets):
            path[depth] = index
            depth += 1
        elif depth and limit:
            depth -= 1
            index = path[depth]
        else:
            return limit
        board ^= sets[index]
        index += 1


def _one_deal_earlier(waste_after_deal: Waste) -> Waste:
    """Compiled code can't recurse, so each size of the deck has a function of its own."""

    @rule
    def waste(sets: Array, full_board: int, board: int, unseen: int, limit: int) -> int:
        deals, alive, path = scratch_numbers(), scratch_numbers(), scratch_numbers()
        deal_count = list_deals(unseen, deals)
        depth = index = 0
        while True:  # through the ways to take SETs until a deal is due
            if count(board) < full_board or not unseen or next_within(sets, 0, len(sets), board) == len(sets):
                left = alive[: list_sets_within(sets, board | unseen, alive)]
                total = 0
                for deal in range(deal_count):
                    if total >= limit:
                        break
                    dealt = deals[deal]
                    total += waste_after_deal(left, full_board, board | dealt, unseen ^ dealt, limit - total)
                limit, index = min(limit, total), len(sets)
            index = next_within(sets, index, len(sets), board)
            while index == len(sets):
                if depth == 0 or limit == 0:
                    return limit
                depth -= 1
                board ^= sets[path[depth]]
                index = next_within(sets, path[depth] + 1, len(sets), board)
            path[depth] = index
            depth += 1
            board ^= sets[index]

    return waste


waste: Waste = waste_with_empty_deck
for _ in range(DEEPEST_DECK // SET_SIZE):
    waste = _one_deal_earlier(waste)
