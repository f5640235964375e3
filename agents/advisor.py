"""The Monte Carlo advisor in plain Python. With `simulations=None` it plays exactly as the built-in `advisor`."""

from typing import Any

import gymnasium as gym
import numpy as np

import card_envs
from card_envs.games.poker import Choice, advise

RANKS, SUITS = "23456789TJQKA", "shdc"
FIRST_BETS, LAST_BETS = 1, 3  # places in the field `phase`; the two others are draws
STAND, FOLD, CALL = 0, 32, 33  # the five raises follow CALL, smallest first

BETS_AT_EVEN_ODDS = 4  # it stakes up to this many smallest bets, times its odds of winning
HALFWAY_BETS = 10  # the observation shows n smallest bets as n / (n + 10)
VALUE_STEPS = 16_383  # the built-in advisor's table rounds exact values to these


class Advisor:
    """Discards what does best over `simulations` random draws, and bets in step with its hand's expected value."""

    def __init__(self, env: Any, simulations: int | None = 1000, seed: int | None = None) -> None:
        self.fields = env.unwrapped.observation_fields
        if "expected_value" not in self.fields:
            raise ValueError("the advisor plays only poker")
        self.simulations = simulations
        self.random = np.random.default_rng(seed)

    def __call__(self, observations: np.ndarray, masks: np.ndarray) -> list[int]:
        return [self.act({name: row[place].tolist() for name, place in self.fields.items()}) for row in observations]

    def act(self, seen: dict[str, list[float]]) -> int:
        if not any(seen["phase"]):  # the hand ended before our first turn
            return CALL
        if seen["phase"][LAST_BETS]:
            if not seen["final_call_required"][0]:
                return CALL
            as_it_is = next(choice for choice in advise(hand(seen), simulations=1) if choice.action == STAND)
            return bet(seen, as_it_is.value)
        best = self.best_discard(hand(seen))
        return bet(seen, best.value) if seen["phase"][FIRST_BETS] else best.action

    def best_discard(self, cards: list[str]) -> Choice:
        best = advise(cards, self.simulations, seed=int(self.random.integers(2**63)))[0]
        return best if self.simulations else best._replace(value=int(best.value * VALUE_STEPS + 0.5) / VALUE_STEPS)


def hand(seen: dict[str, list[float]]) -> list[str]:
    suits = np.reshape(seen["suits"], (5, 4)).argmax(axis=1)
    return [RANKS[round(rank * 12)] + SUITS[suit] for rank, suit in zip(seen["ranks"], suits, strict=True)]


def bet(seen: dict[str, list[float]], value: float) -> int:
    """The largest raise within our limit; else call, unless that is above the limit too."""
    stake = BETS_AT_EVEN_ODDS * value
    limit = stake / (stake + HALFWAY_BETS * (1 - value))
    call_price, *raise_prices = seen["prices"]  # 0 for a raise that isn't on offer
    raises = [CALL + size for size, price in enumerate(raise_prices, start=1) if 0 < price <= limit]
    return max(raises, default=FOLD if seen["to_call"][0] and call_price > limit else CALL)


def make(env: Any, seed: int) -> Advisor:
    return Advisor(env, seed=seed)


if __name__ == "__main__":
    for simulations in (10, 100, 1000):
        agent = Advisor(gym.make("CardEnvs/Poker-v0"), simulations, seed=0)
        result = card_envs.evaluate("CardEnvs/Poker-v0", agent, episodes=1000, seed=0)
        print(f"{simulations:>4} simulations against the exact advisor: {result}")
