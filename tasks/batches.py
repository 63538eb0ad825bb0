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
_FAR_BACK = pd.Timedelta(days=1)
_HEALTHY = "ANTI JOIN (SELECT subject, day FROM coverage WHERE health != 'ok') USING (subject, day)"


@dataclass(frozen=True)
class Batch:
    """Some subjects' `windows` of time (`subject, since, until`), narrowed to some trips or days by `keys`."""

    windows: pd.DataFrame
    keys: pd.DataFrame | None = None
    first_fix_at: pd.Timestamp = EARLIEST

    @property
    def within(self) -> pd.DataFrame:
        """The rows that the batch's results replace. With keys, the windows only spare a search of other nights."""
        if self.keys is None:
            return self.windows
        return self.keys.merge(self.windows.assign(since=self.windows.since - _FAR_BACK, until=LATEST))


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
    batches = _divided(work, scope)
    columns = {name: _columns(work, TABLES[name]) for name in tables}
    inputs = ({name: _read(work, TABLES[name], columns[name], batch) for name in tables} for batch in batches)
    results = on_workers(compute, inputs) if work.settings.run.dask else (compute(**frames) for frames in inputs)
    for number, (batch, result) in enumerate(zip(batches, results, strict=True), 1):
        yield batch, result
        if number < len(batches):
            log.info("%s: %d of %d batches", work.stage, number, len(batches))


def _divided(work: Work, scope: Batch) -> list[Batch]:
    """Runs of subjects that hold about `run.batch_fixes` fixes each.

    The few whose windows reach much further back than most go apart, so that only their batch looks at old nights.
    """
    sized, keys, batches = work.query("scope/sizes", windows=scope.windows), scope.keys, []
    far_back = (sized.first_fix_at < sized.first_fix_at.median() - _FAR_BACK) & (not work.rebuild)
    for _, group in sized.groupby(far_back):
        for _, part in group.groupby((group["size"].cumsum() - group["size"]) // work.settings.run.batch_fixes):
            windows = part[["subject", "since", "until"]].reset_index(drop=True)
            own = None if keys is None else keys.merge(windows.subject)
            batches.append(Batch(windows, own, part.first_fix_at.fillna(LATEST).min()))
    return batches


def _columns(work: Work, table: Table) -> list[str]:
    """All but `subject`; of fixes, only those that the library reads and some fix fills."""
    if table.name != "fixes":
        return [name for name in table.names if name != "subject"]
    optional = [column.name for column in table.columns if not column.required]
    filled = [name for name in optional if work.connection.sql(f"FROM fixes WHERE {name} NOT NULL LIMIT 1").fetchall()]
    return ["time", "lat", "lon", *filled]


def _read(work: Work, table: Table, columns: list[str], batch: Batch) -> pd.DataFrame:
    """Subjects travel as their place in the batch, which sorts and converts far quicker than text."""
    subjects, is_fixes = batch.windows.subject, table.name == "fixes"
    work.lend("windows", batch.windows.assign(place=np.arange(len(subjects), dtype=np.int32)))
    rows = f"{table.name} AS own JOIN windows USING (subject) {_HEALTHY if is_fixes else ''}"
    if batch.keys is not None and all(key in table for key in batch.keys):
        work.lend("keys", batch.keys)
        rows += f" SEMI JOIN keys USING ({listed(list(batch.keys))})"
    wanted, bounds = "own.subject BETWEEN $first AND $last", {"first": subjects.iloc[0], "last": subjects.iloc[-1]}
    if table.span:  # the constant bounds follow from the windows, and let DuckDB pass over other nights unread
        start, end = table.span
        wanted += f" AND own.{end} >= since AND own.{start} <= until AND own.{end} >= $since AND own.{start} <= $until"
        since = batch.first_fix_at if is_fixes else batch.windows.since.min()
        bounds |= {"since": since.to_pydatetime(), "until": batch.windows.until.max().to_pydatetime()}
    order = "time" if is_fixes else listed([*(table.span or ()), *columns])
    query = f"SELECT place, {listed(columns)} FROM {rows} WHERE {wanted} ORDER BY place, {order}"
    frame = fetched(work.connection.sql(query, params=bounds))
    frame.insert(0, "subject", subjects.array.take(frame.pop("place").to_numpy()))
    return frame
