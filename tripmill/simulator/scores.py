"""Results beside the simulator's truth, by the measures that judge them against diaries and verdicts."""

import numpy as np
import pandas as pd

from tripmill.geodesy import distances_m
from tripmill.modes.scores import score_legs
from tripmill.survey.stop_scores import Truth

SAME_BUILDING_M = 100.0


def score_stops(
    stops: pd.DataFrame, fixes: pd.DataFrame, true_stops: pd.DataFrame, true_legs: pd.DataFrame
) -> dict[str, float]:
    """The truth serves as a diary that forgets nothing."""
    diary = pd.concat([true_stops.assign(kind="stay"), true_legs.assign(kind="leg")], ignore_index=True)
    return Truth.of(diary, fixes).scores(stops)


def score_modes(legs: pd.DataFrame, true_legs: pd.DataFrame) -> dict[str, float]:
    """The legs of the subjects in `true_legs`, against those."""
    order = ["subject", "started_at"]
    legs = legs[legs.subject.isin(true_legs.subject)].sort_values(order, ignore_index=True)
    return score_legs(legs, true_legs.sort_values(order, ignore_index=True))


def score_anchors(anchors: pd.DataFrame, true_anchors: pd.DataFrame) -> int:
    """How many homes and workplaces were found at the right building."""
    both = true_anchors.merge(anchors, on="subject")
    found = (np.where(both.kind == "home", both[f"home_{axis}"], both[f"work_{axis}"]) for axis in ("lat", "lon"))
    return int((distances_m(np.array(both.lat), np.array(both.lon), *found) <= SAME_BUILDING_M).sum())


def verdicts_on(rides: pd.DataFrame, anomalies: pd.DataFrame) -> pd.DataFrame:
    """Each true ride, with the `detour_score`, `is_detour` and `reason` of the trip that starts nearest to it."""
    trips = anomalies[["subject", "started_at", "trip_id", "detour_score", "is_detour", "reason"]]
    rides, trips = (frame.sort_values("started_at") for frame in (rides, trips))
    paired = pd.merge_asof(rides, trips, on="started_at", by="subject", direction="nearest")
    return paired.assign(is_detour=paired.reason == "detour")
