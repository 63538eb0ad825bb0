"""Reading tables in batches of whole subjects, and working through them on threads or on Dask."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from tripmill.spans import moments_of
from tripmill.tasks.work import Work
from tripmill.tasks.workers import computed
from tripmill.warehouse import TABLES, Table
from tripmill.warehouse.connection import as_frame
from tripmill.warehouse.schema import listed

log = logging.getLogger("tripmill")
Output = TypeVar("Output")
Frames = Mapping[str, pd.DataFrame]
EARLIEST = pd.Timestamp("0001-01-02", tz="UTC")
LATEST = pd.Timestamp("9999-12-30", tz="UTC")
_ONE_DAY = pd.Timedelta(days=1)
_DEPTHS_DAYS = [1, 4, 30]  # how much further back than most a window may reach in each kind of batch
_ONLY_HEALTHY_DAYS = "ANTI JOIN (SELECT subject, day FROM coverage WHERE health != 'ok') USING (subject, day)"


class Columns(NamedTuple):
    """Some columns of a table, besides `subject`. A stage asks for these where a whole table would be slow to read."""

    table: str
    names: Sequence[str]
    order: Sequence[str] = ()
    """The columns by which each subject's rows are sorted. With none, the rows come in any order."""
    is_large: bool = False
    """Whether to hand over the subjects as categories, which take far less memory than text."""


@dataclass(frozen=True)
class Batch:
    """A part of the warehouse to recompute."""

    windows: pd.DataFrame
    """`subject, since, until`: one window of time for each subject, in order of subject."""
    keys: pd.DataFrame | None = None
    """`subject` with `trip_id` or `day`, if only those trips or days in the windows are meant."""
    first_fix_at: pd.Timestamp = EARLIEST
    """No window holds an earlier fix."""

    @property
    def within(self) -> pd.DataFrame:
        """The rows that the batch's results replace, in the form that `Writer.replace` takes."""
        if self.keys is None:
            return self.windows
        # The keys decide which rows are meant. The windows are too wide to exclude any of those, and are added only
        # so that DuckDB can skip older nights.
        wide_windows = self.windows.assign(since=self.windows.since - _ONE_DAY, until=LATEST)
        return self.keys.merge(wide_windows)


def all_time(subjects: pd.Series | list[str]) -> pd.DataFrame:
    """Windows that hold the whole history of the subjects."""
    windows = pd.DataFrame({"subject": pd.Series(subjects, dtype="str").drop_duplicates()})
    return windows.assign(since=EARLIEST, until=LATEST)


def in_batches(
    work: Work, compute: Callable[..., Output], tables: Sequence[str | Columns], scope: Batch
) -> Iterator[tuple[Batch, Output]]:
    """Call `compute` on each batch of the scope, with the batch's rows of each table as a keyword argument.

    `compute` must pickle, as a `functools.partial` of a module's function does. Rows come in order of subject and time.
    `fixes` are those of the days on which the receiver was healthy, without the columns that no fix fills.
    """
    if scope.windows.empty:
        return
    batches = _split(work, scope)
    wanted = [table if isinstance(table, Columns) else _usual_columns(work, TABLES[table]) for table in tables]

    def read(batch: Batch) -> Frames:
        return {columns.table: _read(work, columns, batch) for columns in wanted}

    outputs = computed(compute, map(read, batches), work.settings.run)
    for finished, (batch, output) in enumerate(zip(batches, outputs, strict=True), 1):
        yield batch, output
        pa.default_memory_pool().release_unused()
        log_progress(work, finished, len(batches))


def log_progress(work: Work, finished: int, batches: int) -> None:
    """Say how far a long stage has come."""
    if finished < batches:
        log.info("%s: %d of %d batches", work.stage.name, finished, batches)


def _split(work: Work, scope: Batch) -> list[Batch]:
    """Batches of subjects that hold about equally many fixes.

    The few windows that reach much further back than most get batches of their own, so that only those read old nights.
    """
    windows = work.query("scope/sizes", windows=scope.windows)
    days_further_back = (windows.first_fix_at.median() - windows.first_fix_at) / _ONE_DAY
    depth = np.digitize(days_further_back.fillna(0), [] if work.rebuild else _DEPTHS_DAYS)
    batches = []
    for _, group in windows.groupby(depth):
        fixes_before = group.fixes.cumsum() - group.fixes
        for _, part in group.groupby(fixes_before // work.settings.run.fixes_per_batch):
            part_windows = part[["subject", "since", "until"]].reset_index(drop=True)
            part_keys = None if scope.keys is None else scope.keys.merge(part_windows.subject)
            batches.append(Batch(part_windows, part_keys, part.first_fix_at.fillna(LATEST).min()))
    return batches


def _usual_columns(work: Work, table: Table) -> Columns:
    """All columns but `subject`. Of `fixes`, only those that the library reads and that some fix fills."""
    if table.name != "fixes":
        names = [name for name in table.names if name != "subject"]
        return Columns(table.name, names, order=list(dict.fromkeys([*(table.span or ()), *names])))
    optional = [column.name for column in table.columns if not column.required]
    filled = [name for name in optional if work.connection.sql(f"FROM fixes WHERE {name} NOT NULL LIMIT 1").fetchall()]
    return Columns("fixes", ["time", "lat", "lon", *filled], is_large=True)


def _read(work: Work, columns: Columns, batch: Batch) -> pd.DataFrame:
    """A batch's rows of one table. DuckDB hands over each subject as a number, which is far quicker than text."""
    table = TABLES[columns.table]
    subjects = batch.windows.subject
    is_fixes = table.name == "fixes"
    work.register("windows", batch.windows.assign(subject_number=np.arange(len(subjects), dtype=np.int32)))
    source = f"{table.name} AS own JOIN windows USING (subject)"
    if is_fixes:
        source += f" {_ONLY_HEALTHY_DAYS}"
    if batch.keys is not None and all(key in table for key in batch.keys):
        work.register("keys", batch.keys)
        source += f" SEMI JOIN keys USING ({listed(batch.keys.columns)})"

    # The conditions with a `$` exclude no row of the windows. They let DuckDB skip other subjects and other nights.
    conditions = ["own.subject BETWEEN $first AND $last"]
    values = {"first": subjects.iloc[0], "last": subjects.iloc[-1]}
    if table.span:
        start, end = table.span
        overlaps_its_window = f"own.{end} >= since AND own.{start} <= until"
        overlaps_the_batch = f"own.{end} >= $since AND own.{start} <= $until"
        conditions += [overlaps_its_window, overlaps_the_batch]
        since = batch.first_fix_at if is_fixes else batch.windows.since.min()
        values["since"] = since.to_pydatetime()
        values["until"] = batch.windows.until.max().to_pydatetime()

    query = f"SELECT subject_number, {listed(columns.names)} FROM {source} WHERE {' AND '.join(conditions)}"
    if columns.order:
        query += f" ORDER BY subject_number, {listed(columns.order)}"
    rows = work.connection.sql(query, params=values).to_arrow_table()
    frame = as_frame(_in_order_of_time(rows) if is_fixes else rows)
    number = frame.pop("subject_number").to_numpy()
    subject = pd.Categorical.from_codes(number, subjects) if columns.is_large else subjects.array.take(number)
    frame.insert(0, "subject", subject)
    return frame


def _in_order_of_time(fixes: pa.Table) -> pa.Table:
    """Sort by subject and time. Fixes are stored in long sorted stretches, which NumPy's stable sort only merges."""
    moments = moments_of(fixes["subject_number"].to_numpy(), fixes["time"].to_numpy().view(np.int64))
    is_sorted = (moments[1:] >= moments[:-1]).all()
    return fixes if is_sorted else fixes.take(np.argsort(moments, kind="stable"))
