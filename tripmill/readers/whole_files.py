"""Holding records until their whole file has been parsed, and then settling the times that depend on all of it."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.kernels import Flags, Ints
from tripmill.readers import values
from tripmill.readers.cells import column_of
from tripmill.readers.file_fixes import FileFixes
from tripmill.readers.periods import MIN_GAP_DAYS, DayCounts
from tripmill.readers.records import micros_of, with_times
from tripmill.readers.sources import Role
from tripmill.readers.spools import TableSpool
from tripmill.readers.stray_dates import DateCorrections, date_corrections
from tripmill.readers.times import DAY_US, NO_TIME
from tripmill.readers.zones import unfolded


def files_in(table: pa.Table) -> Iterator[tuple[int, slice]]:
    """The `source` and the rows of each file in a table of records. A file's rows are always together."""
    source = column_of(table, "source").to_numpy()
    changes = np.flatnonzero(source[1:] != source[:-1]) + 1
    for first, past in pairwise([0, *changes.tolist(), len(table)]):
        yield int(source[first]), slice(first, past)


class WholeFiles:
    """The records of one large file, or of some small ones. Those that memory cannot hold wait under `scratch`."""

    def __init__(self, role: Role, timezone: str | None, scratch: Path | None) -> None:
        self._role = role
        self._timezone = timezone
        self._tables = TableSpool(scratch)
        self._near_fold: list[pa.Table] = []
        self._first_and_last_times: list[int] = []
        self._subject_numbers: dict[str, int] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._tables.close()

    def add(self, table: pa.Table, near_fold: Flags) -> None:
        """Add the next records. Those that are `near_fold` still have local times."""
        if near_fold.any():
            self._near_fold.append(table.filter(near_fold))
            table = table.filter(~near_fold)
        if len(table):
            self._keep(table)

    def final_tables(self) -> Iterator[pa.Table]:
        """All the records, with every time in UTC, rollovers undone and stray dates marked."""
        if self._near_fold:
            assert self._timezone
            self._keep(_unfolded(pa.concat_tables(self._near_fold), self._timezone))
        corrections = self._date_corrections()
        for table in self._tables:
            yield self._corrected(table, corrections) if corrections else table

    def _keep(self, table: pa.Table) -> None:
        self._tables.add(table)
        if self._role == "gps" and table["time"].null_count < len(table):
            extremes = pc.min_max(table["time"].cast(pa.int64()))
            self._first_and_last_times += extremes.as_py().values()

    def _date_corrections(self) -> dict[int, DateCorrections]:
        """The corrections of each file whose dates have a long gap. Most files are too brief to be looked at."""
        times = self._first_and_last_times
        if not times or max(times) // DAY_US - min(times) // DAY_US < MIN_GAP_DAYS:
            return {}
        days_by_file: dict[int, DayCounts] = {}
        for table in self._tables:
            micros = micros_of(table)
            is_valid = values.is_empty(column_of(table, "problem"))
            for source, rows in files_in(table):
                days_by_file.setdefault(source, DayCounts()).add(micros[rows][is_valid[rows]])
        corrections = {}
        for source, days in days_by_file.items():
            periods = days.periods()
            if len(periods) > 1:
                corrections[source] = date_corrections(periods, partial(self._valid_fixes, source))
        return corrections

    def _valid_fixes(self, source: int) -> Iterator[FileFixes]:
        """A file's records that have no problem, from one table at a time."""
        for table in self._tables:
            first, past = np.searchsorted(column_of(table, "source").to_numpy(), [source, source + 1])
            if first < past:
                records = table[first:past]
                yield self._as_fixes(records).take(values.is_empty(column_of(records, "problem")))

    def _corrected(self, table: pa.Table, corrections: dict[int, DateCorrections]) -> pa.Table:
        fixes = self._as_fixes(table)
        is_valid = values.is_empty(column_of(table, "problem"))
        micros = fixes.micros.copy()
        is_stray = np.zeros(len(table), bool)
        for source, rows in files_in(table):
            if source in corrections:
                valid_rows = rows.start + np.flatnonzero(is_valid[rows])
                micros[valid_rows], is_stray[valid_rows] = corrections[source].applied_to(fixes.take(valid_rows))
        return with_times(table, micros, {"stray_date": is_stray})

    def _as_fixes(self, table: pa.Table) -> FileFixes:
        return FileFixes(
            subject=_numbered(column_of(table, "subject"), self._subject_numbers),
            line=table["line"].to_numpy(),
            micros=micros_of(table),
            lat=table["lat"].to_numpy(),
            lon=table["lon"].to_numpy(),
        )


def _numbered(subject: pa.DictionaryArray, numbers: dict[str, int]) -> Ints:
    """A number for each row's subject, or -1 if it has none. A new subject is added to `numbers`."""
    number_of_name = [numbers.setdefault(name, len(numbers)) for name in subject.dictionary.to_pylist()]
    number_of_row: Ints = pa.array(number_of_name, pa.int64()).take(subject.indices).fill_null(-1).to_numpy()
    return number_of_row


def _unfolded(fixes: pa.Table, timezone: str) -> pa.Table:
    """Fixes near a fold, with their local times brought to UTC."""
    fixes = fixes.unify_dictionaries().combine_chunks()
    subject = _numbered(column_of(fixes, "subject"), {})
    track = fixes["source"].to_numpy() * (subject.max() + 2) + subject
    micros = unfolded(micros_of(fixes), track, timezone)
    return with_times(fixes, micros, {"ambiguous_time": micros == NO_TIME})
