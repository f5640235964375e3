"""The solver's settings. `--set name=value` overrides any of them."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from card_envs import checks, games
from card_envs._util.limits import MAX_SEATS
from card_envs.engine import rng
from card_envs.games.poker.ruleset import Poker
from card_envs.games.poker.state import FIRST_DRAW, LAST_BETS, LAST_DRAW, SETTLED
from train.schedules import checked_span
from train.solve.strategy import WIDEST

MAX_ITERATIONS, MAX_MINUTES = 10**9, 10**6

# The defaults suit FiveCardDraw. These are laid over them; see `for_game`.
FIXED_LIMIT = {
    "iterations": 20_000,
    "trees": 4,
    "players": [0.65, 0.08, 0.17, 0.04, 0.06],
    "hidden": [128, 48],
    "learning_rate": [1e-3, 5e-4],
    "entropy": [0.006, 0.002],
    "pull": 0.05,
    "averaging": [0.02, 0.008],
    "solution_from": 0.3,
    "revival": [0.5, 0.13],
    "revived_phases": [LAST_BETS],
    "temperatures": [0.8, 0.85, 0.85, 1.0],
    "tremble": [0.001, 0.0003],
}
ONE_FIXED_DRAW = {
    "hidden": [256, 128, 64],
    "waking": 0.1,
    "revived_phases": [LAST_DRAW, LAST_BETS],  # or standing pat and raising wins at tables with an ante
    "off_path": 0.05,
    "temperatures": [0.8, 0.85, 0.65, 1.0],
    "teaching_steps": 26_000,
}
OPTIONAL_CALL = {
    "iterations": 20_000,
    "trees": 4,
    "players": [0.3, 0.1, 0.5, 0.05, 0.05],
    "hidden": [128, 48],
    "entropy": [0.02, 0.004],
    "averaging": [0.02, 0.008],
    "solution_from": 0.3,
    "revival": [0.6, 0.15],
    "revived_phases": [FIRST_DRAW],  # or standing pat as a bluff dies out, and with it the call
    "off_path": 0.1,
    "temperatures": [0.7, 1.0, 1.0, 1.0],
    "bluff_bonus": 0.06,  # after a draw, many hands are strong enough to punish loose calls
    "overbet_tax": 0.15,
    "breadth": 4,
}
# The first 77% of a schedule of 50,000 iterations. With more breadth, a blind raise has won at blinds of 2/4.
TWO_DRAWS = {
    "iterations": 38_619,
    "learning_rate": [1e-3, 2.31e-4],
    "entropy": [0.05, 0.0144],
    "averaging": [0.01],
    "solution_from": 0.647,
    "revival": [0.8, 0.375],
    "temperatures": [0.7, 0.62, 0.7, 1.0],
    "tremble": [0.002, 0.000686],
}


@dataclass(frozen=True)
class Settings:
    """A pair is the value at the start and at the end, as in train/schedules.py. Values are in pots."""

    game: str
    options: dict[str, Any] = field(default_factory=dict)
    """Rule options, from `-o`. Those that aren't given vary from tree to tree; see stakes.py."""
    seed: int = 0
    iterations: int = 36_000
    minutes: float | None = None
    """If given, the clock runs the schedules and ends the run, not the iterations."""
    trees: int = 6
    """For each of an iteration's two shares."""
    players: list[float] = field(default_factory=lambda: [0.4, 0.1, 0.36, 0.05, 0.09])
    """The shares of the tables that seat 2 to 6."""
    hidden: list[int] = field(default_factory=lambda: [192, 128, 64])
    learning_rate: list[float] = field(default_factory=lambda: [1e-3, 4e-4])
    waking: float = 0
    """The push on a dormant hidden unit, in mean pushes. Without it, most of the last hidden layer dies. With it,
    no-limit FiveCardDraw is less exploitable heads-up, but loses more to a full table of `trained:1`."""
    entropy: list[float] = field(default_factory=lambda: [0.05, 0.01])
    """The weight of the divergence from the prior. It makes the solution unique, and a little exploitable."""
    pull: float = 0.08
    """The weight of the divergence from the average network, which damps the cycle of bluffing and calling."""
    averaging: list[float] = field(default_factory=lambda: [0.01, 0.0012])
    """How far the average moves towards the network in each iteration. The pull damps only cycles that outpace it."""
    solution_from: float = 0.5
    """The share of the run from which on the solution is averaged."""
    revival: list[float] = field(default_factory=lambda: [0.8, 0.3])
    """The least weight of a positive regret, however unlikely its move is. With noise it also keeps poor moves
    alive, which teaches their answers: without that, the policy folds too much in rare lines."""
    revived_phases: list[int] = field(default_factory=list)
    """In these, numbered from 0 for the first draw, the revival is 1 throughout."""
    off_path: float = 0
    """Extra weight for lines and hands that the hero seldom plays. A bluff that takes two odd moves needs it: the
    first looks poor until the second has been learned."""
    temperatures: list[float] = field(default_factory=lambda: [0.7, 0.85, 0.85, 1.0])
    """For each phase, what the saved policy's logits are divided by. Below 1 it takes those poor moves out again."""
    teaching_steps: int = 0
    """At the end of a run, the networks take this many to imitate exact heads-up solutions; see teaching.py."""
    bluff_bonus: float = 0.2
    """Added to a weak hand's overbet. Folding too often costs far more than calling too often, so this is a margin."""
    overbet_tax: float = 0.35
    """Taken from a strong hand's overbet. The bluffs that balance it grow rarer with it."""
    tremble: list[float] = field(default_factory=lambda: [0.002, 0.0005])
    """The chance that each legal move is made by mistake. It gives every line a range."""
    exploration: float = 0.2
    """The share of the rivals' moves that are sampled uniformly."""
    breadth: float = 1
    """Multiplies the chance that a rival's answer to a bet is sampled. Trees grow fast with it, and noise shrinks."""

    def changed(self, changes: dict[str, Any]) -> "Settings":
        """With `changes`, if every setting is then of the right kind and within its limits."""
        new = replace(self, **checks.known_keys("setting", changes, asdict(self)))
        ruleset = _poker(new.game, new.options)
        if ruleset.options["episode"] != "hand" or not ruleset.options["advice"]:
            raise ValueError("the solver plays single hands with advice, and its policy then sits at any table")
        checks.whole("seed", new.seed, 0, rng.MAX_SEED)
        checks.whole("iterations", new.iterations, 1, MAX_ITERATIONS)
        if checks.whole("teaching_steps", new.teaching_steps, 0, 10**6) and not is_small(ruleset):
            raise ValueError("teaching_steps is for fixed-limit FiveCardDraw with the call required")
        checks.whole("trees", new.trees, 1, 256)
        checks.number("solution_from", new.solution_from, 0, 1)
        for name in ("waking", "pull", "off_path", "bluff_bonus", "overbet_tax"):
            checks.number(name, getattr(new, name), 0, 100)
        shares = [checks.number("a share of players", share, 0, 1) for share in checks.as_list(new.players)]
        if len(shares) != MAX_SEATS - 1 or not any(shares):
            raise ValueError("players must list the shares of the tables that seat 2, 3, 4, 5 and 6")
        checks.number("exploration", new.exploration, 0.001, 1)
        checks.number("breadth", new.breadth, 1, 8)
        if new.minutes is not None:
            checks.number("minutes", new.minutes, 0.001, MAX_MINUTES)
        if not 1 <= len(checks.as_list(new.hidden)) <= 4:
            raise ValueError("hidden must list one to four sizes")
        temperatures = [checks.number("a temperature", each, 0.01, 100) for each in checks.as_list(new.temperatures)]
        if len(temperatures) != SETTLED:
            raise ValueError("temperatures must list one for each of the four phases")
        spans = ("learning_rate", "entropy", "averaging", "revival", "tremble")
        checked: dict[str, Any] = {name: checked_span(name, getattr(new, name), 1e-9, 1) for name in spans}
        hidden = [checks.whole("a hidden size", size, 1, WIDEST) for size in checks.as_list(new.hidden)]
        phases = [
            checks.whole("a revived phase", phase, FIRST_DRAW, LAST_BETS)
            for phase in checks.as_list(new.revived_phases)
        ]
        return replace(new, hidden=hidden, revived_phases=phases, **checked)


def is_small(ruleset: Poker) -> bool:
    """Whether the heads-up tree can be walked whole."""
    return ruleset.is_fixed_limit and not ruleset.two_draws and ruleset.options["final_call"] == "required"


def for_game(game: str, options: dict[str, Any]) -> Settings:
    ruleset = _poker(game, options)
    preset = TWO_DRAWS if ruleset.two_draws else {}
    if ruleset.is_fixed_limit:
        preset = FIXED_LIMIT | (ONE_FIXED_DRAW if is_small(ruleset) else {})
    elif "final_call" in options and ruleset.options["final_call"] == "optional":
        preset = OPTIONAL_CALL
    return Settings(game, options).changed(preset)


def _poker(game: str, options: dict[str, Any]) -> Poker:
    if not isinstance(ruleset := games.load(game, **options), Poker):
        raise ValueError(f"the solver is for poker; for {ruleset.env_id}, use python -m train")
    return ruleset
