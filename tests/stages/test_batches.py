"""Reading the warehouse in batches."""

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from tripmill.settings.run import RunSettings
from tripmill.tasks.batches import _in_order_of_time

STRETCHES = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3000), st.integers(0, 400)), max_size=5)


@given(STRETCHES)
def test_fixes_come_out_sorted_however_their_stretches_were_stored(stretches):
    rows = [(subject, first + step) for subject, first, length in stretches for step in range(length)]
    subjects = pa.array([subject for subject, _ in rows], pa.int32())
    times = pa.array([time for _, time in rows], pa.timestamp("us", "UTC"))
    ordered = _in_order_of_time(pa.table({"subject_number": subjects, "time": times}))
    found = zip(ordered["subject_number"].to_pylist(), ordered["time"].cast(pa.int64()).to_pylist(), strict=True)
    assert list(found) == sorted(rows)


def test_the_memory_that_is_allowed_sizes_the_batches_and_duckdb():
    small, large = RunSettings(memory_gb=1.5), RunSettings(memory_gb=8)
    assert small.fixes_per_batch < large.fixes_per_batch and small.duckdb_gb < large.duckdb_gb < large.memory_gb
    assert RunSettings(memory_gb=8, batch_fixes=10).fixes_per_batch == 10
