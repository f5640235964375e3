"""MaskablePPO with three additions: a critic that sees secrets, entropy weighted by action, and a KL pull."""

import copy
from typing import Any

import gymnasium as gym
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import BasePolicy
from torch import Tensor

from train.arena import Arena
from train.networks import NETWORKS, Network
from train.settings import Settings, annealed

MASKED_LOGIT = -1e8
VALUE_WEIGHT = 0.5


class ActorCritic(MaskableActorCriticPolicy):
    """The part of SB3's policy interface that MaskablePPO's rollouts use, over our own networks."""

    def __init__(
        self, observations: gym.spaces.Box, actions: gym.spaces.Discrete, _: Any, settings: Settings, inputs: int
    ) -> None:
        BasePolicy.__init__(self, observations, actions)
        build = NETWORKS[settings.network]
        self.actor = build(inputs, settings.hidden, int(actions.n))
        self.critic = build(observations.shape[0], settings.hidden, 1)
        self.optimizer = torch.optim.Adam(self.parameters(), eps=1e-8, fused=True)
        self.reference = copy.deepcopy(self.actor).requires_grad_(False)

    def fit_inputs(self, observations: Tensor) -> None:
        for network in (self.actor, self.critic, self.reference):
            network.fit_inputs(observations[:, : network.inputs])

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logs = log_chances(self.actor, obs, torch.as_tensor(action_masks))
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
        self.settings = settings
        self.entropy_weights = torch.from_numpy(arena.view.entropy_weights())
        torch.manual_seed(seed)
        super().__init__(
            ActorCritic,
            arena,
            n_steps=settings.rollout,
            batch_size=settings.batch,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            policy_kwargs={"settings": settings, "inputs": len(arena.view.inputs)},
            device="cpu",
        )

    def train(self) -> None:
        settings, policy, buffer = self.settings, self.policy, self.rollout_buffer
        progress = min(self.num_timesteps / settings.steps, 1)
        self.ent_coef = annealed(settings.entropy, progress)
        policy.optimizer.param_groups[0]["lr"] = annealed(settings.learning_rate, progress)

        columns = (
            buffer.observations,
            buffer.action_masks > 0,
            buffer.actions,
            buffer.log_probs,
            buffer.advantages,
            buffer.returns,
        )
        rollout = [torch.from_numpy(column).flatten(0, 1) for column in columns]
        for _ in range(settings.epochs):
            for rows in torch.randperm(len(rollout[0])).split(settings.batch):
                loss, figures = self._loss(*(column.index_select(0, rows) for column in rollout))
                policy.optimizer.zero_grad()
                loss.backward()
                for network in (policy.actor, policy.critic):
                    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
                policy.optimizer.step()
        for name, value in figures.items():
            self.logger.record_mean(f"train/{name}", value.item())

        # Early on the average is a short one, or the reference would remember the random start for long.
        rollouts = self.num_timesteps / len(rollout[0])
        for average, weights in zip(policy.reference.parameters(), policy.actor.parameters(), strict=True):
            average.lerp_(weights.detach(), min(max(settings.averaging, 5 / rollouts), 1.0))

    def _loss(
        self,
        observations: Tensor,
        masks: Tensor,
        actions: Tensor,
        old_logs: Tensor,
        advantages: Tensor,
        returns: Tensor,
    ) -> tuple[Tensor, dict[str, Tensor]]:
        settings, policy = self.settings, self.policy
        if settings.normalize:
            advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
        logs = log_chances(policy.actor, observations, masks)
        chances = logs.exp()
        ratios = (logs.gather(1, actions.long())[:, 0] - old_logs).exp()
        gain = torch.min(ratios * advantages, ratios.clamp(1 - settings.clip, 1 + settings.clip) * advantages).mean()
        entropy = -((chances * logs) @ self.entropy_weights).mean()
        value_loss = (policy.critic(observations)[:, 0] - returns).square().mean()
        loss = VALUE_WEIGHT * value_loss - gain - self.ent_coef * entropy
        figures = {"entropy": entropy, "value_loss": value_loss}
        if settings.pull:
            figures["divergence"] = (
                (chances * (logs - log_chances(policy.reference, observations, masks))).sum(1).mean()
            )
            loss = loss + settings.pull * figures["divergence"]
        return loss, figures
