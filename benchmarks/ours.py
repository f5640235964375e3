"""Our workloads. As for the peers, each move is a random legal one, and the time to choose it counts."""

import contextlib
import functools
import multiprocessing
import random
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import gymnasium as gym
import numpy as np

import card_envs
from benchmarks.timing import Workload

POKER = "CardEnvs/Poker-v0"
BATCH = 1024
STEPS = 500
SIMULATIONS = 1000
TENSOR_STEPS = 20


def batch(env_id: str = POKER, size: int = BATCH, **options: Any) -> Workload:
    envs = gym.make_vec(env_id, num_envs=size, **options)
    agent = card_envs.make_agent("random", envs, seed=0)
    observations, infos = envs.reset(seed=0)
    has_filler = envs.metadata["autoreset_mode"] is gym.vector.AutoresetMode.NEXT_STEP
    filler = 0

    def work() -> int:
        nonlocal observations, infos, filler
        observations, _, terminated, truncated, infos = envs.step(agent(observations, infos["action_mask"]))
        decisions = size - filler
        filler = int(np.count_nonzero(terminated | truncated)) if has_filler else 0
        return decisions

    return work


def replayed_batch(size: int, threads: int) -> Workload:
    """Plays moves that were chosen beforehand, because choosing them would run on one thread only."""
    envs = gym.make_vec(POKER, num_envs=size, threads=threads)
    agent = card_envs.make_agent("random", envs, seed=0)
    observations, infos = envs.reset(seed=0)
    moves, decisions, ended = [], 0, np.zeros(size, bool)
    for _ in range(12):
        moves.append(agent(observations, infos["action_mask"]))
        decisions += size - int(ended.sum())
        observations, _, ended, _, infos = envs.step(moves[-1])

    def work() -> int:
        envs.reset(seed=0)
        for actions in moves:
            envs.step(actions)
        return decisions

    return work


def evaluation(threads: int, opponents: str, episodes: int) -> Workload:
    play = functools.partial(card_envs.evaluate, POKER, "caller", opponents=opponents, seed=0, threads=threads)
    return lambda: play(episodes=episodes).episodes


@contextlib.contextmanager
def evaluation_in_two_processes(opponents: str, episodes: int) -> Iterator[Workload]:
    """Each plays all the episodes, on one thread."""
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield lambda: sum(pool.map(_evaluate, [opponents] * 2, [episodes] * 2))


def _evaluate(opponents: str, episodes: int) -> int:
    return evaluation(1, opponents, episodes)()


def single(**options: Any) -> Workload:
    env = gym.make(POKER, **options)
    _, info = env.reset(seed=0)
    choose = random.Random(0).random

    def work() -> int:
        nonlocal info
        for _ in range(STEPS):
            legal = info["action_mask"].nonzero()[0]
            _, _, terminated, truncated, info = env.step(legal[int(choose() * len(legal))])
            if terminated or truncated:
                _, info = env.reset()
        return STEPS

    return work


def all_seats() -> Workload:
    games = card_envs.AllSeats(POKER, BATCH)
    agent = card_envs.make_agent("random", games, seed=0)
    turns = games.reset(seed=0)

    def work() -> int:
        nonlocal turns
        turns = games.step(agent(turns.observations, turns.masks))
        return BATCH

    return work


def tensors(device: str, size: int, opponents: str | None = None) -> Workload:
    """All seats, or a batch against `opponents`, in torch and with `copy=False`. Only the count waits."""
    import torch

    shared: dict[str, Any] = {"device": device, "copy": False}
    if opponents is None:
        games = card_envs.AllSeats(POKER, size, **shared)
        masks: Any = games.reset(seed=0).masks
    else:
        envs = gym.make_vec(POKER, size, opponents=opponents, **shared)
        masks = envs.reset(seed=0)[1]["action_mask"]
    filler = torch.zeros(size, dtype=torch.bool, device=masks.device)

    def work() -> int:
        nonlocal filler
        decisions = torch.zeros((), dtype=torch.int64, device=masks.device)
        for _ in range(TENSOR_STEPS):
            actions = (torch.rand_like(masks, dtype=torch.float32).add_(1) * masks).argmax(1)
            decisions += size - filler.sum()
            if opponents is None:
                games.step(actions)
            else:
                filler = torch.logical_or(*envs.step(actions)[2:4])
        return int(decisions)

    return work


def advice() -> Workload:
    from card_envs.games.poker import advise
    from card_envs.games.poker.cards import NAMES

    generator = random.Random(0)
    hands = [" ".join(generator.sample(NAMES, 5)) for _ in range(20)]
    return lambda: sum(len(advise(hand, simulations=SIMULATIONS)) * SIMULATIONS for hand in hands)


def clones() -> Workload:
    game = card_envs.new_game(POKER, seed=0)

    def work() -> int:
        for _ in range(STEPS):
            game.clone()
        return STEPS

    return work


def training(envs: Any, rollout: int, width: int) -> Workload:
    """Stock MaskablePPO, set up the same for us and for the peer. One call is one rollout and its update."""
    import torch
    from sb3_contrib import MaskablePPO

    network = {"net_arch": [width, width], "activation_fn": torch.nn.ReLU}
    model = MaskablePPO(
        "MlpPolicy", envs, n_steps=rollout, batch_size=1024, n_epochs=2, policy_kwargs=network, seed=0, device="cpu"
    )

    def work() -> int:
        model.learn(rollout * envs.num_envs, reset_num_timesteps=False)
        return rollout * envs.num_envs

    return work
