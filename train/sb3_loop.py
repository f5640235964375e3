"""Rollouts by MaskablePPO, for fixed opponents on the CPU."""

from typing import Any

import gymnasium as gym
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor

from card_envs.engine.driver import DEAL, SKIP
from card_envs.engine.jit import Array
from train.arena import MAX_FORCED_MOVES, NO_CHOICE, Arena
from train.ppo import Experience, Learner


class ArenaEnv(VecEnv):
    """Asks the learner only where it has a choice."""

    def __init__(self, arena: Arena) -> None:
        self.arena, self.progress, self.render_mode = arena, 0.0, None
        space = gym.spaces.Box(-1, 1, (arena.input_count,), np.float32)
        super().__init__(arena.size, space, gym.spaces.Discrete(arena.output_count))

    def reset(self) -> Array:
        return self._play(np.full(self.num_envs, DEAL))[0]

    def step_async(self, actions: Array) -> None:
        self.orders = self.arena.actions_for(torch.from_numpy(actions)).numpy()

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        inputs, rewards, dones = self._play(self.orders)
        return inputs, self.arena.scaled(torch.from_numpy(rewards), self.progress).numpy(), dones, [{}] * self.num_envs

    def _play(self, orders: Array) -> tuple[Array, Array, Array]:
        """Carry out the orders, then forced moves and new deals, until the learner has a choice in every game."""
        rewards, dones = np.zeros(self.num_envs, np.float32), np.zeros(self.num_envs, bool)
        rows, allowed = np.arange(self.num_envs), self.arena.allowed.numpy()
        for _ in range(MAX_FORCED_MOVES):
            paid, ended = (column.numpy()[rows] for column in self.arena.run(torch.from_numpy(orders)))
            rewards[rows] += paid * ~dones[rows]  # a later episode without a choice teaches nothing
            dones[rows] |= ended
            self.arena.narrow(torch.from_numpy(live := rows[~ended]))
            forced = live[allowed[live].sum(axis=1, dtype=np.int16) == 1]
            orders = np.full(self.num_envs, SKIP)
            orders[rows[ended]], orders[forced] = DEAL, allowed[forced].argmax(axis=1)
            if len(rows := np.flatnonzero(orders != SKIP)) == 0:
                _, inputs, self.masks = self.arena.turn()
                return inputs.numpy(), rewards, dones
        raise ValueError(NO_CHOICE)

    def action_masks(self) -> Array:
        return self.masks.numpy()

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        return getattr(self, method_name)(*args, **kwargs)

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        pass


class LearnerPolicy(MaskableActorCriticPolicy):
    """The part of SB3's policy interface that MaskablePPO's rollouts use."""

    def __init__(self, observations: gym.spaces.Box, actions: gym.spaces.Discrete, _: Any, learner: Learner) -> None:
        BasePolicy.__init__(self, observations, actions)
        self.learner = learner

    def forward(self, obs: Tensor, deterministic: bool = False, action_masks: Any = None) -> Any:
        return self.learner.act(obs, torch.as_tensor(action_masks))

    def predict_values(self, obs: Any) -> Tensor:
        return self.learner.critic(obs)


class Sb3Loop(MaskablePPO):
    def __init__(self, arena: Arena, learner: Learner) -> None:
        self.arena_env, self.learner, settings = ArenaEnv(arena), learner, arena.settings
        super().__init__(
            LearnerPolicy,
            self.arena_env,
            n_steps=settings.rollout,
            batch_size=settings.batch,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            policy_kwargs={"learner": learner},
            device="cpu",
        )
        self.set_logger(Logger(None, []))

    def learn_rollout(self, progress: float) -> tuple[int, dict[str, float]]:
        self.arena_env.progress = progress
        self.learn(1, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        return self.n_steps * self.n_envs, self.figures

    def train(self) -> None:
        buffer = self.rollout_buffer
        taken = buffer.observations, buffer.action_masks > 0, buffer.actions[..., 0].astype("int64"), buffer.log_probs
        columns = (torch.from_numpy(column).flatten(0, 1) for column in (*taken, buffer.advantages, buffer.returns))
        self.figures = self.learner.update(Experience(*columns), self.arena_env.progress)
