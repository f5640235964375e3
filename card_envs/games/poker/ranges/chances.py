"""What the cards do to the classes: how often each is dealt, and where each draw takes it."""

import functools

import numpy as np

from card_envs.engine import _cache as cache
from card_envs.engine import rng
from card_envs.engine.bits import count, has
from card_envs.engine.jit import Array, Record, kernel, record_dtype, rule
from card_envs.games.poker.cards import DECK_SIZE, DISCARD_CHOICES, HAND_SIZE, cards_at
from card_envs.games.poker.ranges.classes import CLASSES, class_of, discard_of
from card_envs.games.poker.ranking import tables
from card_envs.games.poker.ranking.lookup import CHOOSE, discard_in, expected_value_in, profile_of, strength_in

EXAMPLES = 2048
COUNTS = HAND_SIZE + 1  # of cards that can be drawn
SAMPLES, SAMPLES_OF_ODD_DISCARDS = 32 * EXAMPLES, EXAMPLES

# A leading 2 is for `final`: whether the class meant, or arrived at, is one of a hand that has had its last draw.
CHANCES = record_dtype(
    [
        ("examples", np.int64, (2, CLASSES, EXAMPLES)),  # random hands of the class; 0 if it has none
        ("typical", np.int64, (2, CLASSES)),  # the median of those
        ("dealt", np.float32, CLASSES),
        ("advised", np.int32, CLASSES),  # how many cards the advisor draws
        # From class to class:
        ("after_count", np.float32, (2, COUNTS, CLASSES, CLASSES)),  # for `discard_of`
        ("before_count", np.float32, (2, COUNTS, CLASSES, CLASSES)),  # transposed, to carry values back
        ("after_discard", np.float32, (2, DISCARD_CHOICES, CLASSES, CLASSES)),  # for a discard of the typical hand
    ]
)
AS_ADVISED = HAND_SIZE  # a count that cuts no discard down


@kernel
def list_hands(all_tables: Array, hands: Array, profiles: Array, classes: Array) -> None:
    hand = tables.FIRST_HAND
    for row in range(len(hands)):
        hands[row], profiles[row] = hand, profile_of(all_tables[0], hand)
        classes[0, row], classes[1, row] = class_of(profiles[row], False), class_of(profiles[row], True)
        hand = tables.next_hand(hand)


@rule
def count_a_draw(lookups: Record, hand: int, discard: int, streams: rng.Streams, tally: Array) -> None:
    seen, drawn = hand, hand ^ cards_at(hand, discard)
    while count(drawn) < HAND_SIZE:
        card = rng.below(streams, rng.CARDS, DECK_SIZE)
        drawn |= (not has(seen, card)) << card
    for final in range(2):
        tally[final, class_of(profile_of(lookups, drawn), final == 1)] += 1


@kernel
def sample_draws(all_tables: Array, all_chances: Array, streams: Array, tally: Array) -> None:
    """A discard that `discard_of` offers is tried on the whole class, and any other on the typical hand."""
    lookups, chances = all_tables[0], all_chances[0]
    for number in range(CLASSES):
        typical = chances.typical[0, number]
        for discard in range(DISCARD_CHOICES if typical else 0):
            usual = discard == discard_of(profile_of(lookups, typical), count(discard))
            for sample in range(SAMPLES if usual else SAMPLES_OF_ODD_DISCARDS):
                hand = chances.examples[0, number, sample % EXAMPLES] if usual else typical
                thrown = discard_of(profile_of(lookups, hand), count(discard)) if usual else discard
                count_a_draw(lookups, hand, thrown, streams, tally[discard, number])


def build() -> Array:
    all_chances, size = np.zeros(1, CHANCES), CHOOSE[HAND_SIZE, DECK_SIZE]
    chances, generator = all_chances[0], np.random.default_rng(0)
    hands, profiles, classes = np.empty(size, np.int64), np.empty(size, np.uint32), np.empty((2, size), np.int8)
    list_hands(tables.load(), hands, profiles, classes)
    chances.dealt = np.bincount(classes[0]) / size
    discards = np.zeros((COUNTS, CLASSES), int)
    for final, number in np.ndindex(2, CLASSES):
        if len(members := np.flatnonzero(classes[final] == number)):
            picked = generator.choice(members, EXAMPLES)
            merit = strength_in if final else expected_value_in
            typical = picked[np.argsort(merit(profiles[picked]), kind="stable")[EXAMPLES // 2]]
            chances.examples[final, number], chances.typical[final, number] = hands[picked], hands[typical]
            if not final:
                chances.advised[number] = count(discard_in(profiles[typical]))
                discards[:, number] = [discard_of(profiles[typical], cards) for cards in range(COUNTS)]

    tally = np.zeros((DISCARD_CHOICES, CLASSES, 2, CLASSES))
    sample_draws(tables.load(), all_chances, np.zeros(rng.STREAM_COUNT, np.uint64), tally)
    chances.after_discard = (tally / tally.sum(axis=3, keepdims=True).clip(1)).transpose(2, 0, 1, 3)
    chances.after_count = chances.after_discard[:, discards, np.arange(CLASSES)]
    chances.before_count = chances.after_count.swapaxes(2, 3)
    return all_chances


@functools.cache
def load() -> Array:
    """An array of one record, as kernels take it."""
    return cache.table(build, CHANCES)
