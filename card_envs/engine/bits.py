"""Sets of cards or seats, held as the bits of one integer."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from card_envs.engine.jit import rule


def count(bits: int) -> int:
    """How many members the set has."""
    return int(bits).bit_count()


def lowest(bits: int) -> int:
    """The smallest member of a set that isn't empty."""
    return (int(bits) & -int(bits)).bit_length() - 1


def members(bits: int) -> list[int]:
    """The members in ascending order. For Python only."""
    bits = int(bits)
    return [member for member in range(bits.bit_length()) if bits >> member & 1]


@rule
def has(bits: int, member: int) -> bool:
    return (bits >> member) & 1 != 0


def _compile_as(function: Callable[[int], int], instruction: Callable[[Any, Any], Any]) -> None:
    @intrinsic
    def single_instruction(typing_context: Any, bits: Any) -> Any:
        return types.int64(types.int64), lambda context, builder, signature, values: instruction(builder, values[0])

    overload(function, jit_options={"forceinline": True})(lambda bits: lambda bits: single_instruction(bits))


def _count_trailing_zeros(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, ir.Constant(ir.IntType(1), False))


_compile_as(count, lambda builder, bits: builder.ctpop(bits))
_compile_as(lowest, _count_trailing_zeros)
