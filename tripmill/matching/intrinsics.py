"""Instructions that Numba lacks: atomic ones, which let threads share an array without a lock, and prefetch."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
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


def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_cell(context, builder, signature, arguments), ir.IntType(8).as_pointer())
        for_reading_soon = [ir.IntType(32)(flag) for flag in (0, 3, 1)]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in (address, *for_reading_soon)])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", fnty=kind), [address, *for_reading_soon])
        return context.get_dummy_value()

    return types.none(array, types.int64), emit


fetch_and_add = intrinsic(_fetch_and_add)
"""`(array, index, amount)`: add to a cell, and give what it held before."""
publish = intrinsic(_publish)
"""`(array, index, value)`: set a cell, after everything that this thread has written so far."""
published = intrinsic(_published)
"""`(array, index)`: read a cell, and see everything that was written before it was published."""
prefetch = intrinsic(_prefetch)
"""`(array, index)`: start to bring a cell from memory, and go on without waiting."""
widened = cast(Callable[[Any], int], np.int64)
"""An integer as 64 bits. Numba compiles a kernel once more for each other width, and for each constant."""
