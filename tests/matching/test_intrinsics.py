"""The instructions that are written with Numba's code generator, which may change from one release to the next."""

import numba
import numpy as np

from tripmill.kernels import in_threads
from tripmill.matching.intrinsics import fetch_and_add, load_acquire, prefetch, store_release


def test_threads_that_add_at_once_each_get_their_own_numbers():
    @numba.njit(nogil=True)
    def take_numbers(counters, taken):
        for i in range(len(taken)):
            taken[i] = fetch_and_add(counters, 1, 1)

    counters = np.zeros(3, np.int64)
    taken = np.empty((4, 200_000), np.int64)
    in_threads(lambda row: take_numbers(counters, row), taken, threads=4)
    assert counters.tolist() == [0, taken.size, 0]
    assert np.array_equal(np.sort(taken, axis=None), np.arange(taken.size))


def test_a_stored_item_is_loaded_and_a_prefetch_changes_nothing():
    @numba.njit
    def store_and_load(items, value):
        store_release(items, 2, value)
        prefetch(items, 1)
        return load_acquire(items, 2)

    items = np.arange(4)
    assert store_and_load(items, 2**62 + 1) == 2**62 + 1
    assert items.tolist() == [0, 1, 2**62 + 1, 3]
    code = store_and_load.inspect_llvm(store_and_load.signatures[0])
    assert "llvm.prefetch" in code
    assert "load atomic" in code
