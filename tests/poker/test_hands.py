"""The ranking of all 2,598,960 hands, against one that is worked out here."""

import numpy as np
import pytest

from card_envs.engine.jit import kernel
from card_envs.games.poker import CATEGORIES, evaluate_hand
from card_envs.games.poker.ranking import tables
from card_envs.games.poker.ranking.lookup import profile_of, strength_in, strength_of_key
from card_envs.games.poker.ranking.outcomes import key_of
from tests.poker.spots import DECK, all_hands

HANDS_PER_CATEGORY = [1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5_108, 3_744, 624, 40]


def merits(hands):
    """The category, and a number that is higher for the better hand."""
    ranks, suits = (14 - hands // 4).T.copy(), (hands % 4).T.copy()
    copies = sum((ranks == rank).astype(np.int8) for rank in ranks)
    pairings, flush = copies.sum(axis=0), (suits == suits[0]).all(axis=0)
    wheel = (pairings == 5) & (ranks[0] == 14) & (ranks[1] == 5)
    ranks[0, wheel] = 1
    straight = wheel | (pairings == 5) & (ranks[0] - ranks[4] == 4)
    tests = [straight & flush, pairings == 17, pairings == 13, flush, straight, *(pairings == n for n in (11, 9, 7))]
    category = np.select(tests, range(8, 0, -1))
    merit = category
    for card in np.sort(copies * 16 + ranks, axis=0)[::-1]:
        merit = merit * 16 + card % 16
    return category, merit


def look_up(all_tables, hands, at_the_table, in_the_advisor):
    for row in range(len(hands)):
        at_the_table[row] = strength_in(profile_of(all_tables[0], hands[row]))
        in_the_advisor[row] = strength_of_key(all_tables[0], key_of(hands[row]))


@pytest.mark.slow
def test_every_hand_has_its_rank():
    hands = all_hands()
    categories, merit = merits(hands)
    _, examples, places = np.unique(merit, return_index=True, return_inverse=True)
    assert np.bincount(categories).tolist() == HANDS_PER_CATEGORY
    assert len(examples) == 7462

    found = np.zeros((2, len(hands)), np.int64)
    kernel(look_up, about=profile_of)(tables.load(), sum(1 << card.astype(np.int64) for card in hands.T), *found)
    assert (found == places + 1).all()

    for row in [*examples, *range(0, len(hands), 257)]:
        hand = evaluate_hand([DECK[card] for card in hands[row, ::-1]])
        assert (hand.strength, hand.category) == (places[row] + 1, CATEGORIES[categories[row]])


@pytest.mark.parametrize(
    ("cards", "title"),
    [
        ("7s 5h 4d 3c 2s", "seven high"),
        ("6s 6h Ad 3c 2s", "pair of sixes"),
        ("4s 4h Kd Kc As", "two pair, kings and fours"),
        ("As 2h 3d 4c 5s", "straight, five high"),
        ("2s 2h 2d Ac As", "full house, twos over aces"),
    ],
)
def test_titles(cards, title):
    assert evaluate_hand(cards).title == title


@pytest.mark.parametrize(
    "cards",
    ["AS KH 10D 7C 2S", "askhtd7c2s", "A♠ K♥ 10♦ 7♣ 2♠", "A♠\ufe0f,K♡, T♢ ;7♧\t2♤\n", ["2s", "7c", "10d", "Kh", "As"]],
)
def test_cards_are_read_as_people_write_them(cards):
    assert evaluate_hand(cards) == evaluate_hand("As Kh Td 7c 2s")


def test_an_ace_ends_a_straight_and_never_lies_inside_one():
    assert evaluate_hand("As 2d 3c 4h 5s").strength == evaluate_hand("As Ad Ac Kh Qs").strength + 1
    assert evaluate_hand("Qs Kd Ac 2h 3s").title == "ace high"


def test_the_tables_that_ship_are_those_that_the_code_builds():
    assert tables.load().tobytes() == tables.build().tobytes(), "call tables.save()"
