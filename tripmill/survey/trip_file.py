"""The trip file: a row for each counted trip of a valid day. Every total is a sum over it."""

import numpy as np
import pandas as pd

from tripmill.checked_tables import TRIP_ENDS
from tripmill.clock import local_seconds, seconds
from tripmill.modes import main_modes
from tripmill.pois.flows import periods_of
from tripmill.pois.layers import zones_at
from tripmill.settings import Settings
from tripmill.spans import Spans
from tripmill.survey.groups import day_types
from tripmill.survey.ids import is_among

_UNSEEN_STATUSES = {"origin": ("start_unseen", "partial"), "destination": ("unfinished", "partial")}
_COLUMNS = [
    *("subject", "day", "day_type", "trip_id", "trip_number", "weight", "scope", "status"),
    *("started_at", "finished_at", "local_start", "local_finish", "hour", "period", "duration_s", "distance_m"),
    *("legs", "main_mode", "access_mode", "egress_mode", "co2_g"),
    *("origin_purpose", "origin_purpose_source", "destination_purpose", "destination_purpose_source"),
    *("origin_zone", "destination_zone", *TRIP_ENDS, "tour_id"),
]


def classified_trips(
    trips: pd.DataFrame, legs: pd.DataFrame, days: pd.DataFrame, subjects: pd.Index, settings: Settings
) -> pd.DataFrame:
    """The trips with three more columns.

    main_mode: by the rule in `modes.main_mode`.
    day_row: the row of `days` in which the trip began, or -1.
    scope: `everyday`, `long_distance`, or `none` for a trip that is too short to count in any total.
    """
    main_mode = main_modes(legs, settings).set_index("trip_id").main_mode.reindex(trips.trip_id)
    day_row = Spans.read(days, subjects).holding(Spans.read(trips, subjects).start)
    is_too_short = (trips.distance_m < settings.survey.min_trip_m) & ~trips.is_added
    has_flight = is_among(trips.trip_id, legs.trip_id[legs["mode"] == "air"])
    is_long_distance = trips.is_long_distance.to_numpy(bool) | has_flight
    scope = np.select([is_too_short, is_long_distance], ["none", "long_distance"], "everyday")
    return trips.assign(main_mode=main_mode.astype("str").array, day_row=day_row, scope=scope)


def is_counted(trips: pd.DataFrame, days: pd.DataFrame) -> pd.Series:
    """Whether each of the classified trips belongs in the trip file."""
    return (trips.scope != "none") & trips.day_row.isin(days.index[days.is_valid])


def with_zones(trips: pd.DataFrame, zones: pd.DataFrame | None, visits: pd.DataFrame) -> pd.DataFrame:
    """The trips with the zone of each end that was seen. Without a layer of zones, it is the poi of the end's stop."""
    poi_by_stop = visits.dropna(subset="stop_id").drop_duplicates("stop_id").set_index("stop_id").poi_id
    columns = {}
    for end, unseen in _UNSEEN_STATUSES.items():
        if zones is None:
            zone = trips[f"{end}_stop_id"].map(poi_by_stop)
        else:
            zone = pd.Series(
                zones_at(zones, trips[f"{end}_lat"].to_numpy(), trips[f"{end}_lon"].to_numpy()), trips.index
            )
        columns[f"{end}_zone"] = zone.astype("str").mask(trips.status.isin(unseen))
    return trips.assign(**columns)


def trip_file(
    trips: pd.DataFrame, legs: pd.DataFrame, days: pd.DataFrame, purposes: pd.DataFrame, settings: Settings
) -> pd.DataFrame:
    """A frame like `survey_trips`, from the counted trips in order, which have their zones and their `tour_id`.

    `purposes` is a frame like `stop_purposes`.
    """
    trips = trips.join(days[["day", "weight"]], on="day_row").reset_index(drop=True)
    local_start = _local_times(trips.started_at, trips.origin_lat, trips.origin_lon)
    trips = trips.assign(
        day_type=day_types(trips.day),
        trip_number=trips.groupby("day_row").cumcount() + 1,
        local_start=_as_text(local_start),
        local_finish=_as_text(_local_times(trips.finished_at, trips.destination_lat, trips.destination_lon)),
        hour=local_start.hour,
        period=periods_of(local_start.hour.to_numpy(), settings.pois.period_starts_h),
        duration_s=seconds(trips.finished_at) - seconds(trips.started_at),
    )
    trips = trips.join(_of_legs(trips, legs, settings).reindex(trips.trip_id).set_axis(trips.index))
    trips["legs"] = trips.legs.fillna(0).astype(np.int64)

    by_stop = purposes.set_index("stop_id")
    for end in ("origin", "destination"):
        for column in ("purpose", "purpose_source"):
            trips[f"{end}_{column}"] = trips[f"{end}_stop_id"].map(by_stop[column]).astype("str")
    return trips[_COLUMNS]


def _local_times(times: pd.Series, lat: pd.Series, lon: pd.Series) -> pd.DatetimeIndex:
    """What the clock showed at each time and position, in whole seconds."""
    local_s = local_seconds(seconds(times), np.array(lat, float), np.array(lon, float))
    return pd.DatetimeIndex(np.floor(local_s).astype(np.int64).astype("datetime64[s]"))


def _as_text(local_times: pd.DatetimeIndex) -> pd.Index:
    """Local times are stored as text, so that no program takes them for UTC and shifts them."""
    return pd.Index(np.datetime_as_string(local_times.to_numpy()), dtype="str").str.replace("T", " ")


def _of_legs(trips: pd.DataFrame, legs: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """For each trip id that has legs: their number, the access and egress modes, and the emissions.

    The access mode covers most of the way to the main mode's first leg, and the egress mode most of it from the last.
    """
    legs = legs[["trip_id", "mode", "distance_m"]].merge(trips[["trip_id", "main_mode"]])
    is_main = (legs["mode"] == legs.main_mode).groupby(legs.trip_id)
    main_legs_so_far = is_main.cumsum()
    is_before_main = main_legs_so_far == 0
    is_after_main = (main_legs_so_far == is_main.transform("sum")) & (legs["mode"] != legs.main_mode)

    g_per_km = legs["mode"].map(settings.survey.co2_g_per_km).astype(float)
    co2_g = (legs.distance_m / 1000 * g_per_km).groupby(legs.trip_id)
    return pd.DataFrame(
        {
            "legs": co2_g.size(),
            "access_mode": _longest_modes(legs[is_before_main]),
            "egress_mode": _longest_modes(legs[is_after_main]),
            "co2_g": co2_g.sum(skipna=False),
        }
    )


def _longest_modes(legs: pd.DataFrame) -> pd.Series:
    """For each trip id, the mode with the most distance among these legs."""
    by_mode = legs.groupby(["trip_id", "mode"], as_index=False).distance_m.sum()
    longest = by_mode.sort_values("distance_m", kind="stable").drop_duplicates("trip_id", keep="last")
    return longest.set_index("trip_id")["mode"]
