"""Checking the arguments of `tabulate_survey`."""

import pandas as pd

from tripmill.arguments import checked_frame
from tripmill.checked_tables import SPAN, TRIP_ENDS, checked_dates, checked_spans, require_words
from tripmill.columns import numbers, with_zoned_times
from tripmill.errors import InputError
from tripmill.settings.modes import MODES


def checked_fix_times(fixes: object) -> pd.DataFrame:
    """The `subject` and `time` of the fixes."""
    times = with_zoned_times(checked_frame(fixes, "fixes", ["subject", "time"])[["subject", "time"]], "time")
    if times.time.hasnans:
        raise InputError("some fixes have no time; tripmill.clean_fixes sets such rows aside")
    return times


def checked_coverage(coverage: object) -> pd.DataFrame:
    """A frame like `coverage`."""
    rows = checked_spans(coverage, "coverage", ["day", "health"], numeric=["observed_s"])
    rows = rows.assign(day=checked_dates(rows.day, "coverage"))
    if rows.day.hasnans or rows.duplicated(["subject", "day"]).any():
        raise InputError("`coverage` must have one row for each subject and day, as tripmill.clean_fixes gives it")
    return rows


def checked_stops(stops: object) -> pd.DataFrame:
    """A frame like `stops`, in order."""
    return _in_order(checked_spans(stops, "stops", ["stop_id"], numeric=["lat", "lon"]))


def checked_trips(trips: object) -> pd.DataFrame:
    """A frame like `trips`, in order."""
    columns = ["trip_id", "destination_stop_id", "is_long_distance"]
    return _in_order(checked_spans(trips, "trips", columns, numeric=["distance_m", *TRIP_ENDS]))


def checked_legs(legs: object) -> pd.DataFrame:
    """A frame like `legs`, in order."""
    rows = checked_spans(legs, "legs", ["trip_id", "mode", "inferred_mode"], numeric=["distance_m"])
    require_words(rows["mode"], MODES, "the modes in `legs`")
    return _in_order(rows)


def checked_homes(anchors: object) -> pd.DataFrame:
    """The `subject, home_lat, home_lon` of those in a frame like `anchors` who have a home. None stands for nobody."""
    columns = ["subject", "home_lat", "home_lon"]
    rows = pd.DataFrame(columns=columns) if anchors is None else checked_frame(anchors, "anchors", columns)
    homes = rows[["subject"]].astype("str")
    homes = homes.assign(home_lat=numbers(rows, "home_lat"), home_lon=numbers(rows, "home_lon")).dropna()
    if homes.subject.duplicated().any():
        raise InputError("`anchors` must have one row for each subject, as tripmill.find_pois gives it")
    return homes


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values(SPAN, ignore_index=True)
