"""Recomputing only what a run has touched: some days, some trips, or a stretch of a subject's timeline.

Each `per_` function calls `compute` on batches, with the rows of `tables` as keyword arguments. `compute` returns a
frame for each table that the stage writes. The function stores those, and counts the rows of the stage's main table.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import TypeVar

import pandas as pd

from tripmill.tasks.batches import EARLIEST, LATEST, Batch, Columns, Frames, all_time, in_batches
from tripmill.tasks.work import Work
from tripmill.warehouse import TABLES
from tripmill.warehouse.connection import fetched

Compute = Callable[..., Frames]
Summary = TypeVar("Summary")


def per_day(work: Work, compute: Compute, *tables: str) -> int:
    """For rows with `subject` and `day` that depend only on the fixes of that local day."""
    if work.rebuild:
        return _store(work, compute, tables, _whole_histories(work, [*tables, *work.stage.writes]))
    _make_view(work, "changed_fixes", work.changes("fixes"))
    return _store(work, compute, tables, _scope_of(work.query("scope/days"), "day"))


def per_trip(work: Work, compute: Compute, *tables: str | Columns) -> int:
    """For rows with `trip_id` that depend only on that trip. `trips` holds just the trips that are wanted."""
    if work.rebuild:
        return _store(work, compute, tables, _whole_histories(work, ["trips", *work.stage.writes]))
    keyed_by_trip = [name for name in work.stage.reads if "trip_id" in TABLES[name]]
    # `coverage` matters only through a day's health, and a change in that changes the day's trips.
    keyed_by_time = [name for name in work.stage.reads if name not in (*keyed_by_trip, "coverage")]
    changes = [f"SELECT subject, trip_id FROM ({work.changes(name)})" for name in keyed_by_trip]
    _make_view(work, "changed_trips", " UNION ".join(changes))
    trips = work.query("scope/trips", touched=touched_windows(work, ["trips", *keyed_by_time]))
    return _store(work, compute, tables, _scope_of(trips, "trip_id"))


def per_timeline(work: Work, compute: Compute, *tables: str | Columns) -> int:
    """For rows, such as stops, that follow each other in time and depend on their neighbours.

    A *seam* is the nearest stored row before, or after, the time that this run has touched. The window that is
    recomputed takes in both seams. If both come out just as they are stored, the change reached no further, and the
    new rows between them replace the old ones. If not, the subject is recomputed whole.
    """
    if work.rebuild:
        return _store(work, compute, tables, _whole_histories(work, [*tables, *work.stage.writes]))
    stored = [f"SELECT subject, started_at, finished_at FROM {name}" for name in work.stage.writes]
    _make_view(work, "timeline", " UNION ALL ".join(stored))
    touched = touched_windows(work, work.stage.reads)
    seams = work.query("scope/seams", touched=touched, earliest=EARLIEST, latest=LATEST)

    rows = 0
    subjects_to_redo: list[str] = []
    for batch, frames in in_batches(work, compute, tables, Batch(seams[["subject", "since", "until"]])):
        batch_seams = seams.merge(batch.windows.subject)
        seams_hold = _is_reproduced(frames, batch_seams, "left") & _is_reproduced(frames, batch_seams, "right")
        rows += _store_between_seams(work, frames, batch_seams[seams_hold])
        subjects_to_redo.extend(batch_seams.subject[~seams_hold])
    whole_histories = Batch(all_time(subjects_to_redo))
    return rows + _store(work, compute, tables, whole_histories)


def gather(
    work: Work, compute: Callable[..., Summary], *tables: str, of: str = "", since: datetime = EARLIEST
) -> list[Summary]:
    """What `compute` makes of each batch of histories. It stores nothing, and serves to train models.

    If a table is named as `of`, only the subjects in that table are read.
    """
    windows = _whole_histories(work, [of] if of else tables).windows.assign(since=since)
    return [summary for _, summary in in_batches(work, compute, tables, Batch(windows))]


def _store(work: Work, compute: Compute, tables: Sequence[str | Columns], scope: Batch) -> int:
    """Replace the scope's rows with what is computed from it."""
    rows = 0
    for batch, frames in in_batches(work, compute, tables, scope):
        rows += _replace_all(work, frames, batch.within)
    return rows


def _store_between_seams(work: Work, frames: Frames, seams: pd.DataFrame) -> int:
    since = seams.left_start.fillna(EARLIEST)
    until = seams.right_start.fillna(LATEST)
    windows = pd.DataFrame({"subject": seams.subject, "since": since, "until": until})
    return _replace_all(work, {table: starting_in(rows, windows) for table, rows in frames.items()}, windows)


def _replace_all(work: Work, frames: Frames, within: pd.DataFrame) -> int:
    counts = {table: work.replace(table, rows, within) for table, rows in frames.items()}
    return counts.get(work.stage.writes[0], 0)


def starting_in(rows: pd.DataFrame, windows: pd.DataFrame) -> pd.DataFrame:
    """The rows that start in their subject's window."""
    window_of_row = windows.set_index("subject").reindex(rows.subject.astype("str")).set_axis(rows.index)
    return rows[rows.started_at.between(window_of_row.since, window_of_row.until)]


def _whole_histories(work: Work, tables: Iterable[str | Columns]) -> Batch:
    """The scope of all time, for every subject in the tables."""
    names = [table.table if isinstance(table, Columns) else table for table in tables]
    queries = [f"SELECT DISTINCT subject FROM {name}" for name in names if "subject" in TABLES[name]]
    subjects = fetched(work.connection.sql(" UNION ".join(queries))).subject
    return Batch(all_time(subjects.dropna()))


def touched_windows(work: Work, tables: Iterable[str]) -> pd.DataFrame:
    """For each subject, the window (`since`, `until`) that holds all this run's changes to the tables."""
    changes = []
    for name in tables:
        if span := TABLES[name].span:
            changes.append(f"SELECT subject, {span[0]} AS since, {span[1]} AS until FROM ({work.changes(name)})")
        elif "trip_id" in TABLES[name]:
            changed_trips = f"trips SEMI JOIN ({work.changes(name)}) USING (trip_id)"
            changes.append(f"SELECT subject, started_at AS since, finished_at AS until FROM {changed_trips}")
    _make_view(work, "changes", " UNION ALL ".join(changes))
    return work.query("scope/touched")


def _scope_of(spans: pd.DataFrame, key: str) -> Batch:
    """The scope of some days or trips. Each row of `spans` has `subject, since, until` and the column `key`."""
    windows = spans.groupby("subject", as_index=False).agg(since=("since", "min"), until=("until", "max"))
    return Batch(windows, spans[["subject", key]])


def _is_reproduced(frames: Frames, seams: pd.DataFrame, side: str) -> pd.Series:
    """Whether each subject's seam on one side is among the new rows. Where its history ends it needs no seam."""
    columns = ["subject", "started_at", "finished_at"]
    stored = seams[["subject", f"{side}_start", f"{side}_end"]].set_axis(columns, axis=1)
    types = stored.dtypes.to_dict()
    found = pd.concat([stored.merge(rows[columns].astype(types)) for rows in frames.values()])
    return stored.started_at.isna() | stored.subject.isin(found.subject)


def _make_view(work: Work, name: str, query: str) -> None:
    work.connection.execute(f"CREATE OR REPLACE TEMP VIEW {name} AS {query}")
