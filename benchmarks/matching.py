"""Map matching: route mismatch, confidence, speed beside FMM and Valhalla, preparing a map, and odd inputs."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pandas as pd

from benchmarks import odd
from benchmarks.harness import Bench, Table, fastest
from tripmill import Settings, match, read_roads
from tripmill.roads import Roads

RATES_S = (1, 10, 30, 60)  # the seconds between fixes in the four files of `routes`
VALHALLA_NOISE_AND_RADIUS_M = (6, 30)  # the best of the settings that were tried on `paths`
SAN_FRANCISCO_CABS = 30
CONFIDENCE_BANDS = [0, 0.9, 0.95, 1]


def measure(bench: Bench) -> Iterator[Table]:
    yield speed(bench)
    yield walks_and_bicycles(bench)
    yield mismatch(bench)
    yield confidence(bench)
    yield preparation(bench)
    yield cost_of_paths(bench)
    yield odd_inputs(bench)


def read_fixes(path: Path) -> pd.DataFrame:
    fixes = pd.read_csv(path, dtype={"subject": str, "trip": str})
    return fixes.assign(time=pd.to_datetime(fixes.time, utc=True))


def matching_seconds(
    fixes: pd.DataFrame, roads: Roads, *, first_call: bool = False, repeat: int = 5, **arguments: Any
) -> float:
    """The least time from a frame of fixes to timed traversals. A `first_call` has to cost the map too."""

    def once() -> object:
        if first_call:
            roads.derived.clear()
        return match(fixes, roads, **({"threads": 1} | arguments)).traversals

    return fastest(once, repeat)


def speed(bench: Bench) -> Table:
    gps = bench.data / "shanghai/rides.csv.gz"
    map_file = bench.data / "shanghai/roads.osm.pbf"
    fixes = read_fixes(gps)
    roads = read_roads(map_file)
    times = {
        "FMM": bench.peer("peer_match.py", "fmm", gps, map_file, bench.scratch / "fmm.parquet")["match_s"],
        "tripmill, first call": matching_seconds(fixes, roads, first_call=True, repeat=3),
        "tripmill": matching_seconds(fixes, roads),
        "tripmill, two threads": matching_seconds(fixes, roads, threads=2),
    }
    return Table(
        "Speed",
        f"The {len(fixes):,} fixes of the Shanghai rides, on one thread unless it says two. tripmill is timed from a "
        "frame to timed traversals; FMM only inside its own calls, with its table made beforehand.",
        [
            {"matcher": name, "fixes/s": len(fixes) / time, "times FMM": times["FMM"] / time}
            for name, time in times.items()
        ],
    )


def walks_and_bicycles(bench: Bench) -> Table:
    map_file = bench.data / "paths/map.osm.pbf"
    roads = read_roads(map_file)
    rows = []
    for mode in ("walk", "bike"):
        gps = bench.data / f"paths/{mode}/gps.csv.gz"
        fixes = read_fixes(gps)
        peer_routes = bench.scratch / "valhalla.parquet"
        peer = bench.peer("peer_match.py", f"valhalla-{mode}", gps, map_file, peer_routes, *VALHALLA_NOISE_AND_RADIUS_M)
        own_s = matching_seconds(fixes, roads, mode=mode)
        own_mismatch = bench.score("routes", match(fixes, roads, mode=mode).routes, f"paths/{mode}")["mismatch"]
        peer_mismatch = bench.score("routes", pd.read_parquet(peer_routes), f"paths/{mode}")["mismatch"]
        rows.append(
            {
                "mode": mode,
                "mismatch %": 100 * own_mismatch,
                "Valhalla's %": 100 * peer_mismatch,
                "fixes/s": len(fixes) / own_s,
                "times Valhalla": peer["match_s"] / own_s,
            }
        )
    return Table(
        "Walks and bicycle rides",
        "The simulated tracks of `paths`, which follow routes that Valhalla planned. Both run on one thread, with "
        "their maps prepared. The costings for these two modes were checked on this set alone.",
        rows,
    )


def mismatch(bench: Bench) -> Table:
    roads = read_roads(bench.data / "routes/roads.osm.pbf")
    rows = []
    for rate in RATES_S:
        project = bench.project(f"routes-{rate}s")
        fixes = read_fixes(bench.data / f"routes/gps-{rate}s.csv.gz")
        paper = match(fixes, roads, settings=Settings(preset="published"))
        rows.append(
            {
                "seconds between fixes": rate,
                "mismatch %": 100 * bench.score("routes", project, "routes")["mismatch"],
                "published preset %": 100 * bench.score("routes", paper.routes, "routes")["mismatch"],
                "compression rate": bench.query(project, "FROM metrics WHERE name = 'compression_rate'").value.item(),
                "peak GB of the run": bench.cost(project).peak_gb,
            }
        )
    return Table(
        "Route mismatch",
        "Length added plus length missed, over the true length of `routes`. The default runs through `tripmill run`.",
        rows,
    )


def confidence(bench: Bench) -> Table:
    query = """
        SELECT subject, geometry, sum(confidence * length_m) OVER track / sum(length_m) OVER track AS confidence
        FROM routes WINDOW track AS (PARTITION BY subject)
    """
    true_routes = pd.read_parquet(bench.data / "routes/truth/routes.parquet")
    truth = per_rate(dict.fromkeys(RATES_S, true_routes))
    found = per_rate({rate: bench.query(bench.project(f"routes-{rate}s"), query) for rate in RATES_S})
    folder = bench.scratch / "band/truth"
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for band, routes in found.groupby(pd.cut(found.confidence, CONFIDENCE_BANDS)):
        truth[truth.subject.isin(routes.subject)].to_parquet(folder / "routes.parquet")
        score = bench.score("routes", routes.assign(geometry=routes.geometry.map(bytes)), str(folder.parent))
        rows.append(
            {"confidence": str(band), "tracks": routes.subject.nunique(), "mismatch %": 100 * score["mismatch"]}
        )
    return Table(
        "Mismatch by confidence", "The tracks of `routes` at all four rates, by their routes' confidence.", rows
    )


def per_rate(frames: dict[int, pd.DataFrame]) -> pd.DataFrame:
    """One frame, in which a track at each rate is a subject of its own."""
    return pd.concat(
        [rows.assign(subject=rows.subject + f"-{rate}") for rate, rows in frames.items()], ignore_index=True
    )


def preparation(bench: Bench) -> Table:
    gps = bench.data / "routes/gps-60s.csv.gz"
    map_file = bench.data / "routes/roads.osm.pbf"
    two_fixes = read_fixes(gps)[:2]
    own_s = fastest(lambda: match(two_fixes, read_roads(map_file)), 1)
    with tempfile.TemporaryDirectory(dir=bench.scratch) as fresh, patch.dict(os.environ, TMPDIR=fresh):
        fmm_s = bench.peer("peer_match.py", "fmm", gps, map_file, bench.scratch / "fmm.parquet")["prepare_s"]
    return Table(
        "Preparing a map",
        "The map of `routes`. tripmill is timed from the PBF file to a first match; FMM without reading the file.",
        [{"tripmill s": own_s, "FMM s": fmm_s, "share of FMM's time": own_s / fmm_s}],
    )


def cost_of_paths(bench: Bench) -> Table:
    fixes = read_fixes(bench.data / "paths/bike/gps.csv.gz")
    rows = []
    for paths in (False, True):
        read = partial(read_roads, bench.data / "paths/map.osm.pbf", paths=paths)
        roads = read()
        match_s = matching_seconds(fixes, roads, first_call=True, mode="car")
        rows.append({"paths": paths, "edges": len(roads.edge_id), "reading s": fastest(read), "matching s": match_s})
    return Table(
        "What footways and cycle paths cost",
        "The map of `paths`, with its bicycle rides matched as cars. A project of motor vehicles reads no paths.",
        rows,
    )


def san_francisco_rides(bench: Bench) -> pd.DataFrame:
    """The occupied runs of the first few cabs."""
    fixes = pd.read_parquet(bench.data / "sanfrancisco/cabs.parquet")
    fixes = fixes[fixes.subject.isin(fixes.subject.unique()[:SAN_FRANCISCO_CABS])].sort_values(["subject", "time"])
    return fixes.assign(trip=(~fixes.occupied).cumsum().astype("str"))[fixes.occupied].drop(columns="occupied")


def odd_inputs(bench: Bench) -> Table:
    grid = read_roads(odd.street_grid(bench.scratch / "grid.osm.pbf"))
    inputs = {
        "Shanghai rides": lambda: read_fixes(bench.data / "shanghai/rides.csv.gz"),
        "San Francisco rides": lambda: san_francisco_rides(bench),
        "rides on a map of a million edges": odd.grid_rides,
        "one trip of 20 M fixes": lambda: odd.one_long_track().assign(trip="1"),
        "5,000 subjects of 50 fixes": lambda: odd.many_short_tracks(5_000).assign(trip="1"),
    }
    own_maps = {"Shanghai rides": "shanghai/roads.osm.pbf", "San Francisco rides": "sanfrancisco/streets.shp"}
    rows = []
    for name, make_fixes in inputs.items():
        fixes = make_fixes()
        roads = read_roads(bench.data / own_maps[name]) if name in own_maps else grid
        time = matching_seconds(fixes, roads, first_call=True, repeat=1)
        rows.append({"input": name, "fixes": len(fixes), "seconds": time, "µs a fix": 1e6 * time / len(fixes)})
    return Table(
        "Odd inputs",
        "One thread, first call. The last two wander across the million-edge grid with no regard for its streets.",
        rows,
    )
