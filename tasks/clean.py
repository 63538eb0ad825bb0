"""The stage that turns raw records into fixes and diary rows, and accounts for the rest in `rejects`."""

from typing import Any

import pandas as pd

from tripmill.cleaning import REACH_S, clean_fixes
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work


@Stage(
    reads=("raw_fixes", "raw_diary", "quarantine"),
    writes=("fixes", "rejects", "coverage", "subjects", "diary"),
    settings=("clean",),
)
def clean(work: Work) -> None:
    """Accept or reject each record, and judge each subject's days."""
    work.execute("clean/everyone" if work.rebuild else "clean/touched", run=work.run_id, reach_s=REACH_S)
    given = [column for column, has_values in work.record("clean/given_columns").items() if has_values]
    for batch in work.query("clean/batches", size=work.settings.run.batch_fixes).to_dict("records"):
        _clean_batch(work, batch, given)
    work.execute("clean/diary")
    work.replace("diary", "fresh_diary")
    work.execute("clean/other_rejects")
    work.replace("rejects", "fresh_other_rejects", within="stale_other_rejects")
    work.execute("clean/subjects")
    work.replace("subjects", "fresh_subjects")
    work.metrics(dict(work.execute("clean/figures").fetchall()))


def _clean_batch(work: Work, batch: dict[str, Any], given: list[str]) -> None:
    subjects = work.query("clean/batch", **batch).subject
    records = work.query("clean/records", given=given, **batch)
    records["subject"] = pd.Categorical.from_codes(records.pop("place"), subjects)
    cleaned = clean_fixes(records, work.settings)
    work.execute("clean/verdicts", **{f"cleaned_{table}": rows for table, rows in cleaned._asdict().items()})
    for table in cleaned._fields:
        work.replace(table, f"fresh_{table}", within=f"stale_{table}")
    work.append("fixes", "later_fixes")
