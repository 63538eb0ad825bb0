"""Why a trip is not judged: it is no paid ride, it leaves the map, or its match is too weak."""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.columns import booleans
from tripmill.detours.matches import MIN_CONFIDENCE, MatchedFrames, trip_rows
from tripmill.geodesy import distances_m, in_space
from tripmill.kernels import Flags, Floats
from tripmill.roads import Roads
from tripmill.roads.paths import EdgePositions
from tripmill.roads.shapes import positions_at
from tripmill.settings.detours import DetourSettings

UNPAID_STATUSES = ["too_short", "meter_stuck", "cut"]

# Fixes on no route are taken for strays up to this number, or up to this share of a trip. Both are judgements.
_MOST_STRAYS = 2
_MOST_STRAY_SHARE = 0.05

_INDIRECT_CIRCUITY = 1.5  # a route's length over the straight line; a street grid alone gives up to 1.41
_HOLE_RADIUS_M = 400.0  # more than a block; where no road is this near, the map may have ended


def unpaid_reasons(trips: pd.DataFrame) -> np.ndarray:
    """Why each trip is no paid ride, or "" if it is one."""
    is_occupied = booleans(trips, "occupied").to_numpy(bool, na_value=True)
    status = trips.reindex(columns=["status"]).status  # all empty, if the trips have no such column
    applies = {"vacant": ~is_occupied}
    for word in UNPAID_STATUSES:
        applies[word] = (status == word).to_numpy(bool)
    return np.select(list(applies.values()), list(applies), default="")


def map_reasons(trips: pd.DataFrame, matched: MatchedFrames, settings: DetourSettings) -> np.ndarray:
    """Why the map cannot judge each trip, or "" if it can."""
    applies = {
        "off_map": _leaves_the_map(trips, matched.matched_fixes),
        "weak_match": _is_weakly_matched(trips, matched.routes, settings),
    }
    return np.select(list(applies.values()), list(applies), default="")


def _is_weakly_matched(trips: pd.DataFrame, routes: pd.DataFrame, settings: DetourSettings) -> Flags:
    """Whether each trip has no route or, with the benefit of the doubt, a broken or an unsure one."""
    trip = trip_rows(trips, routes)
    route_count = np.bincount(trip[trip >= 0], minlength=len(trips))
    if not settings.benefit_of_doubt:
        return np.asarray(route_count == 0)
    trips_of_unsure_routes = trip[routes.confidence < MIN_CONFIDENCE]
    has_unsure_route = np.isin(np.arange(len(trips)), trips_of_unsure_routes)
    return np.asarray((route_count != 1) | has_unsure_route)


def _leaves_the_map(trips: pd.DataFrame, matched_fixes: pd.DataFrame) -> Flags:
    """Whether each trip begins or ends off the map, or goes off it and loses more fixes than could be strays."""
    trip = trip_rows(trips, matched_fixes)
    is_wanted = trip >= 0
    trip = trip[is_wanted]
    time_s = seconds(matched_fixes.time)[is_wanted]
    is_off_map = (matched_fixes.status == "off_map").to_numpy(bool)[is_wanted]
    is_outlier = (matched_fixes.status == "outlier").to_numpy(bool)[is_wanted]

    first_s = np.full(len(trips), np.inf)
    last_s = np.full(len(trips), -np.inf)
    np.minimum.at(first_s, trip, time_s)
    np.maximum.at(last_s, trip, time_s)
    is_end = (time_s == first_s[trip]) | (time_s == last_s[trip])

    def count_per_trip(is_counted: Flags) -> np.ndarray:
        return np.bincount(trip[is_counted], minlength=len(trips))

    most_strays = np.maximum(_MOST_STRAYS, _MOST_STRAY_SHARE * np.bincount(trip, minlength=len(trips)))
    ends_off_map = count_per_trip(is_off_map & is_end) > 0
    goes_off_map = count_per_trip(is_off_map) > 0
    loses_many_fixes = count_per_trip(is_off_map | is_outlier) > most_strays
    return np.asarray(ends_off_map | (goes_off_map & loses_many_fixes))


def goes_round_a_hole(origins: EdgePositions, goals: EdgePositions, route_m: Floats, roads: Roads) -> Flags:
    """Whether each route goes round a part of the map with no roads. A better route may then run off the map.

    That is so if the route is indirect, and no road lies near the point halfway between its ends.
    """
    origin_lat, origin_lon = positions_at(roads.shapes, origins.edge, origins.offset_m)
    goal_lat, goal_lon = positions_at(roads.shapes, goals.edge, goals.offset_m)
    straight_m = distances_m(origin_lat, origin_lon, goal_lat, goal_lon)
    indirect = np.flatnonzero(route_m > _INDIRECT_CIRCUITY * straight_m)

    # The sum of the ends' vectors from the Earth's centre points halfway between them, even across the 180th meridian.
    toward_halfway = in_space(origin_lat, origin_lon) + in_space(goal_lat, goal_lon)
    x, y, z = toward_halfway[indirect].T
    halfway_lat = np.degrees(np.arctan2(z, np.hypot(x, y)))
    halfway_lon = np.degrees(np.arctan2(y, x))

    goes_round = np.zeros(len(route_m), bool)
    goes_round[indirect] = np.isinf(roads.distances_m(halfway_lat, halfway_lon, _HOLE_RADIUS_M))
    return goes_round
