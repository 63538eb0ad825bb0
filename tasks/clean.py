"""The clean stage: raw records become fixes and diary rows, and `rejects` accounts for the rest."""

from functools import partial

import pandas as pd

from tripmill.cleaning import REACH_S, Cleaned, clean_diary, judge_records
from tripmill.clock import seconds
from tripmill.settings import Settings
from tripmill.tasks.batches import Frames, log_progress
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work
from tripmill.tasks.workers import computed
from tripmill.tracks import numbered

# Where files are ordered by time, every batch scans all the records. With more scans than this, a sort costs less.
_MOST_SCANS = 32


@stage(
    version=3,
    reads=("raw_fixes", "raw_diary", "quarantine", "files"),
    writes=("fixes", "rejects", "coverage", "subjects", "diary"),
    settings=("clean",),
)
def clean(work: Work) -> Result:
    """Accept or reject each record, and judge each subject's days."""
    # Either step makes `windows`, which says for each subject what time to clean.
    work.execute("clean/everyone" if work.rebuild else "clean/touched", run=work.run_id, reach_s=REACH_S)
    fixes = _clean_tracks(work)

    diary, diary_rejects = clean_diary(work.query("clean/diary_records"))  # diaries are small, so all are cleaned
    work.replace("diary", diary)
    work.execute("clean/other_rejects", diary_rejects=diary_rejects)
    work.replace("rejects", "fresh_other_rejects", within="stale_other_rejects")

    work.execute("clean/subjects")
    work.replace("subjects", "fresh_subjects")
    return Result(rows=fixes, figures=work.figures("clean/figures"))


def _clean_tracks(work: Work) -> int:
    """Clean the GPS records in the temporary table `windows`, batch by batch, and count the fixes."""
    batch_size = work.settings.run.fixes_per_batch
    work.execute("clean/split", size=batch_size, reach_s=REACH_S)
    # This step makes `batches` and `recent_records`, from which each batch's records are read.
    subjects_by_batch = dict(work.execute("clean/batches", size=batch_size).fetchall())
    if len(subjects_by_batch) > _MOST_SCANS and work.record("clean/scans")["scans"] > _MOST_SCANS:
        work.execute("clean/cluster")
    filled_columns = [column for column, has_values in work.record("clean/given_columns").items() if has_values]

    inputs = (_read(work, batch, subjects, filled_columns) for batch, subjects in subjects_by_batch.items())
    results = computed(partial(_judged, settings=work.settings), inputs, work.settings.run)
    fixes = 0
    for finished, (batch, cleaned) in enumerate(zip(subjects_by_batch, results, strict=True), 1):
        fixes += _store(work, batch, cleaned)
        log_progress(work, finished, len(subjects_by_batch))
    return fixes


def _read(work: Work, batch: int, subjects: list[str], columns: list[str]) -> Frames:
    records = work.query("clean/records", number=batch, given=columns, first=subjects[0], last=subjects[-1])
    records["subject"] = pd.Categorical.from_codes(records.pop("subject_number"), subjects)
    return {"records": records, "windows": work.query("clean/bounds", number=batch).set_axis(subjects)}


def _judged(records: pd.DataFrame, windows: pd.DataFrame, settings: Settings) -> Cleaned:
    """Fixes outside their subject's window were judged without all their neighbours, and are left out."""
    cleaned = judge_records(records, settings)
    fixes = cleaned.fixes
    window = numbered(fixes.subject, windows.index)
    time_s = seconds(fixes.time)
    is_within = (time_s >= windows.since_s.to_numpy()[window]) & (time_s <= windows.until_s.to_numpy()[window])
    return cleaned if is_within.all() else cleaned._replace(fixes=fixes[is_within])


def _store(work: Work, batch: int, cleaned: Cleaned) -> int:
    """Store one batch's results, and count its fixes."""
    work.execute("clean/results", number=batch, cleaned_rejects=cleaned.rejects, cleaned_coverage=cleaned.coverage)
    work.replace("rejects", "fresh_rejects", within="stale_rejects")
    work.replace("coverage", "fresh_coverage", within="stale_coverage")
    return work.replace("fixes", cleaned.fixes, within="stale_fixes")
