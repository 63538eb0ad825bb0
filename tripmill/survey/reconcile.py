"""Where the diary and the GPS agree, and where they do not."""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.kernels import Floats
from tripmill.spans import Moments, Spans
from tripmill.survey.estimates import ratios, sampling_units
from tripmill.tracks import numbered

AWAKE_S = 300.0  # a phone at rest may report no more often
_SPAN = ["subject", "started_at", "finished_at"]
_GPS = {
    "trip_id": "trip_id",
    "gps_started_at": "started_at",
    "gps_finished_at": "finished_at",
    "gps_mode": "main_mode",
    "distance_m": "distance_m",
}
_DIARY = {
    "diary_started_at": "started_at",
    "diary_finished_at": "finished_at",
    "diary_mode": "mode",
    "purpose": "purpose",
}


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
        near = mutual & (_apart_s(told.start[other[theirs]], tracked.start[own]) <= tolerance_s)
        pairs = pd.concat([pairs, pd.DataFrame({"own": own[near], "other": other[theirs[near]]})])
    return pairs[["own", "other"]]


def _nearest(among: Moments, moments: Moments) -> np.ndarray:
    after = np.searchsorted(among, moments).clip(max=len(among) - 1)
    before = (after - 1).clip(0)
    return np.where(_apart_s(among[before], moments) <= _apart_s(among[after], moments), before, after)


def _apart_s(one: Moments, other: Moments) -> Floats:
    return np.where(one.real == other.real, np.abs(one.imag - other.imag), np.inf)


def reconcile(
    trips: pd.DataFrame, told: pd.DataFrame, links: pd.DataFrame, days: pd.DataFrame, subjects: pd.Index
) -> pd.DataFrame:
    """A frame like `reconciliation`, with each row's `day`. Reported trips come with their `observed_share`."""
    rows = pd.DataFrame({"own": trips.index}).merge(links, "left").merge(pd.DataFrame({"other": told.index}), "outer")
    gps, diary = trips.reindex(rows.own).set_axis(rows.index), told.reindex(rows.other).set_axis(rows.index)
    calendar, when = Spans.read(days, subjects), gps[_SPAN].fillna(diary[_SPAN])
    start = Spans.read(when, subjects).start
    day = calendar.holding(start)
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
    counted = (outcome != "no_diary") & ~np.append(days.status == "excluded", False)[day]
    columns = {name: side[column] for side, names in ((gps, _GPS), (diary, _DIARY)) for name, column in names.items()}
    table = pd.DataFrame({"subject": when.subject, "outcome": outcome, **columns, "is_counted": counted, "day": day})
    return table.iloc[np.argsort(start, kind="stable")].reset_index(drop=True)


def observed_shares(told: Spans, fixes: pd.DataFrame, subjects: pd.Index) -> Floats:
    """How much of each reported trip the logger was on for. A fix vouches for its minute and the next few."""
    minutes = np.unique(numbered(fixes.subject, subjects) + 60j * (seconds(fixes.time) // 60))
    on = Spans(minutes, np.minimum(minutes + 1j * AWAKE_S, np.append(minutes[1:], np.inf)))
    shares: Floats = told.shared_s(on) / told.duration_s.clip(1)
    return shares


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
    return pd.DataFrame(
        [(*key, *values) for key, values in tables.items() if values[0]],
        columns=["missing_from", "mode", "trips", "missing", "rate", "low", "high"],
    )


def mode_confusion(legs: pd.DataFrame, told_legs: pd.DataFrame, subjects: pd.Index) -> pd.DataFrame:
    """A frame like `mode_confusion`: each reported leg against the inferred mode that covers most of it."""
    pairs = Spans.read(legs, subjects).overlaps(Spans.read(told_legs, subjects))
    pairs = pairs.assign(
        diary_mode=told_legs["mode"].array.take(pairs.other), inferred_mode=legs.inferred_mode.array.take(pairs.own)
    )
    covered = pairs.groupby(["other", "diary_mode", "inferred_mode"], as_index=False).seconds.sum()
    most = covered.sort_values("seconds", kind="stable").drop_duplicates("other", keep="last")
    return most.groupby(["diary_mode", "inferred_mode"]).size().reset_index(name="legs")
