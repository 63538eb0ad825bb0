"""What a night costs with history behind it, what kills leave, and how fast the one writer can go."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import SHANGHAI, Bench, Cost, Table, tripmill
from tripmill.simulator import make_town, simulate_taxis
from tripmill.warehouse import TABLES, reading

KILLS = 30


def measure(bench: Bench) -> Iterator[Table]:
    yield _eleven_days(bench)
    yield _kills(bench)


def _eleven_days(bench: Bench) -> Table:
    project = bench.scratch / "eleven-days"
    shutil.rmtree(project, ignore_errors=True)
    (project / "inbox").mkdir(parents=True)
    _deliver(bench, project, [1])
    roads = bench.data / "shanghai/roads.osm.pbf"
    tripmill("init", project, "--profile", "fleet", "--gps", project / "inbox", "--roads", roads, *SHANGHAI.split())
    rows = [_night(bench, project, "day 1", tripmill("run", project))]
    for label, days in {"days 2 to 10, with a refit": range(2, 11), "day 11": [11], "nothing new": []}.items():
        _deliver(bench, project, days)
        rows.append(_night(bench, project, label, tripmill("run", project)))
    method = (
        "`tripmill run` on the Shanghai day, with its dates shifted. Ingest, checks and cleaning go through the one "
        "DuckDB writer whatever Dask does, so their rate is the ceiling."
    )
    return Table(
        "Eleven nights", method, [row | {"against day 1": row["seconds"] / rows[0]["seconds"]} for row in rows]
    )


def _deliver(bench: Bench, project: Path, days: range | list[int]) -> None:
    with zipfile.ZipFile(bench.data / "shanghai/taxis.zip") as original:
        for day in days:
            with zipfile.ZipFile(
                project / f"inbox/{day:02}.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
            ) as shifted:
                for name in original.namelist():
                    shifted.writestr(name, original.read(name).replace(b"2007-02-20", b"2007-03-%02d" % day))


def _night(bench: Bench, project: Path, label: str, cost: Cost) -> dict:
    figures = bench.query(project, "FROM metrics WHERE run_id = (SELECT max(run_id) FROM runs)")
    seconds, rows = (figures[figures.name == name].set_index("stage").value for name in ("seconds", "rows"))
    serial = seconds[["ingest", "quality", "clean", "audit"]].sum()
    return {
        "night": label,
        "records": int(rows["ingest"]),
        "seconds": cost.seconds,
        "stages' seconds": seconds.sum(),
        "writer's records/s": rows["ingest"] / serial,
        "peak GB": cost.peak_gb,
        "warehouse MB": round((project / "warehouse.duckdb").stat().st_size / 1e6),
    }


def _kills(bench: Bench) -> Table:
    start, calm, killed = (bench.scratch / f"kills-{name}" for name in ("start", "calm", "killed"))
    _second_night_waiting(start)
    _copy(start, calm)
    with _until_writing(calm):
        at_work = time.perf_counter()
    span_s, expected, rng = time.perf_counter() - at_work, _contents(calm), random.Random(0)
    rows = {"before it published": [], "after it published": []}
    for _ in range(KILLS):
        _copy(start, killed)
        with _until_writing(killed) as process:
            time.sleep(rng.uniform(0, span_s))
            os.killpg(process.pid, signal.SIGKILL)
        published = len(bench.query(killed, "FROM runs")) > 1
        tripmill("run", killed)
        rows["after it published" if published else "before it published"].append(_contents(killed) == expected)
    method = "`kill -9` at a random moment from lock to exit of a simulated fleet's second night, then a rerun."
    return Table(
        "Kills",
        method,
        [{"killed": when, "kills": len(same), "tables as if undisturbed": sum(same)} for when, same in rows.items()],
    )


def _second_night_waiting(project: Path) -> None:
    shutil.rmtree(project, ignore_errors=True)
    (project / "inbox").mkdir(parents=True)
    town = make_town()
    town.save_osm(project / "roads.osm.pbf")
    fixes = simulate_taxis(town, taxis=40, days=2).fixes
    late = fixes.time > fixes.time.quantile(0.6)
    fixes[~late].to_csv(project / "inbox/1.csv", index=False)
    tripmill("init", project, "--profile", "fleet", "--gps", project / "inbox", "--roads", project / "roads.osm.pbf")
    tripmill("run", project)
    fixes[late].to_csv(project / "inbox/2.csv", index=False)


def _copy(project: Path, to: Path) -> None:
    shutil.rmtree(to, ignore_errors=True)
    shutil.copytree(project, to)


def _until_writing(project: Path) -> subprocess.Popen:
    """Start a run, and return when it has the project's lock."""
    command = [sys.executable, "-m", "tripmill", "run", project]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)
    while not (project / ".work").exists() and process.poll() is None:
        time.sleep(0.005)
    return process


def _contents(project: Path) -> dict[str, list]:
    """A digest of each table but the logs."""
    with reading(project) as database:
        digest = "SELECT count(*), sum(hash(whole)) FROM {} AS whole"
        tables = [name for name, table in TABLES.items() if not table.is_log]
        return {name: database.connection.sql(digest.format(name)).fetchall() for name in tables}
