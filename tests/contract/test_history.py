"""Histories, information states and prompts, in every game and through every way to get one."""

import pickle
from itertools import takewhile

import gymnasium as gym

import card_envs
from card_envs import Game
from tests.constants import KUHN
from tests.contract.cases import every_case, positions
from tests.playing import Player, Twin, recall


@every_case
def test_what_a_seat_recalls_survives_copying(env_id, options):
    for number, game in enumerate(positions(env_id, options, 30)[:60]):
        seat = number % game.players
        copies = game.clone(), pickle.loads(pickle.dumps(game))
        assert [recall(copy, seat) for copy in copies] == [recall(game, seat)] * 2


@every_case
def test_a_prompt_is_ascii_and_starts_with_the_table(env_id, options):
    for number, game in enumerate(positions(env_id, options, 30)[:60]):
        seat = number % game.players
        assert game.prompt(seat).startswith(game.text(seat)) and game.prompt(seat).isascii()


@every_case
def test_a_seat_forgets_nothing_and_its_information_state_fixes_its_observation(env_id, options):
    start, known = card_envs.new_game(env_id, 0, **options), {}
    for seed in range(8):
        game, player, seen = start.resample(0, seed), Player(start, seed), ()
        while not game.done and len(game.history()) == len(seen) < 25:
            seen += ((game.observation(0).tobytes(), game.text(0), tuple(game.history(0))),)
            assert known.setdefault(game.information_state(0), seen) == seen
            game.play(player(game.observation(), game.action_mask()))
    assert len(set(known.values())) == len(known) > (3 if env_id == KUHN else 8)


@every_case
def test_the_movers_own_histories_replay_a_deal(env_id, options):
    dealt, *later = positions(env_id, options, 1)
    game = list(takewhile(Game.history, later))[-1]
    for number, (seat, _) in enumerate(game.history()):
        dealt.play(game.history(seat)[number][1])
    assert dealt.state.tobytes() == game.state.tobytes()


@every_case
def test_an_environment_and_an_agent_that_chooses_get_the_history_of_the_game(env_id, options):
    class Rival:
        def choose(self, game):
            assert recall(game, game.seat) == recall(twin.game, game.seat)
            return player(game.observation(), game.action_mask())

    players = card_envs.new_game(env_id, **options).players
    env = gym.make(env_id, opponents=[Rival()] * (players - 1), **options).unwrapped
    env.table.watch(twin := Twin())
    player = Player(env)
    observation, info = env.reset(seed=0)
    for _ in range(15):
        observation, _, terminated, truncated, info = env.step(player(observation, info["action_mask"]))
        assert recall(env.game, 0) == recall(twin.game, 0)
        if terminated or truncated:
            observation, info = env.reset(seed=0)  # the same deal again, with other moves
