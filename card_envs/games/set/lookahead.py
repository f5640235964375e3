"""Exact play near the end of the deck, over every order in which the unseen cards may come.

The cards that are left are numbered afresh, so that any group of them is the bits of one integer. A position's `waste`
is the number of cards that best play leaves on the board, summed over all the ways to deal the deck in threes. That is
a whole number, so ties are exact.
"""

from collections.abc import Callable

from card_envs.engine.bits import count
from card_envs.engine.driver import Array
from card_envs.engine.jit import rule
from card_envs.engine.scratch import scratch_numbers
from card_envs.games.set.cards import SET_SIZE

DEEPEST_DECK = 9
MOST_CARDS_LEFT = 21  # on the board and in the deck; they hold at most 70 SETs, which fit in scratch memory
WORST = 1 << 40

Waste = Callable[[Array, int, int, int, int], int]


@rule
def _nothing_deeper(sets: Array, full_board: int, board: int, unseen: int, limit: int) -> int:
    return 0


def _one_deal_deeper(waste_after_deal: Waste) -> Waste:
    """Compiled code can't recurse, so each depth is a function of its own."""

    @rule
    def waste_over_deals(sets: Array, full_board: int, board: int, unseen: int, limit: int) -> int:
        total, firsts = 0, unseen
        while firsts:
            first = firsts & -firsts
            firsts = seconds = firsts ^ first
            while seconds:
                second = seconds & -seconds
                seconds = thirds = seconds ^ second
                while thirds:
                    third = thirds & -thirds
                    thirds ^= third
                    dealt = first | second | third
                    total += waste_after_deal(sets, full_board, board | dealt, unseen ^ dealt, limit - total)
                    if total >= limit:
                        return limit
        return total

    @rule
    def waste(sets: Array, full_board: int, board: int, unseen: int, limit: int) -> int:
        """The position's waste, or `limit` if that is less. `sets` are all the SETs among the cards that are left."""
        visible, path = scratch_numbers(), scratch_numbers()
        visible_count = 0
        for index in range(len(sets)):
            visible[visible_count] = sets[index]
            visible_count += sets[index] & board == sets[index]

        # Walk through the ways to take SETs until new cards come. `path` holds those taken so far, in rising order.
        depth = following = 0
        while True:
            refill = unseen != 0 and count(board) < full_board
            stuck = True
            for index in range(visible_count):
                stuck &= visible[index] & board != visible[index]
            if refill or stuck:
                here = waste_over_deals(sets, full_board, board, unseen, limit) if unseen else count(board)
                limit = min(limit, here)
                following = visible_count
            while following == visible_count or visible[following] & board != visible[following]:
                if following == visible_count:
                    if depth == 0 or limit == 0:
                        return limit
                    depth -= 1
                    following = path[depth]
                    board |= visible[following]
                following += 1
            path[depth] = following
            board ^= visible[following]
            depth += 1

    return waste


waste: Waste = _nothing_deeper
for _ in range(DEEPEST_DECK // SET_SIZE + 1):
    waste = _one_deal_deeper(waste)
