"""Reading tables in batches of whole subjects, and working through them on threads or on Dask."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from tripmill.tasks.work import Work
from tripmill.tasks.workers import on_workers
from tripmill.warehouse import TABLES, Table
from tripmill.warehouse.connection import fetched
from tripmill.warehouse.schema import listed

log = logging.getLogger("tripmill")
Result = TypeVar("Result")
Frames = Mapping[str, pd.DataFrame]
EARLIEST, LATEST = pd.Timestamp("0001-01-02", tz="UTC"), pd.Timestamp("9999-12-30", tz="UTC")
_HEALTHY = "ANTI JOIN (SELECT subject, day FROM coverage WHERE health != 'ok') USING (subject, day)"


@dataclass(frozen=True)
class Batch:
    """Some subjects' `windows` of time (`subject, since, until`), narrowed to some trips or days by `keys`."""

    windows: pd.DataFrame
    keys: pd.DataFrame | None = None

    @property
    def within(self) -> pd.DataFrame:
        """The rows that the batch's results replace."""
        return self.windows if self.keys is None else self.keys


def all_time(subjects: pd.Series) -> pd.DataFrame:
    """Windows that hold the whole history of the subjects."""
    windows = pd.DataFrame({"subject": pd.Series(subjects, dtype="str").drop_duplicates()})
    return windows.assign(since=EARLIEST, until=LATEST)


def in_batches(
    work: Work, compute: Callable[..., Result], tables: Sequence[str], scope: Batch
) -> Iterator[tuple[Batch, Result]]:
    """Call `compute` on each batch of the scope, with the batch's rows of each table as a keyword argument.

    `compute` must pickle: a `functools.partial` of a module's function does. Rows come in order of
    subject and time. `fixes` are those of days on which the receiver was healthy, less the empty columns.
    """
    if scope.windows.empty:
        return
    batches, filled = _divided(work, scope)
    columns = {name: [column for column in TABLES[name].names if column != "subject"] for name in tables}
    columns["fixes"] = ["time", "lat", "lon", *filled]
    inputs = ({name: _read(work, TABLES[name], columns[name], batch) for name in tables} for batch in batches)
    results = on_workers(compute, inputs) if work.settings.run.dask else (compute(**frames) for frames in inputs)
    for number, (batch, result) in enumerate(zip(batches, results, strict=True), 1):
        yield batch, result
        if number < len(batches):
            log.info("%s: %d of %d batches", work.stage, number, len(batches))


def _divided(work: Work, scope: Batch) -> tuple[list[Batch], list[str]]:
    """Runs of subjects that hold about `run.batch_fixes` fixes each, and the optional columns that any fix fills."""
    work.lend("windows", scope.windows)
    optional = [column.name for column in TABLES["fixes"].columns if not column.required]
    counts = f"SELECT subject, count(*) AS size, count(COLUMNS({optional})) {_overlapping(TABLES['fixes'], scope)}"
    query = f"FROM windows LEFT JOIN ({counts} GROUP BY subject) USING (subject) ORDER BY subject"
    sized = fetched(work.connection.sql(query))
    size, keys = sized["size"].fillna(0), scope.keys
    number = (size.cumsum() - size) // work.settings.run.batch_fixes
    parts = [part.reset_index(drop=True) for _, part in sized[list(scope.windows)].groupby(number)]
    batches = [Batch(part, None if keys is None else keys[keys.subject.isin(part.subject)]) for part in parts]
    return batches, [name for name in optional if sized[name].any()]


def _overlapping(table: Table, batch: Batch, *joins: str) -> str:
    """The FROM and WHERE for the rows that overlap `windows`. Constant bounds let DuckDB skip old nights unread."""
    rows = f"FROM {table.name} AS own JOIN windows USING (subject) {' '.join(joins)}"
    if not table.span:
        return f"{rows} WHERE true"
    start, end = table.span
    since, until = (f"TIMESTAMPTZ '{bound}'" for bound in (batch.windows.since.min(), batch.windows.until.max()))
    inside = f"own.{end} >= windows.since AND own.{start} <= windows.until"
    return f"{rows} WHERE {inside} AND own.{end} >= {since} AND own.{start} <= {until}"


def _read(work: Work, table: Table, columns: list[str], batch: Batch) -> pd.DataFrame:
    """Subjects travel as their place in the batch, which sorts and converts far quicker than text."""
    subjects, joins = batch.windows.subject, [_HEALTHY] if table.name == "fixes" else []
    work.lend("windows", batch.windows.assign(place=np.arange(len(subjects), dtype=np.int32)))
    if batch.keys is not None and all(key in table for key in batch.keys):
        work.lend("keys", batch.keys)
        joins.append(f"SEMI JOIN keys USING ({listed(list(batch.keys))})")
    rows = f"{_overlapping(table, batch, *joins)} AND own.subject BETWEEN $first AND $last"
    order = "time" if table.name == "fixes" else listed([*(table.span or ()), *columns])
    query = f"SELECT place, {listed(columns)} {rows} ORDER BY place, {order}"
    frame = fetched(work.connection.sql(query, params={"first": subjects.iloc[0], "last": subjects.iloc[-1]}))
    frame.insert(0, "subject", subjects.array.take(frame.pop("place").to_numpy()))
    return frame
