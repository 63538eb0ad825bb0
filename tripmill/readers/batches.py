"""Gathering chunks into batches of a few megabytes, and parsing those on many threads or workers.

A *small* file has one chunk, and is parsed together with other small files of its layout. A *large* file
has several chunks, and shares its batches with no other file.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from tripmill.kernels import Flags, Ints
from tripmill.readers.cells import cells_of
from tripmill.readers.chunks import Chunk
from tripmill.readers.diaries import parse_diary
from tripmill.readers.fixes import parse_fixes
from tripmill.readers.records import table_of, without_empty_columns
from tripmill.readers.sources import Role

BATCH_BYTES = 3_750_000  # a little less than a whole chunk of text, so that such a chunk is a batch by itself
_BATCHES_AHEAD = 8  # how many may wait to be used, besides those that the threads are working on


class FileChunk(NamedTuple):
    """A chunk, and the place of its file among the sources."""

    chunk: Chunk
    source: int
    file_is_large: bool


class ChunkBatch(NamedTuple):
    """Chunks of one layout that are parsed together."""

    group: int
    """A number that the batches of one large file share. So the batches of a group always hold whole files."""
    chunks: list[FileChunk]


class ParsedChunk(NamedTuple):
    """What parsing showed about one chunk."""

    source: int
    rows: slice
    """Its records in the batch."""
    settings_used: set[str]


class ParsedBatch(NamedTuple):
    """The records of a batch, with a column `source`."""

    group: int
    role: Role
    table: pa.Table
    near_fold: Flags
    parse_problem: pa.DictionaryArray
    chunks: list[ParsedChunk]

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker sends a batch back without its empty columns, which would be most of its bytes."""
        return _restored, (self.table.schema, without_empty_columns(self.table), tuple(self._replace(table=None)))


def _restored(schema: pa.Schema, columns: dict[str, pa.ChunkedArray], fields: tuple[Any, ...]) -> ParsedBatch:
    return ParsedBatch._make(fields)._replace(table=table_of(columns, schema))


def batches_of(chunks: Iterable[FileChunk]) -> Iterator[ChunkBatch]:
    """Gather the chunks of many files. The batches of one group follow one another."""
    small_files = _BatchFiller()
    large_file = _BatchFiller()
    open_large_file: int | None = None
    groups_of_small_files = count(-1, -1)  # a large file's group is its `source`, which is never negative

    for chunk in chunks:
        if open_large_file is not None and chunk.source != open_large_file:
            yield from (ChunkBatch(open_large_file, batch) for batch in large_file.emptied())
            open_large_file = None
        if chunk.file_is_large:
            open_large_file = chunk.source
            yield from (ChunkBatch(chunk.source, batch) for batch in large_file.add(chunk))
        else:
            yield from (ChunkBatch(next(groups_of_small_files), batch) for batch in small_files.add(chunk))
    if open_large_file is not None:
        yield from (ChunkBatch(open_large_file, batch) for batch in large_file.emptied())
    yield from (ChunkBatch(next(groups_of_small_files), batch) for batch in small_files.emptied())


class _BatchFiller:
    """Chunks that wait, sorted by layout, until together they are large enough to be parsed."""

    def __init__(self) -> None:
        self._by_layout: defaultdict[object, list[FileChunk]] = defaultdict(list)
        self._bytes = 0

    def add(self, file_chunk: FileChunk) -> list[list[FileChunk]]:
        """Add a chunk. Returns the batches that are now due, if any."""
        chunk = file_chunk.chunk
        self._by_layout[chunk.layout, chunk.schema].append(file_chunk)
        self._bytes += chunk.size
        return self.emptied() if self._bytes >= BATCH_BYTES else []

    def emptied(self) -> list[list[FileChunk]]:
        """Take out all the chunks, as one batch for each layout."""
        batches = list(self._by_layout.values())
        self._by_layout.clear()
        self._bytes = 0
        return batches


def parsed_in_parallel(
    batches: Iterable[ChunkBatch], mode_words: Mapping[str, str], width: int, executor: Executor | None = None
) -> Iterator[ParsedBatch]:
    """The records of each batch that has any, in order, while the next few batches are being parsed.

    That is done by `width` workers of the `executor`, or else by as many threads.
    """
    most_waiting = _BATCHES_AHEAD + width
    waiting: deque[Future[ParsedBatch | None]] = deque()
    with executor or ThreadPoolExecutor(width) as pool:
        for batch in batches:
            waiting.append(pool.submit(_parsed, batch, mode_words))
            while waiting and (waiting[0].done() or len(waiting) > most_waiting):
                if parsed := waiting.popleft().result():
                    yield parsed
        while waiting:
            if parsed := waiting.popleft().result():
                yield parsed


def _parsed(batch: ChunkBatch, mode_words: Mapping[str, str]) -> ParsedBatch | None:
    cells = cells_of([file_chunk.chunk for file_chunk in batch.chunks])
    if not len(cells):
        return None
    layout = cells.layout
    records = parse_fixes(cells) if layout.role == "gps" else parse_diary(cells, mode_words)
    depends_on = {name: rows for name, rows in records.depends_on.items() if name in layout.from_settings}

    bounds: Ints = np.searchsorted(cells.chunk_of_row, np.arange(len(batch.chunks) + 1))
    chunks = []
    for file_chunk, first, past in zip(batch.chunks, bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
        settings_used = {name for name, rows in depends_on.items() if rows[first:past].any()}
        chunks.append(ParsedChunk(file_chunk.source, slice(first, past), settings_used))

    source = np.repeat([file_chunk.source for file_chunk in batch.chunks], np.diff(bounds))
    table = records.table.append_column("source", pa.array(source))
    return ParsedBatch(batch.group, layout.role, table, records.near_fold, records.parse_problem, chunks)
