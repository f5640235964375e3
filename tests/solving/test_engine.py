"""The classes of hand, the tree and CFR in draw poker."""

import numpy as np
import pytest

import card_envs
from card_envs.agents._solver import resolver_of
from card_envs.games.poker import CATEGORIES, evaluate_hand
from card_envs.games.poker.abstraction import classes, draws, models, names
from card_envs.games.poker.cards import names as card_names
from card_envs.games.poker.ranges.classes import class_of
from card_envs.games.poker.ranking import tables
from card_envs.games.poker.ranking.lookup import profile_of
from card_envs.solving.cfr import Cfr
from card_envs.solving.tree import END

PUBLISHED = [1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5_108, 3_744, 624 + 40]


def opening_of(game="draw", **options):
    deal = card_envs.new_game(game, 0, **options)
    abstraction = resolver_of(deal.ruleset).abstraction
    return abstraction, abstraction.opening(deal), deal


@pytest.mark.parametrize("stage", [0, 1])
def test_the_fine_classes_divide_the_named_ones_and_those_of_policy_files(stage):
    table, lookups = classes.load()[0], tables.load()[0]
    assert (table.shares[stage] > 0).sum() == 256
    by_category = np.bincount(np.take(names.CATEGORIES, table.named[stage]), table.shares[stage])
    assert by_category * 2_598_960 == pytest.approx(PUBLISHED)
    for number, hands in enumerate(table.examples[stage, :, ::73].tolist()):
        assert {class_of(int(profile_of(lookups, hand)), stage) for hand in hands} == {table.coarse[0, stage, number]}


def test_after_the_last_draw_a_later_class_always_wins():
    ends = [
        [evaluate_hand(card_names(hand)).strength for hand in pair]
        for pair in classes.load()[0].examples[1][:, [0, -1]]
    ]
    assert (np.diff(np.ravel(ends))[1::2] > 0).all()


@pytest.mark.parametrize(
    ("hand", "name", "discard", "category", "chance"),
    [
        ("5s 5d 8s Ks 2s", "22-77, flush draw", "5d", "flush", 9 / 47),
        ("9s 9d 8h 7c 6s", "22-99, straight draw", "9d", "straight", 8 / 47),
        ("Ah Qh 7h 3h 9c", "ace flush draw", "9c", "flush", 9 / 47),
        ("Kh Kd 4s 4c 9c", "kings up", "9c", "full house", 4 / 47),
    ],
)
def test_a_hand_with_two_futures_can_draw_to_the_second(hand, name, discard, category, chance):
    spot = card_envs.solve("draw", "all-in, call", stacks=5)
    assert spot.classes[spot.class_of(hand)] == name and f"discard {discard}" in spot.for_hand(hand)
    abstraction, opening, _ = opening_of(players=2)
    held = abstraction.fine_class(0, abstraction.parse_hand(opening, hand))
    drawn = models.known(draws.BEST).forward[classes.WAYS + 1, held]
    made = np.bincount(np.take(names.CATEGORIES, classes.load()[0].named[1]), drawn)
    assert made[CATEGORIES.index(category)] == pytest.approx(chance, abs=0.02)


@pytest.mark.parametrize(
    "options",
    [
        {"players": 2, "stacks": [9, 30], "ante": 1},
        {"players": 2, "limit": "pot", "stacks": 25},
        {"players": 3, "stacks": 7},
        {"game": "poker", "players": 2, "stacks": 6},
    ],
)
def test_every_line_of_a_tree_is_legal_and_pays_as_the_game_does(options):
    abstraction, opening, deal = opening_of(**options)
    menu = abstraction.full_menu([0, 1, np.inf])
    menu["most_drawn"] = 1
    tree = opening.new_tree().grow(menu)
    ends = np.random.default_rng(0).choice(np.flatnonzero(tree.nodes["seat"] == END), 60)
    for node, line in zip(tree.nodes[ends], tree.lines_to(ends).tolist(), strict=True):
        game = deal.clone()
        for move in (move for move in line if move >= 0):
            game.play(game.move_text(move))
        assert game.done and abstraction.position_of(game).line == tuple(move for move in line if move >= 0)
        if len(winners := np.flatnonzero(np.array(game.returns) > 0)) == 1:
            assert game.returns == [node["win" if seat in winners else "lose"][seat] for seat in range(game.players)]


def test_cfr_takes_heads_up_fixed_limit_under_a_thousandth_of_a_chip():
    abstraction, opening, _ = opening_of(players=2, limit="fixed")
    nodes, dealt = opening.new_tree().grow(abstraction.full_menu([1])).nodes, abstraction.model.dealt
    assert 0 < Cfr(nodes, abstraction.model, {0: dealt, 1: dealt}).solve(0.001, 2000) <= 0.001
