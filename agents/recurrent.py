"""An agent with memory: sb3-contrib's RecurrentPPO, with an LSTM state for each seat that it fills."""

import functools
import json
import warnings
from typing import Any

import numpy as np
import torch
from sb3_contrib import RecurrentPPO

import card_envs
from card_envs.sb3 import make_vec_env

STEPS = 30_000


class RecurrentAgent:
    """RecurrentPPO knows no masks, so they are applied here. It samples unless told to be `deterministic`."""

    def __init__(self, model: RecurrentPPO, deterministic: bool = False, seed: int | None = None) -> None:
        self.policy: Any = model.policy
        self.deterministic, self.random = deterministic, np.random.default_rng(seed)
        lstm: Any = self.policy.lstm_actor
        self.blank = torch.zeros(2, lstm.num_layers, lstm.hidden_size, device=model.device)  # hidden and cell state
        self.memories: dict[int, torch.Tensor] = {}

    @torch.no_grad()
    def act_with_memory(self, observations: np.ndarray, masks: np.ndarray, ids: np.ndarray, starts: np.ndarray) -> Any:
        before = torch.stack([self.memories.get(seat, self.blank) for seat in ids.tolist()], dim=2)
        inputs, restarts = (torch.as_tensor(part).to(before) for part in (observations, starts))
        distribution, after = self.policy.get_distribution(inputs, tuple(before), restarts)
        self.memories.update(zip(ids.tolist(), torch.stack(after).unbind(dim=2), strict=True))
        logits = distribution.distribution.logits.cpu().numpy()
        noise = 0 if self.deterministic else self.random.gumbel(size=logits.shape)  # its argmax is a sample
        return np.where(masks, logits + noise, -np.inf).argmax(axis=1)


@functools.cache  # `make` is called again whenever a table is seeded
def train(env_id: str, options: str, steps: int) -> RecurrentPPO:
    """A stand-in for your own model: a few seconds of RecurrentPPO."""
    env, network = make_vec_env(env_id, 64, **json.loads(options)), {"lstm_hidden_size": 32, "net_arch": []}
    settings: dict[str, Any] = {"n_steps": 16, "batch_size": 512, "n_epochs": 2, "learning_rate": 1e-2, "gamma": 1}
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # its illegal actions become passive moves
        return RecurrentPPO("MlpLstmPolicy", env, policy_kwargs=network, seed=0, **settings).learn(steps)


def make(env: Any, seed: int) -> RecurrentAgent:
    rules = env.unwrapped.ruleset
    return RecurrentAgent(train(rules.env_id, json.dumps(rules.options), STEPS), seed=seed)


if __name__ == "__main__":
    print(f"Training for {STEPS:,} steps, then playing against three advisors.")
    print(card_envs.evaluate("CardEnvs/Poker-v0", "agents.recurrent:make", seed=0))
