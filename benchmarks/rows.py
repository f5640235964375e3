"""What is measured. The two sides of a ratio of speeds take turns, in the same run."""

import statistics
from collections.abc import Callable, Iterator
from typing import NamedTuple

from stable_baselines3.common.vec_env import DummyVecEnv

from benchmarks import coach, ours, peers, processes, solving
from benchmarks.timing import Workload, rates
from card_envs import games
from card_envs.sb3 import make_vec_env

POLICIES = ("trained:1", "trained")


class Row(NamedTuple):
    name: str
    value: float
    unit: str
    against: str | None = None
    their_value: float | None = None

    @property
    def ratio(self) -> float | None:
        return self.value / self.their_value if self.their_value else None


def _versus(name: str, unit: str, work: Workload, others: dict[str, Workload], seconds: float) -> Iterator[Row]:
    mine, *theirs = rates([work, *others.values()], seconds)
    for against, rate in zip(others, theirs, strict=True):
        yield Row(name, mine, unit, against, rate)


def _each_versus(works: dict[str, Workload], against: str, theirs: Workload, seconds: float) -> Iterator[Row]:
    reference, *mine = rates([theirs, *works.values()], seconds)
    for name, rate in zip(works, mine, strict=True):
        yield Row(name, rate, "steps/s", against, reference)


def against_peers(seconds: float) -> Iterator[Row]:
    others = {"OpenSpiel": peers.open_spiel(), "CartPole-v1": peers.cart_pole()}
    yield from _versus(f"batch of {ours.BATCH:,}", "steps/s", ours.batch(), others, seconds)
    works = {"batch, copy=False": ours.batch(copy=False)}
    works |= {f"batch, three {spec}": ours.batch(opponents=spec) for spec in POLICIES}
    yield from _each_versus(works, "OpenSpiel", peers.open_spiel(), seconds)
    others = {"RLCard": peers.rlcard_holdem(), "PettingZoo": peers.pettingzoo_holdem()}
    yield from _versus("gym.make", "steps/s", ours.single(), others, seconds)
    works = {f"gym.make, three {spec}": ours.single(opponents=spec) for spec in POLICIES}
    yield from _each_versus(works, "RLCard", peers.rlcard_holdem(), seconds)
    advice = f"advise, {ours.SIMULATIONS:,} simulations"
    yield from _versus(advice, "hands/s", ours.advice(), {"eval7": peers.eval7_ranking()}, seconds)
    yield from _versus("all seats", "moves/s", ours.all_seats(), {"OpenSpiel": peers.open_spiel()}, seconds)
    yield from _versus("clone", "clones/s", ours.clones(), {"OpenSpiel": peers.open_spiel_clones()}, seconds)


def training(seconds: float) -> Iterator[Row]:
    """The peer has 64 games side by side: enough to spread the network's cost, and few enough for a short rollout."""
    for width in (128, 64):
        mine = ours.training(make_vec_env(ours.POKER, ours.BATCH, seed=0), rollout=16, width=width)
        theirs = ours.training(DummyVecEnv([peers.OneSeat] * 64), rollout=32, width=width)
        yield from _versus(f"MaskablePPO, 2x{width}", "steps/s", mine, {"PettingZoo": theirs}, seconds)


def other_games(seconds: float) -> Iterator[Row]:
    works = {f"{entry.name}, batch": ours.batch(entry.env_id) for entry in games.GAMES if entry.env_id != ours.POKER}
    works["poker, same-step resets"] = ours.batch(autoreset_mode="SameStep")
    yield from _each_versus(works, "poker, batch", ours.batch(), seconds)


def scaling(seconds: float) -> Iterator[Row]:
    works = {f"batch of {size:,}": ours.batch(size=size) for size in (10_000, 100_000)}
    yield from _each_versus(works, "batch of 1,000", ours.batch(size=1000), seconds)
    one, two = (ours.replayed_batch(100_000, threads) for threads in (1, 2))
    yield from _versus("100,000 games, 2 threads", "steps/s", two, {"1 thread": one}, seconds)
    for opponents, episodes in ("advisor", 200_000), ("trained", 40_000):
        one, two = (ours.evaluation(threads, opponents, episodes) for threads in (1, 2))
        with ours.evaluation_in_two_processes(opponents, episodes) as both:
            others = {"1 thread": one, "2 processes": both}
            yield from _versus(f"evaluate, {opponents}, 2 threads", "episodes/s", two, others, seconds)


def memory(seconds: float) -> Iterator[Row]:
    for entry in games.GAMES:
        yield Row(f"{entry.name}, state of a game", games.load(entry.name).slot.itemsize, "bytes")
    if processes.CAN_READ_MEMORY:
        small, large = map(processes.bytes_per_game, (10_000, 100_000))
        yield Row("a game in a batch of 100,000", large, "bytes", "batch of 10,000", small)
        few, many = map(processes.evaluation_peak, (200_000, 2_000_000))
        yield Row("evaluate, 2 M episodes", many / 2**20, "MB", "200,000 episodes", few / 2**20)


def start_up(seconds: float) -> Iterator[Row]:
    yield Row("import card_envs", processes.import_seconds() * 1000, "ms")
    for entry in games.GAMES:
        cold, warm = processes.start_seconds(entry.env_id)
        yield Row(f"{entry.name}, cold start", cold, "s", "warm start", warm)
        yield Row(f"{entry.name}, cold play", processes.prompt_seconds(entry.name), "s", "warm start", warm)
        table = processes.table_seconds(entry.name, games.load(entry.name).players)
        yield Row(f"{entry.name}, cold web", table, "s", "warm start", warm)
    cold, warm = processes.start_seconds(ours.POKER, opponents="trained")
    yield Row("poker, trained, cold start", cold, "s", "warm start", warm)
    for game in ("draw", "poker"):
        yield Row(f"{game}, cold solve", processes.solve_seconds(game), "s")


def coaching(seconds: float) -> Iterator[Row]:
    """Beside the time that this machine takes to solve a heads-up hand of the same game."""
    deals = coach.hands()
    solve, hints = coach.solve_seconds(), coach.hint_seconds(deals)
    yield Row("a hint, median", statistics.median(hints), "s", "a first solve", solve)
    yield Row("a hint, slowest", max(hints), "s", "a first solve", solve)
    yield Row(f"a review of {len(deals)} hands", coach.review_seconds(deals), "s", "a first solve", solve)


def solver(seconds: float) -> Iterator[Row]:
    theirs = {"OpenSpiel's CFR+": solving.open_spiel_leduc()}
    yield from _versus(f"Leduc to {solving.LEDUC_ACCURACY}", "solves/s", solving.leduc(), theirs, seconds)
    yield Row("CFR on draw", rates([solving.class_updates()], seconds)[0], "updates/s")
    yield Row("solver at fixed stakes", rates([solving.hands_at_fixed_stakes()], seconds)[0], "hands/s")
    if processes.CAN_READ_MEMORY:
        for name, arguments in {
            "draw": "'draw'",
            "poker, required": "'poker', 12, final_call='required', max_hands=3",
        }.items():
            median, slowest, peak = processes.tournament(arguments)
            yield Row(f"{name}, median decision", median, "s")
            yield Row(f"{name}, slowest", slowest, "s")
            yield Row(f"{name}, peak", peak / 2**20, "MB")


def gpu(seconds: float) -> Iterator[Row]:
    for size in (65_536, 1_000_000):
        yield Row(f"all seats, {size:,} games", rates([ours.tensors("cuda", size)], seconds)[0], "moves/s")
    for spec in ("advisor", *POLICIES):
        yield Row(f"131,072 games, {spec}", rates([ours.tensors("cuda", 131_072, spec)], seconds)[0], "steps/s")


SECTIONS: dict[str, Callable[[float], Iterator[Row]]] = {
    "peers": against_peers,
    "training": training,
    "games": other_games,
    "scaling": scaling,
    "solver": solver,
    "memory": memory,
    "start": start_up,
    "coach": coaching,
    "gpu": gpu,  # only when it is asked for
}
