"""Learning from exact regrets instead of rewards. As in DAgger, the states are those of the learner's own play."""

import torch
from torch import Tensor

from train.arena import Arena
from train.ppo import Learner, log_chances, sample

TEMPERATURE = 0.3  # in reward: an action that loses this much counts 1/e as much as the best
ALWAYS_KEPT, KEPT_PER_LOSS = 0.04, 8.0


def losses(logs: Tensor, regrets: Tensor) -> Tensor:
    """Cross-entropy for a blunder, the expected regret for a close call, and no preference between equals."""
    return -(logs - regrets / TEMPERATURE).logsumexp(1)


class SupervisedLoop:
    def __init__(self, arena: Arena, learner: Learner) -> None:
        self.arena, self.learner, self.settings = arena, learner, arena.settings
        if arena.table.is_gpu:
            raise ValueError("the setting supervised works out its regrets on the CPU, so it can't run on a GPU")

    def learn_rollout(self, progress: float) -> tuple[int, dict[str, float]]:
        inputs, masks, regrets, loss = map(
            torch.cat, zip(*(self._step() for _ in range(self.settings.rollout)), strict=True)
        )
        # Most moves are soon easy, so the updates go to the close calls, and to those that the learner gets wrong.
        close = ((regrets > 0) & regrets.isfinite() & masks).any(1)
        kept = close | (torch.rand(len(loss)) < ALWAYS_KEPT + KEPT_PER_LOSS * loss)
        inputs, masks, regrets = inputs[kept], masks[kept], regrets[kept]
        for _ in range(self.settings.epochs):
            for actor, rows in self.learner.batches(inputs):
                logs = log_chances(actor, inputs[rows], masks[rows])
                self.learner.descend(losses(logs, regrets[rows]).mean(), [actor], progress)
        return len(loss), {"loss": loss.mean().item()}

    @torch.no_grad()
    def _step(self) -> tuple[Tensor, ...]:
        view, (_, inputs, masks) = self.arena.view, self.arena.turn()
        logs, regrets = log_chances(self.learner.actor, inputs, masks), view.regrets(inputs, masks)
        self.arena.step(view.detours(sample(logs), masks))
        return inputs, masks, regrets, losses(logs, regrets)
