"""Where the diary and the GPS agree, and where they do not."""

import numpy as np
import pandas as pd

from tripmill.checked_tables import SPAN
from tripmill.clock import seconds
from tripmill.kernels import Flags, Floats, Ints
from tripmill.spans import Moments, Spans, moments_of, seconds_of, track_of
from tripmill.survey.estimates import ratios, sampling_units
from tripmill.tracks import numbered

LOGGER_ON_S = 300.0  # a fix shows that the logger is on for this long, since a phone at rest may report no more often
LOGGER_ON_SHARE = 0.5  # the logger was on for a trip if it was on for at least half of it


def link(gps: Spans, diary: Spans, tolerance_s: float) -> pd.DataFrame:
    """The pairs of a tracked trip (`gps_row`) and a reported one (`diary_row`) that are the same travel.

    Two trips are the same if they share half of the shorter one's time. People misremember times, so among the trips
    that are left over, two are also the same if each starts nearest to the other, and within the tolerance.
    """
    pairs = gps.overlaps(diary).rename(columns={"own": "gps_row", "other": "diary_row"})
    shorter_s = np.minimum(gps.duration_s[pairs.gps_row], diary.duration_s[pairs.diary_row])
    links = pairs.loc[pairs.seconds >= shorter_s / 2, ["gps_row", "diary_row"]]

    gps_left = np.setdiff1d(np.arange(len(gps.start)), links.gps_row)
    diary_left = np.setdiff1d(np.arange(len(diary.start)), links.diary_row)
    if not len(gps_left) or not len(diary_left):
        return links
    gps_starts = gps.start[gps_left]
    diary_starts = diary.start[diary_left]
    nearest_diary = _nearest(diary_starts, gps_starts)
    nearest_gps = _nearest(gps_starts, diary_starts)
    is_mutual = nearest_gps[nearest_diary] == np.arange(len(gps_left))
    is_linked = is_mutual & (_apart_s(diary_starts[nearest_diary], gps_starts) <= tolerance_s)
    near_links = pd.DataFrame({"gps_row": gps_left[is_linked], "diary_row": diary_left[nearest_diary[is_linked]]})
    return pd.concat([links, near_links])


def _nearest(candidates: Moments, moments: Moments) -> Ints:
    """For each moment, the place of the nearest of the candidates, which must be in order."""
    after = np.searchsorted(candidates, moments).clip(max=len(candidates) - 1)
    before = (after - 1).clip(0)
    return np.where(_apart_s(candidates[before], moments) <= _apart_s(candidates[after], moments), before, after)


def _apart_s(one: Moments, other: Moments) -> Floats:
    """The seconds between two moments, or infinity if they are of different subjects."""
    return np.where(track_of(one) == track_of(other), np.abs(seconds_of(one) - seconds_of(other)), np.inf)


def logger_on(fixes: pd.DataFrame, coverage: pd.DataFrame, subjects: pd.Index) -> Spans:
    """The time for which each subject's logger was working, to the minute, as spans that do not overlap.

    The fixes of a day whose `health` is not `ok` do not count. A frozen receiver, or one that shares its id with
    another, goes on writing them, and yet no trip can be found from them.
    """
    minutes = np.unique(moments_of(numbered(fixes.subject, subjects), _whole_minutes_s(seconds(fixes.time))))
    faulty = Spans.read(coverage[coverage.health != "ok"], subjects)
    faulty_minutes = Spans.of(faulty.track, _whole_minutes_s(faulty.start_s), _whole_minutes_s(faulty.end_s) + 60)
    minutes = minutes[~faulty_minutes.cover(minutes)]

    timeouts = moments_of(track_of(minutes), seconds_of(minutes) + LOGGER_ON_S)
    next_minutes = np.append(minutes[1:], np.inf)
    return Spans(minutes, np.minimum(timeouts, next_minutes))


def _whole_minutes_s(time_s: Floats) -> Floats:
    return time_s // 60 * 60


def reconcile(
    gps_trips: pd.DataFrame, diary_trips: pd.DataFrame, links: pd.DataFrame, days: pd.DataFrame, subjects: pd.Index
) -> pd.DataFrame:
    """A frame like `reconciliation`, with each row's `day_row` too. Each reported trip has its `logger_on_share`."""
    # There is a row for each link, and one for each trip of either source that has no link.
    rows = pd.DataFrame({"gps_row": gps_trips.index}).merge(links, how="left")
    rows = rows.merge(pd.DataFrame({"diary_row": diary_trips.index}), how="outer")
    gps = gps_trips.reindex(rows.gps_row).set_axis(rows.index)
    diary = diary_trips.reindex(rows.diary_row).set_axis(rows.index)

    travel = gps[SPAN].fillna(diary[SPAN])
    start = Spans.read(travel, subjects).start
    day_spans = Spans.read(days, subjects)
    day_row = day_spans.holding(start)
    day_has_diary = _of_days(Spans.read(diary_trips, subjects).meet(day_spans), day_row)
    day_is_excluded = _of_days((days.status == "excluded").to_numpy(bool), day_row)

    conditions = {  # the first that holds gives the outcome
        "diary_only_logger_on": rows.gps_row.isna() & (diary.logger_on_share >= LOGGER_ON_SHARE),
        "diary_only_logger_off": rows.gps_row.isna(),
        "gps_only": rows.diary_row.isna() & day_has_diary,
        "no_diary": rows.diary_row.isna(),
        "merged": rows.gps_row.duplicated(keep=False),
        "split": rows.diary_row.duplicated(keep=False),
    }
    outcome = pd.Series(np.select(list(conditions.values()), list(conditions), "matched"), dtype="str")
    table = pd.DataFrame(
        {
            "subject": travel.subject,
            "outcome": outcome,
            "trip_id": gps.trip_id,
            "gps_started_at": gps.started_at,
            "gps_finished_at": gps.finished_at,
            "gps_mode": gps.main_mode,
            "distance_m": gps.distance_m,
            "diary_started_at": diary.started_at,
            "diary_finished_at": diary.finished_at,
            "diary_mode": diary["mode"],
            "purpose": diary.purpose,
            "is_counted": (outcome != "no_diary") & ~day_is_excluded,
            "day_row": day_row,
        }
    )
    return table.iloc[np.argsort(start, kind="stable")].reset_index(drop=True)


def _of_days(flags: Flags, day_row: Ints) -> Flags:
    """The flag of each of these days, or False where the row is -1, for a time outside the calendar."""
    return np.append(flags, False)[day_row]


def reporting_rates(reconciliation: pd.DataFrame, level: float) -> pd.DataFrame:
    """A frame like `reporting_rates`: the share of each source's trips that the other source lacks."""
    counted = reconciliation[reconciliation.is_counted]
    rows = []
    for source, other in (("gps", "diary"), ("diary", "gps")):
        start = f"{source}_started_at"
        trips = counted.dropna(subset=start).drop_duplicates(["subject", start])
        if trips.empty:
            continue
        trips["is_missing"] = trips[f"{other}_started_at"].isna()
        trips["unit"] = sampling_units(trips.subject, trips.day_row)
        for mode, of_mode in [("all", trips), *trips.groupby(f"{source}_mode")]:
            by_unit = of_mode.groupby("unit").is_missing
            rate = ratios(by_unit.sum().to_frame(), by_unit.size(), level, shares=True).iloc[0]
            rows.append((other, mode, len(of_mode), of_mode.is_missing.sum(), rate.estimate, rate.low, rate.high))
    return pd.DataFrame(rows, columns=["missing_from", "mode", "trips", "missing", "rate", "low", "high"])


def mode_confusion(legs: pd.DataFrame, diary_legs: pd.DataFrame, subjects: pd.Index) -> pd.DataFrame:
    """A frame like `mode_confusion`: each reported leg against the inferred mode that covers most of it."""
    pairs = Spans.read(legs, subjects).overlaps(Spans.read(diary_legs, subjects))
    pairs = pairs.rename(columns={"own": "leg", "other": "diary_leg"})
    pairs["diary_mode"] = diary_legs["mode"].array.take(pairs.diary_leg)
    pairs["inferred_mode"] = legs.inferred_mode.array.take(pairs.leg)
    shared = pairs.groupby(["diary_leg", "diary_mode", "inferred_mode"], as_index=False).seconds.sum()
    most_shared = shared.sort_values("seconds", kind="stable").drop_duplicates("diary_leg", keep="last")
    return most_shared.groupby(["diary_mode", "inferred_mode"]).size().reset_index(name="legs")
