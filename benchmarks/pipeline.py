"""Whole runs through the command line: each real set, the odd inputs, and what it costs just to start."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from benchmarks import odd
from benchmarks.harness import Bench, Cost, Table, command, fastest, tripmill

EMPTY_FLOW = """
import os
os.environ.update(DO_NOT_TRACK="1", PREFECT_SERVER_ANALYTICS_ENABLED="false")
import prefect
prefect.flow(lambda: None, name="empty")()
"""
REAL = ("geolife", "bayarea", "ships", "shanghai", "sanfrancisco", "detours", "routes-1s")
FIRST_RELEASE = "1061f3a"


def measure(bench: Bench) -> Iterator[Table]:
    tripmill("demo", bench.scratch / "demo")  # compiles the kernels and makes Prefect's database
    bench.first_run(bench.scratch / "warm-up", bench.init_words("ships"))  # the demo has no ships to compile for
    yield _starting(bench)
    yield _beside_trackintel(bench)
    projects = {name: bench.project(name) for name in REAL}
    yield _stages(bench, "Seconds by stage", "A first `tripmill run` on each set.", projects)
    yield _beside_first_release(bench)
    yield _memory(bench)
    method = (
        "The same on simulated inputs that nothing was tuned to: one subject with 20 M fixes, 200,000 subjects "
        "with 50 fixes each, and 50,000 rides on a map of a million edges."
    )
    yield _stages(bench, "Odd inputs", method, dict(_odd_projects(bench)))


def _starting(bench: Bench) -> Table:
    def seconds(*words: object) -> float:
        return fastest(lambda: command(sys.executable, *words))

    def demo_afresh() -> None:
        shutil.rmtree(bench.scratch / "demo")
        tripmill("demo", bench.scratch / "demo")

    numpy, empty = ("import numpy", seconds("-c", "import numpy")), ("an empty Prefect flow", seconds("-c", EMPTY_FLOW))
    timed = [
        ("`import tripmill`", seconds("-c", "import tripmill"), numpy),
        ("`tripmill --help`", seconds("-m", "tripmill", "--help"), numpy),
        ("`tripmill demo` again", seconds("-m", "tripmill", "demo", bench.scratch / "demo"), empty),
        ("`tripmill demo` in a new folder", fastest(demo_afresh), empty),
    ]
    rows = [
        {"what": what, "seconds": own, "beside": name, "its seconds": other, "ratio": own / other}
        for what, own, (name, other) in timed
    ]
    return Table("Starting", "Whole processes, best of three, with kernels compiled and Prefect's database made.", rows)


def _beside_trackintel(bench: Bench) -> Table:
    archives = [bench.data / f"geolife/{name}.zip" for name in ("labelled", "unlabelled")]
    theirs = sum(
        bench.peer("peer_stops.py", "trackintel", file, bench.scratch / "peer.parquet")["seconds"] for file in archives
    )
    project = bench.project("geolife")
    timed = {
        "trackintel's chain, imports and unpacking aside": theirs,
        "`tripmill run`, the whole process": bench.cost(project).seconds,
        "its stages' own seconds": _seconds(bench, project).sum(),
    }
    rows = [{"what": what, "seconds": seconds, "times as fast": theirs / seconds} for what, seconds in timed.items()]
    return Table(
        "Beside trackintel",
        "Both GeoLife archives, from files to results; ours with checks, training and report.",
        rows,
    )


def _beside_first_release(bench: Bench) -> Table:
    source = bench.scratch / "0.1.0"
    shutil.rmtree(source, ignore_errors=True)
    archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=Path(__file__).parents[1])
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(source, filter="data")

    def released(*words: object) -> Cost:
        with patch.dict(os.environ, PYTHONPATH=str(source)):
            return command(sys.executable, "-m", "tripmill", *words, cwd=source)

    released("demo")  # compiles its kernels
    rows = []
    for name in ("sanfrancisco", "shanghai", "geolife"):
        old, new = source / name, bench.project(name)
        released("init", old, *bench.init_words(name))
        runs = [("0.1.0", old, released("run", old)), ("this version", new, bench.cost(new))]
        for version, project, cost in runs:
            fixes = bench.query(project, "SELECT count(*) AS n FROM raw_fixes").n[0]
            rows.append(
                {
                    "set": name,
                    "version": version,
                    "seconds": cost.seconds,
                    "peak GB": cost.peak_gb,
                    "bytes a fix": round((project / "warehouse.duckdb").stat().st_size / fixes),
                }
            )
    shutil.rmtree(source)
    return Table("Beside 0.1.0", "A first `tripmill run`, with each version's own defaults and stages.", rows)


def _memory(bench: Bench) -> Table:
    projects = {1.5: ["run.memory_gb=1.5"], 2.0: [], 4.0: ["run.memory_gb=4"]}
    costs = {gb: bench.cost(bench.project("sanfrancisco", *settings)) for gb, settings in projects.items()}
    rows = [{"`run.memory_gb`": gb, "peak GB": cost.peak_gb, "seconds": cost.seconds} for gb, cost in costs.items()]
    return Table("Memory", "A first `tripmill run` on `sanfrancisco`.", rows)


def _odd_projects(bench: Bench) -> Iterator[tuple[str, Path]]:
    roads = bench.scratch / "grid.osm.pbf"
    inputs = {
        "one-long-track": (odd.one_long_track, ["--profile", "people"]),
        "many-short-tracks": (odd.many_short_tracks, ["--profile", "people"]),
        "large-map": (lambda: odd.grid_rides(50_000), ["--profile", "fleet", "--roads", roads]),
    }
    for name, (make, arguments) in inputs.items():
        if not (bench.scratch / name).exists():
            make().to_parquet(bench.scratch / f"{name}.parquet")
            if roads in arguments:
                odd.street_grid(roads)
        yield name, bench.first_run(bench.scratch / name, [*arguments, "--gps", bench.scratch / f"{name}.parquet"])


def _seconds(bench: Bench, project: Path) -> pd.Series:
    query = "SELECT stage, value FROM metrics JOIN stages USING (run_id, stage) WHERE name = 'seconds' AND run_id = 1"
    return bench.query(project, f"{query} ORDER BY position").set_index("stage").value


def _stages(bench: Bench, title: str, method: str, projects: dict[str, Path]) -> Table:
    columns = {}
    for name, project in projects.items():
        seconds, cost = _seconds(bench, project).round(2), bench.cost(project)
        records = int(bench.query(project, "SELECT count(*) AS n FROM raw_fixes").n[0])
        totals = {"all stages": seconds.sum(), "whole process": cost.seconds, "peak GB": cost.peak_gb}
        columns[name] = {"records": records, **seconds, **totals}
    rows = [{"": row, **{name: column[row] for name, column in columns.items()}} for row in columns[name]]
    return Table(title, method, rows)
