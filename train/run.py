"""A training run in a folder: the loop, with its checkpoints, logs and progress bar."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import configure

from card_envs._util.files import write_atomically
from card_envs.agents import names_a_factory
from card_envs.cli import common
from train import checkpoint, curve
from train.curve import Point
from train.folder import CHECKPOINT, CURVE, LOGS, POLICY, check_free, deferred_interrupt
from train.settings import SELF, Settings
from train.trainer import Trainer

HALF_PRECISION_ABOVE = 500_000  # weights, which would make a file of 2 MB


def start(folder: Path, settings: Settings, overwrite: bool = False) -> Trainer:
    """Train from scratch. An earlier run in `folder` stays whole until the first checkpoint replaces it."""
    check_free(folder, False, overwrite)
    return _train(folder, Trainer(settings), [])


def resume(folder: Path, asked: dict[str, Any]) -> Trainer:
    """Go on from the checkpoint. Of the settings that were `asked` for, only `steps` may differ from its own."""
    saved = checkpoint.load(folder / CHECKPOINT)
    settings = saved.settings.changed(asked)
    for name, value in asdict(saved.settings).items():
        if name != "steps" and getattr(settings, name) != value:
            raise ValueError(f"the run in {folder} has {name}={value!r}, and --resume can change only --steps")
    specs = settings.opponents if isinstance(settings.opponents, list) else [settings.opponents]
    if "opponents" not in asked and any(names_a_factory(str(spec)) for spec in specs):
        raise ValueError(f"a checkpoint can't have code imported: repeat --opponents {settings.opponents!r} to resume")
    return _train(folder, checkpoint.restore(saved, settings), saved.curve)


def opponents_of(trainer: Trainer) -> str:
    """Who the policy is measured against, as the end of a phrase."""
    specs = trainer.settings.opponents
    if trainer.ruleset.players == 1:
        return ""
    specs = trainer.ruleset.baseline if specs in (None, SELF) else specs
    return f" against {specs if isinstance(specs, str) else ', '.join(specs or [])}"


def _train(folder: Path, trainer: Trainer, points: list[Point]) -> Trainer:
    settings = trainer.settings
    folder.mkdir(parents=True, exist_ok=True)
    logger = configure(str(folder / LOGS), ["tensorboard"])
    if trainer.steps >= settings.steps:  # finished, but perhaps killed between its files
        _save(folder, trainer, points)
    with deferred_interrupt() as interrupted, common.progress_bar("Training", settings.steps) as progress:
        while trainer.steps < settings.steps and not interrupted.is_set():
            due = min((trainer.steps // settings.interval + 1) * settings.interval, settings.steps)
            for name, value in trainer.learn_rollout().items():
                logger.record_mean(f"train/{name}", value)
            progress(trainer.steps)
            if trainer.steps >= due or interrupted.is_set():
                trainer.take_snapshot()
                result = trainer.measure(settings.episodes)
                points.append(Point(trainer.steps, result.mean, *result.ci95))
                _save(folder, trainer, points)
                logger.record("eval/mean_reward", result.mean)
                logger.dump(trainer.steps)
                margin = result.ci95[1] - result.mean
                figure = f"{result.mean:+7.2f} +/- {margin:.2f} {trainer.ruleset.reward_unit}{opponents_of(trainer)}"
                print(f"{trainer.steps:>13,} steps {figure}", file=sys.stderr)
    logger.close()
    if trainer.steps < settings.steps:
        if trainer.steps:
            print(f"Stopped after {trainer.steps:,} steps. Continue with --resume.", file=sys.stderr)
        raise KeyboardInterrupt
    return trainer


def _save(folder: Path, trainer: Trainer, points: list[Point]) -> None:
    checkpoint.save(folder / CHECKPOINT, trainer, points)
    policy = trainer.policy()
    policy.save(folder / POLICY, half=sum(layer.weight.size for layer in policy.layers) > HALF_PRECISION_ABOVE)
    title, unit = trainer.ruleset.env_id + opponents_of(trainer), f"{trainer.ruleset.reward_unit} an episode"
    millions = [(steps / 1e6, *figures) for steps, *figures in points]
    write_atomically(folder / CURVE, curve.draw(millions, title, "million steps", unit))
