"""The expert of 27 points, against a plain expectimax for one player."""

import functools
from fractions import Fraction

import numpy as np
import pytest

import card_envs
from card_envs._table import Table
from card_envs.games.points27 import solo_model
from card_envs.games.points27.state import DRAW
from tests.constants import POINTS

BEST_CHANCE = {2: Fraction(29662, 115115), 3: Fraction(1219, 4921)}  # by the number of suits


def chance_of_27(suits, moves):
    """Playing alone, and making the best of the actions that `moves(hand, drawn, rounds)` allows."""

    @functools.cache
    def chance(hand, drawn, rounds):
        return max(after(move, hand, drawn, rounds) for move in moves(hand, drawn, rounds))

    def outcome(hand, drawn, rounds):
        return sum(hand) == 27 if rounds == 6 else chance(tuple(sorted(hand)), tuple(sorted(drawn)), rounds)

    def after(move, hand, drawn, rounds):
        if move != DRAW:
            place = hand.index(move)
            return outcome(hand[:place] + hand[place + 1 :], drawn, rounds + 1)
        left = {card: suits - drawn.count(card) for card in range(1, 14) if drawn.count(card) < suits}
        total = sum(copies * outcome((*hand, card), (*drawn, card), rounds + 1) for card, copies in left.items())
        return Fraction(total, sum(left.values()))

    return chance((), (), 0)


@pytest.mark.parametrize("suits", [2, 3])
def test_no_way_of_playing_reaches_27_more_often_than_the_expert(suits):
    game = card_envs.new_game(POINTS, 0, players=suits)
    expert, state = card_envs.make_agent("expert", game), game.state

    def experts_move(hand, drawn, rounds):
        state.hands[0], state.totals[0], state.rounds_played = np.bincount(hand, minlength=14), sum(hand), rounds
        state.pool[1:] = suits - np.bincount(drawn, minlength=14)[1:]
        return [expert(game.observation(0), [1, *state.hands[0, 1:]])]

    best = chance_of_27(suits, lambda hand, drawn, rounds: {DRAW, *hand})
    assert chance_of_27(suits, experts_move) == best == BEST_CHANCE[suits]


@pytest.mark.parametrize("suits", [2, 3])
def test_the_solo_model_is_worth_the_best_chance(suits):
    model = solo_model(suits)

    @functools.cache
    def value(state):
        return max(
            sum(chance * (reward if over else value(after)) for chance, after, reward, over in transitions)
            for transitions in model.P[state].values()
        )

    assert value(model.start) == pytest.approx(float(BEST_CHANCE[suits]), abs=1e-12)
    sums = [sum(chance for chance, *_ in each) for actions in model.P.values() for each in actions.values()]
    np.testing.assert_allclose(sums, 1)


def test_the_solo_model_follows_a_seat_of_the_real_game():
    model, chooser = solo_model(), np.random.default_rng(0)
    for seed in range(50):
        game, state = card_envs.new_game(POINTS, seed, max_games=1, setup={"order": [0, 1]}), model.start
        for _ in range(5):
            assert sorted(model.P[state]) == game.legal_actions()
            game.play(action := chooser.choice(game.legal_actions()))
            hand = tuple(np.repeat(np.arange(14), game.state.hands[0]))
            (state,) = [after for _, after, _, _ in model.P[state][action] if model.states[after].hand == hand]
            game.play(DRAW)


def share_on_27(spec, players):
    ruleset = card_envs.games.load(POINTS, players=players, max_games=1)
    table, hits = Table(ruleset, 10_000), []
    table.seat([card_envs.make_agent(spec, POINTS)] * players)
    table.seed(0)
    for _ in range(50):
        table.deal(None, ruleset.no_outputs)
        hits.append(table.state("games_won")[:, :players].mean())
    return np.mean(hits)


@pytest.mark.parametrize(("players", "suits"), [(2, 2), (3, 3), (4, 3)])
def test_at_a_table_the_expert_reaches_27_as_often_as_alone(players, suits):
    assert share_on_27("expert", players) == pytest.approx(float(BEST_CHANCE[suits]), abs=0.0015)


def test_random_play_reaches_27_in_about_three_games_of_a_thousand():
    assert share_on_27("random", 2) == pytest.approx(0.003, abs=0.0005)
