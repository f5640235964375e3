"""Every training setting. `games/` has each game's own values, and `--set name=value` overrides any of them."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from card_envs import checks, games
from card_envs._util import extras
from card_envs._util.limits import MAX_BATCH
from card_envs.engine import rng
from train.keywords import NONE, SELF
from train.schedules import checked_span

MAX_STEPS = 10**12


@dataclass(frozen=True)
class Settings:
    game: str
    options: dict[str, Any] = field(default_factory=dict)
    """Rule options, from `-o`."""
    opponents: str | list[str] | dict[str, float] | None = None
    """Agent specs, a pool of them with their weights, "self", or None for the game's default."""
    seed: int = 0
    steps: int = 3_000_000
    """The learner's decisions. Moves that leave it no choice are made for it, and don't count."""
    interval: int = 200_000
    """Steps between checkpoints. Each is also a point of the learning curve."""
    episodes: int = 4_000
    """Played for each point of the curve."""

    supervised: bool = field(default=False, kw_only=True)
    """Whether to learn from the view's exact regrets instead of the rewards. Only SET has them."""

    # The network.
    view: str = "plain"
    """What the learner sees and chooses from: a name in `train.games.VIEWS`."""
    network: str = "mlp"
    """A name in `train.games.NETWORKS`."""
    hidden: list[int] = field(default_factory=lambda: [128, 128])
    restriction: str | None = None
    """A narrower mask that the game offers. It is stored in the policy file."""
    sample: bool = False
    """Whether the policy file draws its moves, or takes the likeliest."""

    # PPO. A pair is the value at the start and at the end; see schedules.py.
    envs: int = 1024
    rollout: int = 16
    """Steps in each game between updates. In self-play and on a GPU, moves without a choice count here too."""
    batch: int = 1024
    epochs: int = 2
    learning_rate: list[float] = field(default_factory=lambda: [2e-3, 1e-4])
    entropy: list[float] = field(default_factory=lambda: [0.02, 0.002])
    """The entropy bonus, in units of scaled reward unless `normalize` is on."""
    barrier: list[float] = field(default_factory=lambda: [0.0])
    """A bonus on the sum of the legal actions' log chances. Unlike entropy, it revives an action that died out."""
    normalize: bool = False
    """Whether each batch of advantages is scaled to a deviation of 1."""
    reward_scale: float = 1.0
    penalty_scale: list[float] = field(default_factory=lambda: [1.0])
    """How many times over a negative reward counts in training. Not for self-play."""
    gamma: float = 1.0
    gae_lambda: float = 0.9
    clip: float = 0.2
    weight_decay: float = 0.0

    # The reference is a running average of the learner's weights. It is the policy that gets saved.
    averaging: float = 0.3
    """How far the reference moves towards the learner after each rollout."""
    pull: float = 0.0
    """The weight of the learner's KL divergence from the reference."""

    # Self-play. At the tables that go to neither the pool nor the bots, the learner takes every seat.
    pool: int = 2
    """Past snapshots to keep, one from each interval."""
    pool_share: float = 0.05
    bot_share: float = 0.15
    """Most of these tables go to the game's baseline."""
    explorer_share: float = 0.0
    """Of the learner's own tables, those with an explorer: a second network, trained as a best response to the
    learner. It keeps rare lines of play common enough to be answered, so its settings are not annealed."""
    explorer_rate: float = 1e-3
    explorer_entropy: float = 0.025
    explorer_barrier: float = 0.004
    tables: str | None = None
    """A mix of rule options to train across: a name in `train.games.MIXES`."""

    def checked(self) -> "Settings":
        """These settings, if each is of the right kind and within its limits."""
        checks.whole("seed", self.seed, 0, rng.MAX_SEED)
        most = {"steps": MAX_STEPS, "interval": MAX_STEPS, "episodes": 10**8, "envs": MAX_BATCH}
        for name, high in (most | {"rollout": 4096, "batch": 10**7, "epochs": 100, "pool": 64}).items():
            checks.whole(name, getattr(self, name), 2 if name == "batch" else 1, high)
        checks.whole("envs times rollout", self.envs * self.rollout, 2, 10**7)
        for name in ("gamma", "gae_lambda", "clip", "averaging", "pool_share", "bot_share", "explorer_share"):
            checks.number(name, getattr(self, name), 0, 1)
        checks.number("pool_share plus bot_share", self.pool_share + self.bot_share, 0, 1)
        for name in ("reward_scale", "pull", "weight_decay", "explorer_rate", "explorer_entropy", "explorer_barrier"):
            checks.number(name, getattr(self, name), 0, 1000)
        for name in ("supervised", "sample", "normalize"):
            checks.flag(name, getattr(self, name))
        ruleset = games.load(self.game, **self.options)
        restriction, tables = (None if name == NONE else name for name in (self.restriction, self.tables))
        if restriction is not None:
            if ruleset.changes_to(ruleset.defaults):
                changed = ", ".join(f"{name}={value}" for name, value in ruleset.policy_options.items())
                raise ValueError(f"a restriction reads the default observation, so it can't go with {changed}")
            checks.one_of("restriction", restriction, [*ruleset.restrictions, NONE])
        if self.opponents == SELF and ruleset.players == 1:
            raise ValueError(f"{ruleset.env_id} is played alone, so it has no self-play")
        if self.opponents == SELF and any(scale != 1 for scale in checks.as_list(self.penalty_scale)):
            raise ValueError("the setting penalty_scale is not for self-play")
        if self.opponents != SELF and self.explorer_share:
            raise ValueError("the setting explorer_share is for self-play")
        return replace(
            self,
            restriction=restriction,
            tables=tables,
            hidden=[checks.whole("each hidden size", size, 1, 4096) for size in checks.as_list(self.hidden)],
            learning_rate=checked_span("learning_rate", self.learning_rate, 1e-9, 1),
            barrier=checked_span("barrier", self.barrier, 0, 100),
            entropy=checked_span("entropy", self.entropy, 0, 100),
            penalty_scale=checked_span("penalty_scale", self.penalty_scale, 0, 1000),
        )

    def changed(self, changes: dict[str, Any]) -> "Settings":
        return replace(self, **checks.known_keys("setting", changes, asdict(self))).checked()


def for_game(game: str, options: dict[str, Any], opponents: Any = None, *layers: dict[str, Any]) -> Settings:
    """The game's settings, with each of `layers` laid over them."""
    with extras.needs("train"):
        from train.games import DEFAULTS  # here, so that a command's --help needs no torch
    name, asked = games.find(game).name, {"opponents": opponents}
    for layer in layers:
        asked |= layer
    own = DEFAULTS[name](games.load(name, **options), asked) if name in DEFAULTS else {}
    return Settings(name, options).changed(own | asked)
