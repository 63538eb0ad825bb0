"""Chunks: the parts of bounded size in which every format hands over a file's records."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import pyarrow as pa

from tripmill.readers.layouts import Layout
from tripmill.readers.problems import PROBLEMS

ROWS_PER_CHUNK = 65_536

Row = tuple[object, ...]
"""A record's number in its file, and then its values as text, in the order of a layout's columns.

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

    def head(self, rows: int) -> "Chunk":
        """A chunk of the first few records."""
        if not isinstance(self.body, bytes):
            return self._replace(body=self.body[:rows])
        *lines, _rest = self.body.split(b"\n", rows)
        return self._replace(body=b"".join(line + b"\n" for line in lines), line_count=len(lines))


def chunks_of_rows(layout: Layout, rows: Iterator[Row], subject: str) -> Iterator[Chunk]:
    """The chunks of a format that is parsed one record at a time."""
    types = {column: pa.bool_() if column in PROBLEMS else pa.string() for column in layout.columns}
    schema = pa.schema({"line": pa.int64()} | types)
    while next_rows := list(islice(rows, ROWS_PER_CHUNK)):
        columns = list(zip(*next_rows, strict=True))
        yield Chunk(layout, pa.table(columns, schema=schema), subject)
