"""Sets of cards or seats, held as the bits of one integer."""

import numpy as np
from llvmlite import ir
from numba import int64

from card_envs.engine._numba import compiled_as
from card_envs.engine.jit import rule

__all__ = ["count", "has", "lowest", "members", "nth"]


@compiled_as(int64(int64), lambda builder, bits: builder.ctpop(bits))
def count(bits: int) -> int:
    """How many members the set has."""
    return int(bits).bit_count()


@compiled_as(int64(int64), lambda builder, bits: builder.cttz(bits, ir.IntType(1)(0)))
def lowest(bits: int) -> int:
    """The smallest member of a set that isn't empty."""
    return (int(bits) & -int(bits)).bit_length() - 1


def members(bits: int) -> list[int]:
    """The members in ascending order. For Python only."""
    bits = int(bits)
    return [member for member in range(bits.bit_length()) if bits >> member & 1]


_MEMBERS_OF_BYTES = np.array([(members(byte) + [0] * 8)[:8] for byte in range(256)], np.int8)


@rule
def has(bits: int, member: int) -> bool:
    return (bits >> member) & 1 != 0


@rule
def nth(bits: int, number: int) -> int:
    """The member that has `number` smaller ones. A binary search without branches finds its byte."""
    start = 0
    for halving in range(3):
        further = start + (32 >> halving)
        start += (32 >> halving) * (count(bits & ((1 << further) - 1)) <= number)
    earlier = count(bits & ((1 << start) - 1))
    return start + int(_MEMBERS_OF_BYTES[bits >> start & 0xFF, (number - earlier) & 7])
