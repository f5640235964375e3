"""A module and its optimiser as plain tensors, in a file that can't run code."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch

from card_envs._util.files import write_atomically
from card_envs._util.limits import MAX_POLICY_BYTES
from card_envs.engine.driver import Array


def of(module: torch.nn.Module, optimizer: torch.optim.Optimizer) -> dict[str, Array]:
    named = {f"model.{name}": tensor for name, tensor in module.state_dict().items()}
    for name, weights in module.named_parameters():
        named |= {f"optimizer.{name}.{part}": tensor for part, tensor in optimizer.state.get(weights, {}).items()}
    return {name: tensor.numpy(force=True) for name, tensor in named.items()}


def restore(module: torch.nn.Module, optimizer: torch.optim.Optimizer, tensors: dict[str, Array]) -> None:
    """Undo `of`, for Adam or AdamW, on the module's device."""
    try:
        module.load_state_dict({name: torch.tensor(array) for name, array in under("model.", tensors).items()})
        for name, weights in module.named_parameters():
            if state := under(f"optimizer.{name}.", tensors):
                shapes = {"step": (), "exp_avg": weights.shape, "exp_avg_sq": weights.shape}
                optimizer.state[weights] = {
                    part: torch.tensor(state[part], device=weights.device).reshape(shapes[part]) for part in shapes
                }
    except (KeyError, RuntimeError):
        raise ValueError("its tensors don't fit its settings") from None


def under(prefix: str, tensors: dict[str, Array]) -> dict[str, Array]:
    return {name.removeprefix(prefix): array for name, array in tensors.items() if name.startswith(prefix)}


def write(path: Path, key: str, header: dict[str, Any], tensors: dict[str, Array]) -> None:
    """Write what `read_tensor_file` reads, or leave the earlier file as it is."""
    tensors = {name: np.array(tensor, order="C") for name, tensor in tensors.items()}
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise ValueError(f"training has diverged to NaN or infinite weights, so {path} stays as it was")
    content = safetensors.numpy.save(tensors, {key: json.dumps(header)})
    check_size(path.name, len(content))
    write_atomically(path, content)


def check_size(name: str, size: int) -> None:
    if size > MAX_POLICY_BYTES:
        raise ValueError(f"{name} would take {size / 2**20:,.0f} MB, and the limit is {MAX_POLICY_BYTES // 2**20} MB")
