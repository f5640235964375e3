"""Tournaments."""

from itertools import pairwise

import numpy as np

import card_envs
from card_envs._util.limits import MAX_CHIPS
from card_envs.games.poker.betting import big_blind_seat
from tests.constants import DRAW, POKER


def hands_of(env_id, agent, seed, **options):
    """The state at the start of each hand of a tournament."""
    game = card_envs.new_game(env_id, seed, episode="tournament", **options)
    agent, hands = card_envs.make_agent(agent, game, seed), []
    while not game.done:
        if game.state.hands_played == len(hands):
            hands.append(game.clone().state)
        game.play(agent(game.observation(), game.action_mask()))
    return hands


def test_the_stakes_rise_together_at_each_level():
    hands = hands_of(DRAW, "caller", 0, stacks=10_000, ante=1, level_hands=2, max_hands=14)
    stakes = [[hand.ante, hand.small_blind, hand.big_blind, hand.min_bet] for hand in hands]
    assert stakes == np.outer(np.repeat([1, 2, 3, 4, 6, 10, 15], 2), [1, 1, 2, 2]).tolist()


def test_the_stakes_stop_at_the_limit_on_chips():
    hands = hands_of(POKER, "caller", 0, stacks=MAX_CHIPS, ante=1000, min_bet=MAX_CHIPS, level_hands=1, limit="fixed")
    assert {hand.min_bet for hand in hands} == {MAX_CHIPS} and all(0 < hand.ante <= MAX_CHIPS for hand in hands)


def test_nobody_posts_the_big_blind_twice_running_or_skips_it():
    departures = 0
    for seed in range(25):
        hands = hands_of(DRAW, "random", seed, players=6, stacks="random", limit="pot")
        for hand, following in pairwise(hands):
            clockwise = [(big_blind_seat(hand) + step) % 6 for step in range(1, 6)]
            assert big_blind_seat(following) == next(seat for seat in clockwise if following.dealt_in >> seat & 1)
            departures += hand.dealt_in != following.dealt_in
    assert departures > 40
