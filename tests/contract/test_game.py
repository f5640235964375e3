"""One game with all its seats: moves, hidden cards and bots."""

import pickle

import numpy as np
import pytest

import card_envs
from card_envs import games
from card_envs._table import Table
from tests.contract.cases import Player, every_case, positions


def memory(game):
    return game.state.tobytes()


def future(game):
    game, player, seen = game.clone(), Player(game), []
    while not game.done and len(seen) < 40:
        game.play(player(game.observation(), game.action_mask()))
        seen += [game.text(seat) for seat in range(game.players)]
    return tuple(seen)


@every_case
def test_the_mask_says_which_actions_can_be_played_and_each_has_its_words(env_id, options):
    for game in positions(env_id, options, 120)[::5]:
        before = memory(game)
        assert game.action_mask().any() != game.done
        for action, legal in enumerate(game.action_mask()):
            if not legal:
                with pytest.raises(ValueError, match=r"action|over"):
                    game.play(action)
                continue
            by_number, by_words = game.clone(), game.clone()
            by_number.play(action)
            by_words.play(game.move_text(action))
            assert memory(by_number) == memory(by_words) != before
        assert memory(game) == before


@every_case
def test_dealing_the_hidden_cards_anew_changes_nothing_that_the_seat_sees(env_id, options):
    bots = [card_envs.make_agent(name, card_envs.new_game(env_id, **options)) for name in games.load(env_id).bots]
    for number, game in enumerate(positions(env_id, options, 120)):
        for seat in range(game.players):
            other = game.resample(seat, number)
            assert np.array_equal(other.observation(seat), game.observation(seat))
            assert other.text(seat) == game.text(seat) and game.text(seat).isascii()
            assert (other.seat, other.done, other.returns) == (game.seat, game.done, game.returns)
            if seat == game.seat and not game.done:
                assert np.array_equal(other.action_mask(), game.action_mask())
                for bot in bots:
                    assert bot(other.observation(), other.action_mask()) == bot(game.observation(), game.action_mask())


@every_case
def test_a_resampled_game_keeps_no_trace_of_the_real_cards(env_id, options):
    for game in positions(env_id, options, 120):
        other_world = game.resample(game.seat, 1)
        assert memory(other_world.resample(game.seat, 2)) == memory(game.resample(game.seat, 2))


@every_case
def test_resampled_games_go_their_own_ways(env_id, options):
    game = card_envs.new_game(env_id, 0, **options)
    assert len({future(game), *(future(game.resample(game.seat, seed)) for seed in range(3))}) == 4


@every_case
def test_a_clone_and_a_pickle_have_the_same_future(env_id, options):
    game = positions(env_id, options, 3)[1]
    assert future(game) == future(pickle.loads(pickle.dumps(game))) == future(game.clone())
    assert game.ruleset.slot["game"].itemsize < 1024


@every_case
def test_a_bot_at_the_table_moves_as_it_does_from_its_observation(env_id, options):
    class Comparison:
        moves = 0

        def dealt(self, game):
            pass

        def moved(self, before, move, after):
            if before.seat == 0:
                assert move == bot(before.observation(), before.action_mask()), before.text()
                self.moves += 1

    game = card_envs.new_game(env_id, **options)
    for name in game.ruleset.bots:
        bot, comparison, table = card_envs.make_agent(name, game), Comparison(), Table(game.ruleset, 1)
        table.seat([bot, *[card_envs.make_agent("random", game)] * (game.players - 1)])
        table.watch(comparison)
        table.seed(0)
        while comparison.moves < 100:
            table.deal(None, table.new_outputs())
