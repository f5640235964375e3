"""What each of the 32 discards leads to: sampled, or counted exactly."""

import functools
from itertools import combinations_with_replacement

import numpy as np

from card_envs.engine import rng
from card_envs.engine.bits import count, has, lowest
from card_envs.engine.jit import Array, Record, kernel, rule
from card_envs.games.poker.cards import DECK_SIZE, DISCARD_CHOICES, HAND_SIZE, RANKS, cards_at
from card_envs.games.poker.ranking.hands import CATEGORIES
from card_envs.games.poker.ranking.lookup import CARD_KEYS, RANK_KEYS, RANK_PART, strength_of_key

ALL_SUITS = 0b1111
FRACTION_BITS = 57  # leaves room in a signed word to multiply by 52
FRACTION = (1 << FRACTION_BITS) - 1

# A tally has a row for each discard: hands of each category, then these sums over them.
PAYOFFS, SQUARES = len(CATEGORIES), len(CATEGORIES) + 1
TALLY_SHAPE = (DISCARD_CHOICES, len(CATEGORIES) + 2)

RANK_DRAW = np.dtype(
    [
        ("key", np.int32),
        ("shorter", np.int16),  # the same draw without its last card
        ("size", np.int8),
        ("rank", np.int8),  # of the last card
        ("copies", np.int8),  # of that rank
    ],
    align=True,
)


@rule
def key_of(cards: int) -> int:
    key = 0
    while cards:
        key += CARD_KEYS[lowest(cards)]
        cards &= cards - 1
    return key


@rule
def list_keys(gone: int, keys: Array) -> int:
    """Write the keys of the cards that aren't gone, and return their number."""
    unseen = 0
    for card in range(DECK_SIZE):
        if not has(gone, card):
            keys[unseen] = CARD_KEYS[card]
            unseen += 1
    return unseen


@rule
def deal_replacements(keys: Array, unseen: int, wanted: int, streams: rng.Streams) -> int:
    """The key of `wanted` random cards. One random word, read as a fraction, is enough for all five."""
    fraction = np.int64(rng.next_word(streams, rng.BOTS)) & FRACTION
    key = 0
    for left in range(unseen, unseen - wanted, -1):
        fraction *= left
        picked, last = np.uint64(fraction >> FRACTION_BITS), np.uint64(left - 1)  # unsigned indices need no checks
        fraction &= FRACTION
        keys[picked], keys[last] = keys[last], keys[picked]
        key += keys[last]
    return key


@rule
def best_by_sampling(
    tables: Record, hand: int, simulations: int, streams: rng.Streams, keys: Array
) -> tuple[int, float]:
    """The discard with the best mean value over its simulations, and that mean. `keys` is room for 52 numbers."""
    unseen = list_keys(hand, keys)
    best, best_total = 0, -1.0
    for discard in range(DISCARD_CHOICES):
        kept = key_of(hand ^ cards_at(hand, discard))
        total = 0.0
        for _ in range(simulations):
            key = kept + deal_replacements(keys, unseen, count(discard), streams)
            total += tables.payoffs[strength_of_key(tables, key)]
        if total > best_total:
            best, best_total = discard, total
    return best, best_total / simulations


@rule
def add_hands(row: Array, tables: Record, payoffs: Array, strength: int, hands: int) -> None:
    row[tables.categories[strength]] += hands
    row[PAYOFFS] += hands * payoffs[strength]


@kernel
def sample_outcomes(
    all_tables: Array, payoffs: Array, hand: int, dead: int, simulations: int, streams: Array, keys: Array, tally: Array
) -> None:
    tables = all_tables[0]
    unseen = list_keys(hand | dead, keys)
    for discard in range(DISCARD_CHOICES):
        row = tally[discard]
        kept = key_of(hand ^ cards_at(hand, discard))
        total = squares = 0.0
        for _ in range(simulations):
            strength = strength_of_key(tables, kept + deal_replacements(keys, unseen, count(discard), streams))
            row[tables.categories[strength]] += 1
            total += payoffs[strength]
            squares += payoffs[strength] * payoffs[strength]
        row[PAYOFFS], row[SQUARES] = total, squares


@functools.cache
def rank_draws() -> tuple[Array, Array]:
    """Every way to draw up to five ranks, shortest first, and where those of each size start."""
    draws = [draw for size in range(HAND_SIZE + 1) for draw in combinations_with_replacement(range(len(RANKS)), size)]
    numbers = {draw: number for number, draw in enumerate(draws)}
    rows = [
        (sum(RANK_KEYS[rank] for rank in draw), numbers[draw[:-1]], len(draw), draw[-1], draw.count(draw[-1]))
        for draw in draws[1:]
    ]
    table = np.array([(0, 0, 0, 0, 0), *rows], RANK_DRAW)
    return table, np.searchsorted(table["size"], range(HAND_SIZE + 2))


@kernel
def count_outcomes(
    all_tables: Array, payoffs: Array, hand: int, dead: int, draws: Array, starts: Array, scratch: Array, tally: Array
) -> None:
    """Count by ranks, not by cards: 8,568 draws of ranks stand for 1.7 million draws of cards."""
    tables = all_tables[0]
    unseen = ~(hand | dead)
    ways, flush_suits = scratch[0], scratch[1]  # for each draw: how many ways there are, and in which single suits
    ways[0], flush_suits[0] = 1, ALL_SUITS
    for number in range(1, len(draws)):
        draw = draws[number]
        suits = (unseen >> 4 * draw.rank) & ALL_SUITS
        ways[number] = int(ways[draw.shorter] * (count(suits) - draw.copies + 1) / draw.copies)
        flush_suits[number] = flush_suits[draw.shorter] & suits if draw.copies == 1 else 0

    for discard in range(DISCARD_CHOICES):
        kept = hand ^ cards_at(hand, discard)
        kept_key, kept_suits = key_of(kept) & RANK_PART, ALL_SUITS
        while kept:
            kept_suits &= 1 << (lowest(kept) & 3)
            kept &= kept - 1
        for number in range(starts[count(discard)], starts[count(discard) + 1]):
            if ways[number]:
                strength = tables.unsuited[kept_key + draws[number].key]
                flushes = count(flush_suits[number] & kept_suits)
                add_hands(tally[discard], tables, payoffs, strength, ways[number] - flushes)
                if flushes:
                    add_hands(tally[discard], tables, payoffs, tables.suited[strength], flushes)
