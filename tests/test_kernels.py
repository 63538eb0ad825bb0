"""The private options of Numba that `lean` and `inner` rely on, and the way round a cache that cannot be written."""

import numba
import numpy as np
import pytest

from tripmill.kernels import inner, kernel, lean


def sum_of_ends(values):
    return values[0] + values[-1]


@pytest.fixture
def compiled_code(tmp_path, monkeypatch):
    """The LLVM code that a decorator makes of `sum_of_ends`. Numba cannot show code that it loads from its cache."""

    def compile_with(decorator):
        monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / decorator.__name__))
        function = decorator(sum_of_ends)
        assert function(np.arange(1.0, 5.0)) == 5
        return function.inspect_llvm(function.signatures[0])

    return compile_with


def test_a_lean_kernel_counts_no_references_though_a_plain_one_does(compiled_code):
    assert "NRT_" in compiled_code(kernel)
    assert "NRT_" not in compiled_code(lean)


def test_a_lean_kernel_has_no_entry_point_for_c_though_a_plain_one_does(compiled_code):
    assert "@cfunc." in compiled_code(kernel)
    assert "@cfunc." not in compiled_code(lean)


@pytest.mark.parametrize("decorator", [lean, inner])
def test_without_reference_counts_no_array_can_be_created(decorator):
    """This holds even inside a plain kernel, which shows that the option reaches `inner` functions too."""

    @decorator
    def doubled(values):
        return values * 2

    @numba.njit
    def caller(values):
        return doubled(values).sum()

    with pytest.raises(Exception, match=r"NRT required but not enabled|Only accept returning of array passed"):
        caller(np.ones(3))


def test_a_kernel_that_cannot_be_cached_still_runs():
    namespace = {}
    exec("def next_number(n): return n + 1", namespace)  # a function with no file has no place for a cache
    assert kernel(namespace["next_number"])(1) == 2
