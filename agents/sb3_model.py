"""A live Stable-Baselines3 model as an agent: any algorithm and any network, even while it is still learning."""

import functools
import inspect
import json
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO

import card_envs
from card_envs.sb3 import make_vec_env

STEPS = 100_000


class ModelAgent:
    """Asks `model.predict`. Poker needs mixed moves, so it samples unless told to be `deterministic`."""

    def __init__(self, model: Any, deterministic: bool = False, seed: int | None = None) -> None:
        self.model, self.deterministic = model, deterministic
        self.takes_masks = "action_masks" in inspect.signature(model.predict).parameters
        self.random = np.random.default_rng(seed)

    def __call__(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if normalizer := self.model.get_vec_normalize_env():
            observations = normalizer.normalize_obs(observations)
        masking = {"action_masks": masks} if self.takes_masks else {}
        with torch.random.fork_rng():  # our seed fixes our moves, and training's own random numbers are left alone
            torch.manual_seed(self.random.integers(2**63))
            return self.model.predict(observations, deterministic=self.deterministic, **masking)[0]


@functools.cache  # `make` is called again whenever a table is seeded
def train(env_id: str, options: str, steps: int) -> Any:
    """A stand-in for your own model: a few seconds of MaskablePPO."""
    env = make_vec_env(env_id, 256, **json.loads(options))
    model = MaskablePPO("MlpPolicy", env, n_steps=16, batch_size=512, n_epochs=2, learning_rate=3e-3, gamma=1, seed=0)
    return model.learn(steps)


def make(env: Any, seed: int) -> ModelAgent:
    rules = env.unwrapped.ruleset
    return ModelAgent(train(rules.env_id, json.dumps(rules.options), STEPS), seed=seed)


if __name__ == "__main__":
    print(f"Training for {STEPS:,} steps, then playing against three advisors.")
    print(card_envs.evaluate("CardEnvs/Poker-v0", "agents.sb3_model:make", seed=0))
