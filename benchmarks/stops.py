"""Stops and trips: accuracy, speed beside fastmob, and the cost on odd inputs."""

import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks import odd
from benchmarks.cities import labelled_set
from benchmarks.harness import Bench, Table, fastest
from tripmill import Settings, detect_stops, detect_trips

SCORES = ("f1", "precision", "recall", "short_recall", "graded")


def measure(bench: Bench) -> Iterator[Table]:
    peer = bench.peer("peer_stops.py", "fastmob", _both_archives(bench), bench.scratch / "fastmob.parquet")
    geolife = labelled_set(bench.data, "geolife").fixes[["subject", "time", "lat", "lon"]]
    yield _accuracy(bench)
    yield _speed(geolife, peer)
    yield _odd_inputs(geolife)


def _both_archives(bench: Bench) -> Path:
    """Both GeoLife archives as one, since the script that runs fastmob reads only one."""
    with zipfile.ZipFile(bench.scratch / "geolife.zip", "w") as both:
        for name in ("labelled.zip", "unlabelled.zip"):
            with zipfile.ZipFile(bench.data / "geolife" / name) as archive:
                for member in archive.namelist():
                    both.writestr(member, archive.read(member))
    return bench.scratch / "geolife.zip"


def _accuracy(bench: Bench) -> Table:
    variants = {
        "default": Settings(),
        "keeping every halt": Settings(stops={"max_jam_s": 0}),
        "published": Settings(preset="published"),
    }
    rows = []
    for name in ("toronto", "bayarea", "geolife"):
        labelled = labelled_set(bench.data, name)
        for method, settings in variants.items():
            stops = detect_stops(labelled.fixes, settings, transit=labelled.transit)
            rows.append(_row(bench, name, method, stops))
            if name == "toronto":
                rows[-1]["trip_f1"] = bench.score("trips", detect_trips(labelled.fixes, stops, settings), name)["f1"]
    rows.append(_row(bench, "geolife", "fastmob, 200 m and 15 min", pd.read_parquet(bench.scratch / "fastmob.parquet")))
    method = (
        "By `score.py`, with each set's lines. `short_recall` is the recall of stops of 5 to 15 minutes. GeoLife's "
        "diaries omit many real stops, which lowers its precision. tripmill's rows share the default cleaning. Its "
        "rules were chosen with all three sets in view."
    )
    return Table("Stops: accuracy", method, rows)


def _row(bench: Bench, name: str, method: str, stops: pd.DataFrame) -> dict[str, object]:
    score = bench.score("stops", stops, name)
    return {"set": name, "method": method, **{key: score[key] for key in SCORES}}


def _speed(fixes: pd.DataFrame, peer: dict[str, float]) -> Table:
    rates = {
        "fastmob": peer["fixes_per_s"],
        "`detect_stops`": len(fixes) / fastest(partial(detect_stops, fixes), repeat=5),
        "`detect_stops`, one thread": len(fixes) / fastest(partial(detect_stops, fixes, threads=1), repeat=5),
    }
    return Table(
        "Stops: speed",
        "From a sorted frame of both GeoLife archives to a frame of stops; the best of five calls.",
        [{"method": name, "fixes/s": rate, "times fastmob": rate / rates["fastmob"]} for name, rate in rates.items()],
    )


def _odd_inputs(geolife: pd.DataFrame) -> Table:
    inputs = {
        "GeoLife": lambda: geolife,
        "one subject with 20 M fixes": odd.one_long_track,
        "200,000 subjects with 50 fixes each": odd.many_short_tracks,
    }
    rows = []
    for name, make in inputs.items():
        fixes = make()
        stops = detect_stops(fixes)
        calls = {"stops": partial(detect_stops, fixes), "trips": partial(detect_trips, fixes, stops)}
        costs = {f"{stage}, ns/fix": 1e9 * fastest(call) / len(fixes) for stage, call in calls.items()}
        rows.append({"input": name, "fixes": len(fixes), "stops": len(stops), **costs})
    return Table("Stops and trips: odd inputs", "Through the library, on all cores.", rows)
