"""The stage that turns raw records into fixes and diary rows, and accounts for the rest in `rejects`."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, pairwise

import pandas as pd

from tripmill.cleaning import REACH_S, Cleaned, judge_records
from tripmill.tasks.batches import Frames
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work
from tripmill.tasks.workers import on_workers

log = logging.getLogger("tripmill")
_SCANS_PER_SORT = 32  # in files ordered by time every batch scans all records; past this many, a sort costs less


@Stage(
    reads=("raw_fixes", "raw_diary", "quarantine"),
    writes=("fixes", "rejects", "coverage", "subjects", "diary"),
    settings=("clean",),
)
def clean(work: Work) -> None:
    """Accept or reject each record, and judge each subject's days."""
    work.execute("clean/everyone" if work.rebuild else "clean/touched", run=work.run_id, reach_s=REACH_S)
    _clean_tracks(work)
    work.execute("clean/diary")
    work.replace("diary", "fresh_diary")
    work.execute("clean/other_rejects")
    work.replace("rejects", "fresh_other_rejects", within="stale_other_rejects")
    work.execute("clean/subjects")
    work.replace("subjects", "fresh_subjects")
    work.metrics(dict(work.execute("clean/figures").fetchall()))


def _clean_tracks(work: Work) -> None:
    work.execute("clean/split", size=work.settings.run.batch_fixes, reach_s=REACH_S)
    batches = dict(work.execute("clean/batches", size=work.settings.run.batch_fixes).fetchall())
    if len(batches) > _SCANS_PER_SORT:
        work.execute("clean/cluster")
    given = [column for column, has_values in work.record("clean/given_columns").items() if has_values]
    inputs = ({"raw": _records(work, number, subjects, given)} for number, subjects in batches.items())
    spread = on_workers if work.settings.run.dask else _one_ahead
    results = spread(partial(judge_records, settings=work.settings), inputs)
    for done, (number, cleaned) in enumerate(zip(batches, results, strict=True), 1):
        _store(work, number, cleaned)
        if done < len(batches):
            log.info("%s: %d of %d batches", work.stage, done, len(batches))


def _records(work: Work, number: int, subjects: list[str], given: list[str]) -> pd.DataFrame:
    records = work.query("clean/records", number=number, given=given, first=subjects[0], last=subjects[-1])
    records["subject"] = pd.Categorical.from_codes(records.pop("place"), subjects)
    return records


def _one_ahead(compute: Callable[..., Cleaned], inputs: Iterable[Frames]) -> Iterator[Cleaned]:
    """The results in order. Each batch is cleaned while DuckDB stores the one before it and reads the one after."""
    with ThreadPoolExecutor(1) as pool:
        futures = (pool.submit(compute, **frames) for frames in inputs)
        yield from (future.result() for future, _ in pairwise(chain(futures, [None])) if future)


def _store(work: Work, number: int, cleaned: Cleaned) -> None:
    frames = {f"cleaned_{table}": rows for table, rows in cleaned._asdict().items()}
    work.execute("clean/verdicts", number=number, **frames)
    for table in cleaned._fields:
        work.replace(table, f"fresh_{table}", within=f"stale_{table}")
    work.append("fixes", "later_fixes")
