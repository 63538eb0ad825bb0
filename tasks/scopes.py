"""Recomputing only what a run has touched: some days, some trips, or a stretch of a subject's timeline.

Each function here calls `compute` on batches, with the rows of `tables` as keyword arguments, and
stores what it returns: a frame for each table that the stage writes.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import pandas as pd

from tripmill.tasks.batches import EARLIEST, LATEST, Batch, Frames, all_time, in_batches
from tripmill.tasks.work import Work
from tripmill.warehouse import TABLES
from tripmill.warehouse.connection import fetched

Compute = Callable[..., Frames]
Result = TypeVar("Result")


def everything(work: Work, tables: Iterable[str]) -> Batch:
    """The whole history of every subject in the tables."""
    subjects = " UNION ".join(f"SELECT DISTINCT subject FROM {name}" for name in tables if "subject" in TABLES[name])
    return Batch(all_time(fetched(work.connection.sql(subjects)).subject.dropna()))


def touched(work: Work, tables: Iterable[str]) -> pd.DataFrame:
    """For each subject, the window (`since`, `until`) that holds all this run's changes to the tables."""
    changes = [
        f"SELECT subject, {span[0]} AS since, {span[1]} AS until FROM ({work.changes(name)})"
        for name in tables
        if (span := TABLES[name].span)
    ]
    work.connection.execute(f"CREATE OR REPLACE TEMP VIEW changes AS {' UNION ALL '.join(changes)}")
    return work.query("scope/touched")


def store(work: Work, compute: Compute, tables: Sequence[str], scope: Batch) -> None:
    """Replace the scope's rows with what is computed from it."""
    for batch, frames in in_batches(work, compute, tables, scope):
        for table, rows in frames.items():
            work.replace(table, rows, within=batch.within)


def gather(work: Work, compute: Callable[..., Result], *tables: str, subjects: pd.Series | None = None) -> list[Result]:
    """What `compute` makes of each batch of whole histories. It stores nothing, and serves to train models."""
    scope = everything(work, tables) if subjects is None else Batch(all_time(subjects))
    return [result for _, result in in_batches(work, compute, tables, scope)]


def per_day(work: Work, compute: Compute, *tables: str) -> None:
    """For rows with `subject` and `day` that depend only on the fixes of that local day."""
    if work.rebuild:
        store(work, compute, tables, everything(work, [*tables, *work.writes]))
        return
    work.connection.execute(f"CREATE OR REPLACE TEMP VIEW changed_fixes AS {work.changes('fixes')}")
    store(work, compute, tables, _keyed(work.query("scope/days"), "day"))


def per_trip(work: Work, compute: Compute, *tables: str) -> None:
    """For rows with `trip_id` that depend only on that trip. `trips` holds just the trips that are wanted."""
    if work.rebuild:
        store(work, compute, tables, everything(work, ["trips", *work.writes]))
        return
    by_id = ["trips", *(name for name in work.reads if "trip_id" in TABLES[name])]
    changes = " UNION ".join(f"SELECT subject, trip_id FROM ({work.changes(name)})" for name in by_id)
    work.connection.execute(f"CREATE OR REPLACE TEMP VIEW changed_trips AS {changes}")
    windows = touched(work, ["trips", *(name for name in work.reads if name not in by_id)])
    store(work, compute, tables, _keyed(work.query("scope/trips", touched=windows), "trip_id"))


def per_timeline(work: Work, compute: Compute, *tables: str) -> None:
    """For rows, such as stops, that follow each other in time and depend on their neighbourhood.

    The touched window is widened on each side past a stored row, the seam. If that row comes out
    just as it is stored, the computation has fallen into step with a whole one, and what lies
    between the seams replaces what was there. If not, the subject is recomputed whole.
    """
    if work.rebuild:
        store(work, compute, tables, everything(work, [*tables, *work.writes]))
        return
    stored = " UNION ALL ".join(f"SELECT subject, started_at, finished_at FROM {name}" for name in work.writes)
    work.connection.execute(f"CREATE OR REPLACE TEMP VIEW timeline AS {stored}")
    seams = work.query("scope/seams", touched=touched(work, work.reads), earliest=EARLIEST, latest=LATEST)
    out_of_step = [seams.subject[:0]]
    for batch, frames in in_batches(work, compute, tables, Batch(seams[["subject", "since", "until"]])):
        own = seams.merge(batch.windows.subject)
        in_step = _reproduced(frames, own, "left") & _reproduced(frames, own, "right")
        out_of_step.append(own.subject[~in_step])
        inner = own[in_step].assign(since=own.left_start.fillna(EARLIEST), until=own.right_start.fillna(LATEST))
        inner = inner[["subject", "since", "until"]]
        for table, rows in frames.items():
            limits = inner.set_index("subject").reindex(rows.subject.astype("str")).set_axis(rows.index)
            work.replace(table, rows[rows.started_at.between(limits.since, limits.until)], within=inner)
    store(work, compute, tables, Batch(all_time(pd.concat(out_of_step))))


def _keyed(spans: pd.DataFrame, key: str) -> Batch:
    """The scope of some days or trips, each given with the time that it spans."""
    windows = spans.groupby("subject", as_index=False).agg(since=("since", "min"), until=("until", "max"))
    return Batch(windows, spans[["subject", key]])


def _reproduced(frames: Frames, seams: pd.DataFrame, side: str) -> pd.Series:
    """Whether each subject's seam on one side is among the new rows, or it has none because its history ends there."""
    spans = ["subject", "started_at", "finished_at"]
    wanted = seams[["subject", f"{side}_start", f"{side}_end"]].set_axis(spans, axis=1)
    found = pd.concat([wanted.merge(rows[spans].astype(wanted.dtypes.to_dict())).subject for rows in frames.values()])
    return wanted.started_at.isna() | wanted.subject.isin(found)
