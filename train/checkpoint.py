"""A checkpoint: one safetensors file with a JSON header, so that it is replaced in one step and can't run code."""

from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from card_envs import checks
from card_envs._util.tensor_files import read_tensor_file, write_tensor_file
from card_envs.engine.jit import Array
from card_envs.policy import Layer
from train import tensors
from train.curve import Point
from train.folder import resuming
from train.settings import MAX_STEPS, Settings
from train.trainer import Trainer

FORMAT = 2
HEADER_KEY = "card_envs.checkpoint"


class Checkpoint(NamedTuple):
    path: Path
    settings: Settings
    steps: int
    curve: list[Point]
    tensors: dict[str, Array]


def save(path: Path, trainer: Trainer, curve: list[Point]) -> None:
    named = tensors.of(trainer.learner, trainer.learner.optimizer)
    for number, layers in enumerate(trainer.pool):
        for depth, layer in enumerate(layers):
            named |= {f"pool.{number}.{depth}.{part}": array for part, array in layer._asdict().items()}
    header = {"format": FORMAT, "settings": asdict(trainer.settings), "steps": trainer.steps, "curve": curve}
    write_tensor_file(path, HEADER_KEY, header, named)


def load(path: Path) -> Checkpoint:
    with resuming(path):
        header, named = read_tensor_file(path, HEADER_KEY, FORMAT)
        for name, tensor in named.items():
            if tensor.dtype != np.float32 or not np.isfinite(tensor).all():
                raise ValueError(f"{checks.brief(name)} holds NaN, or numbers that aren't 32-bit floats")
        steps = checks.whole("its steps", header["steps"], 1, 2 * MAX_STEPS)
        curve = [Point(int(steps), *map(float, figures)) for steps, *figures in header["curve"]]
        return Checkpoint(path, Settings(**header["settings"]).checked(), steps, curve, named)


def restore(checkpoint: Checkpoint, settings: Settings, device: str) -> Trainer:
    trainer = Trainer(settings, checkpoint.steps, device)
    with resuming(checkpoint.path):
        try:
            tensors.restore(trainer.learner, trainer.learner.optimizer, checkpoint.tensors)
            if trainer.pool:
                pool = [tensors.under(f"pool.{number}.", checkpoint.tensors) for number in range(settings.pool)]
                trainer.set_pool([_layers(arrays) for arrays in pool])
        except (KeyError, RuntimeError, ValueError):
            raise ValueError("its tensors don't fit its settings") from None
    return trainer


def _layers(arrays: dict[str, Array]) -> list[Layer]:
    return [Layer(arrays[f"{depth}.weight"], arrays[f"{depth}.bias"]) for depth in range(len(arrays) // 2)]
