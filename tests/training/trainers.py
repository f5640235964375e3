"""Tiny training runs, and taking one to its end."""

from train import settings

SMALL = {"envs": 64, "batch": 64}
TINY = {"envs": 32, "batch": 64, "hidden": 8, "interval": 500, "episodes": 40}
TINY_FLAGS = [f"--set={name}={value}" for name, value in TINY.items()]


def finished_training(trainer):
    while trainer.steps < trainer.settings.steps:
        trainer.learn_rollout()
    return trainer


def tiny(opponents="self", **changes):
    return settings.for_game("draw", {}, opponents, TINY, {"steps": 1000, "rollout": 16}, changes)
