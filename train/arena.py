"""The games of a training run as the learner meets them: who it plays, what it sees, and what it may do."""

from typing import Any, NamedTuple, cast

import numpy as np
import torch
from torch import Tensor

from card_envs import checks, games
from card_envs._table import Table
from card_envs._util.limits import MAX_SEATS
from card_envs._views import LEARNER
from card_envs.agents import make_agent, make_opponents
from card_envs.engine.driver import NOBODY
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset
from card_envs.env import CardEnv
from card_envs.policy import Policy
from train.games import MIXES, VIEWS
from train.schedules import annealed
from train.settings import SELF, Settings

VARIANTS = 1024  # of the rule options, when training across a mix
MAX_FORCED_MOVES = 1000  # far more in a row than any game with choices has
NO_CHOICE = "with these options the learner never has a choice, so there is nothing to train"
EXAMPLE_MOVES = 12


class Turn(NamedTuple):
    """The learner's next move in each game."""

    seats: Tensor
    inputs: Tensor
    """The view's columns, then the critic's secrets, then with an explorer whether the move is its own."""
    masks: Tensor
    """Over the network's outputs."""


class Arena:
    def __init__(self, settings: Settings, generator: np.random.Generator, device: str) -> None:
        self.settings, self.size = settings, settings.envs
        self.env = CardEnv(settings.game, **settings.options)
        self.ruleset = self.env.ruleset
        self.view = VIEWS[checks.one_of("view", settings.view, VIEWS)](self.ruleset)
        self.input_count = len(self.view.inputs) + self.view.secret_count + (settings.explorer_share > 0)
        self.output_count = len(self.view.entropy_weights)
        if self.output_count < self.ruleset.action_count and settings.restriction is None:
            raise ValueError(f"the view {settings.view!r} needs a restriction; without one, set view=plain")

        self.table = cast(Any, Table(self.ruleset, self.size, device=device))  # with a device, its arrays are tensors
        self.device = self.table.device
        if settings.tables is not None:
            self.table.mix([self._random_variant(generator) for _ in range(min(VARIANTS, self.size))])
        if settings.opponents == SELF:
            self.rivals, self.lineups = self._self_play_lineups(generator)
        else:
            self.rivals = make_opponents(settings.opponents, self.env)
            self.lineups = np.tile([0, *np.resize(range(1, len(self.rivals) + 1), MAX_SEATS - 1)], (self.size, 1))
            self.table.seat([None, *self.rivals], self.lineups.astype(int), LEARNER)
        self.table.seed(generator.integers(2**64, size=self.size, dtype=np.uint64))
        # Only at the learner's own tables, so that it learns to exploit exactly that policy.
        has_explorer = ~self.lineups.any(1) & (generator.random(self.size) < settings.explorer_share)
        self.has_explorer = torch.as_tensor(has_explorer, device=self.device)

        self.observations, self.masks = self.table.new_outputs()
        self.allowed = torch.zeros_like(self.masks)
        """The masks under the restriction."""
        self.columns, self.heads = self.view.inputs.to(self.device), self.view.heads.to(self.device)
        self.head_of_action = torch.eye(self.output_count, device=self.device)[self.heads]

    def seat_pool(self, pool: list[Policy]) -> None:
        """Seat self-play's rivals, with these past policies. The games go on."""
        snapshots = [make_agent(policy, self.env, 0, deterministic=False) for policy in pool]
        self.table.seat([None, *self.rivals, *snapshots], self.lineups, NOBODY)

    def run(self, orders: Tensor) -> tuple[Tensor, Tensor]:
        """Carry out an order in each game. Returns the reward against fixed opponents, and where episodes ended."""
        self.table.run(orders, self.observations, self.masks)
        rewards, terminated, truncated, _ = self.table.results()
        return rewards, terminated | truncated  # a limit counts as an end: the observation tells how near it is

    def scaled(self, rewards: Tensor, progress: float) -> Tensor:
        """The rewards as the learner is to count them."""
        penalties = rewards * annealed(self.settings.penalty_scale, progress)
        return torch.where(rewards < 0, penalties, rewards) * self.settings.reward_scale

    def narrow(self, rows: Any = slice(None)) -> None:
        """Work out what the learner may do in these games."""
        masks = self.masks[rows]
        if self.settings.restriction:
            masks = self.table.restricted(self.settings.restriction, self.observations[rows], masks)
        self.allowed[rows] = masks

    def deal(self, rows: Tensor | None = None) -> None:
        self.table.deal(None, (self.observations, self.masks), rows)
        self.narrow()

    def turn(self) -> Turn:
        seats = self.table.seats()
        parts = [self.observations.index_select(1, self.columns), self.view.secrets(self.table.state, seats)]
        if self.settings.explorer_share:
            parts.append((self.has_explorer & (seats == LEARNER))[:, None])
        return Turn(seats, torch.cat(parts, 1), self.allowed.float() @ self.head_of_action > 0)

    def actions_for(self, heads: Tensor) -> Tensor:
        return (self.allowed * (self.heads == heads[:, None])).argmax(1)

    def step(self, heads: Tensor) -> tuple[Tensor, Tensor]:
        """Make one move in every game, and deal again where it ended. Returns where, and each seat's return before."""
        _, ended = self.run(self.actions_for(heads))
        returns = self.table.state("returns")
        self.deal(ended)
        return ended, returns

    def examples(self) -> Tensor:
        """The inputs at the first choices of random play."""
        seen = []
        for _ in range(MAX_FORCED_MOVES):
            _, inputs, masks = self.turn()
            if (choices := masks.sum(1) > 1).any():
                seen.append(inputs[choices])
            if len(seen) == EXAMPLE_MOVES:
                break
            self.step(masks.float().multinomial(1)[:, 0])
        if not seen:
            raise ValueError(NO_CHOICE)
        return torch.cat(seen)

    def _random_variant(self, generator: np.random.Generator) -> Ruleset:
        settings = self.settings
        drawn = MIXES[checks.one_of("tables", settings.tables, MIXES)](self.ruleset, generator, settings.options)
        return games.load(settings.game, **drawn | settings.options)

    def _self_play_lineups(self, generator: np.random.Generator) -> tuple[list[Any], Array]:
        """The bots, and who sits where: 0 is the learner, then come the bots, then the pool."""
        settings, bots = self.settings, dict.fromkeys([*self.ruleset.bots, self.ruleset.baseline])
        shares = [max(1 - settings.pool_share - settings.bot_share, 0)]
        shares += [settings.bot_share * ((name == self.ruleset.baseline) * 0.7 + 0.3 / len(bots)) for name in bots]
        shares += [settings.pool_share / settings.pool] * settings.pool
        lineups = generator.choice(len(shares), (self.size, 1), p=shares).repeat(MAX_SEATS, axis=1)
        lineups[:, LEARNER] = 0
        return [make_agent(name, self.env) for name in bots], lineups
