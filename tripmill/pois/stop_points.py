"""Stop points: fixes under a speed that is chosen from the data (Wang et al. 2017, section 1)."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.clock import instants, local_days
from tripmill.geodesy import distances_m
from tripmill.kernels import Floats, Ints
from tripmill.pois.grid import grid_of, keys_of
from tripmill.settings.pois import PoiSettings
from tripmill.tracks import ordered

BINS_PER_DECADE = 100
LEAST_MPS = 0.005  # a metre in three minutes; rounded positions show nothing slower
BIN_TOPS_MPS = LEAST_MPS * 10 ** (np.arange(1, 8 * BINS_PER_DECADE + 1) / BINS_PER_DECADE)


class Speeds(NamedTuple):
    """Fixes under `slow_mps` are stop points. Time counts in full well under `still_mps`, and ever less above it."""

    slow_mps: float
    still_mps: float


class _Steps(NamedTuple):
    """The step that led to each fix from the one before it, on the same subject's same day."""

    subject: pd.Categorical
    day: np.ndarray
    time_s: Floats
    lat: Floats
    lon: Floats
    duration_s: Floats
    speed_mps: Floats


def speed_counts(fixes: pd.DataFrame) -> Ints:
    """A histogram of speeds. Those of several batches add up to that of the whole."""
    bins = np.log10(_steps(fixes).speed_mps.clip(LEAST_MPS) / LEAST_MPS) * BINS_PER_DECADE
    return np.bincount(bins.astype(np.int64).clip(max=len(BIN_TOPS_MPS) - 1), minlength=len(BIN_TOPS_MPS))


def choose_speeds(counts: Ints, settings: PoiSettings) -> Speeds:
    """Split the speeds into slow and fast by 2-means.

    The paper splits plain speeds, so a few position jumps make up the whole fast class. Logarithms
    are not swayed by them, and a second split of the slow class tells moored from drifting.
    """
    if settings.evidence == "slow_fixes":
        return Speeds(slow_mps=float(BIN_TOPS_MPS[_two_means(BIN_TOPS_MPS, counts)]), still_mps=0.0)
    slow = _two_means(np.log(BIN_TOPS_MPS), counts)
    still = _two_means(np.log(BIN_TOPS_MPS[: slow + 1]), counts[: slow + 1])
    return Speeds(float(BIN_TOPS_MPS[slow]), float(BIN_TOPS_MPS[still]))


def slow_fixes(fixes: pd.DataFrame, speeds: Speeds, settings: PoiSettings) -> pd.DataFrame:
    """The stop points, each with its `amount` of evidence."""
    every = _steps(fixes)
    is_slow = every.speed_mps < speeds.slow_mps
    slow = pd.DataFrame({name: column[is_slow] for name, column in every._asdict().items()})
    if settings.evidence == "slow_fixes":
        return slow.assign(amount=1.0)
    return slow.assign(amount=slow.duration_s / (1 + np.square(np.square(slow.speed_mps / speeds.still_mps))))


def sum_stop_points(fixes: pd.DataFrame, speeds: Speeds, settings: PoiSettings) -> pd.DataFrame:
    """The stop points, summed by subject, local day and cell: a frame like `stop_points`."""
    slow, grid = slow_fixes(fixes, speeds, settings), grid_of(settings.cell_m, even=settings.even_cells)
    slow["cell"] = keys_of(grid, np.array(slow.lat), np.array(slow.lon))
    summed = slow.groupby(["subject", "day", "cell"], sort=False, as_index=False).agg(
        time=("time_s", "first"), lat=("lat", "mean"), lon=("lon", "mean"), amount=("amount", "sum")
    )
    return summed.drop(columns="cell").astype({"subject": "str"}).assign(time=instants(summed.time.to_numpy()))


def _two_means(values: Floats, counts: Ints) -> int:
    """The last bin of the lower class, by trying every cut. Cuts that tie across empty bins give the middle one."""
    below, total_below = np.cumsum(counts), np.cumsum(counts * values)
    above, total_above = below[-1] - below, total_below[-1] - total_below
    explained = total_below**2 / below.clip(1) + total_above**2 / above.clip(1)
    explained[below == 0] = -np.inf
    best = np.flatnonzero(explained == explained.max())
    return int(best[len(best) // 2])


def _steps(fixes: pd.DataFrame) -> _Steps:
    """No step crosses a local midnight, so that each day's evidence stands alone."""
    found = ordered(fixes)
    bounds, time_s, lat, lon = found.tracks
    day = local_days(time_s, lat, lon)
    subject = np.repeat(np.arange(len(found.subjects)), np.diff(bounds))
    subject_day = (subject << 32) + day.view(np.int64)
    order = np.argsort(subject_day, kind="stable")
    start, end = order[:-1], order[1:]
    is_step = (subject_day[start] == subject_day[end]) & (time_s[start] < time_s[end])
    start, end = start[is_step], end[is_step]
    duration_s = time_s[end] - time_s[start]
    speed_mps = distances_m(lat[start], lon[start], lat[end], lon[end]) / duration_s
    subjects = pd.Categorical.from_codes(subject[end], found.subjects)
    return _Steps(subjects, day[end], time_s[end], lat[end], lon[end], duration_s, speed_mps)
