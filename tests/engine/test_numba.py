"""What engine/_numba.py needs of numba's insides. If one of these fails, mend that file or keep the version bound."""

import numba
import numpy as np
import pytest

from card_envs.engine import _cache as cache
from card_envs.engine._numba import OPTIONS
from card_envs.engine.bits import count, lowest
from card_envs.engine.jit import kernel, rule
from card_envs.engine.scratch import SCRATCH_SIZE, scratch_numbers


def test_a_dispatcher_asks_our_cache_and_runs_what_it_rebuilds(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    misses = []
    monkeypatch.setattr(cache, "on_miss", [lambda: misses.append(1)])

    def double(number):
        return 2 * number

    assert [kernel(double)(21), kernel(double)(21), len(misses)] == [42, 42, 1]


def test_the_option_nrt_turns_allocation_off():
    with pytest.raises(numba.NumbaError, match="NRT"):
        numba.njit(**OPTIONS)(lambda: [1].pop())()


def test_our_own_llvm_code_is_called_and_arrays_can_lie_on_the_stack():
    @numba.njit(**OPTIONS)
    def use(bits):
        numbers = scratch_numbers()
        numbers[0], numbers[-1] = count(bits), lowest(bits)
        return len(numbers), numbers[0], numbers[-1]

    assert use(np.int8(0b10110)) == (SCRATCH_SIZE, 3, 1)


def test_a_rule_can_print_although_it_gets_no_machine_code_of_its_own(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))

    @rule
    def tell(number):
        print(number + 1)

    def call(number):
        tell(number)

    for _ in ("compiled", "cached"):
        kernel(call)(41)
    assert capsys.readouterr().out == "42\n42\n"
