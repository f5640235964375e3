"""Stable-Baselines3: a native VecEnv, and the export of a model as a policy file."""

from card_envs.sb3._export import export
from card_envs.sb3._vec_env import CardVecEnv, make_vec_env

__all__ = ["CardVecEnv", "export", "make_vec_env"]
