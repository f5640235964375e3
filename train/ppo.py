"""The learner's networks and optimiser, and PPO's update, with regularisers for games that call for mixed moves."""

import copy
from typing import NamedTuple

import torch
from torch import Tensor, nn

from card_envs import checks
from train.arena import Arena
from train.games import NETWORKS
from train.networks import Network
from train.schedules import annealed

MASKED_LOGIT = -1e8
VALUE_WEIGHT = 0.5


class Experience(NamedTuple):
    """A row for each decision."""

    inputs: Tensor
    masks: Tensor
    actions: Tensor
    logs: Tensor
    advantages: Tensor
    returns: Tensor


def log_chances(actor: Network, inputs: Tensor, masks: Tensor) -> Tensor:
    return actor(inputs[:, : actor.inputs]).masked_fill(~masks, MASKED_LOGIT).log_softmax(1)


def sample(logs: Tensor) -> Tensor:
    running = logs.softmax(1).cumsum(1)
    return (running <= torch.rand_like(running[:, -1:]) * running[:, -1:]).sum(1).clamp_(max=logs.shape[1] - 1)


class Learner(nn.Module):
    """The networks and their optimiser: all that a checkpoint holds of the learner."""

    entropy_weights: Tensor

    def __init__(self, arena: Arena) -> None:
        super().__init__()
        self.settings = settings = arena.settings
        build = NETWORKS[checks.one_of("network", settings.network, NETWORKS)]
        shape = len(arena.view.inputs), settings.hidden, arena.output_count
        self.actor = build(*shape)
        self.critic = build(arena.input_count, settings.hidden, 1)
        self.explorer = build(*shape) if settings.explorer_share else None
        self.reference = copy.deepcopy(self.actor).requires_grad_(False)
        self.register_buffer("entropy_weights", arena.view.entropy_weights, persistent=False)
        groups = [{"params": [*self.actor.parameters(), *self.critic.parameters()]}]
        groups += [{"params": list(self.explorer.parameters())}] if self.explorer else []
        self.optimizer = torch.optim.AdamW(
            groups, settings.explorer_rate, weight_decay=settings.weight_decay, fused=True
        )

    def fit_inputs(self, examples: Tensor) -> None:
        for network in filter(None, [self.actor, self.critic, self.reference, self.explorer]):
            network.fit_inputs(examples[:, : network.inputs])

    def act(self, inputs: Tensor, masks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each row an action, the critic's value, and the action's log chance."""
        logs = log_chances(self.actor, inputs, masks)
        if self.explorer:
            logs = torch.where(inputs[:, -1:] > 0, log_chances(self.explorer, inputs, masks), logs)
        actions = sample(logs)
        return actions, self.critic(inputs)[:, 0], logs.gather(1, actions[:, None])[:, 0]

    def update(self, experience: Experience, progress: float) -> dict[str, float]:
        """Learn from a rollout. Returns figures for the log."""
        figures: list[Tensor] = []
        for _ in range(self.settings.epochs):
            for actor, rows in self.batches(experience.inputs):
                batch = Experience(*(column.index_select(0, rows) for column in experience))
                self.descend(self._loss(actor, batch, progress, figures), [actor, self.critic], progress)
        means = torch.stack(figures).mean(0).tolist() if figures else []
        return dict(zip(["entropy", "value_loss"], means, strict=False))

    def descend(self, loss: Tensor, networks: list[Network], progress: float) -> None:
        self.optimizer.param_groups[0]["lr"] = annealed(self.settings.learning_rate, progress)
        self.optimizer.zero_grad()
        loss.backward()
        for network in networks:
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        self.optimizer.step()

    def move_reference(self, share: float) -> None:
        for average, weights in zip(self.reference.parameters(), self.actor.parameters(), strict=True):
            average.lerp_(weights.detach(), share)

    def batches(self, inputs: Tensor) -> list[tuple[Network, Tensor]]:
        """Each is the rows of one network. The explorer has fewer, and must learn faster."""
        rows, size = torch.randperm(len(inputs), device=inputs.device), self.settings.batch
        players = [(self.actor, rows, size)]
        if self.explorer:
            exploring = inputs[rows, -1] > 0
            players = [(self.actor, rows[~exploring], size), (self.explorer, rows[exploring], size // 2)]
        batches = [(actor, part) for actor, own, size in players for part in own.chunk(max(len(own) // size, 1))]
        return [batches[number] for number in torch.randperm(len(batches)).tolist() if len(batches[number][1])]

    def _loss(self, actor: Network, batch: Experience, progress: float, figures: list[Tensor]) -> Tensor:
        settings, advantages = self.settings, batch.advantages
        if settings.normalize:
            advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
        logs = log_chances(actor, batch.inputs, batch.masks)
        chances = logs.softmax(1)  # as exp, which is slow where it underflows
        ratios = (logs.gather(1, batch.actions[:, None])[:, 0] - batch.logs).exp()
        gain = torch.min(ratios * advantages, ratios.clamp(1 - settings.clip, 1 + settings.clip) * advantages)
        entropy, barrier = -((chances * logs) @ self.entropy_weights).mean(), (logs * batch.masks).sum(1).mean()
        value_loss = (self.critic(batch.inputs)[:, 0] - batch.returns).square().mean()
        loss = VALUE_WEIGHT * value_loss - gain.mean()
        if actor is self.explorer:
            return loss - settings.explorer_entropy * entropy - settings.explorer_barrier * barrier

        figures.append(torch.stack([entropy, value_loss]).detach())
        if settings.pull:
            reference = log_chances(self.reference, batch.inputs, batch.masks)
            loss = loss + settings.pull * (chances * (logs - reference)).sum(1).mean()
        return loss - annealed(settings.entropy, progress) * entropy - annealed(settings.barrier, progress) * barrier
