"""Scoring results against the simulator's truth, by the measures that are used for diaries and verdicts."""

import numpy as np
import pandas as pd

from tripmill.geodesy import distances_m
from tripmill.modes.scores import score_legs
from tripmill.survey.stop_scores import Truth

_SAME_BUILDING_M = 100.0


def score_stops(
    stops: pd.DataFrame, fixes: pd.DataFrame, true_stops: pd.DataFrame, true_legs: pd.DataFrame
) -> dict[str, float]:
    """The scores of the stops, with the truth as a diary that omits nothing."""
    diary = pd.concat([true_stops.assign(kind="stay"), true_legs.assign(kind="leg")], ignore_index=True)
    return Truth.of(diary, fixes).scores(stops)


def score_modes(legs: pd.DataFrame, true_legs: pd.DataFrame) -> dict[str, float]:
    """The scores of the legs of those subjects who are in `true_legs`."""
    order = ["subject", "started_at"]
    legs = legs[legs.subject.isin(true_legs.subject)].sort_values(order, ignore_index=True)
    return score_legs(legs, true_legs.sort_values(order, ignore_index=True))


def score_anchors(anchors: pd.DataFrame, true_anchors: pd.DataFrame) -> int:
    """How many homes and workplaces were found at the right building."""
    paired = true_anchors.merge(anchors, on="subject")
    is_home = paired.kind == "home"
    found_lat = np.where(is_home, paired.home_lat, paired.work_lat)
    found_lon = np.where(is_home, paired.home_lon, paired.work_lon)
    error_m = distances_m(np.array(paired.lat), np.array(paired.lon), found_lat, found_lon)
    return int((error_m <= _SAME_BUILDING_M).sum())


def verdicts_on(rides: pd.DataFrame, anomalies: pd.DataFrame) -> pd.DataFrame:
    """Each true ride, with the `detour_score`, `is_detour` and `reason` of the trip that starts nearest to it."""
    trips = anomalies[["subject", "started_at", "trip_id", "detour_score", "is_detour", "reason"]]
    rides = rides.sort_values("started_at")
    trips = trips.sort_values("started_at")
    paired = pd.merge_asof(rides, trips, on="started_at", by="subject", direction="nearest")
    return paired.assign(is_detour=paired.reason == "detour")
