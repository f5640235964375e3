"""The CUDA back end: torch owns the memory, and a kernel with a thread for each game calls the CPU's rules on it.

Only `on_host` waits for the GPU. Under NUMBA_ENABLE_CUDASIM=1 the memory is the CPU's, and the rules run as Python.
"""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numba
import numpy as np
import torch
from numba import cuda
from torch import Tensor

from card_envs.engine._backend import Backend
from card_envs.engine._network import LAYER, WORK_ROWS, Networks, join
from card_envs.engine._orders import as_array, check_one_each
from card_envs.engine._uncompiled import widened
from card_envs.engine.driver import DEAL, PASSIVE, REPORT, journal_dtype
from card_envs.engine.inputs import Restriction, check_shapes
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset

SIMULATED = bool(cuda.config.ENABLE_CUDASIM)
WARP = 32  # threads that run in step; a block with part of one wastes the rest
BLOCK = 128  # the most threads in a block, and the fewest blocks: a small batch is spread over the processors
NO_NETWORKS = Networks(np.zeros(1, LAYER), np.zeros(1, np.float32), 1)


class Records:
    """A tensor of bytes whose fields can be had by name, as those of a NumPy array of records."""

    def __init__(self, memory: Tensor, dtype: np.dtype[Any]) -> None:
        self.memory, self.dtype = memory, dtype

    @classmethod
    def of(cls, records: Array, device: torch.device) -> "Records":
        return cls(torch.tensor(records.view(np.uint8).reshape(len(records), -1), device=device), records.dtype)

    def __getitem__(self, name: str) -> Any:
        memory, dtype = self._field(name)
        if dtype.names:
            return Records(memory, dtype)
        return memory.view(getattr(torch, dtype.base.name)).view(len(memory), *dtype.shape)

    def __setitem__(self, name: str, value: Any) -> None:
        self.write(name, value, slice(None))

    def write(self, name: str, value: Any, rows: slice | Tensor) -> None:
        """Set a field from the host, in a slice of the rows or in those that a tensor marks."""
        memory, dtype = self._field(name)
        values = np.empty(len(value) if np.ndim(value) > dtype.ndim else 1, dtype)
        values[...] = value
        new = (_uploaded if len(values) > 1 else _uploaded_once)(values.tobytes(), memory.device).view(len(values), -1)
        if isinstance(rows, slice):
            memory[rows] = new
        else:  # indexing by a mask would wait for its count
            memory.copy_(torch.where(rows[:, None], new, memory))

    def _field(self, name: str) -> tuple[Tensor, np.dtype[Any]]:
        dtype, start = self.dtype.fields[name][:2]  # type: ignore[index]
        return self.memory[:, start : start + dtype.itemsize], dtype


def _uploaded(content: bytes, device: torch.device) -> Tensor:
    return torch.from_numpy(np.frombuffer(content, np.uint8).copy()).to(device, non_blocking=True)


_uploaded_once = functools.lru_cache(256)(_uploaded)  # every step may write the same setup, or clear the rewards


class CudaBackend(Backend):
    xp, is_gpu = torch, True

    def __init__(self, ruleset: Ruleset, size: int, number: int | None) -> None:
        super().__init__(ruleset, size)
        self.device = torch.device("cpu") if SIMULATED else _find_gpu(number)
        self.slots = Records.of(ruleset.new_slots(size), self.device)
        self.reports = Records.of(np.zeros(size, REPORT), self.device)
        self._tables = Records.of(ruleset.tables, self.device)

    def given(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def copied(self, array: Tensor) -> Tensor:
        return array.clone(memory_format=torch.contiguous_format)

    def on_host(self, array: Tensor) -> Array:
        return array.numpy(force=True)

    def slot(self, row: int) -> bytes:
        return self.on_host(self.slots.memory[row]).tobytes()

    def write(self, fields: Mapping[str, Any], rows: Any = slice(None)) -> None:
        for name, value in fields.items():
            self.slots["game"].write(name, value, rows)

    def orders_from(self, actions: Any, to_deal: Tensor | None) -> Tensor:
        """To refuse an action out of range, we would have to wait for it. It becomes the passive move."""
        given = as_array("actions", actions, self.given)
        is_whole = not (given.is_floating_point() or given.is_complex() or given.dtype == torch.bool)
        check_one_each("actions", given, is_whole, self.size)
        orders = given.long()
        orders = torch.where((orders >= 0) & (orders < self.ruleset.action_count), orders, PASSIVE)
        return orders if to_deal is None else orders.masked_fill_(to_deal, DEAL)

    def new_outputs(self) -> tuple[Tensor, Tensor]:
        """Stored feature by feature, so that neighbouring threads write to neighbouring addresses."""
        return (
            torch.empty((self.ruleset.layout.size, self.size), dtype=torch.float32, device=self.device).T,
            torch.empty((self.ruleset.action_count, self.size), dtype=torch.int8, device=self.device).T,
        )

    def look(self, seat: int) -> Tensor:
        observations = self.new_outputs()[0].zero_()
        self._launch(look_kernel(self.ruleset.kernels.rules.observe), observations, self.slots, self._tables, seat)
        return observations

    def restricted(self, name: str, observations: Tensor, masks: Tensor) -> Tensor:
        restriction = self.ruleset.restrictions[name]
        if not isinstance(restriction, Restriction):
            raise ValueError(f"the restriction {name!r} is a Python function, so it can't run on a GPU")
        check_shapes(observations, masks, restriction.inputs, restriction.actions)
        narrowed = masks.to(torch.int8, copy=True)
        self._launch(narrow_kernel(restriction.narrow), observations.float(), narrowed)
        return narrowed

    def _prepare(self) -> Callable[..., int]:
        rules = self.ruleset.policy_rules if self.networks else self.ruleset.kernels
        layers, weights, _ = networks = join(self.networks) if self.networks else NO_NETWORKS
        journals = Records.of(np.zeros(1, journal_dtype(self.ruleset.slot)), self.device)  # only its type is used
        own = self.slots, self.reports, journals, self._tables, Records.of(layers, self.device), self.given(weights)
        with self._on_its_gpu():
            kernel, wrapped = step_kernel(rules.step_one, networks.row_widths()), [_for_numba(each) for each in own]

        def run(orders: Tensor, observations: Tensor, masks: Tensor) -> int:
            self._launch(kernel, orders.contiguous(), observations, masks, *wrapped)
            return 0  # all who are seated play inside the kernel, and nothing makes it pause

        return run

    def _on_its_gpu(self) -> Any:
        return torch.cuda.device(-1 if SIMULATED else self.device)

    def _launch(self, kernel: Any, first: Any, *others: Any) -> None:
        """A thread for each row of the first argument."""
        with self._on_its_gpu():
            arguments = [_for_numba(each) for each in (first, *others)]
            blocks, threads = grid_for(len(arguments[0]))
            stream = 0 if SIMULATED else cuda.external_stream(torch.cuda.current_stream().cuda_stream)
            launch = kernel[blocks, threads, stream]
            launch(*(map(widened, arguments) if SIMULATED else arguments))


def grid_for(rows: int) -> tuple[int, int]:
    """The blocks, and the threads in each. The simulator pays for every idle thread, so it gets no spare blocks."""
    threads = min(WARP * math.ceil(max(rows, 1) / (BLOCK * WARP)), BLOCK)
    return max(math.ceil(rows / threads), 1 if SIMULATED else BLOCK), threads


@functools.cache
def step_kernel(step_one: Callable[..., Any], widths: int | tuple[int, ...]) -> Any:
    """The driver reserves the rows of working memory, of these `widths`, for every thread that the GPU can hold."""
    even, odd, inputs, legal, chances = np.broadcast_to(widths, WORK_ROWS).tolist()

    @cuda.jit
    def step(
        orders: Array,
        observations: Array,
        masks: Array,
        slots: Array,
        reports: Array,
        journals: Array,
        tables: Array,
        layers: Array,
        weights: Array,
    ) -> None:
        row = cuda.grid(1)
        if row < len(orders):
            work = (
                cuda.local.array(even, numba.float32),
                cuda.local.array(odd, numba.float32),
                cuda.local.array(inputs, numba.float32),
                cuda.local.array(legal, numba.float32),
                cuda.local.array(chances, numba.float32),
            )
            networks = layers, weights, work
            step_one(row, orders[row], slots, journals[:0], reports, tables[0], observations, masks, networks)

    return step


@functools.cache
def look_kernel(observe: Callable[..., None]) -> Any:
    @cuda.jit
    def look(observations: Array, slots: Array, tables: Array, seat: int) -> None:
        row = cuda.grid(1)
        if row < len(observations):
            observe(slots[row].game, tables[0], seat, observations[row])

    return look


@functools.cache
def narrow_kernel(narrow: Callable[..., None]) -> Any:
    @cuda.jit
    def narrow_rows(observations: Array, masks: Array) -> None:
        row = cuda.grid(1)
        if row < len(observations):
            narrow(observations[row], masks[row])

    return narrow_rows


def _for_numba(argument: Any) -> Any:
    """The same memory, as a kernel takes it."""
    if isinstance(argument, Records):
        return _for_numba(argument.memory.view(-1)).view(argument.dtype)
    if isinstance(argument, Tensor):
        return argument.numpy() if SIMULATED else cuda.as_cuda_array(argument.detach(), sync=False)
    return argument


def _find_gpu(number: int | None) -> torch.device:
    if torch.version.cuda is None:
        raise ValueError(f"device='cuda' needs an NVIDIA GPU and a CUDA build of torch; {torch.__version__} is not one")
    if not torch.cuda.is_available():
        raise ValueError("device='cuda' needs an NVIDIA GPU and its driver, and torch finds none")
    if (number or 0) >= torch.cuda.device_count():
        raise ValueError(f"there is no cuda:{number}; torch finds {torch.cuda.device_count()} GPUs, numbered from 0")
    return torch.device("cuda", torch.cuda.current_device() if number is None else number)
