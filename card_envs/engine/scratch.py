"""Working memory for compiled code. It lies on the stack, so it costs nothing and no two threads share it."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

SCRATCH_SIZE = 128


@intrinsic
def scratch_numbers(typing_context: Any) -> Any:
    """An array of SCRATCH_SIZE int64 with any content. A rule may pass it on, but never return it."""
    array_type = types.Array(types.int64, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        memory = cgutils.alloca_once(builder, context.get_data_type(types.int64), size=SCRATCH_SIZE)
        array = context.make_array(array_type)(context, builder)
        size, stride = (context.get_constant(types.intp, number) for number in (SCRATCH_SIZE, 8))
        context.populate_array(array, data=memory, shape=[size], strides=[stride], itemsize=stride, meminfo=None)
        return array._getvalue()

    return array_type(), generate
