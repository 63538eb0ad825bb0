"""Checks and cleaning: their cost beside a bare load, their memory, and what they find in the real sets.

Run as a module on a project, this times the stages from `ingest` to `clean`, and `audit`, imports aside.
"""

import json
import shutil
import sys
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from benchmarks import odd
from benchmarks.harness import SHANGHAI, Bench, Table, command, fastest, tripmill

SHANGHAI_COLUMNS = {
    "subject": "VARCHAR", "time": "TIMESTAMP", "lon": "DOUBLE", "lat": "DOUBLE",
    "speed": "DOUBLE", "heading": "DOUBLE", "occupied": "INTEGER",
}  # fmt: skip


def measure(bench: Bench) -> Iterator[Table]:
    folder = bench.scratch / "quality"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    yield Table(
        "Loading with checks and cleaning",
        "From unpacked files to `fixes`, audited and on disk, imports aside. The bare load is DuckDB's `read_csv` of "
        "the same files into a table of a database file, with its columns given for Shanghai.",
        list(_loads(bench, folder)),
    )
    shutil.rmtree(folder)
    names = ("geolife", "bayarea", "ships", "shanghai")
    yield Table("What cleaning finds", "With the default settings.", [_findings(bench, name) for name in names])
    yield Table(
        "Poor accuracy in the subway",
        "The Bay Area's distinct record times during subway legs, and the share that keeps a fix.",
        [_subway(bench)],
    )


def _loads(bench: Bench, folder: Path) -> Iterator[dict[str, Any]]:
    zipfile.ZipFile(bench.data / "shanghai/taxis.zip").extractall(folder / "taxis")
    bare_s = _bare_s(folder, f"{folder}/taxis/*", columns=SHANGHAI_COLUMNS, header=False, auto_detect=False)
    yield _load("Shanghai, 4,316 files", folder / "taxis", bare_s, SHANGHAI)

    file, records = folder / "records.csv", duckdb.from_df(odd.wanderers(1000, 10_000, 10))
    records.write_csv(str(file))
    yield _load("one file of 10 M rows", file, _bare_s(folder, str(file)))
    sixfold = "SELECT subject || '-' || range AS subject, time, lat, lon FROM records, range(6)"
    records.query("records", sixfold).write_csv(str(file))
    yield _load("one file of 60 M rows", file)

    odd_inputs = {"one subject, 20 M fixes": odd.one_long_track, "200,000 subjects of 50": odd.many_short_tracks}
    for name, make in odd_inputs.items():
        duckdb.from_df(make()).write_csv(str(file))
        yield _load(name, file)


def _bare_s(folder: Path, files: str, **options: Any) -> float:
    def load() -> None:
        (folder / "bare.duckdb").unlink(missing_ok=True)
        with duckdb.connect(folder / "bare.duckdb") as connection:
            connection.read_csv(files, **options).create("records")

    return fastest(load, repeat=2)


def _load(name: str, path: Path, bare_s: float | None = None, options: str = "") -> dict[str, Any]:
    project = path.parent / "project"
    shutil.rmtree(project, ignore_errors=True)
    tripmill("init", project, "--profile", "fleet", "--gps", path, *options.split())
    cost = command(sys.executable, "-m", "benchmarks.quality", project)
    took = json.loads(cost.output.splitlines()[-1])
    checks_s = took["quality"] + took["audit"]
    return {
        "input": name,
        "ingest, s": took["ingest"],
        "checks, s": checks_s,
        "cleaning, s": took["clean"],
        "checks and cleaning, ns per record": (checks_s + took["clean"]) / took["records"] * 1e9,
        "in all, s": took["all"],
        "bare load, s": bare_s,
        "times the bare load": bare_s and took["all"] / bare_s,
        "peak GB": cost.peak_gb,
    }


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


def _time_stages(folder: str) -> dict[str, float]:
    import tripmill.quality.validation  # noqa: F401
    from tripmill.cleaning import clean_fixes
    from tripmill.project import Project
    from tripmill.tasks import audit, clean, ingest, quality
    from tripmill.tasks.publish import opened

    clean_fixes(odd.wanderers(2, 50, 10))  # loading the compiled kernels is part of importing
    start = time.perf_counter()
    with opened(Project.at(folder)) as run:
        done = [stage.fn(run) for stage in (ingest.ingest, quality.quality, clean.clean, audit.audit)]
    return {each.stage: each.seconds for each in done} | {"all": time.perf_counter() - start, "records": done[0].rows}


if __name__ == "__main__":
    print(json.dumps(_time_stages(sys.argv[1])))
