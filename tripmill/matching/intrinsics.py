"""Instructions that Numba lacks: atomic ones, which let threads share an array without a lock, and prefetch.

This is tripmill's only use of Numba's code generator and of llvmlite. tests/matching/test_intrinsics.py tries each
instruction. An intrinsic is given the types of its arguments, and returns its signature and a function that emits it.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

# The last three arguments of `llvm.prefetch`, from the LLVM language reference.
_FOR_READING = 0
_KEEP_IN_CACHE = 3
_DATA_CACHE = 1


def _item_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of `array[index]`, where those are the first two arguments. The index is not checked."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


def _fetch_and_add(typing_context: Any, array: Any, index: Any, amount: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _item_address(context, builder, signature, arguments)
        return builder.atomic_rmw("add", address, arguments[2], "monotonic")

    return types.int64(array, types.int64, types.int64), emit


def _store_release(typing_context: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _item_address(context, builder, signature, arguments)
        return builder.atomic_rmw("xchg", address, arguments[2], "release")

    return types.int64(array, types.int64, types.int64), emit


def _load_acquire(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _item_address(context, builder, signature, arguments)
        return builder.load_atomic(address, "acquire", align=8)

    return types.int64(array, types.int64), emit


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _item_address(context, builder, signature, arguments)
        byte_address = builder.bitcast(address, ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (_FOR_READING, _KEEP_IN_CACHE, _DATA_CACHE)]
        operands = [byte_address, *flags]
        function_type = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", fnty=function_type), operands)
        return context.get_dummy_value()

    return types.none(array, types.int64), emit


fetch_and_add = intrinsic(_fetch_and_add)
"""`(array, index, amount)`: add to a 64-bit item, and return what it held before."""
store_release = intrinsic(_store_release)
"""`(array, index, value)`: set a 64-bit item. A thread that loads it also sees all that this thread wrote before."""
load_acquire = intrinsic(_load_acquire)
"""`(array, index)`: read a 64-bit item that another thread may have stored."""
prefetch = intrinsic(_prefetch)
"""`(array, index)`: start to bring an item from memory into the cache, and go on without waiting."""
