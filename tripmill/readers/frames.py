"""Files as pandas frames, for notebooks."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from tripmill.errors import InputError
from tripmill.readers.diaries import DIARY
from tripmill.readers.formats import Formats
from tripmill.readers.inbox import Inbox
from tripmill.readers.reading import Reading
from tripmill.readers.records import FIXES
from tripmill.readers.sources import Role
from tripmill.settings import Settings

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def read_fixes(paths: Paths, settings: Settings | None = None, *, threads: int | None = None) -> pd.DataFrame:
    """Every GPS record under some files, folders, globs or zip archives, as in the table `raw_fixes`.

    A record that did not parse has a `problem`, and `tripmill.clean_fixes` sets it aside. A file that
    cannot be read raises `InputError`, which names it and the setting that would help.
    """
    return _read(paths, "gps", settings or Settings(), threads)


def read_diary(paths: Paths, settings: Settings | None = None, *, threads: int | None = None) -> pd.DataFrame:
    """Every diary record under some paths, as in the table `raw_diary`. It works as `read_fixes` does."""
    return _read(paths, "diary", settings or Settings(), threads)


def _read(paths: Paths, role: Role, settings: Settings, threads: int | None) -> pd.DataFrame:
    patterns = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    with tempfile.TemporaryDirectory() as scratch:
        inbox = Inbox(Path.cwd(), Path(scratch))
        sources = inbox.find(**{role: patterns})
        inbox.require_all()
        reading = Reading(sources, Formats(settings.input, Path(scratch), sources), settings.input, threads)
        tables = [table for found, table in reading.records() if found == role]
    for source, outcome in zip(sources, reading.outcomes, strict=True):
        if outcome.problem and outcome.role == role:
            raise InputError(f"{source.name}: {outcome.problem}")
    if not any(outcome.role == role for outcome in reading.outcomes):
        raise InputError(f"{', '.join(patterns)} holds no {'GPS file' if role == 'gps' else 'diary'}")
    return as_frame(tables, role)


def as_frame(tables: list[pa.Table], role: Role) -> pd.DataFrame:
    """The records of a `Reading`, in order of file and line."""
    fields = [pa.field("file", pa.string()), *(FIXES if role == "gps" else DIARY)]
    schema = pa.schema({f.name: pa.large_string() if pa.types.is_dictionary(f.type) else f.type for f in fields})
    if not tables:
        table = schema.empty_table()
    else:
        table = pa.concat_tables(tables)
        source, line = table["source"].to_numpy(), table["line"].to_numpy()
        table = table.drop_columns("source").cast(schema)
        if ((np.diff(source) < 0) | ((np.diff(source) == 0) & (np.diff(line) < 0))).any():
            table = table.take(np.lexsort((line, source)))
    return table.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype(), pa.int32(): pd.Int32Dtype()}.get)
