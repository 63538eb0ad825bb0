"""The legs that the analyst makes: those of added trips, and the parts of a leg that is split."""

import numpy as np
import pandas as pd

from tripmill.clock import instants, seconds
from tripmill.geodesy import distances_m
from tripmill.ids import content_ids
from tripmill.kernels import Floats
from tripmill.spans import Spans
from tripmill.tracks import ordered
from tripmill.typed_times import as_shown, precisions_s


def with_added_legs(legs: pd.DataFrame, trips: pd.DataFrame, corrections: pd.DataFrame) -> pd.DataFrame:
    """The legs, with each added trip as one leg in the mode of its `add_trip`."""
    added = trips[trips.is_added.to_numpy(bool, na_value=False)]
    if added.empty:
        return legs
    subjects = pd.Index(added.subject.unique())
    added = added.iloc[Spans.read(added, subjects).order()]
    corrections = corrections[corrections.action == "add_trip"]
    pairs = Spans.read(added, subjects).overlaps(Spans.read(corrections, subjects))
    own_correction = pairs.sort_values(["own", "seconds"]).drop_duplicates("own", keep="last").other
    mode = corrections.value.array.take(own_correction)
    added_legs = added[["subject", "trip_id", "started_at", "finished_at", "distance_m"]].assign(
        leg_id=content_ids("l", added.subject, seconds(added.started_at)), mode=mode, inferred_mode=mode, confidence=1.0
    )
    legs = pd.concat([legs[~legs.trip_id.isin(added.trip_id)], added_legs])
    return legs.sort_values(["subject", "started_at"], ignore_index=True)


def split_legs(legs: pd.DataFrame, corrections: pd.DataFrame, fixes: pd.DataFrame | None) -> pd.DataFrame:
    """The legs, cut at the instant of each `split_leg`. The parts share a leg's distance by the length of their tracks.

    Without fixes they share it by their time. A leg is not cut at a time with which a page shows one of its ends.
    """
    splits = corrections[corrections.action == "split_leg"]
    if splits.empty:
        return legs
    subjects = pd.Index(splits.subject.unique())
    legs = legs.sort_values(["subject", "started_at"], ignore_index=True)
    cuts_s_by_leg = _cuts_s(legs[legs.subject.isin(subjects)], splits, subjects)
    if not cuts_s_by_leg:
        return legs

    own_fixes = None if fixes is None else ordered(fixes[fixes.subject.isin(subjects)])
    parts = []
    for row, cuts_s in cuts_s_by_leg.items():
        leg = legs.loc[[row]]
        edges_s = np.unique([*seconds(leg.started_at), *cuts_s, *seconds(leg.finished_at)])
        progress = edges_s
        if own_fixes is not None:
            [first], [past] = own_fixes.spans(leg)
            _, time_s, lat, lon = own_fixes.tracks
            progress = _progress(edges_s, time_s[first:past], lat[first:past], lon[first:past])
        parts.append(_parts(leg, edges_s, np.diff(progress) / np.ptp(progress)))
    return pd.concat([legs.drop(list(cuts_s_by_leg)), *parts]).sort_values(["subject", "started_at"], ignore_index=True)


def _cuts_s(legs: pd.DataFrame, splits: pd.DataFrame, subjects: pd.Index) -> dict[int, list[float]]:
    """The times at which each leg is cut, by the leg's label."""
    leg_spans = Spans.read(legs, subjects)
    order = leg_spans.order()
    leg_spans = leg_spans.take(order)
    cuts = Spans.read(splits.assign(finished_at=splits.started_at), subjects)
    cuts_s_by_leg: dict[int, list[float]] = {}
    for place, time_s, precision_s in zip(leg_spans.holding(cuts.start), cuts.start_s, precisions_s(cuts), strict=True):
        if place < 0:
            continue
        shown = as_shown(leg_spans.take(slice(place, place + 1)), precision_s)
        if shown.start_s[0] < time_s < shown.end_s[0]:
            cuts_s_by_leg.setdefault(legs.index[order[place]], []).append(time_s)
    return cuts_s_by_leg


def _progress(edges_s: Floats, time_s: Floats, lat: Floats, lon: Floats) -> Floats:
    """How far along a leg's fixes each of the edges lies, or else the edges' own times if the fixes do not move."""
    steps_m = distances_m(lat[:-1], lon[:-1], lat[1:], lon[1:])
    if not steps_m.sum() > 0:
        return edges_s
    return np.interp(edges_s, time_s, np.cumulative_sum(steps_m, include_initial=True))


def _parts(leg: pd.DataFrame, edges_s: Floats, shares: Floats) -> pd.DataFrame:
    parts = leg.iloc[np.zeros(len(shares), np.int64)]
    return parts.assign(
        leg_id=content_ids("l", parts.subject, edges_s[:-1]),
        started_at=instants(edges_s[:-1]),
        finished_at=instants(edges_s[1:]),
        distance_m=parts.distance_m.to_numpy() * shares,
    )
