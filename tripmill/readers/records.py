"""The tables of records that the readers give, and the helpers that build them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tripmill.kernels import Flags, Ints
from tripmill.readers.cells import column_of
from tripmill.readers.problems import PROBLEM_TYPE, with_later_problems
from tripmill.readers.sources import Role
from tripmill.readers.times import NO_TIME

_TEXT = pa.dictionary(pa.int32(), pa.string())
_INSTANT = pa.timestamp("us", "UTC")

FIXES = pa.schema(
    {
        "line": pa.int64(),
        "subject": _TEXT,
        "time": _INSTANT,
        "lat": pa.float64(),
        "lon": pa.float64(),
        "trip": _TEXT,
        "occupied": pa.bool_(),
        "accuracy_m": pa.float32(),
        "speed_mps": pa.float32(),
        "hdop": pa.float32(),
        "satellites": pa.int32(),
        "driver": _TEXT,
        "nav_status": _TEXT,
        "visit_started_at": _INSTANT,
        "ship_name": _TEXT,
        "ship_type": _TEXT,
        "imo": _TEXT,
        "length_m": pa.float32(),
        "draught_m": pa.float32(),
        "problem": PROBLEM_TYPE,
    }
)
DIARY = pa.schema(
    {
        "line": pa.int64(),
        "subject": _TEXT,
        "started_at": _INSTANT,
        "finished_at": _INSTANT,
        "mode": pa.string(),
        "reported_mode": _TEXT,
        "purpose": _TEXT,
        "kind": pa.string(),
        "lat": pa.float64(),
        "lon": pa.float64(),
        "problem": PROBLEM_TYPE,
    }
)
SCHEMAS: dict[Role, pa.Schema] = {"gps": FIXES, "diary": DIARY}


class ParsedRecords(NamedTuple):
    """What a table of cells gives: a record for each row."""

    table: pa.Table
    parse_problem: pa.DictionaryArray
    """The `problem` of the rows that did not parse. A row that parsed into impossible values has none here."""
    near_fold: Flags
    """Which times are still local, because it takes their whole file to bring them to UTC. `zones` explains."""
    depends_on: dict[str, Flags]
    """For `timezone`, `date_order` and `crs`, the rows whose values depend on it."""


def float_column(numbers: np.ndarray, is_null: Flags) -> pa.Array:
    """Numbers as an Arrow column."""
    return pa.array(numbers, pa.float64(), mask=is_null if is_null.any() else None)


def time_column(micros: Ints) -> pa.Array:
    """Microseconds since 1970 as an Arrow column, with null for `NO_TIME`."""
    is_null = micros == NO_TIME
    return pa.array(micros, _INSTANT, mask=is_null if is_null.any() else None)


def micros_of(fixes: pa.Table) -> Ints:
    """The times of some fixes as microseconds since 1970, with `NO_TIME` for null."""
    micros: Ints = column_of(fixes, "time").cast(pa.int64()).fill_null(NO_TIME).to_numpy()
    return micros


def table_of(columns: dict[str, pa.Array], schema: pa.Schema) -> pa.Table:
    """A table with all the columns of a schema. Those that are not given are null."""
    rows = len(columns["line"])
    filled = [columns[field.name] if field.name in columns else _nulls(rows, field.type) for field in schema]
    return pa.Table.from_arrays(filled, schema=schema)


def _nulls(rows: int, kind: pa.DataType) -> pa.Array:
    """Most columns are empty, and Arrow would fill each with zeros. So they are slices of a few shared ones."""
    return _shared_nulls(1 << rows.bit_length(), kind)[:rows]


_shared_nulls = lru_cache(maxsize=32)(pa.nulls)


def without_empty_columns(table: pa.Table) -> dict[str, pa.ChunkedArray]:
    """The columns that `table_of` needs to make the table again."""
    needed = ("line", "problem")
    return {name: table[name] for name in table.column_names if name in needed or table[name].null_count < len(table)}


def with_times(fixes: pa.Table, micros: Ints, problems: dict[str, Flags]) -> pa.Table:
    """The fixes with other times, and with further problems for those that had none."""
    problem = with_later_problems(column_of(fixes, "problem"), problems)
    fixes = fixes.set_column(fixes.schema.get_field_index("time"), "time", time_column(micros))
    return fixes.set_column(fixes.schema.get_field_index("problem"), "problem", problem)
