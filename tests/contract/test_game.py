"""One game with all its seats: moves, hidden cards and bots."""

import copy
import pickle

import numpy as np
import pytest

import card_envs
from card_envs import games
from card_envs._table import Table
from tests.constants import IDS, KUHN, LEDUC, POKER
from tests.contract.cases import every_case, positions
from tests.invariants import check_every_action, checked_resample
from tests.playing import Player


def chances(bot, game):
    return bot.probabilities(game.observation(), game.action_mask())


def future(game):
    """Plays on in `game`, not in a copy."""
    player, seen = Player(game), []
    while not game.done and len(seen) < 40:
        game.play(player(game.observation(), game.action_mask()))
        seen += [game.text(seat) for seat in range(game.players)]
    return tuple(seen)


@every_case
def test_the_mask_says_which_actions_can_be_played_and_each_has_its_words(env_id, options):
    for game in positions(env_id, options, 120)[::5]:
        check_every_action(game)


@every_case
def test_dealing_the_hidden_cards_anew_changes_nothing_that_the_seat_sees(env_id, options):
    bots = [card_envs.make_agent(name, card_envs.new_game(env_id, **options)) for name in games.load(env_id).bots]
    for number, game in enumerate(positions(env_id, options, 120)):
        for seat in range(game.players):
            other = checked_resample(game, seat, number)
            if seat == game.seat and not game.done:
                for bot in bots:
                    assert np.array_equal(chances(bot, other), chances(bot, game))


@every_case
def test_resampled_games_go_their_own_ways(env_id, options):
    game = card_envs.new_game(env_id, 0, **options)
    futures = {future(game.clone()), *(future(game.resample(game.seat, seed)) for seed in range(3))}
    assert len(futures) > (1 if env_id in (KUHN, LEDUC) else 3)  # their rival can hold only a few cards


@every_case
def test_a_copy_has_the_same_future_and_leaves_the_original_alone(env_id, options):
    game = positions(env_id, options, 3)[1]
    copies = game.clone(), copy.copy(game), copy.deepcopy(game), pickle.loads(pickle.dumps(game))
    assert len({future(each) for each in (*copies, game)}) == 1


@pytest.mark.parametrize("env_id", IDS)
def test_a_state_is_small(env_id):
    assert games.load(env_id).slot["game"].itemsize < 1024


@every_case
def test_a_bot_at_the_table_moves_as_it_does_from_its_observation(env_id, options):
    class Comparison:
        moves = 0

        def dealt(self, game):
            pass

        def moved(self, before, move, after):
            if before.seat == 0:
                assert chances(bot, before)[move] > 0, before.text()
                self.moves += 1

    game = card_envs.new_game(env_id, **options)
    for name in game.ruleset.bots:
        bot, comparison, table = card_envs.make_agent(name, game), Comparison(), Table(game.ruleset, 1)
        table.seat([bot, *[card_envs.make_agent("random", game)] * (game.players - 1)])
        table.watch(comparison)
        table.seed(0)
        while comparison.moves < 100:
            table.deal(None, table.new_outputs())


@pytest.mark.parametrize("seat", [-1, 2, 0.0, "0"])
def test_a_seat_must_be_at_the_table(seat):
    game = card_envs.new_game(POKER, players=2)
    for method in (game.observation, game.text, game.resample, game.is_out):
        with pytest.raises(ValueError, match="seat must be a whole number from 0 to 1"):
            method(seat)
