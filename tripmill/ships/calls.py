"""Port calls, and the voyages between them."""

import numpy as np
import pandas as pd

from tripmill.ids import content_ids
from tripmill.kernels import Ints
from tripmill.ships.timeline import Timeline, is_direct
from tripmill.spans import Spans, status

# By judgement. A ship that was followed for less than this before a call was first heard in the port.
_SEEN_SAILING_M = 1000.0


def with_call_numbers(halts: pd.DataFrame, port_width_m: float) -> pd.DataFrame:
    """The halts that have a `port_id`, each with the number of its `call`.

    Successive halts at one port are one call, unless the track broke off between them or the ship went out to sea.
    """
    halts = halts[halts.port_id.notna()].reset_index(drop=True)
    previous = halts.shift()
    is_same_visit = (halts.port_id == previous.port_id) & (halts.stretch == previous.stretch)
    continues_call = is_same_visit & is_direct(halts, previous, port_width_m)
    return halts.assign(call=np.cumsum(~continues_call) - 1)


def find_calls(halts: pd.DataFrame, timeline: Timeline) -> pd.DataFrame:
    """A frame like `calls`, less the names and types. It also has each call's `stretch`, and where it began and ended.

    The halts come from `with_call_numbers`.
    """
    is_berth = halts.kind == "berth"
    last_berth = pd.Series(halts.index, halts.index).where(is_berth).groupby(halts.call).transform("max")
    is_waiting = ~is_berth & ~(halts.index > last_berth)
    parts = halts.assign(
        wait_s=halts.duration_s.where(is_waiting, 0),
        berth_s=halts.duration_s.where(is_berth, 0),
        anchor_s=halts.duration_s.where(~is_berth, 0),
    )
    calls = parts.groupby("call").agg(
        subject=("subject", "first"),
        poi_id=("port_id", "first"),
        started_at=("started_at", "first"),
        finished_at=("finished_at", "last"),
        stops=("stop_id", "nunique"),
        wait_s=("wait_s", "sum"),
        berth_s=("berth_s", "sum"),
        anchor_s=("anchor_s", "sum"),
        stretch=("stretch", "first"),
        first_lat=("lat", "first"),
        first_lon=("lon", "first"),
        last_lat=("lat", "last"),
        last_lon=("lon", "last"),
    )
    calls = calls.reset_index(drop=True)
    spans = Spans.read(calls, timeline.subjects)
    stretches = timeline.stretches.take(calls.stretch.to_numpy())
    sailed_before_m = timeline.odometer_m(spans.start) - timeline.odometer_m(stretches.start)
    sailed_after_m = timeline.odometer_m(stretches.end) - timeline.odometer_m(spans.end)
    start_seen = (sailed_before_m >= _SEEN_SAILING_M) | calls.stretch.duplicated(keep="first").to_numpy()
    end_seen = (sailed_after_m >= _SEEN_SAILING_M) | calls.stretch.duplicated(keep="last").to_numpy()
    return calls.assign(
        call_id=content_ids("c", calls.subject, spans.start_s),
        duration_s=spans.duration_s,
        status=status(start_seen, end_seen),
    )


def find_voyages(calls: pd.DataFrame, timeline: Timeline) -> pd.DataFrame:
    """A frame like `voyages`, less the names and types. It also has the `TRIP_ENDS` that were seen.

    A voyage leads to each call whose start was seen, and from the last call of a stretch if its end was seen.
    """
    stretches = timeline.stretches.take(calls.stretch.to_numpy()).frame(timeline.subjects)
    previous = calls.groupby("stretch").shift()
    arrivals = calls[["subject"]].assign(
        origin_poi_id=previous.poi_id,
        origin_lat=previous.last_lat,
        origin_lon=previous.last_lon,
        started_at=previous.finished_at.fillna(stretches.started_at),
        destination_poi_id=calls.poi_id,
        destination_lat=calls.first_lat,
        destination_lon=calls.first_lon,
        finished_at=calls.started_at,
    )
    departures = calls[["subject"]].assign(
        origin_poi_id=calls.poi_id,
        origin_lat=calls.last_lat,
        origin_lon=calls.last_lon,
        started_at=calls.finished_at,
        finished_at=stretches.finished_at,
    )
    is_last = ~calls.stretch.duplicated(keep="last")
    was_seen_arriving = calls.status.isin(["complete", "unfinished"])
    was_seen_leaving = calls.status.isin(["complete", "start_unseen"])
    voyages = pd.concat([arrivals[was_seen_arriving], departures[was_seen_leaving & is_last]])
    voyages = voyages.sort_values(["subject", "started_at", "finished_at"], ignore_index=True)

    spans = Spans.read(voyages, timeline.subjects)
    return voyages.assign(
        voyage_id=content_ids("v", voyages.subject, spans.start_s),
        duration_s=spans.duration_s,
        distance_m=timeline.odometer_m(spans.end) - timeline.odometer_m(spans.start),
        trips=_trip_counts(spans, timeline),
        status=status(voyages.origin_poi_id.notna().to_numpy(), voyages.destination_poi_id.notna().to_numpy()),
    )


def _trip_counts(voyages: Spans, timeline: Timeline) -> Ints:
    """The number of trips that have a passage in each voyage."""
    pairs = voyages.overlaps(Spans.read(timeline.passages, timeline.subjects))
    pairs = pairs[["own"]].assign(trip_id=timeline.passages.trip_id.array[pairs.other]).drop_duplicates()
    return np.bincount(pairs.own, minlength=len(voyages.start))
