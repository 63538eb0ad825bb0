"""Reads and writes that let threads share an array of integers without a lock. Numba has none for the CPU."""

from typing import Any

from numba import types
from numba.extending import intrinsic


def _cell(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of `array[index]`, for the first two arguments."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


def _fetch_and_add(typing: Any, array: Any, index: Any, amount: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.atomic_rmw("add", _cell(context, builder, signature, arguments), arguments[2], "monotonic")

    return types.int64(array, types.int64, types.int64), emit


def _publish(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.atomic_rmw("xchg", _cell(context, builder, signature, arguments), arguments[2], "release")

    return types.int64(array, types.int64, types.int64), emit


def _published(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_cell(context, builder, signature, arguments), "acquire", 8)

    return types.int64(array, types.int64), emit


fetch_and_add = intrinsic(_fetch_and_add)
"""`(array, index, amount)`: add to a cell, and give what it held before."""
publish = intrinsic(_publish)
"""`(array, index, value)`: set a cell, after everything that this thread has written so far."""
published = intrinsic(_published)
"""`(array, index)`: read a cell, and see everything that was written before it was published."""
