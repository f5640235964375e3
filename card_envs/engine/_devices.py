"""From a `device` to its back end."""

from typing import Any

from card_envs import checks
from card_envs._util import extras
from card_envs.engine._backend import Backend
from card_envs.engine._cpu import CpuBackend
from card_envs.engine.ruleset import Ruleset


def backend_on(device: Any, ruleset: Ruleset, size: int, threads: int) -> Backend:
    if device is None:
        return CpuBackend(ruleset, size, threads)
    kind, colon, number = str(device).strip().lower().partition(":")
    if kind not in ("cpu", "cuda") or (colon and not (number.isascii() and number.isdigit())):
        raise ValueError(f"device must be 'cpu', 'cuda' or 'cuda:N', not {checks.brief(device)}")
    if kind == "cpu":
        with extras.needs("train"):
            from card_envs.engine._torch import TorchCpuBackend
        return TorchCpuBackend(ruleset, size, threads)
    with extras.needs("cuda"):
        import numba_cuda  # noqa: F401  (without it, numba would offer an older target of its own)

        from card_envs.engine._cuda import CudaBackend
    return CudaBackend(ruleset, size, int(number) if colon else None)
