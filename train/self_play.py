"""Self-play: the learner takes most seats of every table, and learns from all of them."""

from typing import Any, NamedTuple

import numpy as np
import torch

from card_envs.engine.driver import CALLER, DEAL, SKIP, Array
from card_envs.engine.state import LIVE
from card_envs.env import LEARNER
from train.ppo import Experience, Learner


class Decisions(NamedTuple):
    """One decision in each of some games."""

    rows: Array
    seats: Array
    returns: Array  # of those seats, so far
    values: Array
    observations: torch.Tensor
    masks: torch.Tensor
    actions: torch.Tensor
    logs: torch.Tensor


class SelfPlayer(Learner):
    """A rollout is one episode in every game, cut short after `rollout` moves."""

    def collect_rollouts(self, *args: Any, **kwargs: Any) -> bool:
        self._collected = self._with_advantages(self._play_episodes())
        self.num_timesteps += len(self._collected.actions)
        if self.arena.exploring.any():
            self.logger.record_mean(
                "train/explorer_reward", self.arena.table.slots["game"]["returns"][self.arena.exploring].mean()
            )
        return True

    def experience(self) -> Experience:
        return self._collected

    def _choose_explorers(self) -> None:
        """At most one at a table, and only among the learner's own: it then learns to exploit exactly that policy."""
        slots = self.arena.table.slots
        own = (slots["takers"] == CALLER).all(axis=1)
        chosen = own & (torch.rand(len(slots)) < self.settings.explorer_share).numpy()
        self.arena.exploring[:, LEARNER] = chosen

    @torch.no_grad()
    def _play_episodes(self) -> list[Decisions]:
        arena, table = self.arena, self.arena.table
        states = table.slots["game"]
        self._choose_explorers()
        history = []
        rows, orders = np.arange(table.size), np.full(table.size, DEAL)
        table.run(orders, arena.observations, arena.masks)
        for _ in range(self.settings.rollout):
            rows = rows[states["status"][rows] == LIVE]
            if len(rows) == 0:
                break
            forced = arena.narrow(rows)
            orders = np.full(table.size, SKIP)
            orders[rows[forced]] = arena.allowed[rows[forced]].argmax(axis=1)
            if len(free := rows[~forced]):
                observations, masks = torch.from_numpy(arena.seen(free)), torch.from_numpy(arena.action_masks(free))
                heads, values, logs = self.policy(observations, action_masks=masks)
                orders[free] = arena.actions_for(heads.numpy(), free)
                seats = table.reports["seat"][free]
                so_far = states["returns"][free, seats]
                history.append(Decisions(free, seats, so_far, values.numpy()[:, 0], observations, masks, heads, logs))
            table.run(orders, arena.observations, arena.masks)
        if not history:
            raise ValueError("with these options the learner never has a choice, so there is nothing to train")
        return history

    def _with_advantages(self, history: list[Decisions]) -> Experience:
        """Generalised advantage estimation along each seat's own decisions."""
        settings = self.settings
        later_returns = self.arena.table.slots["game"]["returns"].copy()
        later_targets = np.zeros_like(later_returns)
        advantages: list[Array] = []
        for step in reversed(history):
            seats = step.rows, step.seats
            reward = (later_returns[seats] - step.returns) * settings.reward_scale
            advantages.insert(0, reward + settings.gamma * later_targets[seats] - step.values)
            later_returns[seats] = step.returns
            later_targets[seats] = step.values + settings.gae_lambda * advantages[0]
        gains = torch.from_numpy(np.concatenate(advantages)).float()
        values = torch.from_numpy(np.concatenate([step.values for step in history]))
        taken = (torch.cat([getattr(step, name) for step in history]) for name in Experience._fields[:4])
        return Experience(*taken, gains, gains + values)  # type: ignore[call-arg]
