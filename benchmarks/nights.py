"""What a night costs with history behind it."""

import shutil
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import kills, workers
from benchmarks.harness import SHANGHAI, Bench, Cost, Table, tripmill

DELIVERIES = {
    "night 1": [1],
    "days 2 to 9 at once, with a refit": range(2, 10),
    "night 10": [10],
    "night 11": [11],
    "night 12, with a refit": [12],
    "days 13 to 28 at once, with a refit": range(13, 29),
    "night 29": [29],
    "night 30": [30],
    "nothing new": [],
}


def measure(bench: Bench) -> Iterator[Table]:
    yield _thirty_days(bench)
    yield workers.under_dask(bench)
    yield kills.killed_nights(bench)


def _thirty_days(bench: Bench) -> Table:
    project = bench.scratch / "thirty-days"
    shutil.rmtree(project, ignore_errors=True)
    inbox = project / "inbox"
    inbox.mkdir(parents=True)
    roads = bench.data / "shanghai/roads.osm.pbf"
    rows = []
    for label, days in DELIVERIES.items():
        _deliver(bench, inbox, days)
        if not rows:
            tripmill("init", project, "--profile", "fleet", "--gps", inbox, "--roads", roads, *SHANGHAI.split())
        rows.append(_night(bench, project, label, tripmill("run", project)))
    shutil.rmtree(project)
    method = (
        "`tripmill run` on the Shanghai day, with its dates shifted. Nights 10 and 29 copy the warehouse, since they "
        "follow a large delivery. Nights 11 and 30 work on the standby. None of the four refits a model."
    )
    return Table(
        "Thirty nights", method, [row | {"against night 1": row["seconds"] / rows[0]["seconds"]} for row in rows]
    )


def _deliver(bench: Bench, inbox: Path, days: Sequence[int]) -> None:
    with zipfile.ZipFile(bench.data / "shanghai/taxis.zip") as original:
        members = {name: original.read(name) for name in original.namelist()}
    for day in days:
        with zipfile.ZipFile(inbox / f"{day:02}.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as shifted:
            for name, content in members.items():
                shifted.writestr(name, content.replace(b"2007-02-20", b"2007-03-%02d" % day))


def _night(bench: Bench, project: Path, label: str, cost: Cost) -> dict:
    figures = bench.query(project, "FROM metrics WHERE run_id = (SELECT max(run_id) FROM runs)")
    seconds, rows = (figures[figures.name == name].set_index("stage").value for name in ("seconds", "rows"))
    return {
        "delivery": label,
        "records": int(rows["ingest"]),
        "seconds": cost.seconds,
        "stages' seconds": seconds.sum(),
        "peak GB": cost.peak_gb,
        "warehouse MB": round((project / "warehouse.duckdb").stat().st_size / 1e6),
    }
