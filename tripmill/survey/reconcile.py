"""Where the diary and the GPS agree, and where they do not."""

import numpy as np
import pandas as pd

from tripmill.kernels import Floats
from tripmill.spans import Moments, Spans
from tripmill.survey.estimates import ratios, sampling_units

_GPS = {"trip_id": "trip_id", "started_at": "gps_started_at", "finished_at": "gps_finished_at", "main_mode": "gps_mode"}
_DIARY = {"started_at": "diary_started_at", "finished_at": "diary_finished_at", "mode": "diary_mode"}


def link(tracked: Spans, told: Spans, tolerance_s: float) -> pd.DataFrame:
    """Pairs of a tracked trip (`own`) and a reported one (`other`) that are the same travel.

    They are if they share half of the shorter. People misremember times, so of those left over, two are also if
    each starts nearest to the other, within the tolerance.
    """
    pairs = tracked.overlaps(told)
    pairs = pairs[pairs.seconds >= np.minimum(tracked.duration_s[pairs.own], told.duration_s[pairs.other]) / 2]
    own, other = np.setdiff1d(range(len(tracked.start)), pairs.own), np.setdiff1d(range(len(told.start)), pairs.other)
    if len(own) and len(other):
        theirs = _nearest(told.start[other], tracked.start[own])
        mutual = _nearest(tracked.start[own], told.start[other])[theirs] == np.arange(len(own))
        apart = told.start[other[theirs]] - tracked.start[own]
        near = mutual & (apart.real == 0) & (np.abs(apart.imag) <= tolerance_s)
        pairs = pd.concat([pairs, pd.DataFrame({"own": own[near], "other": other[theirs[near]]})])
    return pairs[["own", "other"]]


def _nearest(among: Moments, moments: Moments) -> np.ndarray:
    after = np.searchsorted(among, moments).clip(max=len(among) - 1)
    before = (after - 1).clip(0)
    to_before, to_after = (
        np.abs((among[side] - moments).real * 1e12 + 1j * (among[side] - moments).imag) for side in (before, after)
    )
    return np.where(to_before <= to_after, before, after)


def reconcile(
    trips: pd.DataFrame, told: pd.DataFrame, links: pd.DataFrame, days: pd.DataFrame, subjects: pd.Index
) -> pd.DataFrame:
    """A frame like `reconciliation`, with each row's `day`. Reported trips come with their `observed_share`."""
    rows = pd.DataFrame({"own": trips.index}).merge(links, "left").merge(pd.DataFrame({"other": told.index}), "outer")
    gps, diary = trips.reindex(rows.own).set_axis(rows.index), told.reindex(rows.other).set_axis(rows.index)
    calendar = Spans.read(days, subjects)
    times = {name: gps[name].fillna(diary[name]) for name in ("subject", "started_at", "finished_at")}
    day = calendar.holding(Spans.read(pd.DataFrame(times), subjects).start)
    kept_diary = np.append(Spans.read(told, subjects).meet(calendar), False)[day]
    outcomes = {
        "diary_only_logger_on": rows.own.isna() & (diary.observed_share >= 0.5),
        "diary_only_logger_off": rows.own.isna(),
        "gps_only": rows.other.isna() & kept_diary,
        "no_diary": rows.other.isna(),
        "merged": rows.own.duplicated(keep=False),
        "split": rows.other.duplicated(keep=False),
    }
    outcome = pd.Series(np.select(list(outcomes.values()), list(outcomes), "matched"), dtype="str")
    table = pd.concat(
        [gps[[*_GPS, "distance_m"]].rename(columns=_GPS), diary[[*_DIARY, "purpose"]].rename(columns=_DIARY)], axis=1
    )
    table = table.assign(
        is_counted=(outcome != "no_diary") & ~np.append(days.status == "excluded", False)[day], day=day
    )
    table.insert(0, "outcome", outcome)
    table.insert(0, "subject", times["subject"])
    return table.iloc[np.argsort(Spans.read(pd.DataFrame(times), subjects).start, kind="stable")].reset_index(drop=True)


def observed_shares(told: Spans, timeline: pd.DataFrame, subjects: pd.Index) -> Floats:
    """About how much of each reported trip has fixes, by the `observed_s` of the stops and trips that it overlaps."""
    own = Spans.read(timeline, subjects)
    pairs = told.overlaps(own)
    observed_s = pairs.seconds * (timeline.observed_s.to_numpy() / own.duration_s.clip(1))[pairs.other]
    return np.bincount(pairs.own, observed_s, len(told.start)) / told.duration_s.clip(1)


def reporting_rates(reconciliation: pd.DataFrame, level: float) -> pd.DataFrame:
    """A frame like `reporting_rates`."""
    rows, tables = reconciliation[reconciliation.is_counted], {}
    for source, other in (("gps", "diary"), ("diary", "gps")):
        own = rows.dropna(subset=f"{source}_started_at").drop_duplicates(["subject", f"{source}_started_at"])
        own = own.assign(missing=own[f"{other}_started_at"].isna(), unit=sampling_units(own))
        for mode, trips in [("all", own), *own.groupby(f"{source}_mode")]:
            sums = trips.groupby("unit").missing.agg(["sum", "size"])
            rate = ratios(sums[["sum"]], sums["size"], level, shares=True).iloc[0]
            tables[other, mode] = (len(trips), trips.missing.sum(), *rate)
    table = pd.DataFrame(
        [(*key, *values) for key, values in tables.items() if values[0]],
        columns=["missing_from", "mode", "trips", "missing", "rate", "low", "high"],
    )
    return table


def mode_confusion(legs: pd.DataFrame, told_legs: pd.DataFrame, subjects: pd.Index) -> pd.DataFrame:
    """A frame like `mode_confusion`: each reported leg against the inferred mode that covers most of it."""
    pairs = Spans.read(legs, subjects).overlaps(Spans.read(told_legs, subjects))
    pairs = pairs.assign(
        diary_mode=told_legs["mode"].array.take(pairs.other), inferred_mode=legs.inferred_mode.array.take(pairs.own)
    )
    covered = pairs.groupby(["other", "diary_mode", "inferred_mode"], as_index=False).seconds.sum()
    most = covered.sort_values("seconds", kind="stable").drop_duplicates("other", keep="last")
    return most.groupby(["diary_mode", "inferred_mode"]).size().reset_index(name="legs")
