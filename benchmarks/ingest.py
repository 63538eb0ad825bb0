"""Loading files, beside a bare DuckDB `read_csv` of the same files."""

import shutil
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from benchmarks import formats
from benchmarks.harness import SHANGHAI, Bench, Table, command, fastest, tripmill
from benchmarks.odd import many_short_tracks, one_long_track, wanderers
from tripmill import read_fixes

ROWS = 10_000_000
PLAIN_COLUMNS = {"subject": "VARCHAR", "time": "TIMESTAMP", "lat": "DOUBLE", "lon": "DOUBLE"}
TAXI_COLUMNS = PLAIN_COLUMNS | dict.fromkeys(("speed", "heading", "status"), "INTEGER")
UP_TO_CLEANING = """
import sys
from tripmill.flows.launch import recorded, session
with session(checks=True):
    from tripmill.flows.pipeline import quality_report
    recorded(quality_report, sys.argv[1])
"""


def measure(bench: Bench) -> Iterator[Table]:
    """Load speed, memory, and what is read from each sample of a format."""
    yield Table("Formats", "What `read_fixes` finds in each sample, with no settings.", list(_formats(bench)))
    yield from formats.measure(bench)
    folder = bench.scratch / "ingest"
    shutil.rmtree(folder, ignore_errors=True)
    with zipfile.ZipFile(bench.data / "shanghai/taxis.zip") as archive:
        archive.extractall(folder / "taxis")
    _load(bench, next((folder / "taxis").iterdir()), SHANGHAI)  # compiles the kernels
    fleet = wanderers(1000, ROWS // 1000, 5)
    rows = [
        _speed(bench, "Shanghai's 4,316 files", folder / "taxis", SHANGHAI),
        _speed(bench, "One file, 1,000 subjects", _written(fleet, folder / "fleet.csv")),
        _speed(bench, "One file, one subject", _written(one_long_track(ROWS), folder / "long.csv")),
        _speed(bench, "One file, 200,000 subjects", _written(many_short_tracks(), folder / "short.csv")),
    ]
    method = (
        "Seconds of the stage `ingest`, and of `ingest`, `quality` and `clean` together, from the `metrics` table. "
        "The bare load reads the same unpacked files, with their columns given, into a table in a new DuckDB file."
    )
    yield Table("Loading", method, rows)
    huge = _load(bench, _written(fleet, folder / "huge.csv", days=6))
    yield Table("Loading 60 million rows", "One file, through ingest, the gate and cleaning.", [huge])
    shutil.rmtree(folder)


def _formats(bench: Bench) -> Iterator[dict[str, Any]]:
    for file in sorted((bench.data / "formats").iterdir()):
        is_map_or_timetable = ".osm" in file.suffixes or "gtfs" in file.name
        if is_map_or_timetable:
            continue
        records = read_fixes(file)
        fixes = records[records.problem.isna()]
        first = fixes.iloc[0]
        described = f"{first.time:%Y-%m-%d %H:%M:%S} at {first.lat:.3f}, {first.lon:.3f}"
        yield {"file": file.name, "records": len(records), "positions": len(fixes), "first (UTC)": described}


def _written(fixes: pd.DataFrame, path: Path, days: int = 1) -> Path:
    """Write the fixes as CSV, repeated on each of some days, and return the path."""
    with duckdb.connect() as connection:
        connection.register("fixes", fixes.assign(time=fixes.time.dt.tz_localize(None)))
        day = "SELECT * REPLACE (time + INTERVAL {} DAY AS time) FROM fixes"
        connection.sql(" UNION ALL ".join(map(day.format, range(days)))).to_csv(str(path))
    return path


def _speed(bench: Bench, name: str, path: Path, arguments: str = "--timezone UTC") -> dict[str, Any]:
    """One row of the table: tripmill's load of some files beside DuckDB's own."""
    bare_s = fastest(lambda: _bare_load(path), repeat=2)
    load = _load(bench, path, arguments)
    ratios = {"times bare": load["ingest s"] / bare_s, "with cleaning, times bare": load["with cleaning s"] / bare_s}
    return {"input": name, "bare s": bare_s} | load | ratios


def _bare_load(path: Path) -> None:
    """Load a CSV file, or a folder of Shanghai's files, which have no header, with DuckDB alone."""
    database = path.with_name("bare.duckdb")
    is_shanghai = path.is_dir()
    files = path / "*" if is_shanghai else path
    columns = TAXI_COLUMNS if is_shanghai else PLAIN_COLUMNS
    with duckdb.connect(database) as connection:
        load = "CREATE TABLE fixes AS FROM read_csv(?, columns = ?, header = ?, auto_detect = false)"
        connection.execute(load, [str(files), columns, not is_shanghai])
    database.unlink()


def _load(bench: Bench, path: Path, arguments: str = "--timezone UTC") -> dict[str, Any]:
    """Run a new project on some files as far as cleaning, and give what that cost."""
    project = bench.scratch / "ingest/project"
    tripmill("init", project, "--profile", "fleet", "--gps", path, *arguments.split())
    cost = command(sys.executable, "-c", UP_TO_CLEANING, project)
    figures = bench.query(project, "FROM metrics").set_index(["name", "stage"]).value
    shutil.rmtree(project)
    return {
        "rows": int(figures["rows", "ingest"]),
        "ingest s": figures["seconds", "ingest"],
        "with cleaning s": figures["seconds"][["ingest", "quality", "clean"]].sum(),
        "peak GB": cost.peak_gb,
    }
