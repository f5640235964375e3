"""One learner and its opponents. It trains a rollout at a time, and knows nothing of files."""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.logger import Logger

from card_envs import checks, games
from card_envs._util.limits import MAX_SEATS
from card_envs.agents import PolicyAgent, make_agent, make_opponents
from card_envs.engine import rng
from card_envs.engine.driver import Array
from card_envs.engine.ruleset import Ruleset
from card_envs.env import LEARNER, CardEnv
from card_envs.evaluation import Evaluation, evaluate
from card_envs.policy import Layer, Policy
from train.arena import Arena, mixed_table
from train.mixes import MIXES
from train.networks import NETWORKS, Network
from train.ppo import Learner
from train.self_play import SelfPlayer
from train.settings import SELF, Settings, annealed
from train.views import VIEWS

VARIANTS = 1024  # of the rule options, when training across a mix


class Trainer:
    def __init__(self, settings: Settings, steps_done: int = 0) -> None:
        self.settings = settings
        self.ruleset = games.load(settings.game, **settings.options)
        self.view = VIEWS[checks.one_of("view", settings.view, VIEWS)](self.ruleset)
        checks.one_of("network", settings.network, NETWORKS)
        if len(set(self.view.heads)) < len(self.view.heads) and settings.restriction is None:
            raise ValueError(f"the view {settings.view!r} needs a restriction; without one, set view=plain")
        if settings.opponents == SELF and self.ruleset.players == 1:
            raise ValueError(f"{self.ruleset.env_id} is played alone, so it has no self-play")
        if settings.opponents == SELF and set(settings.penalty_scale) != {1}:
            raise ValueError("the setting penalty_scale is not for self-play")

        self.generator = np.random.default_rng([settings.seed, steps_done])  # so a resumed run deals fresh cards
        self.snapshots: list[PolicyAgent] = []
        """The pool, newest first."""
        table = mixed_table(self._variants(), settings.envs, *self._seating())
        table.seed(self._new_seed())
        arena = Arena(table, self.view, settings)
        self.model = (SelfPlayer if settings.opponents == SELF else Learner)(arena, settings, self._new_seed())
        self.model.set_logger(Logger(None, []))
        self.model.num_timesteps = steps_done
        if steps_done == 0:
            self.model.policy.fit_inputs(self._sample_observations(arena))

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    def learn_rollout(self) -> None:
        self.model.arena.penalty_scale = annealed(self.settings.penalty_scale, self.model.progress)
        self.model.learn(1, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]

    def take_snapshot(self) -> None:
        if self.snapshots:
            self.set_pool([self.policy().layers, *self.pool()[:-1]])

    def pool(self) -> list[list[Layer]]:
        return [snapshot.policy.layers for snapshot in self.snapshots]

    def set_pool(self, pool: list[list[Layer]]) -> None:
        for snapshot, layers in zip(self.snapshots, pool, strict=True):
            snapshot.policy = self._as_policy(layers)

    def policy(self) -> Policy:
        return self._export(self.model.policy.reference)

    def measure(self, episodes: int) -> Evaluation:
        """The policy on new deals, without training aids. After self-play it meets the game's baseline."""
        options = {
            name: value for name, value in self.settings.options.items() if name not in self.ruleset.training_aids
        }
        opponents = None if self.settings.opponents == SELF else self.settings.opponents
        game = self.settings.game
        return evaluate(game, self.policy(), opponents=opponents, episodes=episodes, seed=self._new_seed(), **options)

    def _new_seed(self) -> int:
        return int(self.generator.integers(rng.MAX_SEED, dtype=np.uint64))

    def _variants(self) -> list[Ruleset]:
        settings = self.settings
        if settings.tables is None:
            return [self.ruleset]
        mix = MIXES[checks.one_of("tables", settings.tables, MIXES)]
        variants = []
        for _ in range(min(VARIANTS, settings.envs)):
            drawn = mix(self.ruleset, self.generator)
            if settings.options.keys() & {"players", "stacks"}:  # the two belong together
                drawn = {name: value for name, value in drawn.items() if name not in ("players", "stacks")}
            variants.append(games.load(settings.game, **drawn | settings.options))
        return variants

    def _seating(self) -> tuple[list[Any], Array | None]:
        settings = self.settings
        env = CardEnv(settings.game, **settings.options)
        if settings.opponents != SELF:
            if settings.tables is not None or settings.explorer_share:
                raise ValueError("the settings tables and explorer_share are for self-play")
            return [None, *make_opponents(settings.opponents, env)], None
        blank = Layer(
            np.zeros((self.ruleset.action_count, self.ruleset.layout.size), np.float32),
            np.zeros(self.ruleset.action_count, np.float32),
        )
        self.snapshots = [PolicyAgent(self.ruleset, self._as_policy([blank]), 0, False) for _ in range(settings.pool)]
        baseline, bots = self.ruleset.baseline, list(self.ruleset.bots)
        bot_shares = [settings.bot_share * ((name == baseline) * 0.7 + 0.3 / len(bots)) for name in bots]
        shares = [
            max(1 - settings.pool_share - settings.bot_share, 0),
            *[settings.pool_share / settings.pool] * settings.pool,
        ]
        rivals = self.generator.choice(len(shares) + len(bots), settings.envs, p=shares + bot_shares)
        lineups = rivals[:, None].repeat(MAX_SEATS, axis=1)
        lineups[:, LEARNER] = 0
        return [None, *self.snapshots, *(make_agent(name, env) for name in bots)], lineups

    def _sample_observations(self, arena: Arena) -> torch.Tensor:
        seen = [arena.reset()]
        for _ in range(min(self.settings.rollout, 8)):
            masks = arena.action_masks()
            seen.append(arena.step((masks * (1 + self.generator.random(masks.shape))).argmax(axis=1))[0])  # type: ignore[arg-type]
        return torch.from_numpy(np.concatenate(seen))

    def _export(self, actor: Network) -> Policy:
        """Undo the view: unread inputs get zero weights, and actions that share an output get a copy each."""
        layers = actor.dense_layers()
        first = np.zeros((len(layers[0].bias), self.ruleset.layout.size), np.float32)
        first[:, self.view.inputs] = layers[0].weight
        layers[0] = Layer(first, layers[0].bias)
        layers[-1] = Layer(layers[-1].weight[self.view.heads], layers[-1].bias[self.view.heads])
        return self._as_policy(layers)

    def _as_policy(self, layers: list[Layer]) -> Policy:
        ruleset, settings = self.ruleset, self.settings
        options = {name: ruleset.options[name] for name in ruleset.observation_options}
        return Policy(
            ruleset.env_id,
            ruleset.observation_version,
            layers,
            "relu",
            settings.sample,
            options,
            settings.restriction,
            settings=asdict(settings),
        )
