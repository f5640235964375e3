"""Rollout search for any game: try each move in imagined deals, and let a simple agent play them out."""

import sys
from typing import Any

import numpy as np

import card_envs
from card_envs import Game


class Search:
    """Improves on the agent `rollout`, which plays all the seats in its imagination.

    `deals` is the number imagined in each round of comparing moves. `horizon` limits the moves in a rollout.
    """

    def __init__(self, env: Any, rollout: Any, deals: int = 12, horizon: int = 100, seed: int | None = None) -> None:
        self.rollout = card_envs.make_agent(rollout, env, seed)
        self.deals, self.horizon = deals, horizon
        self.random = np.random.default_rng(seed)

    def choose(self, game: Game) -> int:
        habit = int(self.rollout(game.observation(), game.action_mask()))
        moves = {move: 0.0 for move in np.flatnonzero(game.action_mask()).tolist() if move != habit}
        if not moves:
            return habit
        while len(moves) > 1:  # each round keeps the best quarter, so that little time goes on hopeless moves
            totals = np.add(list(moves.values()), self.scores(game, list(moves), self.deals).mean(axis=1))
            ranked = sorted(zip(moves, totals, strict=True), key=lambda pair: -pair[1])
            moves = dict(ranked[: max(len(moves) // 4, 1)])

        # The winner was partly just lucky. It must beat the habit in fresh deals, by a standard error.
        (winner,) = moves
        gains = np.subtract(*self.scores(game, [winner, habit], 3 * self.deals))
        return winner if gains.mean() > gains.std() / np.sqrt(len(gains)) else habit

    def scores(self, game: Game, moves: list[int], deals: int) -> np.ndarray:
        """Our return for each move in each deal. All moves meet the same deals, which takes most luck out."""
        imagined = [game.resample(game.seat, seed) for seed in self.random.integers(2**63, size=deals)]
        futures = []
        for move in moves:
            for deal in imagined:
                futures.append(deal.clone())
                futures[-1].play(move)
        self.play_out(futures)
        return np.reshape([future.returns[game.seat] for future in futures], (len(moves), deals))

    def play_out(self, games: list[Game]) -> None:
        """Side by side, so that the agent is asked in batches."""
        for _ in range(self.horizon):
            games = [game for game in games if not game.done]
            if not games:
                return
            observations = np.array([game.observation() for game in games])
            masks = np.array([game.action_mask() for game in games])
            for game, action in zip(games, self.rollout(observations, masks), strict=True):
                game.play(action)


def make(env: Any, seed: int) -> Search:
    return Search(env, env.unwrapped.ruleset.baseline, seed=seed)


if __name__ == "__main__":
    game, episodes = (sys.argv[1:] or ["poker"])[0], int((sys.argv[2:] or ["100"])[0])
    print(f"Searching through {episodes} episodes of {game}. Usage: python -m agents.search [GAME [EPISODES]]")
    print(card_envs.evaluate(game, "agents.search:make", episodes=episodes, seed=0))
