"""A training run in a folder: the loop, with its checkpoints, logs and progress bar."""

import json
import sys
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.logger import configure

from card_envs._util.files import write_atomically
from card_envs._util.tensor_files import check_size
from card_envs.agents import names_a_factory, specs_in
from card_envs.evaluation import exploitability
from card_envs.policy import Policy
from train import checkpoint, curve, loop
from train.arena import Arena
from train.curve import Point
from train.folder import CHECKPOINT, CURVE, LOGS, POLICY, check_unchanged, claimed, unless_held
from train.games import MEASURED_EXACTLY
from train.ppo import Learner
from train.settings import SELF, Settings
from train.trainer import Trainer

HALF_PRECISION_ABOVE = 500_000  # weights, which would make a file of 2 MB
MOST_POINTS, HEADER_BYTES = 5000, 2**20  # a longer curve is thinned, so that its header stays below that size


def start(folder: Path, settings: Settings, overwrite: bool = False, device: str = "cpu") -> Trainer:
    """Train from scratch. An earlier run's policy stays in `folder` until the first checkpoint replaces it."""
    check_files(settings, [CHECKPOINT, POLICY], device)
    with claimed(folder, overwrite=overwrite) as folder:
        return _train(folder, Trainer(settings, device=device), [])


def resume(folder: Path, asked: dict[str, Any], device: str = "cpu") -> Trainer:
    """Go on from the checkpoint."""
    with claimed(folder, resume=True) as folder:
        saved = checkpoint.load(folder / CHECKPOINT)
        return _train(folder, checkpoint.restore(saved, resumed_settings(saved.settings, asked), device), saved.curve)


def resumed_settings(saved: Settings, asked: dict[str, Any]) -> Settings:
    """Of the settings that were `asked` for, only `steps` may differ from a checkpoint's own."""
    settings = saved.changed(asked)
    check_unchanged(saved, settings, "steps")
    specs = list(map(str, specs_in(settings.opponents)))
    if "opponents" not in asked and any(map(names_a_factory, specs)):
        raise ValueError(f"a checkpoint can't have code imported: repeat --opponents {','.join(specs)!r} to resume")
    return settings


def check_files(settings: Settings, names: list[str], device: str) -> None:
    """Refuse at once a run whose files couldn't be written, or read back."""
    settings = settings.checked()
    try:
        json.dumps(vars(settings))
    except TypeError as error:
        raise ValueError(f"a run's files hold its settings, so they must be plain data: {error}") from None
    arena = Arena(replace(settings, envs=1), np.random.default_rng(0), device)
    with torch.device("meta"):  # shapes without memory
        learner = Learner(arena)
    widths = [arena.ruleset.layout.size, *learner.actor.hidden_widths(), arena.ruleset.action_count]
    dense = sum((inputs + 1) * outputs for inputs, outputs in pairwise(widths))
    numbers = sum(tensor.numel() for tensor in learner.state_dict().values())
    numbers += 2 * sum(weights.numel() for weights in learner.parameters() if weights.requires_grad)  # Adam's moments
    sizes = {CHECKPOINT: 4 * (numbers + dense * settings.pool * (settings.opponents == SELF)), POLICY: 2 * dense}
    for name in names:
        check_size(sizes[name] + HEADER_BYTES, f"with hidden={settings.hidden}, {name}")


def save_policy(policy: Policy, path: Path) -> None:
    policy.save(path, half=sum(layer.weight.size for layer in policy.layers) > HALF_PRECISION_ABOVE)


def opponents_of(trainer: Trainer) -> str:
    """Who the policy is measured against, as the end of a phrase."""
    specs = trainer.settings.opponents
    if trainer.ruleset.players == 1:
        return ""
    specs = trainer.ruleset.baseline if specs is None or specs == SELF else specs
    return f" against {', '.join(specs_in(specs))}"


class _Training:
    title = "Training"

    def __init__(self, folder: Path, trainer: Trainer, points: list[Point]) -> None:
        self.folder, self.trainer, self.points, self.total = folder, trainer, points, float(trainer.settings.steps)
        self.logger = configure(str(folder / LOGS), ["tensorboard"])

    @property
    def done(self) -> int:
        return self.trainer.steps

    @property
    def done_in_words(self) -> str:
        return f"{self.done:,} steps"

    def learn(self) -> bool:
        interval, before = self.trainer.settings.interval, self.done
        for name, value in self.trainer.learn_rollout().items():
            self.logger.record_mean(f"train/{name}", value)
        return self.done // interval > before // interval

    def save(self, has_learned: bool) -> None:
        if not has_learned:
            _save(self.folder, self.trainer, self.points)
            return
        self.trainer.take_snapshot()
        point, figures, words = _measured(self.trainer)
        self.points = [*self.points[:: 2 if len(self.points) >= MOST_POINTS else 1], point]
        _save(self.folder, self.trainer, self.points)
        for name, value in figures.items():
            self.logger.record(f"eval/{name}", value)
        self.logger.dump(self.done)
        print(f"{self.done:>13,} steps {words}", file=sys.stderr)


def _train(folder: Path, trainer: Trainer, points: list[Point]) -> Trainer:
    with closing((training := _Training(folder, trainer, points)).logger):
        loop.finish(training)
    return trainer


def _measured(trainer: Trainer) -> tuple[Point, dict[str, float], str]:
    """A point of the curve, figures for the log, and the same in words."""
    result = trainer.measure(trainer.settings.episodes)
    figures = {"mean_reward": result.mean}
    words = f"{result.mean:+7.2f} +/- {result.margin:.2f} {trainer.ruleset.reward_unit}{opponents_of(trainer)}"
    if trainer.settings.game not in MEASURED_EXACTLY:
        return Point(trainer.steps, result.mean, *result.ci95), figures, words
    gap = figures["exploitability"] = exploitability(trainer.settings.game, trainer.policy()).mean
    return Point(trainer.steps, gap, gap, gap), figures, f"{words}, exploitability {gap:.4f}"


def _save(folder: Path, trainer: Trainer, points: list[Point]) -> None:
    with unless_held(folder / CHECKPOINT):
        checkpoint.save(folder / CHECKPOINT, trainer, points)
    with unless_held(folder / POLICY):
        save_policy(trainer.policy(), folder / POLICY)
    title, unit = trainer.ruleset.env_id + opponents_of(trainer), f"{trainer.ruleset.reward_unit} an episode"
    if trainer.settings.game in MEASURED_EXACTLY:
        title, unit = trainer.ruleset.env_id, f"exploitability, {unit}"
    millions = [(steps / 1e6, *figures) for steps, *figures in points]
    with unless_held(folder / CURVE):
        write_atomically(folder / CURVE, curve.draw(millions, title, "million steps", unit))
