"""MaskablePPO with a critic that sees secrets, and regularisers for games in which a good policy mixes its moves."""

import copy
from typing import Any, NamedTuple

import gymnasium as gym
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import BasePolicy
from torch import Tensor

from train.arena import Arena
from train.networks import NETWORKS, Network
from train.settings import SELF, Settings, annealed

MASKED_LOGIT = -1e8
VALUE_WEIGHT = 0.5


class Experience(NamedTuple):
    observations: Tensor
    masks: Tensor
    actions: Tensor
    logs: Tensor
    advantages: Tensor
    returns: Tensor


class ActorCritic(MaskableActorCriticPolicy):
    """The part of SB3's policy interface that MaskablePPO's rollouts use, over our own networks."""

    def __init__(
        self, observations: gym.spaces.Box, actions: gym.spaces.Discrete, _: Any, settings: Settings, inputs: int
    ) -> None:
        BasePolicy.__init__(self, observations, actions)
        build = NETWORKS[settings.network]
        self.actor = build(inputs, settings.hidden, int(actions.n))
        self.critic = build(observations.shape[0], settings.hidden, 1)
        self.explorer = build(inputs, settings.hidden, int(actions.n)) if settings.explorer_share else None
        groups = [{"params": [*self.actor.parameters(), *self.critic.parameters()]}]
        groups += [{"params": list(self.explorer.parameters())}] if self.explorer else []
        self.optimizer = torch.optim.AdamW(
            groups, settings.explorer_rate, weight_decay=settings.weight_decay, fused=True
        )
        self.reference = copy.deepcopy(self.actor).requires_grad_(False)

    def players(self, observations: Tensor) -> list[tuple[Network, Tensor]]:
        """Each network that plays, with its rows. The last secret tells which are the explorer's."""
        if self.explorer is None:
            return [(self.actor, torch.arange(len(observations)))]
        exploring = observations[:, -1] > 0
        return [(self.actor, (~exploring).nonzero()[:, 0]), (self.explorer, exploring.nonzero()[:, 0])]

    def fit_inputs(self, observations: Tensor) -> None:
        for network in filter(None, [self.actor, self.critic, self.reference, self.explorer]):
            network.fit_inputs(observations[:, : network.inputs])

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        masks = torch.as_tensor(action_masks)
        logs = torch.empty(masks.shape)
        for actor, rows in self.players(obs):
            logs[rows] = log_chances(actor, obs.index_select(0, rows), masks.index_select(0, rows))
        running = logs.exp().cumsum(1)
        actions = (running <= torch.rand(len(obs), 1) * running[:, -1:]).sum(1).clamp_(max=logs.shape[1] - 1)
        return actions, self.critic(obs), logs.gather(1, actions[:, None])[:, 0]

    def predict_values(self, obs: Any) -> Tensor:
        return self.critic(obs)


def log_chances(actor: Network, observations: Tensor, masks: Tensor) -> Tensor:
    return actor(observations[:, : actor.inputs]).masked_fill(~masks, MASKED_LOGIT).log_softmax(1)


class Learner(MaskablePPO):
    policy: ActorCritic

    def __init__(self, arena: Arena, settings: Settings, seed: int) -> None:
        self.settings, self.arena = settings, arena
        self.entropy_weights = torch.from_numpy(arena.view.entropy_weights())
        torch.manual_seed(seed)
        super().__init__(
            ActorCritic,
            arena,
            n_steps=settings.rollout if settings.opponents != SELF else 1,
            batch_size=settings.batch,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            policy_kwargs={"settings": settings, "inputs": len(arena.view.inputs)},
            device="cpu",
        )

    @property
    def progress(self) -> float:
        """How far the schedules have run, from 0 to 1."""
        return min(self.num_timesteps / self.settings.steps, 1)

    def experience(self) -> Experience:
        buffer = self.rollout_buffer
        taken = buffer.observations, buffer.action_masks > 0, buffer.actions[..., 0].astype("int64"), buffer.log_probs
        columns = *taken, buffer.advantages, buffer.returns
        return Experience(*(torch.from_numpy(column).flatten(0, 1) for column in columns))

    def train(self) -> None:
        settings, policy, experience = self.settings, self.policy, self.experience()
        policy.optimizer.param_groups[0]["lr"] = annealed(settings.learning_rate, self.progress)
        for _ in range(settings.epochs):
            batches = [
                (actor, batch)
                for actor, rows in policy.players(experience.observations)
                if len(rows)
                for batch in self._batches(actor, rows)
            ]
            for number in torch.randperm(len(batches)).tolist():
                actor, rows = batches[number]
                loss = self._loss(actor, Experience(*(column.index_select(0, rows) for column in experience)))
                policy.optimizer.zero_grad()
                loss.backward()
                for network in (actor, policy.critic):
                    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
                policy.optimizer.step()

        # Early on the average is a short one, or the reference would remember the random start for long.
        share = min(max(settings.averaging, 8 * len(experience.actions) / self.num_timesteps), 1.0)
        for average, weights in zip(policy.reference.parameters(), policy.actor.parameters(), strict=True):
            average.lerp_(weights.detach(), share)

    def _batches(self, actor: Network, rows: Tensor) -> tuple[Tensor, ...]:
        # The explorer has fewer rows, and must learn faster.
        size = self.settings.batch // (1 if actor is self.policy.actor else 2)
        return rows[torch.randperm(len(rows))].chunk(max(len(rows) // size, 1))

    def _loss(self, actor: Network, batch: Experience) -> Tensor:
        settings, policy, advantages = self.settings, self.policy, batch.advantages
        if settings.normalize:
            advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
        logs = log_chances(actor, batch.observations, batch.masks)
        chances = logs.exp()
        ratios = (logs.gather(1, batch.actions[:, None])[:, 0] - batch.logs).exp()
        gain = torch.min(ratios * advantages, ratios.clamp(1 - settings.clip, 1 + settings.clip) * advantages)
        entropy, barrier = -((chances * logs) @ self.entropy_weights).mean(), (logs * batch.masks).sum(1).mean()
        value_loss = (policy.critic(batch.observations)[:, 0] - batch.returns).square().mean()
        loss = VALUE_WEIGHT * value_loss - gain.mean()
        if actor is policy.explorer:
            return loss - settings.explorer_entropy * entropy - settings.explorer_barrier * barrier

        self.logger.record_mean("train/entropy", entropy.item())
        self.logger.record_mean("train/value_loss", value_loss.item())
        if settings.pull:
            reference = log_chances(policy.reference, batch.observations, batch.masks)
            loss = loss + settings.pull * (chances * (logs - reference)).sum(1).mean()
        loss = loss - annealed(settings.entropy, self.progress) * entropy
        return loss - annealed(settings.barrier, self.progress) * barrier
