"""Stop points: the fixes under a speed that is chosen from the data (Wang et al. 2017, section 1)."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.clock import instants, local_days
from tripmill.geodesy import distances_m
from tripmill.kernels import Floats, Ints
from tripmill.pois.grid import grid_of, keys_of
from tripmill.settings.pois import PoiSettings
from tripmill.tracks import ordered

# Speeds are counted in a histogram whose bins are 2.3% wide.
BINS_PER_DECADE = 100
LOWEST_MPS = 0.005  # a metre in three minutes; rounded positions can show nothing slower
DECADES = 8  # up to 500 km/s, since jumps of position reach such speeds and the paper's method counts them
BIN_TOPS_MPS = LOWEST_MPS * 10 ** (np.arange(1, DECADES * BINS_PER_DECADE + 1) / BINS_PER_DECADE)


class SpeedThresholds(NamedTuple):
    """Fixes under `slow_mps` are stop points. At `still_mps` their time counts half, and well under it in full."""

    slow_mps: float
    still_mps: float


class _FixSteps(NamedTuple):
    """The step to each fix from the one before it, where both are of one subject and one local day.

    The time and the position are those of the later fix.
    """

    subject: pd.Categorical
    day: np.ndarray
    time_s: Floats
    lat: Floats
    lon: Floats
    duration_s: Floats
    speed_mps: Floats


def speed_counts(fixes: pd.DataFrame) -> Ints:
    """A histogram of the speeds, in the bins of `BIN_TOPS_MPS`. Those of several batches add up to that of all."""
    speed_mps = _steps(fixes).speed_mps.clip(LOWEST_MPS)
    speed_bin = (np.log10(speed_mps / LOWEST_MPS) * BINS_PER_DECADE).astype(np.int64)
    return np.bincount(speed_bin.clip(max=len(BIN_TOPS_MPS) - 1), minlength=len(BIN_TOPS_MPS))


def choose_speeds(counts: Ints, settings: PoiSettings) -> SpeedThresholds:
    """Split the histogram of speeds into slow and fast by 2-means.

    The paper splits the speeds themselves, so a few jumps of position make up the whole fast class. The default splits
    their logarithms, which those jumps hardly move. It then splits the slow class again, to tell moored from drifting.
    """
    if settings.evidence == "slow_fixes":
        last_slow = _two_means(BIN_TOPS_MPS, counts)
        return SpeedThresholds(slow_mps=float(BIN_TOPS_MPS[last_slow]), still_mps=0.0)
    log_speeds = np.log(BIN_TOPS_MPS)
    last_slow = _two_means(log_speeds, counts)
    last_still = _two_means(log_speeds[: last_slow + 1], counts[: last_slow + 1])
    return SpeedThresholds(slow_mps=float(BIN_TOPS_MPS[last_slow]), still_mps=float(BIN_TOPS_MPS[last_still]))


def slow_fixes(fixes: pd.DataFrame, speeds: SpeedThresholds, settings: PoiSettings) -> pd.DataFrame:
    """The stop points, each with its `amount` of evidence: 1 as in the paper, or else the seconds of lying still."""
    steps = _steps(fixes)
    is_slow = steps.speed_mps < speeds.slow_mps
    slow = pd.DataFrame({name: column[is_slow] for name, column in steps._asdict().items()})
    if settings.evidence == "slow_fixes":
        return slow.assign(amount=1.0)
    relative_speed = slow.speed_mps / speeds.still_mps
    fourth_power = np.square(np.square(relative_speed))  # which is several times quicker than `** 4`
    return slow.assign(amount=slow.duration_s / (1 + fourth_power))


def sum_stop_points(fixes: pd.DataFrame, speeds: SpeedThresholds, settings: PoiSettings) -> pd.DataFrame:
    """A frame like `stop_points`: the stop points, summed by subject, local day and cell."""
    slow = slow_fixes(fixes, speeds, settings)
    grid = grid_of(settings.cell_m, even=settings.even_cells)
    slow["cell"] = keys_of(grid, np.array(slow.lat), np.array(slow.lon))
    summed = slow.groupby(["subject", "day", "cell"], sort=False, as_index=False).agg(
        time=("time_s", "first"), lat=("lat", "mean"), lon=("lon", "mean"), amount=("amount", "sum")
    )
    return summed.drop(columns="cell").astype({"subject": "str"}).assign(time=instants(summed.time.to_numpy()))


def _two_means(values: Floats, counts: Ints) -> int:
    """The last bin of the lower class, when 2-means is solved exactly by trying every cut of a histogram."""
    count_below = np.cumsum(counts)
    sum_below = np.cumsum(counts * values)
    count_above = count_below[-1] - count_below
    sum_above = sum_below[-1] - sum_below
    # The cut with the least variance within the two classes is that with the greatest sum of squares between them.
    between_classes = sum_below**2 / count_below.clip(1) + sum_above**2 / count_above.clip(1)
    between_classes[count_below == 0] = -np.inf
    best_cuts = np.flatnonzero(between_classes == between_classes.max())  # the cuts across empty bins all tie
    return int(best_cuts[len(best_cuts) // 2])


def _steps(fixes: pd.DataFrame) -> _FixSteps:
    """The steps between fixes. None crosses a local midnight, so each day's evidence depends on that day alone."""
    ordered_fixes = ordered(fixes)
    bounds, time_s, lat, lon = ordered_fixes.tracks
    day = local_days(time_s, lat, lon)
    subject = np.repeat(np.arange(len(ordered_fixes.subjects)), np.diff(bounds))
    subject_day = (subject << 32) + day.view(np.int64)

    order = np.argsort(subject_day, kind="stable")  # the date can go back when a subject crosses into another zone
    start, end = order[:-1], order[1:]
    is_step = (subject_day[start] == subject_day[end]) & (time_s[start] < time_s[end])
    start, end = start[is_step], end[is_step]

    duration_s = time_s[end] - time_s[start]
    return _FixSteps(
        subject=pd.Categorical.from_codes(subject[end], ordered_fixes.subjects),
        day=day[end],
        time_s=time_s[end],
        lat=lat[end],
        lon=lon[end],
        duration_s=duration_s,
        speed_mps=distances_m(lat[start], lon[start], lat[end], lon[end]) / duration_s,
    )
