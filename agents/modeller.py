"""Opponent modelling in a heads-up match: infer the rival's style by Bayes' rule, and once sure, exploit it."""

import functools
import sys
from typing import Any

import gymnasium as gym
import numpy as np

import card_envs
from card_envs import Game

DRAW = "CardEnvs/FiveCardDraw-v0"
TABLE: dict[str, Any] = {"players": 2, "episode": "match", "top_up": True}
STYLES = ("advisor", "bluffer", "caller", "trained")
SURE = 0.95
DEALS = 100  # imagined, to judge how likely a style is to bet as the rival did
SLIP = 0.002  # the least likelihood of a hand, so that one surprise rules nothing out for good


class Modeller:
    def __init__(self, env: Any) -> None:
        self.options = env.unwrapped.ruleset.options
        if env.unwrapped.ruleset.env_id != DRAW or not TABLE.items() <= self.options.items():
            raise ValueError("the modeller plays draw with the options players=2, episode=match and top_up=true")
        self.styles = {name: card_envs.make_agent(name, env, 0) for name in STYLES}
        self.solver = card_envs.make_agent("solver", env)
        # Both depend only on what is public, and the same lines of play come up again and again.
        self.likelihoods = functools.lru_cache(10_000)(self._likelihoods)
        self.response = functools.lru_cache(500)(self._response)

    def new_player(self) -> "Player":
        return Player(self)

    def _likelihoods(self, line: tuple[str, ...], rival_has_button: bool) -> np.ndarray:
        """Each style's chance of making the rival's bets, averaged over the cards that it might have held."""
        games = [card_envs.new_game(DRAW, seed, setup={"button": 0}, **self.options) for seed in range(DEALS)]
        chances = np.ones((len(STYLES), DEALS))
        for move in line:
            seen = np.array([game.observation() for game in games]), np.array([game.action_mask() for game in games])
            moves = self.styles["advisor"](*seen).tolist() if move == "draw" else [move] * DEALS
            if move != "draw" and (games[0].seat == 0) == rival_has_button:
                same = [action for action in games[0].legal_actions() if games[0].move_text(action) == move]
                chances *= [style.probabilities(*seen)[:, same].sum(axis=1) for style in self.styles.values()]
            for game, imagined in zip(games, moves, strict=True):
                game.play(imagined)
        return chances.mean(axis=1)

    def _response(self, line: tuple[str, ...], style: str) -> Any:
        return card_envs.solve(DRAW, line, against=style, **self.options)


class Player:
    """One seat of one match."""

    def __init__(self, modeller: Modeller) -> None:
        self.modeller, self.belief = modeller, np.full(len(STYLES), 1 / len(STYLES))

    def deal_ended(self, deal: Any) -> None:
        # The styles draw much alike, so how many cards were drawn tells little.
        line = tuple("draw" if move.startswith(("discard", "stand")) else move for _, move in deal.history)
        self.belief *= SLIP + self.modeller.likelihoods(line, deal.history[0][0] != deal.seat)
        self.belief /= self.belief.sum()

    def strategy(self, game: Game) -> dict[str, float]:
        if self.belief.max() < SURE:
            return self.modeller.solver.strategy(game)
        line = tuple(move if seat != game.seat else counted(move) for seat, move in game.history())
        cards = game.text().partition("Your hand: ")[2].partition(" (")[0]
        return self.modeller.response(line, STYLES[self.belief.argmax()]).for_hand(cards)


def counted(move: str) -> str:
    """One's own move as the rival sees it."""
    return f"discard {move.count(' ')}" if move.startswith("discard") else move


def make(env: Any, seed: int) -> Modeller:
    return Modeller(env)


if __name__ == "__main__":
    matches, hands = int((sys.argv[1:] or ["200"])[0]), int((sys.argv[2:] or ["30"])[0])
    print(f"Playing {matches} matches of {hands} hands. Usage: python -m agents.modeller [MATCHES [HANDS]]")
    table: dict[str, Any] = TABLE | {"limit": "fixed", "max_hands": hands}
    modeller, pool = Modeller(gym.make(DRAW, **table)), dict.fromkeys(STYLES, 1)
    gain = card_envs.compare(DRAW, modeller, "solver", opponents=pool, episodes=matches, seed=1, details=True, **table)
    for name, result in ("modeller", gain.first), ("solver", gain.second):
        parts = np.array_split((result.statistics or {})["chips_by_hand"], min(hands, 3))
        print(f"{name}: {result}\n  chips a hand, by thirds of a match:", *(f"{part.mean():+.2f}" for part in parts))
    print(f"The modeller's gain in a match: {gain}")
