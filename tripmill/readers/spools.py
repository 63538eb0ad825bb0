"""Tables that wait to be read again: the first few in memory, and the others in a temporary file."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import pyarrow as pa

from tripmill.readers.records import table_of

MEMORY_BYTES = 128_000_000  # about two million fixes


class TableSpool:
    """Tables that have a `line`, to be read any number of times. With no `scratch` folder, all stay in memory."""

    def __init__(self, scratch: Path | None) -> None:
        self._scratch = scratch
        self._in_memory: list[pa.Table] = []
        self._bytes_in_memory = 0
        self._file: IO[bytes] | None = None
        self._stored: list[tuple[int, int, pa.Schema]] = []

    def add(self, table: pa.Table) -> None:
        """Put a table after the others."""
        if self._scratch is None or self._bytes_in_memory < MEMORY_BYTES:
            self._in_memory.append(table)
            self._bytes_in_memory += table.get_total_buffer_size()
            return
        if self._file is None:
            self._file = tempfile.TemporaryFile(dir=self._scratch)  # noqa: SIM115 (`close` closes it)
        filled = table.select([name for name in table.column_names if table[name].null_count < len(table)])
        offset = self._file.tell()
        with pa.ipc.new_stream(self._file, filled.schema) as writer:
            writer.write_table(filled)
        self._stored.append((offset, self._file.tell() - offset, table.schema))

    def __iter__(self) -> Iterator[pa.Table]:
        """The tables in order. None may be added once this has been called."""
        yield from self._in_memory
        for offset, size, schema in self._stored:
            assert self._file
            stored = pa.allocate_buffer(size)
            self._file.seek(offset)
            self._file.readinto(stored)  # type: ignore[attr-defined]
            filled = pa.ipc.open_stream(stored).read_all()
            yield table_of(dict(zip(filled.column_names, filled.columns, strict=True)), schema)

    def close(self) -> None:
        """Delete the temporary file."""
        if self._file:
            self._file.close()
