"""Checking the arguments of `tabulate_survey`."""

from typing import NamedTuple

import pandas as pd

from tripmill.arguments import checked_frame
from tripmill.checked_tables import (
    SPAN,
    TRIP_ENDS,
    checked_corrections,
    checked_dates,
    checked_diary,
    checked_spans,
    checked_weights,
    require_words,
)
from tripmill.columns import booleans, numbers, with_zoned_times
from tripmill.errors import InputError
from tripmill.names import checked_features
from tripmill.settings.modes import MODES


class SurveyInputs(NamedTuple):
    """What a survey's tables are made from. `attributes` is like `subject_attributes`, and `zones` is a layer."""

    fixes: pd.DataFrame
    coverage: pd.DataFrame
    stops: pd.DataFrame
    trips: pd.DataFrame
    legs: pd.DataFrame
    diary: pd.DataFrame
    anchors: pd.DataFrame
    visits: pd.DataFrame
    corrections: pd.DataFrame
    attributes: pd.DataFrame
    weights: pd.Series | None
    zones: pd.DataFrame | None
    features: pd.DataFrame


def checked_inputs(*, attributes: pd.DataFrame, zones: pd.DataFrame | None, **given: object) -> SurveyInputs:
    """The inputs, from a value for each of their fields. The attributes and the zones must be checked already."""
    weights = given["weights"] if given["weights"] is not None else weights_among(attributes)
    return SurveyInputs(
        fixes=checked_fix_times(given["fixes"]),
        coverage=checked_coverage(given["coverage"]),
        stops=checked_stops(given["stops"]),
        trips=checked_trips(given["trips"]),
        legs=checked_legs(given["legs"]),
        diary=checked_diary(given["diary"]),
        anchors=checked_anchors(given["anchors"]),
        visits=checked_visits(given["visits"]),
        corrections=checked_corrections(given["corrections"]),
        attributes=attributes,
        weights=checked_weights(weights),
        zones=zones,
        features=checked_features(given["features"]),
    )


def weights_among(attributes: pd.DataFrame) -> pd.Series | None:
    """The column `weight` of a person file as text, indexed by subject, or None if there is no such column."""
    rows = attributes[attributes.name == "weight"]
    return None if rows.empty else rows.set_index("subject").value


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
    rows = checked_spans(stops, "stops", ["stop_id"], numeric=["lat", "lon"])
    return _in_order(rows.assign(is_transfer=_flags(rows, "is_transfer"), is_added=_flags(rows, "is_added")))


def checked_trips(trips: object) -> pd.DataFrame:
    """A frame like `trips`, in order."""
    columns = ["trip_id", "status", "origin_stop_id", "destination_stop_id", "is_long_distance"]
    rows = checked_spans(trips, "trips", columns, numeric=["distance_m", *TRIP_ENDS])
    return _in_order(rows.assign(is_added=_flags(rows, "is_added"), observed_s=numbers(rows, "observed_s")))


def checked_legs(legs: object) -> pd.DataFrame:
    """A frame like `legs`, in order."""
    rows = checked_spans(legs, "legs", ["trip_id", "mode", "inferred_mode"], numeric=["distance_m"])
    require_words(rows["mode"], MODES, "the modes in `legs`")
    return _in_order(rows.assign(confidence=numbers(rows, "confidence")))


def checked_anchors(anchors: object) -> pd.DataFrame:
    """The subjects and positions of a frame like `anchors`, which may lack workplaces. None stands for nobody."""
    columns = ["subject", "home_lat", "home_lon"]
    rows = pd.DataFrame(columns=columns) if anchors is None else checked_frame(anchors, "anchors", columns)
    positions = {name: numbers(rows, name) for name in ("home_lat", "home_lon", "work_lat", "work_lon")}
    if rows.subject.duplicated().any():
        raise InputError("`anchors` must have one row for each subject, as tripmill.find_pois gives it")
    return rows[["subject"]].astype("str").assign(**positions)


def checked_visits(visits: object) -> pd.DataFrame:
    """The `stop_id` and `poi_id` of a frame like `visits`. None stands for no visits."""
    columns = ["stop_id", "poi_id"]
    rows = pd.DataFrame(columns=columns) if visits is None else checked_frame(visits, "visits", columns)
    return rows[columns].astype("str")


def _flags(rows: pd.DataFrame, column: str) -> pd.Series:
    """A column that is false where it is empty or missing."""
    return booleans(rows, column).fillna(False).astype(bool)


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values(SPAN, ignore_index=True)
