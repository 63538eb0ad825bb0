"""The usual measures of each person's mobility."""

import numpy as np
import pandas as pd

from tripmill.geodesy import EARTH_RADIUS_M, in_space
from tripmill.spans import Spans


def mobility(days: pd.DataFrame, stops: pd.DataFrame, trip_file: pd.DataFrame, subjects: pd.Index) -> pd.DataFrame:
    """A frame like `mobility`. The stops must have their own places and `is_home`."""
    kept_days = Spans.read(days[days.status != "excluded"], subjects)
    activities = stops[~stops.is_transfer & kept_days.meet(Spans.read(stops, subjects))]
    people = days[["subject"]].drop_duplicates().set_index("subject")
    measures = people.join(_of_valid_days(days, stops, trip_file, subjects)).join(_of_places(activities))
    counts = ["valid_days", "stops", "places"]
    measures[counts] = measures[counts].fillna(0).astype(np.int64)
    return measures.reset_index()


def _of_valid_days(
    days: pd.DataFrame, stops: pd.DataFrame, trip_file: pd.DataFrame, subjects: pd.Index
) -> pd.DataFrame:
    """Each person's means over their valid days. The time at home is null for someone with no known home."""
    days = days[days.is_valid]
    home_stops = stops[stops.is_home]
    days = days.assign(
        home_s=Spans.read(days, subjects).shared_s(Spans.read(home_stops, subjects)),
        tracked_s=days.stopped_s + days.travelling_s,
    )
    by_person = days.groupby("subject")
    valid_days = by_person.size()
    home_s = by_person.home_s.sum().where(valid_days.index.isin(home_stops.subject))

    everyday = trip_file[trip_file.scope == "everyday"].assign(trips=1).rename(columns={"duration_s": "travel_s"})
    sums = everyday.groupby("subject")[["trips", "distance_m", "travel_s", "co2_g"]].sum()
    per_day = sums.reindex(valid_days.index, fill_value=0).div(valid_days, axis=0).add_suffix("_per_day")
    per_day.insert(0, "valid_days", valid_days)
    return per_day.assign(home_s_per_day=home_s / valid_days, home_share=home_s / by_person.tracked_s.sum())


def _of_places(stops: pd.DataFrame) -> pd.DataFrame:
    """How many places each person stopped at, and how widely those lie."""
    by_person = stops.groupby("subject")
    visits = stops.groupby(["subject", "place"]).size()
    share_of_visits = visits / visits.groupby("subject").transform("sum")
    return pd.DataFrame(
        {
            "stops": by_person.size(),
            "places": by_person.place.nunique(),
            "place_entropy": (share_of_visits * np.log2(1 / share_of_visits)).groupby("subject").sum(),
            "radius_of_gyration_m": _radius_of_gyration_m(stops, np.ones(len(stops))),
            "timed_radius_of_gyration_m": _radius_of_gyration_m(stops, stops.duration_s.to_numpy()),
            "farthest_from_home_m": by_person.from_home_m.max().replace(np.inf, np.nan),
        }
    )


def _radius_of_gyration_m(stops: pd.DataFrame, weight: np.ndarray) -> pd.Series:
    """The root mean square of the great-circle distances from each person's stops to their centre of mass.

    The centre is found in space, so it is right across the 180th meridian too.
    """
    person, names = pd.factorize(stops.subject)
    points = in_space(stops.lat.to_numpy(), stops.lon.to_numpy())
    centres = np.column_stack([np.bincount(person, weight * axis) for axis in points.T])[person]
    angle = np.arctan2(np.linalg.norm(np.cross(points, centres), axis=1), (points * centres).sum(axis=1))
    squares = pd.Series(np.bincount(person, weight * (EARTH_RADIUS_M * angle) ** 2), names, np.float64)
    return (squares / np.bincount(person, weight)) ** 0.5
