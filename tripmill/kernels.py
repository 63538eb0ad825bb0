"""Compiling the hot loops with Numba, and spreading them over threads.

| decorator | use it for |
|---|---|
| `kernel` | any function that is called from Python or from another kernel |
| `inline` | a small function with array arguments, called in a hot loop of a `kernel` |
| `lean` | a kernel that creates no arrays or lists |
| `inner` | a lean function that only other kernels need to have compiled |
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Records = NDArray[np.void]
"""A structured array."""
Record = Any
"""One row of a structured array. In a kernel its fields are attributes, and setting one writes to the array."""

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

as_int64 = cast(Callable[[Any], int], np.int64)
"""Widen an integer in a kernel. Numba compiles a function again for each other width and each constant passed to it."""

_UNDOCUMENTED_OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True}
"""The only private parts of Numba that tripmill uses. tests/test_kernels.py fails if Numba stops honouring them.

`_nrt=False` turns off reference counting. Numba otherwise counts a reference to each array of each argument at each
call, with an atomic instruction. `no_cfunc_wrapper` saves compiling an entry point for C, which nothing calls.
Neither changes a result.
"""
_SHARES_PER_THREAD = 8  # by judgement: enough that one slow share does not leave the other threads idle for long


def kernel(function: Function) -> Function:
    """Compile with Numba. The code is cached on disk, releases the interpreter lock, and divides as NumPy does."""
    return _compiled(function, inline="never")


def inline(function: Function) -> Function:
    """A kernel that is pasted into its callers, which saves counting references to its array arguments."""
    return _compiled(function, inline="always")


def lean(function: Function) -> Function:
    """A kernel that counts no references, and so cannot create an array or a list."""
    return _compiled(function, forceinline=True, **_UNDOCUMENTED_OPTIONS)


def inner(function: Function) -> Function:
    """A lean function that is compiled only as part of the kernels that call it, which halves its compile time.

    A call from Python runs it uncompiled.
    """
    decorate = register_jitable(forceinline=True, error_model="numpy", **_UNDOCUMENTED_OPTIONS)
    return cast(Function, decorate(function))


def _compiled(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # there is no folder to write the cache to, so each process compiles for itself
        return cast(Function, numba.njit(**options)(function))


def cores(threads: int | None = None) -> int:
    """The number of threads that was asked for, or else the number of cores that this process may use."""
    if threads:
        return threads
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None) -> list[Result]:
    """Call `work` on each item. The results are in the order of the items."""
    if cores(threads) == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(cores(threads)) as pool:
        return list(pool.map(work, items))


def shares(bounds: Ints, threads: int | None = None) -> list[tuple[int, int]]:
    """Divide the tracks between `bounds` into ranges `(first, past)` of about equally many fixes, for threads to take.

    There is always at least one range, so that a kernel's empty result keeps its types.
    """
    track_count = len(bounds) - 1
    if track_count == 0:
        return [(0, 0)]
    share_count = 1 if cores(threads) == 1 else _SHARES_PER_THREAD * cores(threads)
    even_cuts = np.linspace(bounds[0], bounds[-1], share_count + 1)[1:-1]
    first_tracks = np.searchsorted(bounds, even_cuts).tolist()
    return list(pairwise(sorted({0, *first_tracks, track_count})))
