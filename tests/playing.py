"""Playing games in tests: simple agents, and the loops that run them."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from card_envs import new_game
from card_envs.agents import ruleset_of
from card_envs.all_seats import AllSeats
from tests.constants import CALL, FOLD, POKER, STAND

each_way_to_copy = pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda original: pickle.loads(pickle.dumps(original))], ids=["copy", "pickle"]
)


class Blind:
    """Makes the first legal one of some poker actions."""

    def __init__(self, *actions):
        self.preference = np.zeros(39)
        self.preference[list(actions)] = range(len(actions), 0, -1)

    def __call__(self, observations, masks):
        return (masks * self.preference).argmax(axis=-1)

    def probabilities(self, observations, masks):
        return np.eye(39)[self(observations, masks)]


passive, folder = Blind(CALL, STAND), Blind(FOLD, CALL, STAND)


def stay_in(mask):
    """Stand, or else check or call."""
    return int(passive(None, mask))


class Player:
    """A bot, by default the baseline, with some random moves, so that games both get somewhere and stray."""

    def __init__(self, env, seed=0, bot=None, wildness=0.25):
        self.bot = card_envs.make_agent(bot or ruleset_of(env).baseline, env, seed)
        self.random = card_envs.make_agent("random", env, seed)
        self.coin, self.wildness = np.random.default_rng(seed), wildness

    def __call__(self, observations, masks):
        strays = self.coin.random(np.shape(masks)[:-1]) < self.wildness
        return np.where(strays, self.random(observations, masks), self.bot(observations, masks))[()]


def pick(masks, generator):
    """A random legal action for each mask."""
    return (masks * (1 + generator.random(np.shape(masks)))).argmax(axis=-1)


def spots(env_id=POKER, steps=12, games_at_once=32, **options):
    """Observations and masks from random play."""
    table, generator = AllSeats(env_id, games_at_once, **options), np.random.default_rng(0)
    turns = [table.reset(seed=0)]
    for _ in range(steps - 1):
        turns.append(table.step(pick(turns[-1].masks, generator)))
    return np.concatenate([turn.observations for turn in turns]), np.concatenate([turn.masks for turn in turns])


def play(game, *moves):
    """Each of `moves` is an action, or moves in words with commas between."""
    for move in moves:
        for part in move.split(",") if isinstance(move, str) else [move]:
            game.play(part)
    return game


def played_short_of_the_end(game, turns, choose):
    for _ in range(turns):
        after = play(game.clone(), choose(game))
        game = game if after.done else after
    return game


def fields(game, seat=None):
    observation = game.observation(seat)
    return {name: observation[place] for name, place in game.ruleset.layout.fields.items()}


def episode(env, agent, **reset):
    """The agent's actions in one episode, none of them illegal, and its return."""
    (observation, info), actions, total, over = env.reset(**reset), [], 0, False
    while not over:
        actions.append(agent(observation, info["action_mask"]))
        observation, reward, *ends, info = env.step(actions[-1])
        total, over = total + reward, any(ends)
        assert not info["illegal_action"]
    return actions, total


def rollout(env, steps=25, seed=0):
    """What each reset and step of random legal play returns, in a single environment or a batch."""
    generator, results, is_single = np.random.default_rng(0), [env.reset(seed=seed)], isinstance(env, gym.Env)
    for _ in range(steps):
        masks = env.unwrapped.action_masks() if is_single else np.array(env.unwrapped.call("action_masks"))
        results.append(env.step(pick(masks, generator)))
        ended = np.logical_or(*results[-1][2:4])
        if ended.any() and (is_single or env.metadata["autoreset_mode"].value == "Disabled"):
            results.append(env.reset(options=None if is_single else {"reset_mask": ended}))
    return results


class Twin:
    """A table's watcher that makes the same moves in a game by itself."""

    def dealt(self, game):
        self.game = new_game(game.env_id, game.seed, **game.ruleset.options)

    def moved(self, before, move, after):
        self.game.play(before.move_text(move))


def recall(game, seat):
    return game.history(seat), game.information_state(seat), game.prompt(seat)


def is_set(cards):
    return all(len(set(letters)) != 2 for letters in zip(*cards, strict=True))
