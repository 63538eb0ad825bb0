"""Compiling the hot loops, and spreading them over threads."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")


def kernel(function: Function) -> Function:
    """Compile with Numba: cached on disk, free of the interpreter lock, and dividing as NumPy does."""
    return _compiled(function, inline="never")


def inline(function: Function) -> Function:
    """A kernel that is pasted into its callers, which saves counting references to its array arguments."""
    return _compiled(function, inline="always")


def lean(function: Function) -> Function:
    """A kernel that makes no arrays, and so counts no references: for hot loops over many arrays in many calls."""
    return _compiled(function, _nrt=False, forceinline=True)


def inner(function: Function) -> Function:
    """A lean kernel that is compiled only as a part of the kernels that call it, which takes half the time."""
    options = {"_nrt": False, "forceinline": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Function, register_jitable(**options)(function))


def _compiled(function: Function, **options: Any) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # with nowhere to write, each process compiles for itself
        compiled.enable_caching()
    return cast(Function, compiled)


def cores(threads: int | None = None) -> int:
    """The threads asked for, or else as many as this process may use."""
    return threads or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None) -> list[Result]:
    """`work` on each item, with the results in the order of the items."""
    if cores(threads) == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(cores(threads)) as pool:
        return list(pool.map(work, items))


def shares(bounds: Ints, threads: int | None = None) -> list[tuple[int, int]]:
    """Ranges `(first, past)` of the tracks between `bounds`, about equal in fixes, a few for each thread.

    There is always at least one range, so that a kernel's empty result keeps its types.
    """
    count = 1 if cores(threads) == 1 else 8 * cores(threads)
    inner = np.searchsorted(bounds, np.linspace(bounds[0], bounds[-1], count + 1)[1:-1])
    return list(pairwise(sorted({0, *inner.tolist(), len(bounds) - 1}))) or [(0, 0)]
