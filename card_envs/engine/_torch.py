"""The back ends for a caller who works in torch."""

from typing import Any

import numpy as np
import torch

from card_envs import checks
from card_envs._util import extras
from card_envs.engine._backend import Backend
from card_envs.engine._cpu import CpuBackend
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset


class TorchCpuBackend(CpuBackend):
    xp, device = torch, torch.device("cpu")

    def given(self, array: Any) -> Array:
        return array.numpy(force=True) if isinstance(array, torch.Tensor) else np.asarray(array)

    def returned(self, array: Array) -> torch.Tensor:
        return torch.from_numpy(array)

    def copied(self, array: Array) -> torch.Tensor:
        return torch.from_numpy(array.copy())


def backend_on(device: Any, ruleset: Ruleset, size: int, threads: int) -> Backend:
    kind, colon, number = str(device).strip().lower().partition(":")
    if kind not in ("cpu", "cuda") or (colon and not (number.isascii() and number.isdigit())):
        raise ValueError(f"device must be 'cpu', 'cuda' or 'cuda:N', not {checks.brief(device)}")
    if kind == "cpu":
        return TorchCpuBackend(ruleset, size, threads)
    with extras.needs("cuda"):
        import numba_cuda  # noqa: F401  (without it, numba would offer an older target of its own)

        from card_envs.engine._cuda import CudaBackend
    return CudaBackend(ruleset, size, int(number) if colon else None)
