"""`device=`. Without a GPU, its kernels are compiled and linked, and its back end runs in the simulator."""

from importlib.util import find_spec
from types import SimpleNamespace

import gymnasium as gym
import numba
import numpy as np
import pytest
import torch

import card_envs
from card_envs import games
from card_envs.engine._network import LAYER, join, whole_runs
from card_envs.engine.driver import REPORT, journal_dtype
from tests.constants import DRAW, IDS, POKER
from tests.engine import devices
from tests.engine.devices import BATCHES
from tests.policies import random_policy
from tests.programs import run

HOPPER = (9, 0)

needs_the_extra = pytest.mark.skipif(not find_spec("numba_cuda"), reason="needs the cuda extra")
each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])


@each_device
@pytest.mark.parametrize(("env_id", "options"), BATCHES)
def test_a_batch_of_tensors_plays_as_numpy_does(device, env_id, options):
    devices.check_batch(device, 200, 20, env_id, options)


@each_device
@pytest.mark.parametrize("env_id", IDS)
def test_all_seats_with_tensors_play_as_numpy_does(device, env_id):
    devices.check_all_seats(device, 300, 30, env_id)


@each_device
def test_a_table_of_tensors_serves_training(device):
    devices.check_what_training_uses(device)


@pytest.mark.gpu
def test_bad_input_on_a_gpu():
    devices.check_bad_input_on_a_gpu()


@pytest.mark.gpu
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_step_never_waits_for_the_gpu(mode):
    envs = gym.make_vec(DRAW, 64, device="cuda", opponents="trained", autoreset_mode=mode, setup={"button": 0})
    all_seats = card_envs.AllSeats(DRAW, 64, device="cuda")
    actions = envs.reset(seed=0)[1]["action_mask"].argmax(dim=1)
    all_seats.reset(seed=0)
    torch.cuda.set_sync_debug_mode("error")
    try:
        envs.step(actions), all_seats.step(actions)
    finally:
        torch.cuda.set_sync_debug_mode("default")


@needs_the_extra
@pytest.mark.slow
def test_the_simulator_plays_as_the_cpu_does():
    assert run("-m", "tests.engine.devices", NUMBA_ENABLE_CUDASIM=1) == "the same"


def link(kernel, *arguments):
    """As a run does, with link-time optimisation. Only the linker checks the calls, and the constant memory."""
    from cuda.bindings import nvjitlink
    from numba import cuda

    code, _ = cuda.compile(kernel.py_func, arguments, device=False, abi="numba", cc=HOPPER, output="ltoir")
    linker = nvjitlink.create(2, ["-arch=sm_90", "-lto"])
    nvjitlink.add_data(linker, nvjitlink.InputType.LTOIR, code, len(code), "kernel")
    nvjitlink.complete(linker)
    assert nvjitlink.get_linked_cubin_size(linker) > 0
    nvjitlink.destroy(linker)


@needs_the_extra
@pytest.mark.slow
@pytest.mark.parametrize("game", ["poker", "set", "27", "kuhn", "leduc"])  # the two poker games share their kernels
def test_each_game_compiles_for_a_gpu(game, monkeypatch):
    from card_envs.engine import _cuda

    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: SimpleNamespace(compute_capability=HOPPER))
    ruleset = games.load(game)
    dtypes = np.int64, ruleset.slot, REPORT, journal_dtype(ruleset.slot), ruleset.tables.dtype, LAYER, np.float32
    orders, slots, reports, journals, tables, *networks = (numba.from_dtype(np.dtype(each))[::1] for each in dtypes)
    outputs = numba.float32[::1, :], numba.int8[::1, :]
    rules = ruleset.policy_rules if ruleset.players > 1 else ruleset.kernels
    link(
        _cuda.step_kernel(rules.step_one, (128, 64, 192, 39, 39)),
        orders,
        *outputs,
        slots,
        reports,
        journals,
        tables,
        *networks,
    )
    link(_cuda.look_kernel(ruleset.kernels.rules.observe), outputs[0], slots, tables, numba.int64)
    for restriction in ruleset.restrictions.values():
        link(_cuda.narrow_kernel(restriction.narrow), *outputs)


def test_a_gpus_threads_keep_only_the_memory_that_the_policies_use():
    ruleset = games.load(DRAW)
    wide, narrow = (
        card_envs.make_agent(random_policy(hidden=size), DRAW).network_at(ruleset) for size in (2048, [64, 128])
    )
    inputs = whole_runs(ruleset.layout.size)
    assert narrow.row_widths() == (64, 128, inputs, 39, 39)
    assert join([narrow, wide]).row_widths() == (2048, 128, inputs, 39, 39)


def test_a_block_is_whole_warps_and_every_game_has_a_thread():
    from card_envs.engine._cuda import grid_for

    for rows in (1, 4096, 4097, 4200, 10_000, 1_000_000):
        blocks, threads = grid_for(rows)
        assert threads in (32, 64, 96, 128) and rows <= blocks * threads and blocks >= 128


def test_a_field_that_every_step_sets_to_one_value_is_uploaded_once(monkeypatch):
    from card_envs.engine._cuda import Records

    states = Records.of(games.load(DRAW).new_slots(4), torch.device("cpu"))["game"]
    states["unpaid"] = 0
    states["unpaid"].fill_(5)
    monkeypatch.setattr(torch, "from_numpy", None)
    states["unpaid"] = 0
    assert not states["unpaid"].any()


def test_tensors_ignore_torchs_default_device():
    with torch.device("meta"):
        all_seats, batch = card_envs.AllSeats(DRAW, 2, device="cpu"), gym.make_vec(DRAW, 2, device="cpu")
        all_seats.reset(seed=0), batch.reset(seed=0)
        results = *all_seats.step(np.full(2, 33)), *batch.step(np.full(2, 33))[:4]
    assert {tensor.device.type for tensor in results} == {"cpu"}


@pytest.mark.parametrize("device", ["gpu", "cuda:x", "mps", 0])
def test_an_unknown_device_is_refused(device):
    with pytest.raises(ValueError, match="device must be"):
        gym.make_vec(POKER, 2, device=device)


@needs_the_extra
@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_one_line_names_the_missing_gpu():
    with pytest.raises(ValueError, match="needs an NVIDIA GPU"):
        gym.make_vec(POKER, 2, device="cuda")
