"""Chunks: the parts of bounded size in which every format hands over a file's records."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa

from tripmill.readers.columns import POSITION_COLUMNS
from tripmill.readers.layouts import Layout
from tripmill.readers.problems import PROBLEMS
from tripmill.readers.units import UNITS
from tripmill.readers.values import cast_or_none

ROWS_PER_CHUNK = 65_536
_NUMBER_COLUMNS = {*POSITION_COLUMNS, *UNITS, "hdop", "satellites", "later_min"}
_WORD_COLUMNS = {"subject", "trip", "occupied", "valid", "driver", "nav_status", "ship_type", "imo", "sender"}

Row = tuple[object, ...]
"""A record's number in its file, and then its values, in the order of a layout's columns.

A layout may have a column that is named after a problem. Its value says whether the record has that problem.
"""


class Chunk(NamedTuple):
    """Some consecutive records of one file."""

    layout: Layout
    body: bytes | pa.Table
    """Whole lines of delimited text in UTF-8, or a table of cells with a column `line`."""
    subject: str
    """The subject of the records, if they have no column for it."""
    first_line: int = 1
    """The number in the file of the first line of text."""
    line_count: int = 0

    @property
    def size(self) -> int:
        """The bytes of the body."""
        return len(self.body) if isinstance(self.body, bytes) else int(self.body.nbytes)

    @property
    def schema(self) -> pa.Schema | None:
        """The types of the cells, or None for text."""
        return None if isinstance(self.body, bytes) else self.body.schema

    def has(self, column: str) -> bool:
        """Whether a chunk of cells has a column."""
        return not isinstance(self.body, bytes) and column in self.body.column_names

    def with_cells(self, columns: Mapping[str, Any]) -> "Chunk":
        """A chunk of cells with further columns."""
        assert not isinstance(self.body, bytes)
        cells = dict(zip(self.body.column_names, self.body.columns, strict=True))
        return self._replace(body=pa.table(cells | dict(columns)))

    def head(self, rows: int) -> "Chunk":
        """A chunk of the first few records."""
        if not isinstance(self.body, bytes):
            return self._replace(body=self.body[:rows])
        *lines, _rest = self.body.split(b"\n", rows)
        return self._replace(body=b"".join(line + b"\n" for line in lines), line_count=len(lines))


def chunks_of_rows(layout: Layout, rows: Iterator[Row], subject: str) -> Iterator[Chunk]:
    """The chunks of a format that is parsed one record at a time."""
    while next_rows := list(islice(rows, ROWS_PER_CHUNK)):
        lines, *columns = zip(*next_rows, strict=True)
        cells = {name: as_cells(as_array(column), name) for name, column in zip(layout.columns, columns, strict=True)}
        yield Chunk(layout, pa.table({"line": pa.array(lines, pa.int64())} | cells), subject)


def as_array(values: Sequence[object]) -> pa.Array:
    """Values in their own type if they share a simple one, and otherwise as text."""
    if values and values[0] is None and values.count(None) == len(values):
        return pa.nulls(len(values))
    with suppress(pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        array = pa.array(values)
        if not pa.types.is_nested(array.type):
            return array
    return pa.array([None if value is None else str(value) for value in values], pa.string())


def as_cells(values: pa.Array, column: str) -> pa.Array:
    """A column as text, unless it already holds the numbers or times that are wanted of it."""
    if pa.types.is_null(values.type):
        values = values.cast(pa.string())
    if column in PROBLEMS:
        return values.cast(pa.bool_())
    if column == "geometry" and (pa.types.is_binary(values.type) or pa.types.is_large_binary(values.type)):
        return values
    holds_numbers = pa.types.is_floating(values.type) or pa.types.is_integer(values.type)
    if column in _NUMBER_COLUMNS and holds_numbers:
        return values.cast(pa.float64(), safe=False)
    if column == "time" and pa.types.is_timestamp(values.type):
        return values
    if column in _WORD_COLUMNS and not (pa.types.is_dictionary(values.type) or pa.types.is_nested(values.type)):
        encoded = values.dictionary_encode()  # these repeat, so only the distinct ones need converting
        return pa.DictionaryArray.from_arrays(encoded.indices, as_text(encoded.dictionary), safe=False)
    return as_text(values)


def as_text(values: pa.Array) -> pa.Array:
    """Whole numbers are written as integers, since pandas turns ids into floats when one is missing."""
    if pa.types.is_nested(values.type):
        return pa.array(
            [json.dumps(value, default=str) if value else None for value in values.to_pylist()], pa.string()
        )
    if pa.types.is_floating(values.type):
        integers = cast_or_none(values, pa.int64())
        if integers is not None:
            values = integers
    return values.cast(pa.string())
