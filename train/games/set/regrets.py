"""What each action costs, by the look-ahead of the bot `expert`."""

import math

import numpy as np

from card_envs.engine import Array, scratch_numbers
from card_envs.engine.jit import kernel
from card_envs.games.set import bots, lookahead
from card_envs.games.set.cards import SET_SIZE, third_card
from card_envs.games.set.observation import BOARD, PICKED, UNSEEN
from card_envs.games.set.state import IN_DECK, ON_BOARD, TAKEN, deal_action, full_board, stop_action

# The ways to deal 0, 3, 6 and more cards in threes.
DEALS = np.cumprod([math.comb(deck, SET_SIZE) or 1 for deck in range(0, lookahead.DEEPEST_DECK + 1, SET_SIZE)])
# Cards on the board, plus twice those in the deck: the larger the board, the shorter the look-ahead.
MOST_WORK = 27  # so many cards hold up to 117 SETs; more might not fit in scratch memory


@kernel
def write_regrets(planes: Array, regrets: Array) -> None:
    """Lower the infinite `regrets` of the sound actions to the SETs that they lose, in expectation, against the best.

    `planes` is rows × (board, picked, unseen) × cards. Where the end is too far off, every SET counts as equal.
    """
    cards = planes.shape[2]
    where, bits, sets = scratch_numbers()[:cards], scratch_numbers(), scratch_numbers()
    for row in range(len(planes)):
        board, picked, unseen, costs = planes[row, BOARD], planes[row, PICKED], planes[row, UNSEEN], regrets[row]
        for card in range(cards):
            where[card] = ON_BOARD if board[card] else IN_DECK if unseen[card] else TAKEN
        picks, deck = picked.sum(), unseen.sum()
        exact = picks < SET_SIZE - 1 and deck <= lookahead.DEEPEST_DECK and board.sum() + 2 * deck <= MOST_WORK
        board_bits, unseen_bits, set_count = bots.renumber(where, bits, sets) if exact else (0, 0, 0)

        any_set, least = False, np.inf
        for first in range(cards):
            for second in range(first + 1, cards if board[first] else 0):
                third = third_card(first, second)
                if third < second or not (board[second] and board[third]):
                    continue
                any_set, cost = True, 0.0
                if picked[first] + picked[second] + picked[third] < picks:
                    continue
                if exact:
                    rest = board_bits ^ (bits[first] | bits[second] | bits[third])
                    waste = lookahead.waste(sets[:set_count], full_board(cards), rest, unseen_bits, lookahead.WORST)
                    cost = waste / DEALS[deck // SET_SIZE] / SET_SIZE
                least = min(least, cost)
                for card in (first, second, third):
                    costs[card] = min(costs[card], cost)

        if not any_set:
            costs[deal_action(cards) if deck else stop_action(cards)] = least = 0.0
        for card in range(cards):  # picks that lead nowhere are cleared only by a wrong claim
            costs[card] = 0 if least == np.inf else costs[card] - np.float32(least)
