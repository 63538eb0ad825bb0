"""The steps of cleaning GPS records, in order."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.arguments import checked_frame, checked_settings
from tripmill.cleaning import reception
from tripmill.cleaning.coverage import FixEvidence, coverage
from tripmill.cleaning.freezes import find_frozen, reports_moving
from tripmill.cleaning.jumps import find_swaps, jumps_m
from tripmill.cleaning.lone_fixes import find_lone_fixes
from tripmill.cleaning.reasons import RejectReason
from tripmill.cleaning.records import JudgedRecords, possible_records
from tripmill.cleaning.spikes import find_spikes
from tripmill.cleaning.ties import judge_ties
from tripmill.clock import DAY_S, local_days, seconds
from tripmill.columns import numbers, with_zoned_times
from tripmill.kernels import Flags, Floats, Ints
from tripmill.settings import Settings
from tripmill.settings.clean import CleanSettings
from tripmill.spans import Spans
from tripmill.tracks import FIX_COLUMNS, Tracks, follows_freeze, ranges

REACH_S = 3.75 * 3600
"""No record's verdict depends on a record further off in time than this. It exceeds the sum of the steps' reaches."""

_OPTIONAL_COLUMNS = ("trip", "occupied", "accuracy_m", "speed_mps", "driver", "nav_status", "visit_started_at")
_REASON_WORDS = pd.Index([reason.name.lower() for reason in RejectReason])


class Cleaned(NamedTuple):
    """Frames like the tables of these names. `rejects` has the records' own columns and index, and a `reason`."""

    fixes: pd.DataFrame
    rejects: pd.DataFrame
    coverage: pd.DataFrame


def clean_fixes(raw: pd.DataFrame, settings: Settings | None = None) -> Cleaned:
    """Sort records of `subject, time, lat, lon` into fixes and rejects, and judge each subject's days.

    `hdop`, `satellites`, `accuracy_m`, `speed_mps` and `problem` are used where given. The order of the rows makes
    no difference. `fixes` holds just what the pipeline's later stages use, so two more kinds of record are rejected:

    - Those of a day whose `coverage.health` is not `ok`, with that health as their reason.
    - Those of a receiver that was stuck for part of a day, as `frozen`. The fix after them is marked `follows_freeze`,
      by which the other functions tell that time from a silence.
    """
    records, evidence, days = _judge(raw, settings)
    reason = _reasons_by_health(records, evidence, days)
    on_healthy_day = reason == RejectReason.ACCEPTED.value
    reason[on_healthy_day & evidence.is_frozen] = RejectReason.FROZEN
    is_used = reason == RejectReason.ACCEPTED.value
    records.reject(~is_used, reason[~is_used])

    fixes = _fixes(records, evidence.day[is_used])
    if "speed_mps" in records.raw:
        fixes["follows_freeze"] = follows_freeze(evidence.is_frozen[on_healthy_day], records.tracks)
    return Cleaned(fixes, _rejects(records), days)


def judge_records(raw: pd.DataFrame, settings: Settings | None = None) -> Cleaned:
    """The tables that the pipeline stores. Unlike `clean_fixes`, it keeps faulty days and frozen fixes in `fixes`."""
    records, evidence, days = _judge(raw, settings)
    fixes = _fixes(records, evidence.day)
    if "speed_mps" in records.raw:
        fixes["is_frozen"] = pd.arrays.BooleanArray(evidence.is_frozen, mask=~evidence.is_frozen)
    return Cleaned(fixes, _rejects(records), days)


def _judge(raw: pd.DataFrame, settings: Settings | None) -> tuple[JudgedRecords, FixEvidence, pd.DataFrame]:
    """The verdict on each record, what is known of the accepted ones, and a frame like the table `coverage`."""
    limits = checked_settings(settings).clean
    raw = with_zoned_times(checked_frame(raw, "raw", FIX_COLUMNS), "time")
    records = possible_records(raw)
    _reject_poor_reception(records, limits)

    # Swaps are counted before ties and spikes go, since either step could remove a second vehicle's whole track.
    swaps_so_far = np.cumsum(find_swaps(records.tracks, _jumps_m(records.tracks, limits)))
    rows_with_swaps = records.rows

    _reject_ties(records)

    # Frozen fixes are found before spikes go, so that the reach of this step does not add to the reach of that one.
    is_moving, is_frozen = _moving_and_frozen(records)
    if limits.reject_spikes:
        is_spike = find_spikes(records.tracks, _jumps_m(records.tracks, limits)) | find_lone_fixes(records.tracks)
        if records.has("visit_started_at"):  # a stated visit is no measurement that could have gone wrong
            is_spike &= records.raw.visit_started_at.isna().to_numpy()[records.rows]
        records.reject(is_spike, RejectReason.SPIKE)

    tracks = records.tracks
    evidence = FixEvidence(
        day=local_days(tracks.time_s, tracks.lat, tracks.lon).view(np.int64),
        swaps_so_far=swaps_so_far[records.reason[rows_with_swaps] == RejectReason.ACCEPTED],
        is_moving=is_moving[records.rows],
        is_frozen=is_frozen[records.rows],
    )
    return records, evidence, coverage(records.subjects, tracks, evidence, limits)


def _reject_poor_reception(records: JudgedRecords, limits: CleanSettings) -> None:
    if records.has("hdop"):
        hdop = records.accepted_numbers("hdop")
        records.reject(reception.poor_hdop(hdop, limits.max_hdop), RejectReason.HDOP)
    if records.has("satellites"):
        satellites = records.accepted_numbers("satellites")
        too_few = reception.few_satellites(records.tracks, satellites, limits.min_satellites)
        records.reject(too_few, RejectReason.SATELLITES)
    if records.has("accuracy_m") and limits.reject_inaccurate:
        accuracy_m = records.accepted_numbers("accuracy_m")
        dispensable = reception.inaccurate_and_dispensable(records.tracks, accuracy_m, limits.max_accuracy_m)
        records.reject(dispensable, RejectReason.ACCURACY)


def _reject_ties(records: JudgedRecords) -> None:
    reason = judge_ties(records.tracks)
    rejected = reason != RejectReason.ACCEPTED.value
    records.reject(rejected, reason[rejected])


def _moving_and_frozen(records: JudgedRecords) -> tuple[Flags, Flags]:
    """For each row of the records as they came: whether it reports moving, and whether it is a frozen fix."""
    is_moving = np.zeros(len(records.raw), np.bool_)
    is_frozen = np.zeros(len(records.raw), np.bool_)
    if records.has("speed_mps"):
        is_moving = reports_moving(numbers(records.raw, "speed_mps"))
        is_frozen[records.rows[find_frozen(records.tracks, is_moving[records.rows])]] = True
    return is_moving, is_frozen


def _jumps_m(tracks: Tracks, limits: CleanSettings) -> Floats:
    return jumps_m(tracks, limits.jump_speed_mps, limits.max_speed_mps)


def _reasons_by_health(records: JudgedRecords, evidence: FixEvidence, days: pd.DataFrame) -> np.ndarray:
    """A `RejectReason` for each accepted record, which is the health of its day unless that is `ok`."""
    reason = np.zeros(len(records.rows), np.int8)
    faulty = days[days.health != "ok"]
    first, past = Spans.read(faulty, records.subjects).fixes(records.tracks)
    fixes = ranges(first, past)
    fixes_in_span = past - first
    fault = np.where(faulty.health == "frozen", RejectReason.FROZEN, RejectReason.SHARED_ID).astype(np.int8)

    # Where a subject crosses into another time zone, the span of one day can hold fixes of another.
    day = (seconds(faulty.day) // DAY_S).astype(np.int64)
    on_that_day = evidence.day[fixes] == np.repeat(day, fixes_in_span)
    reason[fixes[on_that_day]] = np.repeat(fault, fixes_in_span)[on_that_day]
    return reason


def _fixes(records: JudgedRecords, day: Ints) -> pd.DataFrame:
    """The accepted records, as a frame like the table `fixes`."""
    raw = records.raw
    required = {
        "subject": records.subjects.repeat(np.diff(records.tracks.bounds)),
        "time": raw.time.array.take(records.rows).as_unit("us"),
        "lat": records.tracks.lat.copy(),
        "lon": records.tracks.lon.copy(),
        "day": (day * DAY_S).view("datetime64[s]"),
    }
    optional = {column: raw[column].array.take(records.rows) for column in _OPTIONAL_COLUMNS if column in raw}
    return pd.DataFrame(required | optional, copy=False)


def _rejects(records: JudgedRecords) -> pd.DataFrame:
    """The rejected records with their reasons. A record that came with a `problem` has that as its reason."""
    rows = np.flatnonzero(records.reason)
    rejects = records.raw.take(rows)
    reason = _REASON_WORDS.array.take(records.reason[rows])
    has_problem = records.reason[rows] == RejectReason.UNREADABLE.value
    if has_problem.any():
        reason[has_problem] = rejects.problem[has_problem].astype("str").array
    return rejects.assign(reason=reason)
