"""Reading files into pandas frames, for notebooks."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from io import IOBase
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from tripmill.arguments import checked_settings, checked_threads
from tripmill.errors import InputError, UsageError
from tripmill.readers.formats import Formats
from tripmill.readers.inbox import Inbox
from tripmill.readers.reading import Reading
from tripmill.readers.records import SCHEMAS
from tripmill.readers.sources import Role
from tripmill.settings import Settings
from tripmill.settings.input import InputSettings

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_ITERABLE_BUT_NO_LIST = (bytes, IOBase, Mapping, pd.DataFrame)
_NULLABLE_TYPES = {pa.bool_(): pd.BooleanDtype(), pa.int32(): pd.Int32Dtype()}


def read_fixes(paths: Paths, settings: Settings | None = None, *, threads: int | None = None) -> pd.DataFrame:
    """Every GPS record under some files, folders, globs or zip archives, as in the table `raw_fixes`.

    A record that is no valid fix has a `problem`, and `tripmill.clean_fixes` sets it aside. A file that
    cannot be read raises `InputError`, which names it and the setting that would help.
    """
    return _read(_checked_paths(paths), "gps", checked_settings(settings).input, checked_threads(threads))


def read_diary(paths: Paths, settings: Settings | None = None, *, threads: int | None = None) -> pd.DataFrame:
    """Every diary record under some paths, as in the table `raw_diary`. It works as `read_fixes` does."""
    return _read(_checked_paths(paths), "diary", checked_settings(settings).input, checked_threads(threads))


def _checked_paths(paths: object) -> list[str]:
    """The argument `paths` as a list of text."""
    wanted = '`paths` must be a path such as "inbox", or a list of paths'
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    if not isinstance(paths, Iterable) or isinstance(paths, _ITERABLE_BUT_NO_LIST):
        raise UsageError(f"{wanted}, but it is a {type(paths).__name__}")
    texts = []
    for path in paths:
        text = os.fspath(path) if isinstance(path, os.PathLike) else path
        if not isinstance(text, str):
            raise UsageError(f"{wanted}, but it holds a {type(path).__name__}")
        if not text:
            raise UsageError(f'{wanted}, but a path is empty; "." is the current folder')
        if "\n" in text and not os.path.lexists(text):
            raise UsageError(f"{wanted}, but it holds lines of text; save them as a file, and give its path")
        texts.append(text)
    if not texts:
        raise UsageError(f"{wanted}, but the list is empty")
    return texts


def _read(paths: list[str], role: Role, settings: InputSettings, threads: int | None) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as scratch:
        inbox = Inbox(Path.cwd(), Path(scratch))
        sources = inbox.find(gps=paths) if role == "gps" else inbox.find(diary=paths)
        inbox.require_all()
        formats = Formats(settings, Path(scratch), lambda: sources)
        reading = Reading(sources, formats, settings, threads, in_memory=True)
        tables = [table for its_role, table in reading.records() if its_role == role]
    for source, outcome in zip(sources, reading.outcomes, strict=True):
        if outcome.problem and outcome.role == role:
            raise InputError(f"{source.name}: {outcome.problem}")
    if not any(outcome.role == role for outcome in reading.outcomes):
        wanted = "GPS file" if role == "gps" else "diary"
        raise InputError(f"{', '.join(paths)} holds no {wanted}")
    return as_frame(tables, role)


def as_frame(tables: list[pa.Table], role: Role) -> pd.DataFrame:
    """The tables that a `Reading` gave as one frame, in order of file and line."""
    types = {"file": pa.large_string()}
    for field in SCHEMAS[role]:
        types[field.name] = pa.large_string() if pa.types.is_dictionary(field.type) else field.type
    schema = pa.schema(types)
    if tables:
        records = pa.concat_tables(tables)
        table = pa.table([_as_type(records[field.name], field.type) for field in schema], schema=schema)
        table = _in_order(table, records["source"].to_numpy(), records["line"].to_numpy())
    else:
        table = schema.empty_table()
    return table.to_pandas(types_mapper=_NULLABLE_TYPES.get)


def _as_type(column: pa.ChunkedArray, wanted: pa.DataType) -> pa.Array | pa.ChunkedArray:
    """Most files leave most columns empty, and a cast would go through those cell by cell."""
    return pa.nulls(len(column), wanted) if column.null_count == len(column) else column.cast(wanted)


def _in_order(table: pa.Table, source: np.ndarray, line: np.ndarray) -> pa.Table:
    goes_back_a_file = source[1:] < source[:-1]
    goes_back_a_line = (source[1:] == source[:-1]) & (line[1:] < line[:-1])
    if goes_back_a_file.any() or goes_back_a_line.any():
        return table.take(np.lexsort((line, source)))
    return table
