"""The CPU back end, for a caller who works in torch."""

from typing import Any

import numpy as np
import torch

from card_envs.engine._cpu import CpuBackend
from card_envs.engine.jit import Array


class TorchCpuBackend(CpuBackend):
    xp, device = torch, torch.device("cpu")

    def given(self, array: Any) -> Array:
        return array.numpy(force=True) if isinstance(array, torch.Tensor) else np.asarray(array)

    def returned(self, array: Array) -> torch.Tensor:
        return torch.from_numpy(array)

    def copied(self, array: Array) -> torch.Tensor:
        return torch.from_numpy(array.copy())
