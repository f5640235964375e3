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
        self.actor = build(inputs, settings.hidden, int(actions.n) * (2 if settings.explorer_share else 1))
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
    logits = actor(observations[:, : actor.inputs])
    if logits.shape != masks.shape:  # explorers have outputs of their own, and the last secret tells who is one
        own, explorers = logits.chunk(2, dim=1)
        logits = own.lerp(explorers, observations[:, -1:])
    return logits.masked_fill(~masks, MASKED_LOGIT).log_softmax(1)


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

    def experience(self) -> Experience:
        buffer = self.rollout_buffer
        taken = buffer.observations, buffer.action_masks > 0, buffer.actions[..., 0].astype("int64"), buffer.log_probs
        columns = *taken, buffer.advantages, buffer.returns
        return Experience(*(torch.from_numpy(column).flatten(0, 1) for column in columns))

    def train(self) -> None:
        settings, policy, experience = self.settings, self.policy, self.experience()
        size, progress = len(experience.actions), min(self.num_timesteps / settings.steps, 1)
        policy.optimizer.param_groups[0]["lr"] = annealed(settings.learning_rate, progress)
        for _ in range(settings.epochs):
            for rows in torch.randperm(size).chunk(max(size // settings.batch, 1)):
                loss, figures = self._loss(
                    Experience(*(column.index_select(0, rows) for column in experience)), progress
                )
                policy.optimizer.zero_grad()
                loss.backward()
                for network in (policy.actor, policy.critic):
                    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
                policy.optimizer.step()
        for name, value in figures.items():
            self.logger.record_mean(f"train/{name}", value.mean().item())

        # Early on the average is a short one, or the reference would remember the random start for long.
        share = min(max(settings.averaging, 8 * size / self.num_timesteps), 1.0)
        for average, weights in zip(policy.reference.parameters(), policy.actor.parameters(), strict=True):
            average.lerp_(weights.detach(), share)

    def _loss(self, batch: Experience, progress: float) -> tuple[Tensor, dict[str, Tensor]]:
        settings, policy, advantages = self.settings, self.policy, batch.advantages
        if settings.normalize:
            advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
        logs = log_chances(policy.actor, batch.observations, batch.masks)
        chances = logs.exp()
        ratios = (logs.gather(1, batch.actions[:, None])[:, 0] - batch.logs).exp()
        gain = torch.min(ratios * advantages, ratios.clamp(1 - settings.clip, 1 + settings.clip) * advantages)

        def weight(span: list[float]) -> Any:
            now = annealed(span, progress)  # explorers stay at the start of every schedule
            return now + (span[0] - now) * batch.observations[:, -1] if settings.explorer_share else now

        entropy = -((chances * logs) @ self.entropy_weights)
        gain = gain + weight(settings.entropy) * entropy
        if settings.barrier[0]:
            gain = gain + weight(settings.barrier) * (logs * batch.masks).sum(1)
        value_loss = (policy.critic(batch.observations)[:, 0] - batch.returns).square()
        figures = {"entropy": entropy, "value_loss": value_loss}
        if settings.pull:
            reference = log_chances(policy.reference, batch.observations, batch.masks)
            figures["divergence"] = (chances * (logs - reference)).sum(1)
            gain = gain - settings.pull * figures["divergence"]
        return (VALUE_WEIGHT * value_loss - gain).mean(), figures
