"""SET's scripted players."""

import functools
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

import card_envs
from card_envs.games.set.cards import names, sets_among
from card_envs.games.set.state import board, deck_left
from tests.constants import SET
from tests.playing import fields


def cards_in(game, field):
    return frozenset(np.flatnonzero(fields(game)[field]).tolist())


def move(game, bot):
    action = bot(game.observation(), game.action_mask())
    game.play(action)
    return action


def best_sets(game):
    """The SETs on the board that lead to the most SETs on average, by a plain expectimax."""
    full = 3 * game.ruleset.options["attributes"]
    sets = [frozenset(found) for found in sets_among(cards_in(game, "board") | cards_in(game, "unseen"))]

    @functools.cache
    def value(cards, unseen):
        visible = [found for found in sets if found <= cards]
        if unseen and (len(cards) < full or not visible):
            deals = [frozenset(deal) for deal in combinations(unseen, 3)]
            return Fraction(sum(value(cards | deal, unseen - deal) for deal in deals), len(deals))
        return max((1 + value(cards - found, unseen) for found in visible), default=0)

    cards, unseen = cards_in(game, "board"), cards_in(game, "unseen")
    values = {found: value(cards - found, unseen) for found in sets if found <= cards}
    return {found for found in values if values[found] == max(values.values())}, len(values)


def test_greedy_finds_what_taking_any_set_at_random_finds():
    assert card_envs.evaluate(SET, "greedy", episodes=40_000, seed=0).mean == pytest.approx(7.67, abs=0.02)


def test_the_expert_finds_more_the_sooner_it_looks_ahead():
    from_six = card_envs.evaluate(SET, "expert:6", episodes=10_000, seed=0)
    from_nine = card_envs.evaluate(SET, "expert", episodes=2000, seed=0)
    assert 8.85 < from_six.ci95[0] < from_six.ci95[1] < from_nine.ci95[0]
    assert from_nine.mean == pytest.approx(8.97, abs=0.02)


def test_the_expert_beats_greedy_with_81_cards():
    greedy, expert = (card_envs.evaluate(SET, bot, episodes=1000, seed=0, attributes=4) for bot in ("greedy", "expert"))
    assert expert.ci95[0] > greedy.ci95[1] + 0.5


@pytest.mark.parametrize(
    ("attributes", "deck", "extra_deal", "wanted"),
    [(3, 0, False, 10), (3, 3, False, 20), (3, 6, False, 10), (3, 9, False, 2), (3, 3, True, 10), (4, 6, False, 10)],
)
def test_the_expert_takes_a_set_that_a_plain_expectimax_rates_best(attributes, deck, extra_deal, wanted):
    """`wanted` counts the positions in which some SET is worse than another."""
    for seed in range(500):
        game = card_envs.new_game(SET, seed, attributes=attributes)
        greedy, expert = (card_envs.make_agent(bot, game) for bot in ("greedy", "expert"))
        while deck_left(game.state) > deck + 3 * extra_deal:
            move(game, greedy)
        if extra_deal:
            game.play("deal")
        best, choices = best_sets(game)
        if choices:
            assert frozenset(move(game, expert) for _ in range(3)) in best
        wanted -= len(best) < choices
        if not wanted:
            break
    assert not wanted


@pytest.mark.parametrize("attributes", [3, 4])
@pytest.mark.parametrize("spec", ["greedy", "expert"])
def test_a_bot_makes_no_mistake_on_a_board_of_any_size(spec, attributes):
    for deals in range((3**attributes - 3 * attributes) // 3 + 1):
        game = card_envs.new_game(SET, deals, attributes=attributes, auto_stop=False, needless_deal=0)
        bot = card_envs.make_agent(spec, game)
        for _ in range(deals):
            game.play("deal")
        needless = game.state.needless_deals
        while not game.done:
            move(game, bot)
        assert (game.state.wrong_claims, game.state.needless_deals) == (0, needless)
        assert not game.truncated and not sets_among(board(game.state))


@pytest.mark.parametrize("spec", ["greedy", "expert"])
@pytest.mark.parametrize(("picks", "paid"), [("2ec", 1), ("3ec 1ec", 1), ("2fs", -0.1), ("1fc 2fs", -0.1)])
def test_a_bot_finishes_the_claim_that_someone_else_began(spec, picks, paid):
    game = card_envs.new_game(SET, 0, setup={"deck": "1ec 1es 1et 2ec 3ec 1fc 1sc 2fs 1fs"})
    for card in picks.split():
        game.play(names(27).index(card))
    for _ in range(3 - len(picks.split())):
        move(game, card_envs.make_agent(spec, game))
    assert game.returns == [paid]
