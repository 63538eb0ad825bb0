"""Points of interest: beside DBSCAN and OPTICS, on the simulator, and on odd inputs."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.cluster import DBSCAN, OPTICS

from benchmarks import odd
from benchmarks.harness import Bench, Table, fastest
from tripmill import Settings, detect_stops, detect_trips, find_pois
from tripmill.geodesy import distances_m, in_space
from tripmill.kernels import Floats, Ints
from tripmill.pois.dmdo import EvidenceThresholds, Points, dmdo
from tripmill.pois.evidence import choose_thresholds, evidence_of, points_of
from tripmill.pois.stop_points import choose_speeds, slow_fixes, speed_counts, sum_stop_points
from tripmill.simulator import make_town, simulate_people, simulate_taxis

SHIPS = Settings(profile="ships").pois
EPS_M = SHIPS.template_cells * SHIPS.cell_m / 2  # the paper's conversion
PEER_MIN_POINTS = (30, 60, 120)
THINNING = 3  # OPTICS is quadratic, so it gets every third stop point
FOUND_WITHIN_M = 150
AT_JUNCTION_M = 30
TOWNS = {
    "America/Los_Angeles": (34.05, -118.25),
    "Europe/Oslo": (69.65, 18.96),
    "Asia/Kathmandu": (27.7, 85.3),
    "Pacific/Auckland": (-36.87, 174.76),
}


def measure(bench: Bench) -> Iterator[Table]:
    fixes = bench.query(bench.project("ships"), "FROM fixes ORDER BY subject, time")
    speeds = choose_speeds(speed_counts(fixes), SHIPS)
    points = points_of(slow_fixes(fixes, speeds, SHIPS), SHIPS)
    thresholds = choose_thresholds(evidence_of(fixes[:0], sum_stop_points(fixes, speeds, SHIPS)), SHIPS)
    yield Table(
        "Clustering the same stop points",
        f"On one thread, from positions to a label for each. The peers have eps = {EPS_M:,.0f} m, "
        "and the `min_samples` that scored best for DBSCAN.",
        list(compared_with_peers(bench, points, thresholds)),
    )
    yield Table(
        "Clustering ten times the points",
        "The stop points, copied with new subjects around the globe, so that cells and pois multiply too.",
        list(growth(points, thresholds)),
    )
    yield Table(
        "Homes, workplaces and junctions on the simulator",
        f"20 people over 4 days, and 24 taxis. A home or workplace is found within {FOUND_WITHIN_M} m. "
        f"A poi is a junction if its centre is within {AT_JUNCTION_M} m of a signalled one.",
        [simulated(seed, zone) for seed, zone in enumerate(TOWNS)],
    )
    yield Table(
        "Places on odd inputs",
        "`find_pois`, given the stops and trips. `ships` reads every fix, and `people` only those tables.",
        list(on_odd_inputs(bench, fixes)),
    )


def cluster(points: Points, thresholds: EvidenceThresholds) -> tuple[pd.DataFrame, Ints]:
    regions = dmdo(points, thresholds, SHIPS)
    return pd.DataFrame({"lat": regions.lat, "lon": regions.lon}), regions.locate(points.lat, points.lon)


def compared_with_peers(bench: Bench, points: Points, thresholds: EvidenceThresholds) -> Iterator[dict[str, Any]]:
    def peer(model: Any, given: Points) -> dict[str, Any]:
        start = time.perf_counter()
        labels = model.fit_predict(in_space(given.lat, given.lon))
        seconds = time.perf_counter() - start
        centres = pd.DataFrame({"lat": given.lat, "lon": given.lon}).groupby(labels).mean().drop(-1, errors="ignore")
        return {"method": type(model).__name__, "seconds": seconds, "F1": bench.score("pois", centres, "ships")["f1"]}

    tried = {least: peer(DBSCAN(EPS_M, min_samples=least), points) for least in PEER_MIN_POINTS}
    best = max(tried, key=lambda least: tried[least]["F1"])
    thinned = Points._make(column[::THINNING].copy() for column in points)
    few = thinned._replace(amount=thinned.amount * THINNING)
    models = (
        DBSCAN(EPS_M, min_samples=best // THINNING),
        OPTICS(min_samples=best // THINNING, max_eps=EPS_M, cluster_method="dbscan"),
    )
    for given, peers in ((points, [tried[best]]), (few, [peer(model, few) for model in models])):
        f1 = bench.score("pois", cluster(given, thresholds)[0], "ships")["f1"]
        ours = {"method": "tripmill", "seconds": fastest(partial(cluster, given, thresholds), 9), "F1": f1}
        for row in (ours, *peers):
            yield {"points": len(given.lat), **row, "times tripmill's": row["seconds"] / ours["seconds"]}


def growth(points: Points, thresholds: EvidenceThresholds) -> Iterator[dict[str, Any]]:
    before = None
    for copies in (1, 10, 100):
        copy = np.repeat(np.arange(copies), len(points.lat))
        subject, lat, lon, amount = (np.tile(column, copies) for column in points)
        moved_lon = (lon + copy * 360 / copies + 180) % 360 - 180
        many = Points(subject + copy * len(points.lat), lat, moved_lon, amount)
        seconds = fastest(partial(cluster, many, thresholds), 5)
        yield {"points": len(lat), "seconds": seconds, "times the row above": before and seconds / before}
        before = seconds


def simulated(seed: int, zone: str) -> dict[str, Any]:
    lat, lon = TOWNS[zone]
    town = make_town(seed=seed, lat=lat, lon=lon, zone=zone)
    people = simulate_people(town, seed=seed, people=20)
    found = find_pois(people.fixes)
    row: dict[str, Any] = {"zone": zone}
    for kind, true in people.anchors.groupby("kind"):
        both = true.merge(found.anchors, on="subject", how="left")
        metres = distances_m(*(np.array(both[name]) for name in ("lat", "lon", f"{kind}_lat", f"{kind}_lon")))
        row[f"{kind} found"] = float(np.mean(metres < FOUND_WITHIN_M))
    taxis = simulate_taxis(town, seed=seed)
    hot_spots = find_pois(taxis.fixes, settings=Settings(profile="fleet")).pois
    pois = pd.concat([found.pois, hot_spots])
    at_junctions = metres_to(pois, town.junctions[town.junctions.signalled]) < AT_JUNCTION_M
    return row | {"pois": len(pois), "of them junctions": int(at_junctions.sum())}


def metres_to(rows: pd.DataFrame, others: pd.DataFrame) -> Floats:
    return KDTree(in_space(others.lat, others.lon)).query(in_space(rows.lat, rows.lon))[0]


def on_odd_inputs(bench: Bench, ships: pd.DataFrame) -> Iterator[dict[str, Any]]:
    geolife = partial(bench.query, bench.project("geolife"), "FROM fixes ORDER BY subject, time")
    inputs = {
        "ships": (ships.copy, ["ships"]),
        "geolife": (geolife, ["people"]),
        "one long track": (odd.one_long_track, ["people", "ships"]),
        "many short tracks": (odd.many_short_tracks, ["people", "ships"]),
    }
    for name, (make, profiles) in inputs.items():
        fixes = make()
        for profile in profiles:
            settings = Settings(profile=profile)
            stops = detect_stops(fixes, settings)
            trips = detect_trips(fixes, stops, settings)
            seconds = fastest(partial(find_pois, fixes, stops, trips, settings), 1)
            sizes = {"fixes": len(fixes), "stops": len(stops)}
            yield {
                "input": name,
                "profile": profile,
                **sizes,
                "seconds": seconds,
                "ns per fix": 1e9 * seconds / len(fixes),
            }
