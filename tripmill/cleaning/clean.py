"""The steps of cleaning GPS records, in order."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.arguments import checked_frame, checked_settings
from tripmill.cleaning import reception
from tripmill.cleaning.coverage import FixEvidence, coverage
from tripmill.cleaning.freezes import find_frozen, reports_moving
from tripmill.cleaning.jumps import find_swaps, jumps_m
from tripmill.cleaning.reasons import RejectReason
from tripmill.cleaning.records import JudgedRecords, possible_records
from tripmill.cleaning.spikes import find_spikes
from tripmill.cleaning.ties import judge_ties
from tripmill.clock import DAY_S, local_days, seconds
from tripmill.columns import numbers, with_zoned_times
from tripmill.kernels import Floats, Ints
from tripmill.settings import Settings
from tripmill.settings.clean import CleanSettings
from tripmill.spans import Spans
from tripmill.tracks import FIX_COLUMNS, Tracks, ranges

REACH_S = 3.75 * 3600
"""No record's verdict depends on a record further off in time than this. It exceeds the sum of the steps' reaches."""

_OPTIONAL_COLUMNS = ("trip", "occupied", "accuracy_m", "speed_mps")
_REASON_WORDS = pd.Index([reason.name.lower() for reason in RejectReason])


class Cleaned(NamedTuple):
    """Frames like the tables of these names. `rejects` has the records' own columns and index, and a `reason`."""

    fixes: pd.DataFrame
    rejects: pd.DataFrame
    coverage: pd.DataFrame


def clean_fixes(raw: pd.DataFrame, settings: Settings | None = None) -> Cleaned:
    """Sort records of `subject, time, lat, lon` into fixes and rejects, and judge each subject's days.

    `hdop`, `satellites`, `accuracy_m`, `speed_mps` and `problem` are used where given. The order of the rows makes
    no difference. The fixes of a day whose `coverage.health` is not `ok` are rejected, with that health as their
    reason. So `fixes` holds what the pipeline hands to its later stages.

    Where a receiver was stuck for part of a day, its fixes stay and are marked `is_frozen`. The other functions pass
    over such fixes, and need the mark to tell that time from a silence.
    """
    records, evidence, days = _judge(raw, settings)
    reason = _reasons_by_health(records, evidence, days)
    on_faulty_day = reason != RejectReason.ACCEPTED.value
    records.reject(on_faulty_day, reason[on_faulty_day])
    return Cleaned(_fixes(records, evidence.day[~on_faulty_day]), _rejects(records), days)


def judge_records(raw: pd.DataFrame, settings: Settings | None = None) -> Cleaned:
    """The tables that the pipeline stores. They are those of `clean_fixes`, but faulty days keep their fixes."""
    records, evidence, days = _judge(raw, settings)
    return Cleaned(_fixes(records, evidence.day), _rejects(records), days)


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
    is_moving = reports_moving(numbers(raw, "speed_mps")) if records.has("speed_mps") else np.zeros(len(raw), np.bool_)
    if is_moving.any():
        records.is_frozen[records.rows[find_frozen(records.tracks, is_moving[records.rows])]] = True
    if limits.reject_spikes:
        records.reject(find_spikes(records.tracks, _jumps_m(records.tracks, limits)), RejectReason.SPIKE)

    tracks = records.tracks
    evidence = FixEvidence(
        day=local_days(tracks.time_s, tracks.lat, tracks.lon).view(np.int64),
        swaps_so_far=swaps_so_far[records.reason[rows_with_swaps] == RejectReason.ACCEPTED],
        is_moving=is_moving[records.rows],
        is_frozen=records.is_frozen[records.rows],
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


def _jumps_m(tracks: Tracks, limits: CleanSettings) -> Floats:
    return jumps_m(tracks, limits.jump_speed_mps, limits.max_speed_mps)


def _reasons_by_health(records: JudgedRecords, evidence: FixEvidence, days: pd.DataFrame) -> np.ndarray:
    """A `RejectReason` for each accepted record, which is the health of its day unless that is `ok`."""
    reason = np.zeros(len(records.rows), np.int8)
    faulty = days[days.health != "ok"]
    first, past = Spans.read(faulty, records.subjects).fixes(records.tracks)
    fixes = ranges(first, past)
    day_row = np.repeat(np.arange(len(faulty)), past - first)

    # Where a subject crosses into another time zone, the time of one day can hold fixes of the next.
    on_that_day = evidence.day[fixes] * DAY_S == seconds(faulty.day)[day_row]
    fault = np.where(faulty.health == "frozen", RejectReason.FROZEN, RejectReason.SHARED_ID)
    reason[fixes[on_that_day]] = fault[day_row[on_that_day]]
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
    if "speed_mps" in raw:
        is_frozen = records.is_frozen[records.rows]
        optional["is_frozen"] = pd.arrays.BooleanArray(is_frozen, mask=~is_frozen)
    return pd.DataFrame(required | optional, copy=False)


def _rejects(records: JudgedRecords) -> pd.DataFrame:
    """The rejected records with their reasons. A record that came with a `problem` has that as its reason."""
    rows = np.flatnonzero(records.reason)
    rejects = records.raw.take(rows).assign(reason=_REASON_WORDS.take(records.reason[rows]))
    if "problem" in rejects:
        has_problem = rejects.problem.notna().to_numpy()
        rejects["reason"] = rejects.reason.mask(has_problem, rejects.problem.astype("str").array)
    return rejects
