"""The settings of `python -m train.solve`. `--set name=value` overrides any of them."""

import warnings
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from card_envs import checks, games
from card_envs._util.limits import MAX_SEATS
from card_envs.engine import rng
from card_envs.games.poker.ruleset import Poker
from train.schedules import checked_span

MAX_ITERATIONS, MAX_MINUTES, WIDEST = 10**9, 10**6, 512
RETIRED = {
    *("trees", "waking", "pull", "averaging", "solution_from", "revival", "revived_phases", "off_path"),
    *("temperatures", "teaching_steps", "bluff_bonus", "overbet_tax", "tremble", "exploration", "breadth"),
}
"""Settings of earlier releases, which are still accepted."""

# The defaults suit FiveCardDraw. These are laid over them; see `for_game`.
TWO_DRAWS = {
    "iterations": 18_000,
    "players": [0.65, 0.07, 0.18, 0.03, 0.07],
    "width": [140, 300],
    "distillation": [1.5, 0.4],
    "solve_every": 120,
}
SMALL_TREES = {"iterations": 6000, "learning_rate": [2e-4, 3e-5], "width": [150, 250], "solve_every": 40}


@dataclass(frozen=True)
class Settings:
    """A pair is the value at the start and at the end, as in train/schedules.py."""

    game: str
    options: dict[str, Any] = field(default_factory=dict)
    """Rule options, from `-o`. Those that aren't given vary from tree to tree; see stakes.py."""
    seed: int = 0
    iterations: int = 14_000
    minutes: float | None = None
    """If given, the clock runs the schedules and ends the run, not the iterations."""
    players: list[float] = field(default_factory=lambda: [0.35, 0.08, 0.3, 0.07, 0.2])
    """The shares of the tables that seat 2 to 6."""
    short_stacks: float = 0.0
    """The share of the tables that are kept for stacks of 2 to 12 smallest bets. If there are any, full tables that
    short learn mostly by self-play, and with a tenth of the `trust`."""
    start: str | None = None
    """A policy to go on from, in place of new networks: `trained:N`, or a file that this command wrote."""
    hidden: list[int] = field(default_factory=lambda: [192, 128, 64])
    """Of new networks."""
    learning_rate: list[float] = field(default_factory=lambda: [2e-4, 4e-5])
    entropy: list[float] = field(default_factory=lambda: [0.005, 0.001])
    """Its weight beside the values, which are in pots. It keeps close choices mixed."""
    width: list[float] = field(default_factory=lambda: [110, 300])
    """The turns at each depth of a sampled tree. A narrow one is quick, but its attacker chases noise."""
    trust: float = 0.3
    """The weight, in pots, of the divergence from the `start`, at full tables with two draws. Their trees are
    sampled so thinly that only large gains should change a good policy."""
    self_play: float = 0.6
    """The share of those tables without an attacker. One that chases noise bluffs too much, and teaches loose calls.
    But with too few attackers a policy folds too much to bets that it never makes itself."""
    distillation: list[float] = field(default_factory=lambda: [1.0, 0.3])
    """The weight of the exact solutions beside that of the attacks."""
    solve_every: int = 60
    """Iterations between two exact solves."""

    def changed(self, changes: dict[str, Any]) -> "Settings":
        """With `changes`, if every setting is then of the right kind and within its limits."""
        if retired := sorted(changes.keys() & RETIRED):
            warnings.warn(f"these settings no longer have any effect: {', '.join(retired)}", stacklevel=1)
        changes = {name: value for name, value in changes.items() if name not in RETIRED}
        new = replace(self, **checks.known_keys("setting", changes, asdict(self)))
        ruleset = _poker(new.game, new.options)
        if ruleset.options["episode"] != "hand" or not ruleset.options["advice"]:
            raise ValueError("the solver plays single hands with advice, and its policy then sits at any table")
        checks.whole("seed", new.seed, 0, rng.MAX_SEED)
        checks.whole("iterations", new.iterations, 1, MAX_ITERATIONS)
        checks.whole("solve_every", new.solve_every, 1, MAX_ITERATIONS)
        checks.number("trust", new.trust, 0, 100)
        checks.number("self_play", new.self_play, 0, 1)
        checks.number("short_stacks", new.short_stacks, 0, 1)
        shares = [checks.number("a share of players", share, 0, 1) for share in checks.as_list(new.players)]
        if len(shares) != MAX_SEATS - 1 or not any(shares):
            raise ValueError("players must list the shares of the tables that seat 2, 3, 4, 5 and 6")
        if new.minutes is not None:
            checks.number("minutes", new.minutes, 0.001, MAX_MINUTES)
        if new.start is not None:
            checks.text("start", new.start)
        if not 1 <= len(checks.as_list(new.hidden)) <= 4:
            raise ValueError("hidden must list one to four sizes")
        limits = {"learning_rate": (1e-9, 1), "entropy": (0, 1), "width": (1, 2000), "distillation": (0, 1000)}
        spans: dict[str, Any] = {name: checked_span(name, getattr(new, name), *ends) for name, ends in limits.items()}
        hidden = [checks.whole("a hidden size", size, 1, WIDEST) for size in checks.as_list(new.hidden)]
        return replace(new, hidden=hidden, **spans)


def for_game(game: str, options: dict[str, Any]) -> Settings:
    ruleset = _poker(game, options)
    if ruleset.is_fixed_limit or ("final_call" in options and ruleset.options["final_call"] == "optional"):
        return Settings(game, options).changed(SMALL_TREES | ({"hidden": [128, 48]} if ruleset.two_draws else {}))
    return Settings(game, options).changed(TWO_DRAWS if ruleset.two_draws else {})


def _poker(game: str, options: dict[str, Any]) -> Poker:
    if not isinstance(ruleset := games.load(game, **options), Poker):
        raise ValueError(f"the solver is for poker; for {ruleset.env_id}, use python -m train")
    return ruleset
