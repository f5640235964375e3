"""The solver's settings. `--set name=value` overrides any of them."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from card_envs import checks, games
from card_envs.engine import rng
from card_envs.games.poker.state import SETTLED
from train.settings import checked_span, listed

MAX_ITERATIONS, MAX_MINUTES = 10**9, 10**6

# Laid over the defaults. Without overbets, less damping and a smaller network will do.
FIXED_LIMIT = {
    "iterations": 4000,
    "hidden": [96, 64, 32],
    "entropy": [0.02, 0.006],
    "pull": 0.05,
    "averaging": 0.02,
    "solution_from": 0.35,
    "revival": [0.8, 0.5],
    "tremble": [0.003, 0.001],
    "learning_rate": [6e-4, 3e-4],
    "temperatures": [0.5, 0.75, 0.7, 1.0],
}


@dataclass(frozen=True)
class Settings:
    """A pair is the value at the start and at the end, with a geometric change between. Values are in pots."""

    game: str
    options: dict[str, Any] = field(default_factory=dict)
    """Rule options, from `-o`. Those that aren't given vary from tree to tree; see stakes.py."""
    seed: int = 0
    iterations: int = 12_000
    minutes: float | None = None
    """If given, the clock runs the schedules and ends the run, not the iterations."""
    trees: int = 16
    """For each core, in each iteration."""
    hidden: list[int] = field(default_factory=lambda: [192, 128, 64])
    learning_rate: list[float] = field(default_factory=lambda: [6e-4, 1.5e-4])
    entropy: list[float] = field(default_factory=lambda: [0.06, 0.02])
    """The weight of the divergence from the prior. It makes the solution unique, and a little exploitable."""
    pull: float = 0.12
    """The weight of the divergence from the average network, which damps the cycle of bluffing and calling."""
    averaging: float = 0.01
    """How far the average moves towards the network in each iteration."""
    solution_from: float = 0.75
    """The share of the run from which on the solution is averaged."""
    revival: list[float] = field(default_factory=lambda: [0.6, 0.4])
    """The least weight of a positive regret, however unlikely its move is. With noise it also keeps poor moves
    alive, which teaches their answers: without that, the policy folds too much in rare lines."""
    temperatures: list[float] = field(default_factory=lambda: [0.6, 0.8, 0.8, 1.1])
    """For each phase, what the saved policy's logits are divided by. Below 1 it takes those poor moves out again."""
    tremble: list[float] = field(default_factory=lambda: [0.008, 0.004])
    """The chance that each legal move is made by mistake. It gives every line a range."""
    exploration: float = 0.2
    """The share of the rivals' moves that are sampled uniformly."""

    def changed(self, changes: dict[str, Any]) -> "Settings":
        """With `changes`, if every setting is then of the right kind and within its limits."""
        new = replace(self, **checks.known_keys("setting", changes, asdict(self)))
        ruleset = games.load(new.game, **new.options)
        if "ranges" not in ruleset.encoders:
            raise ValueError(f"the solver is for poker; for {ruleset.env_id}, use python -m train")
        if ruleset.options["episode"] != "hand" or not ruleset.options["advice"]:
            raise ValueError("the solver plays single hands with advice, and its policy then sits at any table")
        checks.whole("seed", new.seed, 0, rng.MAX_SEED)
        checks.whole("iterations", new.iterations, 1, MAX_ITERATIONS)
        checks.whole("trees", new.trees, 1, 256)
        checks.number("averaging", new.averaging, 0, 1)
        checks.number("solution_from", new.solution_from, 0, 1)
        checks.number("pull", new.pull, 0, 100)
        checks.number("exploration", new.exploration, 0.001, 1)
        if new.minutes is not None:
            checks.number("minutes", new.minutes, 0.001, MAX_MINUTES)
        if not 1 <= len(listed(new.hidden)) <= 4:
            raise ValueError("hidden must list one to four sizes")
        if len([checks.number("a temperature", each, 0.01, 100) for each in listed(new.temperatures)]) != SETTLED:
            raise ValueError("temperatures must list one for each of the four phases")
        spans = ("learning_rate", "entropy", "revival", "tremble")
        checked: dict[str, Any] = {name: checked_span(name, getattr(new, name), 1e-9, 1) for name in spans}
        return replace(
            new, hidden=[checks.whole("a hidden size", size, 1, 512) for size in listed(new.hidden)], **checked
        )
