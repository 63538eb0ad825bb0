"""The origin-destination table of a survey."""

import pandas as pd

from tripmill.survey.groups import day_types

_NAMES_IN_FLOWS = {"origin_zone": "origin", "destination_zone": "destination", "main_mode": "mode"}


def survey_flows(trip_file: pd.DataFrame, days: pd.DataFrame) -> pd.DataFrame:
    """A frame like `flows`, in which each row of a frame like `survey_trips` counts once."""
    trips = trip_file.sort_values(["subject", "started_at"]).rename(columns=_NAMES_IN_FLOWS)
    flows = trips.groupby(["origin", "destination", "day_type", "period", "mode"], dropna=False, as_index=False).agg(
        trips=("subject", "size"),
        subjects=("subject", "nunique"),
        median_duration_s=("duration_s", "median"),
        median_distance_m=("distance_m", "median"),
        trips_per_day=("weight", "sum"),
    )
    share_of_days = days.weight.groupby(day_types(days.day)).sum() / days.weight.sum()
    return flows.assign(trips_per_day_of_type=flows.trips_per_day / flows.day_type.map(share_of_days).astype(float))
