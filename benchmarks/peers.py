"""The peers' workloads. None has draw poker, so they play their four-player no-limit hold'em."""

import random
from typing import Any

import eval7
import gymnasium as gym
import numpy as np
import pettingzoo
import pyspiel
import rlcard

from benchmarks.ours import SIMULATIONS, STEPS
from benchmarks.timing import Workload

PLAYERS = 4
OPEN_SPIEL_HOLDEM = {
    "betting": "nolimit",
    "bettingAbstraction": "fcpa",
    "numPlayers": PLAYERS,
    "numRounds": 4,
    "blind": "1 2 0 0",
    "firstPlayer": "3 1 1 1",
    "numSuits": 4,
    "numRanks": 13,
    "numHoleCards": 2,
    "numBoardCards": "0 3 1 1",
    "stack": "100 100 100 100",
}


def open_spiel() -> Workload:
    game = pyspiel.load_game("universal_poker", OPEN_SPIEL_HOLDEM)
    choose = random.Random(0).random

    def work() -> int:
        decisions = 0
        while decisions < STEPS:
            state = game.new_initial_state()
            while not state.is_terminal():
                if not state.is_chance_node():  # cards are equally likely, so chance picks like a player
                    state.observation_tensor()
                    decisions += 1
                legal = state.legal_actions()
                state.apply_action(legal[int(choose() * len(legal))])
            state.returns()
        return decisions

    return work


def open_spiel_clones() -> Workload:
    state = pyspiel.load_game("universal_poker", OPEN_SPIEL_HOLDEM).new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.legal_actions()[0])

    def work() -> int:
        for _ in range(STEPS):
            state.clone()
        return STEPS

    return work


def rlcard_holdem() -> Workload:
    env = rlcard.make("no-limit-holdem", config={"game_num_players": PLAYERS, "seed": 0})
    choose = random.Random(0).random

    def work() -> int:
        decisions = 0
        while decisions < STEPS:
            state, _ = env.reset()
            while not env.is_over():
                legal = list(state["legal_actions"])
                state, _ = env.step(legal[int(choose() * len(legal))])
                decisions += 1
            env.get_payoffs()
        return decisions

    return work


class OneSeat(gym.Env[Any, Any]):
    """The glue that SB3 needs around PettingZoo's hold'em: one learner, and random opponents."""

    learner = "player_0"

    def __init__(self) -> None:
        self.table = pettingzoo.make("aec", "classic/texas_holdem_no_limit-v6", num_players=PLAYERS)
        self.observation_space = self.table.observation_space(self.learner)["observation"]
        self.action_space = self.table.action_space(self.learner)
        self.choose = random.Random(0).choice
        self.moves = 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        while True:
            self.table.reset()
            observation, _, done = self._play_to_learner()
            if not done:
                return observation, {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._move(action)
        return *self._play_to_learner(), False, {}

    def action_masks(self) -> Any:
        return self.mask

    def _move(self, action: Any) -> None:
        self.table.step(int(action))
        self.moves += 1

    def _play_to_learner(self) -> tuple[Any, float, bool]:
        while True:
            seen, reward, done, _, _ = self.table.last()
            if self.table.agent_selection == self.learner:
                self.mask = seen["action_mask"]
                return seen["observation"], float(reward), done
            if done:
                self.table.step(None)
            else:
                self._move(self.choose(np.flatnonzero(seen["action_mask"])))


def pettingzoo_holdem() -> Workload:
    env = OneSeat()
    env.reset()

    def work() -> int:
        env.moves = 0
        while env.moves < STEPS:
            if env.step(env.choose(np.flatnonzero(env.mask)))[2]:
                env.reset()
        return env.moves

    return work


def eval7_ranking() -> Workload:
    generator, deck = random.Random(0), eval7.Deck().cards
    hands = [generator.sample(deck, 5) for _ in range(32 * SIMULATIONS)]
    return lambda: len(list(map(eval7.evaluate, hands)))


def cart_pole() -> Workload:
    env = gym.make("CartPole-v1")
    env.reset(seed=0)
    choose = random.Random(0).random

    def work() -> int:
        for _ in range(STEPS):
            _, _, terminated, truncated, _ = env.step(int(choose() * 2))
            if terminated or truncated:
                env.reset()
        return STEPS

    return work
