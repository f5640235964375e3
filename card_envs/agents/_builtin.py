"""The agents that come with the package: compiled bots and networks."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from card_envs.engine import rng
from card_envs.engine.driver import Array, Bot
from card_envs.engine.ruleset import Ruleset
from card_envs.engine.sampling import choose_actions
from card_envs.policy import Policy


class Agent(ABC):
    """Chooses actions for a batch of observations and masks, or for one of each."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset

    @abstractmethod
    def act(self, observations: Array, masks: Array) -> Any: ...

    def __call__(self, observations: Any, masks: Any) -> Any:
        single = np.ndim(observations) == 1
        observations = np.require(np.atleast_2d(observations), np.float32, ["C", "W"])
        masks = np.require(np.atleast_2d(masks) != 0, requirements="C").view(np.int8)
        expected = (len(observations), self.ruleset.layout.size), (len(observations), self.ruleset.action_count)
        if (observations.shape, masks.shape) != expected:
            raise ValueError(
                f"observations and masks must have shapes {expected}, not {(observations.shape, masks.shape)}"
            )
        actions = np.asarray(self.act(observations, masks))
        return actions.item() if single else actions


class BotAgent(Agent):
    """A compiled bot. At a table it runs inside the kernel and draws on each game's own random stream."""

    def __init__(self, ruleset: Ruleset, bot: Bot, seed: int) -> None:
        super().__init__(ruleset)
        self.bot = bot
        self.streams = rng.scramble(np.full(rng.STREAM_COUNT, seed, np.uint64))

    def act(self, observations: Array, masks: Array) -> Array:
        actions = np.empty(len(observations), np.int64)
        self.ruleset.kernels.decide(observations, masks, self.ruleset.tables, *self.bot, self.streams, actions)
        return actions


class PolicyAgent(Agent):
    """A network. At a table it samples with each game's own random stream."""

    def __init__(self, ruleset: Ruleset, policy: Policy, seed: int, deterministic: bool | None = None) -> None:
        super().__init__(ruleset)
        policy.check_fits(ruleset)
        self.policy = policy
        self.sample = policy.sample if deterministic is None else not deterministic
        self.generator = np.random.default_rng(seed)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """The network's chance for each action, for a batch."""
        observations, masks = self._as_trained(observations, masks)
        logits = np.where(masks, self._logits(observations), -np.inf)
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def act(self, observations: Array, masks: Array) -> Array:
        return self.act_with(observations, masks, self.generator.random(len(observations)))

    def act_with(self, observations: Array, masks: Array, uniforms: Array) -> Array:
        """`uniforms` holds a number from 0 up to 1 for each row."""
        observations, masks = self._as_trained(observations, masks)
        actions = masks.argmax(axis=1)
        # Forced moves need no network.
        free = np.flatnonzero(actions + masks[:, ::-1].argmax(axis=1) < masks.shape[1] - 1)
        if len(free):
            chosen = np.empty(len(free), np.int64)
            logits = self._logits(observations.take(free, axis=0))
            choose_actions(logits, masks.take(free, axis=0), uniforms.take(free), self.sample, chosen)
            actions[free] = chosen
        return actions

    def _as_trained(self, observations: Array, masks: Array) -> tuple[Array, Array]:
        observations = self.ruleset.translate(observations, self.ruleset.options | self.policy.options)
        if self.policy.restriction:
            masks = self.ruleset.restrictions[self.policy.restriction](observations, masks)
        return observations, masks

    def _logits(self, observations: Array) -> Array:
        with np.errstate(all="ignore"):  # huge weights are finite, but may overflow here
            logits = self.policy.logits(observations)
        if not np.isfinite(logits).all():
            raise ValueError("the policy's outputs are NaN or infinite")
        return logits.astype(np.float32, copy=False)
