"""A training run in a folder: the loop, with its checkpoints, logs and progress bar."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import configure

from card_envs._util.files import write_atomically
from card_envs.agents import names_a_factory
from card_envs.cli import common
from train import checkpoint, curve
from train.curve import Point
from train.settings import SELF, Settings
from train.trainer import Trainer

POLICY, CHECKPOINT, CURVE, LOGS = "policy.safetensors", "checkpoint.safetensors", "curve.png", "logs"
HALF_PRECISION_ABOVE = 500_000  # weights, which would make a file of 2 MB


def start(folder: Path, settings: Settings, overwrite: bool = False) -> Trainer:
    """Train from scratch. An earlier run in `folder` stays whole until the first checkpoint replaces it."""
    if not overwrite and any((folder / name).exists() for name in (POLICY, CHECKPOINT)):
        raise ValueError(f"{folder} already holds a run: continue it with --resume, or replace it with --overwrite")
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
    trainer.model.set_logger(logger)
    if trainer.steps >= settings.steps:  # finished, but perhaps killed between its files
        _save(folder, trainer, points)
    with _deferred_interrupt() as interrupted, common.progress_bar("Training", settings.steps) as progress:
        while trainer.steps < settings.steps and not interrupted.is_set():
            intervals = trainer.steps // settings.interval
            trainer.learn_rollout()
            progress(trainer.steps)
            if (
                trainer.steps // settings.interval > intervals
                or trainer.steps >= settings.steps
                or interrupted.is_set()
            ):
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
    title = trainer.ruleset.env_id + opponents_of(trainer)
    write_atomically(folder / CURVE, curve.draw(points, title, trainer.ruleset.reward_unit))


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Let the first Ctrl-C wait until the rollout is learned and saved. A second one stops at once."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return

    def note(*_: Any) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    earlier = signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, earlier)
