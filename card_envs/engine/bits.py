"""Sets of cards or seats, held as the bits of one integer."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import boolean, int64

from card_envs.engine._numba import compiled_as, has_quick_pdep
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


@compiled_as(boolean(), lambda builder: ir.IntType(1)(has_quick_pdep(builder)))
def can_deposit() -> bool:
    return False


def _deposit(builder: Any, places: Any, bits: Any) -> Any:
    if not has_quick_pdep(builder):
        return bits.type(ir.Undefined)
    kind = ir.FunctionType(bits.type, [bits.type] * 2)
    return builder.call(builder.module.declare_intrinsic("llvm.x86.bmi.pdep.64", fnty=kind), [places, bits])


@compiled_as(int64(int64, int64), _deposit)
def deposit(places: int, bits: int) -> int:
    """The members at these places of the sorted set, in one instruction. Only where `can_deposit`."""
    return sum(1 << member for place, member in enumerate(members(bits)) if places >> place & 1)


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
    """The member that has `number` smaller ones. Without `deposit`, a binary search finds its byte."""
    if can_deposit():
        return lowest(deposit(1 << number, bits))
    start = 0
    for halving in range(3):
        further = start + (32 >> halving)
        start += (32 >> halving) * (count(bits & ((1 << further) - 1)) <= number)
    earlier = count(bits & ((1 << start) - 1))
    return start + int(_MEMBERS_OF_BYTES[bits >> start & 0xFF, (number - earlier) & 7])
