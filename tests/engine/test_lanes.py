import numba
import numpy as np
import pytest

from card_envs.engine._numba import OPTIONS
from card_envs.engine.lanes import flags, gather, gather_flags, splat, store_first


def write(row, amounts, places):
    store_first(row, 1, flags(1 << 51 | 0b101), 52)
    store_first(row, 54, gather(amounts, 3, places, -1) * splat(0.5), 4)
    store_first(row, 58, gather_flags(0b110, places), 4)


@pytest.mark.parametrize("run", [write, numba.njit(**OPTIONS)(write)], ids=["Python", "compiled"])
@pytest.mark.parametrize("order", ["C", "F"], ids=["side by side", "apart, as on a GPU"])
@pytest.mark.parametrize("item", [np.int8, np.int16, np.int32])
def test_a_short_run_is_written_to_its_places_and_no_others(run, order, item):
    rows = np.full((2, 63), 9, np.float32, order)
    run(rows[0], np.array([10, -20, 30], item), np.array([2, 0, 3, 1, 3, 3, 3, 3], np.uint8))
    assert rows[0].tolist() == [9, 1, 0, 1, *[0] * 48, 1, 9, 15, 5, -0.5, -10, 1, 0, 0, 1, 9]
    assert (rows[1] == 9).all()
