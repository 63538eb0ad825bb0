"""The evidence of places that DMDO is given, and how much of it makes a poi."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.checked_tables import TRIP_ENDS, checked_spans
from tripmill.clock import seconds
from tripmill.exclusions import without_excluded_days
from tripmill.kernels import Ints
from tripmill.pois.dmdo import BRIEF_STOP_S, EvidenceThresholds, Points, on_grid
from tripmill.pois.local_time import DAY_S
from tripmill.settings.pois import PoiSettings
from tripmill.spans import Spans

FARE_STATUSES = ["paid", "given"]

# These were set by judgement, for the reasons beside them.
EXTRA_SUBJECT_DAYS = 10  # added to those in the data, so that a moment's pause on a single track makes no poi
CELL_SHARE = 0.25  # a cell needs this share of a poi's evidence, since lighter cells only chain places together
HOT_SPOT_FACTOR = 8  # fares begin and end at every kerb, so a hot spot's cell needs this many times the mean
EXTRA_EMPTY_CELLS = 20  # counted into that mean, so that a fleet that serves only two stands still has both


class PoiEvidence(NamedTuple):
    """What pois are found from. All of it is far smaller than the fixes.

    trips: the trips that count in flows.
    halts: the rows of `halts_of`. Those that lie in a poi become its visits.
    evidence: the rows of `evidence_of`, which DMDO clusters.
    """

    trips: pd.DataFrame
    halts: pd.DataFrame
    evidence: pd.DataFrame

    @classmethod
    def of(
        cls,
        stops: pd.DataFrame,
        trips: pd.DataFrame,
        stop_points: pd.DataFrame | None,
        settings: PoiSettings,
        corrections: pd.DataFrame | None = None,
    ) -> "PoiEvidence":
        """From frames like those tables, in any order. `stop_points` is None unless the settings read fixes.

        The trips of the days that `corrections` exclude are left out.
        """
        stops = checked_stops(stops)
        trips = checked_trips(trips)
        if corrections is not None:
            trips = without_excluded_days(trips, corrections)
        halts = halts_of(stops, trips, settings)
        return cls(trips, halts, evidence_of(halts, stop_points))


def checked_stops(stops: object) -> pd.DataFrame:
    """The argument `stops`, with the columns that pois need."""
    return checked_spans(stops, "stops", ["stop_id"], numeric=["lat", "lon"])


def checked_trips(trips: object) -> pd.DataFrame:
    """The argument `trips`, with the columns that pois need."""
    return checked_spans(trips, "trips", ["trip_id", "status"], numeric=["distance_m", *TRIP_ENDS])


def halts_of(stops: pd.DataFrame, trips: pd.DataFrame, settings: PoiSettings) -> pd.DataFrame:
    """Every stop, pick-up and drop-off in order, with its `kind`, its position and its `amount` of evidence in seconds.

    A wait to change vehicles, or with a fare on board, may be a visit. But it is no evidence of a place, because
    junctions and jams look just the same.
    """
    subjects = pd.Index(stops.subject.unique())
    stop_spans = Spans.read(stops, subjects)
    paid_rides = Spans.read(trips[trips.status == "paid"], subjects)
    is_wait = paid_rides.cover((stop_spans.start + stop_spans.end) / 2)
    if "is_transfer" in stops:
        is_wait |= stops.is_transfer.to_numpy(bool)
    stop_rows = stops[["subject", "stop_id", "started_at", "finished_at", "lat", "lon"]]
    stop_rows = stop_rows.assign(kind="stop", amount=np.where(is_wait, 0, stop_spans.duration_s))
    stop_rows["status"] = stops.get("status", "complete")

    fares = trips[trips.status.isin(FARE_STATUSES)] if settings.evidence == "fares" else trips.head(0)
    pick_ups = _fare_ends(fares, "pick_up", fares.started_at, fares.origin_lat, fares.origin_lon)
    drop_offs = _fare_ends(fares, "drop_off", fares.finished_at, fares.destination_lat, fares.destination_lon)
    halts = pd.concat([stop_rows, pick_ups, drop_offs])
    halts["duration_s"] = seconds(halts.finished_at) - seconds(halts.started_at)
    return halts.sort_values(["subject", "started_at", "kind"], ignore_index=True)


def _fare_ends(fares: pd.DataFrame, kind: str, time: pd.Series, lat: pd.Series, lon: pd.Series) -> pd.DataFrame:
    """One end of each fare, as a halt that lasts an instant and counts as a brief stop."""
    ends = fares[["subject", "trip_id"]].assign(status="complete")
    return ends.assign(started_at=time, finished_at=time, lat=lat, lon=lon, kind=kind, amount=BRIEF_STOP_S)


def evidence_of(halts: pd.DataFrame, stop_points: pd.DataFrame | None) -> pd.DataFrame:
    """Rows of `subject, started_at, lat, lon, kind, amount` in order: the stop points if given, or else the halts."""
    if stop_points is None:
        evidence = halts
    else:
        evidence = stop_points.rename(columns={"time": "started_at"}).assign(kind="stop_point")
        evidence = evidence.sort_values(["subject", "started_at"], ignore_index=True)
    return evidence[evidence.amount > 0]


def points_of(evidence: pd.DataFrame, settings: PoiSettings) -> Points:
    """The rows of `evidence_of` as arrays.

    A taxi counts as a new subject each day. Otherwise a small fleet would in time have the same evidence at every kerb.
    """
    subject = _subject_days(evidence) if settings.evidence == "fares" else pd.factorize(evidence.subject)[0]
    return Points(
        subject=subject,
        lat=np.array(evidence.lat, np.float64),
        lon=np.array(evidence.lon, np.float64),
        amount=np.array(evidence.amount, np.float64),
    )


def choose_thresholds(evidence: pd.DataFrame, settings: PoiSettings) -> EvidenceThresholds:
    """Thresholds that rise with the amount of data, because more data holds stronger clusters by chance."""
    subject_day_count = _subject_days(evidence).max(initial=-1) + 1
    for_region = settings.strictness * math.log(EXTRA_SUBJECT_DAYS + subject_day_count)
    if settings.min_cell_weight is not None:
        return EvidenceThresholds(cell=settings.min_cell_weight, region=for_region)
    fare_ends = evidence[evidence.kind.isin(["pick_up", "drop_off"])]
    kerbs, _, _ = on_grid(points_of(fare_ends, settings), settings)
    mean_kerb_weight = float(kerbs.weight.sum()) / (len(kerbs.weight) + EXTRA_EMPTY_CELLS)
    for_cell = max(CELL_SHARE * for_region, HOT_SPOT_FACTOR * mean_kerb_weight)
    return EvidenceThresholds(cell=for_cell, region=for_region)


def _subject_days(evidence: pd.DataFrame) -> Ints:
    """A number from 0 for each row's subject and day. Days go by the sun, which needs no look-up of time zones."""
    solar_time_s = seconds(evidence.started_at) + evidence.lon.to_numpy(float) / 360 * DAY_S
    day = (solar_time_s // DAY_S).astype(np.int64)
    subject = pd.factorize(evidence.subject)[0]
    numbers: Ints = pd.factorize((subject << 32) + day)[0]
    return numbers
