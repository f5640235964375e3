"""The agents that come with the package: compiled bots and networks."""

import functools
from abc import ABC, abstractmethod
from itertools import pairwise
from typing import Any

import numpy as np

from card_envs.engine import rng
from card_envs.engine._network import Networks, pick_actions
from card_envs.engine.driver import RANDOM_BOT, Bot
from card_envs.engine.inputs import check_shapes
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset
from card_envs.policy import Policy

MOST_COMPILED_WEIGHTS = 400_000  # more overflow the processor's cache, and NumPy's matrix products are faster

# A bot that simulates is asked again and again for its probabilities: the smaller the batch, the more often.
SIMULATIONS_PER_ESTIMATE = 1_000_000
FEWEST_SAMPLES, MOST_SAMPLES = 8, 1000


def _is_batch(array: Any, dtype: type) -> bool:
    """Whether a kernel can take it as it is."""
    return type(array) is np.ndarray and array.ndim == 2 and array.dtype == dtype and array.flags.carray


class Agent(ABC):
    """Chooses actions for a batch of observations and masks, or for one of each."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset

    @abstractmethod
    def act(self, observations: Array, masks: Array) -> Any: ...

    def __call__(self, observations: Any, masks: Any) -> Any:
        actions = np.asarray(self.act(*self._checked(observations, masks)))
        return actions.item() if np.ndim(observations) == 1 else actions

    def _checked(self, observations: Any, masks: Any) -> tuple[Array, Array]:
        if not (_is_batch(observations, np.float32) and _is_batch(masks, np.int8)):
            observations = np.require(np.atleast_2d(observations), np.float32, ["C", "W"])
            masks = np.require(np.atleast_2d(masks) != 0, requirements="C").view(np.int8)
        check_shapes(observations, masks, self.ruleset.layout.size, self.ruleset.action_count)
        return observations, masks


class BuiltInAgent(Agent):
    @abstractmethod
    def _chances(self, observations: Array, masks: Array) -> Array: ...

    def probabilities(self, observations: Any, masks: Any) -> Array:
        """The chance of each action, for a batch or for one observation."""
        chances = self._chances(*self._checked(observations, masks))
        return chances[0] if np.ndim(observations) == 1 else chances


class BotAgent(BuiltInAgent):
    """A compiled bot. At a table it runs inside the kernel and draws on each game's own random stream."""

    def __init__(self, ruleset: Ruleset, bot: Bot, seed: int) -> None:
        super().__init__(ruleset)
        self.bot = bot
        self.streams = rng.scramble(np.full(rng.STREAM_COUNT, seed, np.uint64))

    def act(self, observations: Array, masks: Array) -> Array:
        return self._decide(observations, masks, self.streams)

    def _chances(self, observations: Array, masks: Array) -> Array:
        if self.bot.kind == RANDOM_BOT:
            return (masks != 0) / np.maximum((masks != 0).sum(axis=1, keepdims=True, dtype=np.float32), 1)
        if (known := self.ruleset.bot_chances(self.bot, observations)) is not None:
            return known
        simulations = max(len(masks) * self.bot.effort, len(masks), 1)
        samples = min(max(SIMULATIONS_PER_ESTIMATE // simulations, FEWEST_SAMPLES), MOST_SAMPLES)
        counts, rows = np.zeros(masks.shape, np.float32), np.arange(len(masks))
        streams = self.streams.copy()  # asking must not change what it plays
        for _ in range(samples):
            counts[rows, self._decide(observations, masks, streams)] += 1
            if (streams == self.streams).all():  # it left nothing to chance
                return counts
        return counts / samples

    def _decide(self, observations: Array, masks: Array, streams: Array) -> Array:
        actions = np.empty(len(observations), np.int64)
        self.ruleset.kernels.decide(observations, masks, self.ruleset.tables, *self.bot, streams, actions)
        return actions


class PolicyAgent(BuiltInAgent):
    """A network. At a table it samples with each game's own random stream."""

    shipped_as: str | None = None
    """The spec, if it is one of ours."""

    def __init__(self, ruleset: Ruleset, policy: Policy, seed: int, deterministic: bool | None = None) -> None:
        super().__init__(ruleset)
        policy.check_fits(ruleset)
        self.policy = policy
        self.sample = policy.sample if deterministic is None else not deterministic
        self.generator = np.random.default_rng(seed)
        self.is_large = sum(inputs * outputs for inputs, outputs in pairwise(policy.shape)) > MOST_COMPILED_WEIGHTS

    @functools.cached_property
    def network(self) -> Networks | None:
        """For observations that have been translated."""
        return None if self.is_large else self.policy.packed(self.ruleset, self.sample, self.ruleset.options)

    def network_at(self, ruleset: Ruleset) -> Networks | None:
        """For a table's own observations."""
        return self.policy.packed(ruleset, self.sample, self.ruleset.options | self.policy.options)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "network"}  # a copy would be misaligned

    def act(self, observations: Array, masks: Array) -> Array:
        return self.act_with(observations, masks, self.generator.random(len(observations)))

    def act_with(self, observations: Array, masks: Array, uniforms: Array) -> Array:
        """`uniforms` holds a number from 0 up to 1 for each row."""
        actions = np.empty(len(observations), np.int64)
        pick_actions(self._chances(observations, masks), self.sample, uniforms, actions)
        return actions

    def _chances(self, observations: Array, masks: Array) -> Array:
        """The network's own, even where the agent takes the likeliest."""
        ruleset, masks = self.ruleset, (masks != 0).view(np.int8)  # a copy, for a restriction to narrow
        observations = ruleset.translate(observations, ruleset.options | self.policy.options)
        if network := self.network:
            chances = np.zeros(masks.shape, np.float32)
            arrays = np.ascontiguousarray(observations), masks, network.layers, network.weights, network.new_work()
            is_finite = ruleset.policy_rules.write_chances(*arrays, chances)
        else:
            if self.policy.restriction:
                masks = ruleset.restrictions[self.policy.restriction](observations, masks)
            with np.errstate(all="ignore"):  # huge weights are finite, but may overflow here
                logits = self.policy.logits(observations)
                is_finite, logits = bool(np.isfinite(logits).all()), np.where(masks, logits, -np.inf)
                chances = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float32)
                chances /= chances.sum(axis=1, keepdims=True)
        if not is_finite:
            raise ValueError("the policy's outputs are NaN or infinite")
        return chances
