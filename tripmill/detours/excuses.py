"""Why a trip is not judged: it is no fare, it leaves the map, or its match is too weak."""

from typing import Protocol

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.detours.costs import MIN_CONFIDENCE, Matches
from tripmill.detours.paths import Spots, trip_rows
from tripmill.geodesy import distances_m, in_space
from tripmill.kernels import Flags, Floats
from tripmill.roads import Roads
from tripmill.roads.shapes import positions_at
from tripmill.settings.detours import DetourSettings

NOT_FARES = ["too_short", "meter_stuck", "cut"]
STRAYS, STRAY_SHARE = 2, 0.05  # this many fixes off the map, or this share, are taken for strays
ROUNDABOUT = 1.5  # a best route this many times the straight line goes round something
HOLE_M = 400.0  # with no road this near, the map may have ended


class MatchedFixes(Matches, Protocol):
    """What `tripmill.match` returns, or the tables of the same names."""

    @property
    def matched_fixes(self) -> pd.DataFrame: ...


def excuses(trips: pd.DataFrame, matched: MatchedFixes, settings: DetourSettings) -> np.ndarray:
    """Why each trip cannot be judged, or nothing."""
    known, route = trips.reindex(columns=["status", "occupied"]), trip_rows(trips, matched.routes)
    pieces = np.bincount(route + 1, minlength=len(trips) + 1)[1:]
    unsure = np.isin(trips.index, route[matched.routes.confidence < MIN_CONFIDENCE])
    reasons = {
        "vacant": ~known.occupied.astype("boolean").to_numpy(bool, na_value=True),
        **{status: (known.status == status).to_numpy(bool) for status in NOT_FARES},
        "off_map": _leave_the_map(trips, matched.matched_fixes),
        "weak_match": (pieces == 0) | (settings.benefit_of_doubt & ((pieces > 1) | unsure)),
    }
    return np.select(list(reasons.values()), list(reasons), "")


def _leave_the_map(trips: pd.DataFrame, marks: pd.DataFrame) -> Flags:
    """Whether each trip begins or ends off the map, or goes off it and loses more fixes than could be strays."""
    trip, time_s, off = trip_rows(trips, marks) + 1, seconds(marks.time), (marks.status == "off_map").to_numpy(bool)
    first_s, last_s = np.full(len(trips) + 1, np.inf), np.full(len(trips) + 1, -np.inf)
    np.minimum.at(first_s, trip, time_s)
    np.maximum.at(last_s, trip, time_s)
    at_end = (time_s == first_s[trip]) | (time_s == last_s[trip])
    kinds = None, off, off & at_end, off | (marks.status == "outlier").to_numpy(bool)
    fixes, off_map, ends_off, unplaced = (np.bincount(trip, which, len(trips) + 1)[1:] for which in kinds)
    return np.asarray((ends_off > 0) | ((off_map > 0) & (unplaced > np.maximum(STRAYS, STRAY_SHARE * fixes))))


def skirt_a_hole(origins: Spots, goals: Spots, best_m: Floats, roads: Roads) -> Flags:
    """Whether each best route goes round a part with no roads, across which a better one may leave the map."""
    (lat, lon), (end_lat, end_lon) = (positions_at(roads.shapes, *spots) for spots in (origins, goals))
    skirts: Flags = best_m > ROUNDABOUT * distances_m(lat, lon, end_lat, end_lon)
    x, y, z = (in_space(lat, lon) + in_space(end_lat, end_lon))[skirts].T
    middle = np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))
    skirts[skirts] = np.isinf(roads.distances_m(*middle, HOLE_M))
    return skirts
