"""What cleaning finds in the real sets."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from benchmarks.harness import Bench, Table


def measure(bench: Bench) -> Iterator[Table]:
    names = ("geolife", "bayarea", "ships", "shanghai")
    yield Table("What cleaning finds", "With the default settings.", [_findings(bench, name) for name in names])
    yield Table(
        "Poor accuracy in the subway",
        "The Bay Area's distinct record times during subway legs, and the share that keeps a fix.",
        [_subway(bench)],
    )


def _findings(bench: Bench, name: str) -> dict[str, Any]:
    figures = "SELECT name, value::BIGINT FROM metrics WHERE stage = 'clean' AND name NOT IN ('seconds', 'rows')"
    return {"set": name} | dict(bench.query(bench.project(name), f"{figures} ORDER BY name").to_numpy().tolist())


def _subway(bench: Bench) -> dict[str, Any]:
    times = "SELECT subject, time, min(accuracy_m) AS accuracy_m FROM raw_fixes GROUP BY ALL"
    kept = f"SELECT times.*, lat IS NOT NULL AS kept FROM ({times}) AS times LEFT JOIN fixes USING (subject, time)"
    diary = pd.read_csv(bench.data / "bayarea/diary.csv", parse_dates=["started_at", "finished_at"])
    records = bench.query(bench.project("bayarea"), kept).merge(diary[diary["mode"] == "subway"], on="subject")
    records = records[records.time.between(records.started_at, records.finished_at)]
    return {
        "times": len(records),
        "kept": records.kept.mean(),
        "kept by a limit of 100 m": (records.accuracy_m <= 100).mean(),
    }
