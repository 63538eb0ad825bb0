"""The steps of cleaning, in order."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.cleaning import reception
from tripmill.cleaning.coverage import coverage
from tripmill.cleaning.jumps import jumps_m, swaps
from tripmill.cleaning.records import Reason, impossible, in_order, numbers
from tripmill.cleaning.spikes import spikes
from tripmill.cleaning.ties import ties
from tripmill.clock import local_days, seconds
from tripmill.errors import InputError
from tripmill.kernels import Ints
from tripmill.settings import Settings
from tripmill.settings.clean import CleanSettings
from tripmill.tracks import Tracks, frozen_tracks, zoned

REACH_S = 3.75 * 3600
"""No verdict depends on a record further off in time than this. It exceeds the sum of every step's own reach."""

_KEPT_COLUMNS = ("trip", "occupied", "accuracy_m", "speed_mps")
_WORDS = pd.Index([reason.name.lower() for reason in Reason])


class Cleaned(NamedTuple):
    """Frames like the tables of these names. `rejects` has the records' own columns and index, and a `reason`."""

    fixes: pd.DataFrame
    rejects: pd.DataFrame
    coverage: pd.DataFrame


@dataclass
class _Sieve:
    """The reason for each record, and those still accepted: their rows in the frame, and their tracks."""

    reason: np.ndarray
    rows: Ints
    tracks: Tracks

    def reject(self, which: np.ndarray, reason: Reason | np.ndarray) -> None:
        gone = np.flatnonzero(which)
        if gone.size:
            self.reason[self.rows[gone]] = reason
            bounds, *values = self.tracks
            kept = ~which
            self.rows = self.rows[kept]
            self.tracks = frozen_tracks(bounds - np.searchsorted(gone, bounds), *(array[kept] for array in values))


def clean_fixes(raw: pd.DataFrame, settings: Settings | None = None) -> Cleaned:
    """Sort records of `subject, time, lat, lon` into fixes and rejects, and judge each subject's days.

    `hdop`, `satellites`, `accuracy_m`, `speed_mps` and `problem` are used where given. The order of the
    rows makes no difference.
    """
    return judge_records(raw, settings)


def judge_records(raw: pd.DataFrame, settings: Settings | None = None) -> Cleaned:
    """What the pipeline stores. `fixes` keeps the days whose `coverage.health` is not `ok`."""
    limits = (settings or Settings()).clean
    raw = _checked(raw)
    subjects, sieve = _possible(raw)
    _reject_poor(raw, sieve, limits)

    # Swaps are found before ties and spikes go, since either could remove a second vehicle's whole track.
    swap = swaps(sieve.tracks, jumps_m(sieve.tracks, limits.jump_speed_mps, limits.max_speed_mps))
    swaps_so_far, swap_rows = np.cumsum(swap), sieve.rows
    tie = ties(sieve.tracks)
    sieve.reject(tie > 0, tie[tie > 0])
    if limits.reject_spikes:
        jump_m = jumps_m(sieve.tracks, limits.jump_speed_mps, limits.max_speed_mps)
        sieve.reject(spikes(sieve.tracks, jump_m), Reason.SPIKE)

    day = local_days(*sieve.tracks[1:])
    fixes = _fixes(raw, subjects, sieve, day)
    swaps_so_far = swaps_so_far[sieve.reason[swap_rows] == Reason.ACCEPTED]
    days = coverage(subjects, sieve.tracks, day.view(np.int64), swaps_so_far, numbers(fixes, "speed_mps"), limits)
    return Cleaned(fixes, _rejects(raw, sieve.reason), days)


def _checked(raw: pd.DataFrame) -> pd.DataFrame:
    if missing := [name for name in ("subject", "time", "lat", "lon") if name not in raw]:
        raise InputError(f"the records have no column {', '.join(missing)}; they need subject, time, lat and lon")
    return raw if isinstance(raw.time.dtype, pd.DatetimeTZDtype) else raw.assign(time=zoned(raw.time))


def _possible(raw: pd.DataFrame) -> tuple[pd.Index, _Sieve]:
    """The subjects in order, and a track of the possible records of each."""
    named = raw.subject if isinstance(raw.subject.dtype, pd.CategoricalDtype) else raw.subject.astype("str")
    subject, subjects = pd.factorize(named, sort=True)
    time_s = seconds(raw.time)
    reason = impossible(raw, subject, time_s)
    subject = subject.astype(np.min_scalar_type(-len(subjects) - 1))  # NumPy sorts narrow numbers by counting
    rows = in_order(raw, np.flatnonzero(reason == Reason.ACCEPTED), subject, time_s)
    bounds = np.searchsorted(subject[rows], np.arange(len(subjects) + 1, dtype=subject.dtype))
    tracks = frozen_tracks(bounds, time_s[rows], numbers(raw, "lat")[rows], numbers(raw, "lon")[rows])
    return subjects.astype("str"), _Sieve(reason, rows, tracks)


def _reject_poor(raw: pd.DataFrame, sieve: _Sieve, limits: CleanSettings) -> None:
    def given(column: str) -> bool:
        return column in raw and bool(raw[column].notna().any())

    if given("hdop"):
        sieve.reject(reception.poor_hdop(numbers(raw, "hdop")[sieve.rows], limits.max_hdop), Reason.HDOP)
    if given("satellites"):
        satellites = numbers(raw, "satellites")[sieve.rows]
        sieve.reject(reception.few_satellites(sieve.tracks, satellites, limits.min_satellites), Reason.SATELLITES)
    if given("accuracy_m") and limits.reject_inaccurate:
        accuracy_m = numbers(raw, "accuracy_m")[sieve.rows]
        sieve.reject(reception.inaccurate(sieve.tracks, accuracy_m, limits.max_accuracy_m), Reason.ACCURACY)


def _fixes(raw: pd.DataFrame, subjects: pd.Index, sieve: _Sieve, day: np.ndarray) -> pd.DataFrame:
    columns = {
        "subject": subjects.repeat(np.diff(sieve.tracks.bounds)),
        "time": raw.time.array.take(sieve.rows).as_unit("us"),
        "lat": sieve.tracks.lat.copy(),
        "lon": sieve.tracks.lon.copy(),
        "day": (day.view(np.int64) * 86_400).view("datetime64[s]"),
    }
    kept = {column: raw[column].array.take(sieve.rows) for column in _KEPT_COLUMNS if column in raw}
    return pd.DataFrame(columns | kept, copy=False)


def _rejects(raw: pd.DataFrame, reason: np.ndarray) -> pd.DataFrame:
    """A reader's own word for a record's problem says more than `unreadable`, so it is the reason."""
    rows = np.flatnonzero(reason)
    rejects = raw.take(rows).assign(reason=_WORDS.take(reason[rows]))
    if "problem" in raw:
        rejects["reason"] = rejects.reason.mask(rejects.problem.notna().to_numpy(), rejects.problem.astype("str").array)
    return rejects
