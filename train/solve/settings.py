"""The solver's settings. `--set name=value` overrides any of them."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from card_envs import checks, games
from card_envs.engine import rng
from card_envs.games.poker.state import SETTLED
from train.settings import checked_span, listed

MAX_ITERATIONS, MAX_MINUTES = 10**9, 10**6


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
    """The weight of the divergence from the magnet, which damps the cycle of bluffing and calling."""
    magnet_rate: float = 0.01
    """How far the magnet moves towards the network in each iteration."""
    averaging_rate: list[float] = field(default_factory=lambda: [1e-3, 1e-5])
    """The learning rate of the average strategy. As it falls, the average reaches further back."""
    sharpening: float = 6.0
    """The weight of a plain policy gradient in the average. It removes the poor moves that `revival` keeps alive."""
    revival: list[float] = field(default_factory=lambda: [0.6, 0.4])
    """The least weight of a positive regret, however unlikely its move is."""
    temperatures: list[float] = field(default_factory=lambda: [1.0, 1.0, 1.0, 1.0])
    """For each phase, what the saved policy's logits are divided by. Values are noisiest early in a hand."""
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
        checks.number("magnet_rate", new.magnet_rate, 0, 1)
        checks.number("sharpening", new.sharpening, 0, 100)
        checks.number("pull", new.pull, 0, 100)
        checks.number("exploration", new.exploration, 0.001, 1)
        if new.minutes is not None:
            checks.number("minutes", new.minutes, 0.001, MAX_MINUTES)
        if not 1 <= len(listed(new.hidden)) <= 4:
            raise ValueError("hidden must list one to four sizes")
        if len([checks.number("a temperature", each, 0.01, 100) for each in listed(new.temperatures)]) != SETTLED:
            raise ValueError("temperatures must list one for each of the four phases")
        spans = ("learning_rate", "entropy", "averaging_rate", "revival", "tremble")
        checked: dict[str, Any] = {name: checked_span(name, getattr(new, name), 1e-9, 1) for name in spans}
        return replace(
            new, hidden=[checks.whole("a hidden size", size, 1, 512) for size in listed(new.hidden)], **checked
        )
