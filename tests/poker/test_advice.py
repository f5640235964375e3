"""`advise`, against brute force, the table's own advice and published figures."""

import math
import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

import card_envs
from card_envs.games.poker import CATEGORIES, advise, evaluate_hand
from tests.constants import POKER
from tests.playing import fields
from tests.poker.spots import DECK, all_hands, hand_of


def by_action(choices):
    return sorted(choices, key=lambda choice: choice.action)


def brute_force(choice, unseen):
    return [evaluate_hand([*choice.keep, *drawn]) for drawn in combinations(unseen, len(choice.discard))]


def assert_exact(choice, hands):
    counts = Counter(hand.category for hand in hands)
    assert choice.chances == pytest.approx({category: counts[category] / len(hands) for category in CATEGORIES})
    assert choice.value == pytest.approx(np.mean([math.sqrt(hand.strength) for hand in hands]))


@pytest.mark.parametrize("seed", range(8))
def test_all_32_discards_match_brute_force_with_dead_cards(seed):
    chooser = random.Random(seed)
    crowded = [DECK, DECK[:20], DECK[::4] + DECK[1::4], DECK[:4] + DECK[-16:]][seed % 4]  # rich in rare hands
    cards = chooser.sample(crowded, 17)
    hand, unseen = cards[:5], cards[5:]
    choices = advise(hand, dead=[card for card in DECK if card not in cards], value=math.sqrt)
    assert [choice.value for choice in choices] == sorted((choice.value for choice in choices), reverse=True)
    assert [choice.action for choice in by_action(choices)] == list(range(32))
    for choice in choices:
        assert sorted(choice.keep + choice.discard) == sorted(hand) and choice.standard_error is None
        assert_exact(choice, brute_force(choice, unseen))


def test_draws_from_the_full_deck_match_brute_force():
    hand = ["As", "5s", "4s", "4d", "2s"]
    for choice in advise(hand, value=math.sqrt):
        if len(choice.discard) <= 2 or choice.keep == ("As", "5s"):
            assert_exact(choice, brute_force(choice, [card for card in DECK if card not in hand]))


def test_a_dead_card_is_not_drawn():
    (choice,) = [choice for choice in advise("As Ks Qs Js 2d", dead="9s") if choice.discard == ("2d",)]
    assert sum(choice.chances[category] for category in CATEGORIES[5:]) == pytest.approx(8 / 46)


def test_the_table_gives_the_advice_that_advise_gives():
    for seed in range(250):
        game = card_envs.new_game(POKER, seed, players=6)
        for seat in range(6):
            best, seen = advise(hand_of(game, seat))[0], fields(game, seat)
            assert seen["advised_discard"] @ 2 ** np.arange(5) == best.action
            assert seen["expected_value"][0] == pytest.approx(best.value, abs=2**-14)


@pytest.mark.parametrize("dead", ["", "Kh Th 9h 8h 7s 7d Ad"])
def test_sampling_agrees_with_counting_within_its_standard_error(dead):
    exact = by_action(advise("Ah Qh Jh 7h 7c", dead=dead))
    errors = []
    for seed in range(40):
        sampled = by_action(advise("Ah Qh Jh 7h 7c", 2000, dead, seed=seed))
        assert sampled[0].value == pytest.approx(exact[0].value)
        for guess, truth in zip(sampled[1:], exact[1:], strict=True):
            assert guess.chances == pytest.approx(truth.chances, abs=0.06)
            errors.append((guess.value - truth.value) / guess.standard_error)
    assert abs(np.mean(errors)) < 0.15 and 0.9 < np.std(errors) < 1.1


def test_a_seed_repeats_a_sample():
    first, again, other = (advise("Ah Qs Jd 7h 5c", 50, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_the_default_scale_gives_sensible_poker():
    chooser = random.Random(0)
    for _ in range(300):
        rank = chooser.randrange(5, 13)
        kickers = [4 * other + chooser.randrange(4) for other in chooser.sample(sorted({*range(13)} - {rank}), 3)]
        pair = chooser.sample(range(4 * rank, 4 * rank + 4), 2)
        hand = [DECK[card] for card in pair + kickers]
        best = advise(hand)[0]
        if max(Counter(card[1] for card in hand).values()) < 4:  # four to a flush may be worth more
            assert {*hand[:2]} <= {*best.keep} and len(best.keep) <= 3, hand
    for ranks in combinations(range(13), 5):
        assert advise([DECK[4 * rank] for rank in ranks])[0].discard == ()
    assert advise("9s 8s 7s 6s 5d")[0].discard == ()
    assert advise("Ks Kd 4h 4c 9s")[0].discard == ("9s",)
    assert advise("7s 7d 7h Kc 2s")[0].discard == ("Kc", "2s")


def test_a_payoff_may_be_a_sequence_a_mapping_or_a_function():
    payoffs = {strength: strength % 7 for strength in range(1, 7463)}
    forms = [payoffs, payoffs.get, list(payoffs.values()), np.array([0, *payoffs.values()])]
    first, *others = (advise("Ah Qs Jd 7h 5c", value=form) for form in forms)
    assert all(other == first for other in others)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"hand": "As As Kd 7c 2h"}, "As appears twice"),
        ({"hand": "As Kd 7c 2h"}, "five cards, not 4"),
        ({"hand": "As Kd 7c 2h 3h 4h"}, "five cards, not 6"),
        ({"hand": "As Kd 7c 2h 1x"}, "'1x' is not a card"),
        ({"dead": "Ah"}, "Ah is in the hand"),
        ({"hand": DECK[:5], "dead": DECK[5:48]}, "at most 42"),
        ({"simulations": 0}, "simulations must be a whole number from 1"),
        ({"value": "deuces-wild"}, "jacks-or-better"),
        ({"value": [1, 2, 3]}, "7,462 strengths"),
        ({"value": lambda strength: math.nan}, "7,462 strengths"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_named(arguments, problem):
    with pytest.raises(ValueError, match=problem):
        advise(**{"hand": "Ah Qs Jd 7h 5c"} | arguments)


@pytest.mark.slow
def test_perfect_jacks_or_better_returns_the_published_share():
    hands = all_hands()
    suits = np.zeros((len(hands), 4), np.int16)
    for card in hands.T:
        suits[np.arange(len(hands)), card % 4] += np.int16(1) << card // 4
    classes = np.sort(suits, axis=1).view(np.int64)[:, 0]  # the same for hands that differ only in the names of suits
    _, examples, sizes = np.unique(classes, return_index=True, return_counts=True)
    assert len(examples) == 134_459
    best = [
        advise([DECK[card] for card in hand], value="jacks-or-better")[0].value for hand in hands[examples].tolist()
    ]
    assert f"{100 * np.average(best, weights=sizes):.6f}" == "99.543904"
