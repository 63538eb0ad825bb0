"""Reading tables in batches of whole subjects, and working through them on threads or on Dask."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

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
    subject and time, and `fixes` are only those of days on which the receiver was healthy.
    """
    batches = _divided(work, scope, "raw_fixes" if "raw_fixes" in tables else "fixes")
    inputs = ({table: _read(work, TABLES[table], batch) for table in tables} for batch in batches)
    results = on_workers(compute, inputs) if work.settings.run.dask else (compute(**frames) for frames in inputs)
    for number, (batch, result) in enumerate(zip(batches, results, strict=True), 1):
        yield batch, result
        if number < len(batches):
            log.info("%s: %d of %d batches", work.stage, number, len(batches))


def _divided(work: Work, scope: Batch, weighed_by: str) -> list[Batch]:
    """Runs of subjects that hold about `run.batch_fixes` rows each."""
    if scope.windows.empty:
        return []
    work.lend("windows", scope.windows)
    sizes = f"SELECT subject, count(*) AS size FROM ({_overlapping(TABLES[weighed_by], scope)}) GROUP BY ALL"
    query = f"SELECT subject, since, until, coalesce(size, 0) AS size FROM windows LEFT JOIN ({sizes}) USING (subject)"
    windows = fetched(work.connection.sql(f"{query} ORDER BY subject"))
    size = windows.pop("size")
    number = (size.cumsum() - size) // work.settings.run.batch_fixes
    parts = [part.reset_index(drop=True) for _, part in windows.groupby(number)]
    keys = scope.keys
    return [Batch(part, None if keys is None else keys[keys.subject.isin(part.subject)]) for part in parts]


def _overlapping(table: Table, batch: Batch) -> str:
    """A query for the rows that overlap `windows`. Its constant bounds let DuckDB skip old nights unread."""
    own_and_place = "own.*, windows.* EXCLUDE (subject, since, until)"
    rows = f"SELECT {own_and_place} FROM {table.name} AS own JOIN windows USING (subject)"
    if not table.span:
        return rows
    start, end = table.span
    since, until = (f"TIMESTAMPTZ '{bound}'" for bound in (batch.windows.since.min(), batch.windows.until.max()))
    inside = f"own.{end} >= windows.since AND own.{start} <= windows.until"
    return f"{rows} WHERE {inside} AND own.{end} >= {since} AND own.{start} <= {until}"


def _read(work: Work, table: Table, batch: Batch) -> pd.DataFrame:
    """Subjects travel as their place in the batch, which sorts and converts far quicker than text."""
    subjects = batch.windows.subject
    work.lend("windows", batch.windows.assign(place=range(len(subjects))))
    rows = f"({_overlapping(table, batch)}) AS own"
    if batch.keys is not None and all(key in table for key in batch.keys):
        work.lend("keys", batch.keys)
        rows += f" SEMI JOIN keys USING ({listed(list(batch.keys))})"
    if table.name == "fixes" and "coverage" not in work.writes:
        rows += " ANTI JOIN (SELECT subject, day FROM coverage WHERE health != 'ok') USING (subject, day)"
    others = [name for name in table.names if name != "subject"]
    order = "place, time" if table.name == "fixes" else listed(["place", *(table.span or ()), *others])
    query = f"SELECT place, {listed(others)} FROM {rows} WHERE own.subject BETWEEN $first AND $last ORDER BY {order}"
    frame = fetched(work.connection.sql(query, params={"first": subjects.iloc[0], "last": subjects.iloc[-1]}))
    frame.insert(0, "subject", subjects.array.take(frame.pop("place").to_numpy()))
    return frame
