"""`check_game`: what the library relies on in a game, tried on random play."""

import json
import pickle
import warnings
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils.env_checker import check_env

from card_envs import games
from card_envs.agents import make_agent
from card_envs.evaluation import evaluate
from card_envs.game import Game, new_game

GAMES = 8
MOVES = 60  # in each game
STEPS = 200


def check_game(env_id: str, **options: Any) -> None:
    """Raise an AssertionError that says which part of the contract the game breaks, with these options."""
    ruleset = games.load(env_id, **options)
    env_id, options = ruleset.env_id, ruleset.options
    saved = json.loads(json.dumps(options, default=repr))
    stable = saved == options == games.load(env_id, **saved).options
    _require(stable, "`check` must return plain JSON values, and accept them again")
    _require(ruleset.find_bot(ruleset.baseline), "`baseline` must name one of the bots")
    positions = list(_random_positions(env_id, options))
    for game in positions:
        _check_views(game)
    for game in positions[::5]:
        _check_moves(game)
    _check_environments(env_id, options)
    for name in ruleset.bots:
        _check_bot(env_id, options, name, positions)


def _require(holds: Any, rule: str, game: Game | None = None) -> None:
    if not holds:
        raise AssertionError(rule if game is None else f"{rule}. In the game with seed {game.seed}:\n{game.text()}")


def _random_positions(env_id: str, options: dict[str, Any]) -> Iterator[Game]:
    generator = np.random.default_rng(0)
    for seed in range(GAMES):
        game = new_game(env_id, seed, **options)
        for _ in range(MOVES):
            yield game.clone()
            if game.done:
                break
            _require(game.action_mask().any(), "`write_mask` must leave a legal action", game)
            game.play(generator.choice(game.legal_actions()))


def _check_views(game: Game) -> None:
    for seat in range(game.players):
        seen, other = game.observation(seat), game.resample(seat, 1)
        _require(((seen >= 0) & (seen <= 1)).all(), "`observe` must write numbers from 0 to 1", game)
        _require(game.text(seat).isascii(), "`describe` must give ASCII", game)
        same = np.array_equal(other.observation(seat), seen) and other.text(seat) == game.text(seat)
        _require(same, "`observe` and `describe` must show nothing that `redeal` changes", game)
        traceless = _memory(other.resample(seat, 2)) == _memory(game.resample(seat, 2))
        _require(traceless, "`redeal` must not depend on the hidden cards", game)
    _require(_memory(pickle.loads(pickle.dumps(game))) == _memory(game), "a game must survive pickling", game)


def _check_moves(game: Game) -> None:
    for action in game.legal_actions():
        by_number, by_words, words = game.clone(), game.clone(), game.move_text(action)
        by_number.play(action)
        try:
            by_words.play(words)
        except ValueError as error:
            _require(False, f"`parse` must accept the legal move {words!r}, but says: {error}", game)
        _require(_memory(by_words) == _memory(by_number), f"`parse` must read {words!r} as action {action}", game)


def _check_environments(env_id: str, options: dict[str, Any]) -> None:
    with warnings.catch_warnings(action="ignore"):  # of masked-out actions, which are played on purpose
        used = gym.make(env_id, **options)
        first = _trace(used)
        _require(_trace(used) == first, "`begin` must clear all that the last episode left in the state")
        check_env(used.unwrapped, skip_render_check=True)

        used.reset(seed=0)
        for _ in range(MOVES):
            mask, outcomes = used.get_wrapper_attr("action_masks")(), []
            for action in [mask.argmin(), *np.flatnonzero(mask)]:
                copy = pickle.loads(pickle.dumps(used.unwrapped))
                ended = any(copy.step(action)[2:4])
                outcomes.append(_memory(copy.game))
            _require(outcomes[0] in outcomes[1:], "`passive_move` must name a legal action")
            used = copy
            if ended:
                used.reset()


def _trace(env: gym.Env[Any, Any]) -> list[Any]:
    generator, (observation, info), trace = np.random.default_rng(0), env.reset(seed=0), []
    for _ in range(STEPS):
        observation, reward, terminated, truncated, info = env.step(generator.choice(info["action_mask"].nonzero()[0]))
        trace.append((observation.tobytes(), reward, terminated, truncated))
        if terminated or truncated:
            observation, info = env.reset()
    return trace


def _check_bot(env_id: str, options: dict[str, Any], name: str, positions: list[Game]) -> None:
    live = [game for game in positions if not game.done]
    observations = np.array([game.observation() for game in live])
    masks = np.array([game.action_mask() for game in live])
    bot, twin = (make_agent(name, live[0], seed) for seed in range(2))
    actions = bot(observations, masks)
    for game, action in zip(live, actions, strict=True):
        _require(action in game.legal_actions(), f"the bot {name} must choose legal actions", game)
    if np.array_equal(actions, twin(observations, masks)):  # one that mixes its moves can't be compared
        at_table, asked = (
            evaluate(env_id, agent, episodes=GAMES * MOVES, seed=0, **options) for agent in (bot, bot.__call__)
        )
        _require(at_table.mean == asked.mean, f"`bot_at_table` and `bot_from_observation` must agree for {name}")


def _memory(game: Game) -> bytes:
    return game.state.tobytes()
