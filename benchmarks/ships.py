"""Ships: ports against true ones, kinds of stop against the crews' word, sparse fixes, and the cost of the coast."""

import sys
from collections.abc import Iterator
from typing import Any

import pandas as pd

from benchmarks.harness import Bench, Table, command
from tripmill import Settings, find_pois

SHIPS = Settings(profile="ships")
INTERVALS_S = (180, 600, 900, 1800)
SHORTEST_TURNAROUND_S = 600
# All that a run asks of the coast: the distance from each stop, turnaround and last fix, and the land for its maps.
USE_OF_THE_COAST = """
import sys, time, duckdb
from tripmill import Settings
from tripmill.ships.coast import Coast
from tripmill.ships.outlines import land_around
from tripmill.geodesy import distance_m

warehouse = duckdb.connect(sys.argv[1], read_only=True)
points = warehouse.sql('''
    SELECT lat, lon FROM stops UNION ALL SELECT lat, lon FROM turnarounds
    UNION ALL SELECT last_lat, last_lon FROM heard_spans''').df()
pois = warehouse.sql("SELECT lat, lon FROM pois").df()
distance_m(0.0, 0.0, 1.0, 1.0)  # a run has started Numba by then


def peak_gb():  # `getrusage` would count the memory of the process that started this one
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1e6


start_s, start_gb = time.process_time(), peak_gb()
coast = Coast(Settings().ships)
coast.shore_m(points.lat, points.lon)
land_around(coast.index(), pois)
print(time.process_time() - start_s, peak_gb() - start_gb)
"""


def measure(bench: Bench) -> Iterator[Table]:
    projects = {"default": bench.project("ships"), "published": bench.project("ships", "preset=published")}
    yield Table(
        "Ports found among the ships",
        "Centres are matched one to one with true ports within 5 km. The truth lacks most river ports, marinas and "
        "ferry piers, which count as false. The default's grid and strictness were chosen on this set.",
        [{"preset": name, **bench.score("pois", project, "ships")} for name, project in projects.items()],
    )
    stops = bench.query(bench.project("harbour"), "FROM stops")
    yield Table(
        "Berths and anchorages in New York",
        "The kind of each ship's longest stop in one hour, against its crew's status, which the input lacks.",
        [bench.score("berths", stops, "harbour")],
    )
    fixes = bench.query(projects["default"], "FROM fixes ORDER BY subject, time")
    yield Table(
        "Turnarounds among sparse fixes",
        "The ships keep one fix in each interval. Recall is of the calls of 10 to 30 minutes that all the fixes show. "
        "Precision is of the calls that hold no stop, against any call that all the fixes show.",
        list(with_sparse_fixes(fixes)),
    )
    warehouse = projects["default"] / "warehouse.duckdb"
    seconds, gb = map(float, command(sys.executable, "-c", USE_OF_THE_COAST, warehouse).output.split())
    yield Table(
        "What the coast adds to a run of the ships",
        "With its index made, in a fresh process.",
        [{"CPU seconds": seconds, "GB": gb}],
    )


def with_sparse_fixes(fixes: pd.DataFrame) -> Iterator[dict[str, Any]]:
    calls = find_pois(fixes, settings=SHIPS).calls
    brief = calls[(calls.status == "complete") & (calls.stops == 0) & (calls.berth_s >= SHORTEST_TURNAROUND_S)]
    for interval_s in INTERVALS_S:
        is_repeat = fixes.assign(time=fixes.time.dt.floor(f"{interval_s}s")).duplicated(["subject", "time"])
        found = find_pois(fixes[~is_repeat], settings=SHIPS).calls
        turnarounds = found[found.stops == 0]
        recalled = matched(brief, found, interval_s / 2)
        yield {
            "interval, s": interval_s,
            "recall": len(recalled) / len(brief),
            "precision": len(matched(turnarounds, calls, interval_s / 2)) / len(turnarounds),
            "median error of berth time, s": (recalled.berth_s_other - recalled.berth_s).abs().median(),
        }


def matched(calls: pd.DataFrame, others: pd.DataFrame, slack_s: float) -> pd.DataFrame:
    """The calls that meet one of the same ship's others in time, each beside the first such."""
    pairs = calls.merge(others, on="subject", suffixes=("", "_other"))
    slack = pd.Timedelta(seconds=slack_s)
    meet = (pairs.started_at <= pairs.finished_at_other + slack) & (pairs.finished_at >= pairs.started_at_other - slack)
    return pairs[meet].drop_duplicates("call_id")
