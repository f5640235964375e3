"""Tabular CFR, by external sampling, for heads-up fixed-limit draw. It learns how to bet, and draws as advised."""

import bisect
import copy
import functools
import json
import random
import sys
from collections import defaultdict
from typing import Any

import gymnasium as gym
import numpy as np

import card_envs
from card_envs import Game

DRAW = "CardEnvs/FiveCardDraw-v0"
TABLE: dict[str, Any] = {"players": 2, "limit": "fixed"}
ITERATIONS = 2000
STAND = 0
# The observation's `strength` from ace high, a pair, a pair of sevens, of jacks, two pair, three of a kind, a straight.
CLASS_LIMITS = [weaker / 7462 for weaker in (784.5, 1277.5, 2377.5, 3257.5, 4137.5, 4995.5, 5853.5)]

Key = tuple[Any, ...]


class Cfr:
    def __init__(self, env: Any, iterations: int = ITERATIONS, seed: int | None = None) -> None:
        self.ruleset = env.unwrapped.ruleset
        if self.ruleset.env_id != DRAW or not TABLE.items() <= self.ruleset.options.items():
            raise ValueError("the CFR agent plays draw with the options players=2 and limit=fixed")
        self.advisor, self.random = card_envs.make_agent("advisor", env), random.Random(seed)
        self.strength = env.unwrapped.observation_fields["strength"].start
        self.regrets: dict[Key, Any] = defaultdict(float)
        self.average: dict[Key, Any] = defaultdict(float)
        one_hand = self.ruleset.options | {"episode": "hand"}
        for iteration in range(1, iterations + 1):
            game = card_envs.new_game(self.ruleset.env_id, self.random.getrandbits(64), **one_hand)
            for seat in range(2):
                self.traverse(game.clone(), seat, iteration)

    def key(self, game: Game) -> Key:
        """The information set, made coarse: the bets, how many cards the rival drew, and a class of hand."""
        draws = ("discard", "stand")
        moves = [move for seat, move in game.history() if seat != game.seat or not move.startswith(draws)]
        return bisect.bisect(CLASS_LIMITS, game.observation()[self.strength]), *moves, *game.legal_actions()

    def traverse(self, game: Game, learner: int, weight: int) -> float:
        """The learner's value of `game`, trying each of its own moves and sampling the rival's."""
        while not game.done and game.action_mask()[STAND]:
            game.play(self.advisor(game.observation(), game.action_mask()))
        if game.done:
            return game.returns[learner]
        key, actions = self.key(game), game.legal_actions()
        strategy = normalised(np.maximum(self.regrets[key], np.zeros(len(actions))))
        if game.seat != learner:
            self.average[key] += weight * strategy  # later iterations count for more, as in linear CFR
            game.play(self.random.choices(actions, strategy.tolist())[0])
            return self.traverse(game, learner, weight)
        values = np.zeros(len(actions))
        for number, action in enumerate(actions):
            after = game.clone()
            after.play(action)
            values[number] = self.traverse(after, learner, weight)
        self.regrets[key] += weight * (values - strategy @ values)
        return strategy @ values

    def strategy(self, game: Game) -> dict[int, float]:
        """The chance of each move. With this, `card_envs.exploitability` can measure the agent."""
        if game.action_mask()[STAND] or (key := self.key(game)) not in self.average:
            return {self.advisor(game.observation(), game.action_mask()): 1.0}
        return dict(zip(game.legal_actions(), normalised(self.average[key]).tolist(), strict=True))

    def choose(self, game: Game) -> int:
        strategy = self.strategy(game)
        return self.random.choices([*strategy], [*strategy.values()])[0]


def normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum() if weights.any() else np.full(len(weights), 1 / len(weights))


@functools.cache
def trained(env_id: str, options: str) -> Cfr:
    return Cfr(gym.make(env_id, **json.loads(options)), seed=0)


def make(env: Any, seed: int) -> Cfr:
    """Learns once for each table; `seed` fixes only how it samples its moves."""
    agent = copy.copy(trained(env.unwrapped.ruleset.env_id, json.dumps(env.unwrapped.ruleset.options)))
    agent.random = random.Random(seed)
    return agent


if __name__ == "__main__":
    iterations = int(sys.argv[1]) if sys.argv[1:] else ITERATIONS
    print(f"Learning for {iterations:,} iterations. Usage: python -m agents.cfr [ITERATIONS]")
    agent = Cfr(gym.make(DRAW, **TABLE), iterations, seed=0)
    for rival in ("random", "caller", "advisor"):
        result = card_envs.evaluate(DRAW, agent, opponents=rival, episodes=iterations, seed=1, **TABLE)
        print(f"Against {rival}: {result}")
