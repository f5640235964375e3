"""A checkpoint: one safetensors file with a JSON header, so that it is replaced in one step and can't run code."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
import torch

from card_envs import checks
from card_envs._util.files import write_atomically
from card_envs.engine.driver import Array
from card_envs.policy import Layer, read_tensor_file
from train.curve import Point
from train.settings import MAX_STEPS, Settings
from train.trainer import Trainer

FORMAT = 1
HEADER_KEY = "card_envs.checkpoint"


class Checkpoint(NamedTuple):
    path: Path
    settings: Settings
    steps: int
    curve: list[Point]
    tensors: dict[str, Array]


def save(path: Path, trainer: Trainer, curve: list[Point]) -> None:
    policy = trainer.model.policy
    tensors = {f"model.{name}": tensor.numpy() for name, tensor in policy.state_dict().items()}
    for name, weights in policy.named_parameters():
        for part, tensor in policy.optimizer.state.get(weights, {}).items():
            tensors[f"optimizer.{name}.{part}"] = tensor.numpy()
    for number, layers in enumerate(trainer.pool()):
        for depth, layer in enumerate(layers):
            for part, array in layer._asdict().items():
                tensors[f"pool.{number}.{depth}.{part}"] = array
    header = {"format": FORMAT, "settings": asdict(trainer.settings), "steps": trainer.steps, "curve": curve}
    tensors = {name: np.array(tensor, order="C") for name, tensor in tensors.items()}
    write_atomically(path, safetensors.numpy.save(tensors, {HEADER_KEY: json.dumps(header)}))


def load(path: Path) -> Checkpoint:
    try:
        header, tensors = read_tensor_file(path, HEADER_KEY, FORMAT)
        for name, tensor in tensors.items():
            if tensor.dtype != np.float32 or not np.isfinite(tensor).all():
                raise ValueError(f"{checks.brief(name)} holds NaN, or numbers that aren't 32-bit floats")
        steps = checks.whole("its steps", header["steps"], 1, 2 * MAX_STEPS)
        curve = [Point(int(steps), *map(float, figures)) for steps, *figures in header["curve"]]
        return Checkpoint(path, Settings(**header["settings"]).checked(), steps, curve, tensors)
    except (KeyError, TypeError, OverflowError):
        raise ValueError(f"can't resume from {str(path)!r}: its header is damaged") from None
    except ValueError as error:
        raise ValueError(f"can't resume from {str(path)!r}: {error}") from None


def restore(checkpoint: Checkpoint, settings: Settings) -> Trainer:
    trainer = Trainer(settings, checkpoint.steps)
    policy = trainer.model.policy

    def under(prefix: str) -> dict[str, Any]:
        return {
            name.removeprefix(prefix): array for name, array in checkpoint.tensors.items() if name.startswith(prefix)
        }

    try:
        policy.load_state_dict({name: torch.tensor(array) for name, array in under("model.").items()})
        for name, weights in policy.named_parameters():
            if state := under(f"optimizer.{name}."):
                moments = {part: torch.tensor(state[part]).reshape(weights.shape) for part in ("exp_avg", "exp_avg_sq")}
                policy.optimizer.state[weights] = {"step": torch.tensor(state["step"]).reshape(()), **moments}
        pool = [under(f"pool.{number}.") for number in range(len(trainer.pool()))]
        trainer.set_pool(
            [
                [Layer(arrays[f"{depth}.weight"], arrays[f"{depth}.bias"]) for depth in range(len(arrays) // 2)]
                for arrays in pool
            ]
        )
    except (KeyError, RuntimeError, ValueError):
        raise ValueError(f"can't resume from {str(checkpoint.path)!r}: its tensors don't fit its settings") from None
    return trainer
