"""The match stage."""

from functools import partial

import pandas as pd

from tripmill.matching import match_by_mode
from tripmill.quality.road_map import OFF_MAP_FIX_SHARE, coverage_check, holes_check
from tripmill.roads import Roads
from tripmill.settings import Settings
from tripmill.tasks.batches import Frames
from tripmill.tasks.roads import roads_of
from tripmill.tasks.scopes import per_trip
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work

MOST_CHECKED_TRIPS = 100_000  # the map is judged by the newest, so that the checks do not grow with the history


@stage(
    version=3,
    reads=("fixes", "coverage", "trips", "legs"),
    rebuilds_on=("road_map",),
    writes=("routes", "traversals", "matched_fixes"),
    settings=("match", "modes.fixed"),
)
def match(work: Work) -> Result:
    """Match trips, or their legs, to the roads, and find where the map fails them."""
    roads = roads_of(work)
    if roads is None:
        return Result(skipped="no road map")
    tables = ("fixes", "trips", "legs") if work.settings.match.modes else ("fixes", "trips")
    rows = per_trip(work, partial(_matched, roads=roads, settings=work.settings), *tables)
    roads.derived.clear()  # later stages have no use for the costed maps
    since = work.record("match/newest", most=MOST_CHECKED_TRIPS)["since"]
    counts = work.record("match/off_map", since=since, share=OFF_MAP_FIX_SHARE)
    breaks = work.query("match/breaks", since=since, max_gap_s=work.settings.match.max_gap_s)
    checks = [coverage_check(counts["trips"], counts["off_map"]), holes_check(breaks, counts["trips"], roads)]
    return Result(rows=rows, figures=work.record("match/figures"), checks=checks)


def _matched(
    roads: Roads, settings: Settings, fixes: pd.DataFrame, trips: pd.DataFrame, legs: pd.DataFrame | None = None
) -> Frames:
    matched = match_by_mode(fixes, roads, trips, legs, settings, threads=settings.run.threads)
    return {"routes": matched.routes, "traversals": matched.traversals, "matched_fixes": matched.matched_fixes}
