"""A ride's course: the fixes that give it its shape, without jitter or strays. It needs no map."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely

from tripmill.clock import seconds
from tripmill.geodesy import distance_m, distances_m
from tripmill.kernels import Flags, Floats, Ints, inner, kernel
from tripmill.ragged import bounds_of, group_of_items
from tripmill.tracks import Ordered, Tracks, ranges

# These values are judgements. `benchmarks/detours.py` measures the accuracy that they give.
_SPACING_M = 50.0  # closer fixes add jitter, and would make a dense track longer than a sparse one of the same route
_CRAWL_MPS = 2.0  # a vehicle that made less than this between two fixes stood still for the rest of the time
_MOST_STRAYS = 2
_STRAY_TURN_COSINE = -0.35  # a stray turns the track by over 110 degrees, which is more than a street corner does
_LEAST_STRAY_M = 100.0  # and adds at least this to its length


@dataclass(frozen=True)
class Courses:
    """Course `k` is the points `bounds[k]` up to `bounds[k + 1]`. It has at least one."""

    bounds: Ints
    time_s: Floats
    lat: Floats
    lon: Floats
    halt_s: Floats
    """How long the vehicle stood still between each point and the next."""
    stray_m: Floats
    """For each course, the length that went with its strays."""

    @property
    def first(self) -> Ints:
        return self.bounds[:-1]

    @property
    def last(self) -> Ints:
        return self.bounds[1:] - 1

    @cached_property
    def course_of_point(self) -> Ints:
        return group_of_items(self.bounds)

    @cached_property
    def step_m(self) -> Floats:
        """The distance to each point from the one before it in its course."""
        point = np.arange(len(self.lat))
        previous = np.maximum(point - 1, self.first[self.course_of_point])
        return self.between_m(previous, point)

    @cached_property
    def length_m(self) -> Floats:
        """The length of each course. It cuts corners, so the vehicle drove at least this far."""
        return np.bincount(self.course_of_point, self.step_m, len(self.first)).astype(np.float64)

    @cached_property
    def straight_m(self) -> Floats:
        """The distance between the ends of each course."""
        return self.between_m(self.first, self.last)

    def between_m(self, from_point: Ints, to_point: Ints) -> Floats:
        """The straight distance between each pair of points."""
        return distances_m(self.lat[from_point], self.lon[from_point], self.lat[to_point], self.lon[to_point])

    def take(self, rows: Ints) -> "Courses":
        """Some of the courses."""
        points = ranges(self.bounds[rows], self.bounds[rows + 1])
        bounds = bounds_of(np.diff(self.bounds)[rows])
        columns = (self.time_s[points], self.lat[points], self.lon[points], self.halt_s[points])
        return Courses(bounds, *columns, self.stray_m[rows])

    def lines(self) -> np.ndarray:
        """Each course as a Shapely line. It must have two points or more."""
        lines: np.ndarray = shapely.linestrings(self.lon, self.lat, indices=self.course_of_point)
        return lines


class TracedRides(NamedTuple):
    """Some rows of `trips`, with the course of each."""

    trips: pd.DataFrame
    courses: Courses

    @property
    def taken_s(self) -> Floats:
        """How long each ride took."""
        return seconds(self.trips.finished_at) - seconds(self.trips.started_at)

    def take(self, rows: Ints) -> "TracedRides":
        """Some of the rides. They keep their labels in the index of `trips`."""
        return TracedRides(self.trips.iloc[rows], self.courses.take(rows))


def trace_rides(fixes: Ordered, trips: pd.DataFrame) -> TracedRides:
    """The course of each trip. A trip that holds no fix is left out."""
    first, past = fixes.spans(trips)
    has_fixes = past > first
    bounds, fix, halt_s = _spaced_fixes(fixes.tracks, first[has_fixes], past[has_fixes])
    lat = fixes.tracks.lat[fix]
    lon = fixes.tracks.lon[fix]

    is_kept, stray_m = _without_strays(bounds, lat, lon)
    kept = np.flatnonzero(is_kept)
    halt_s = np.maximum.reduceat(halt_s, kept)  # a stray's halt goes to the point before it
    courses = Courses(
        np.searchsorted(kept, bounds), fixes.tracks.time_s[fix[kept]], lat[kept], lon[kept], halt_s, stray_m
    )
    return TracedRides(trips[has_fixes], courses)


@kernel
def _spaced_fixes(tracks: Tracks, first: Ints, past: Ints) -> tuple[Ints, Ints, Floats]:
    """Of each range of fixes: the first, the last, and each that is well away from the one kept before it.

    Returns the bounds of the ranges among the kept fixes, those fixes, and the halt that follows each.
    """
    _, time_s, lat, lon = tracks
    bounds = np.zeros(len(first) + 1, np.int64)
    kept = np.empty((past - first).sum(), np.int64)
    halt_s = np.zeros(len(kept))
    count = 0
    for ride in range(len(first)):
        kept[count] = first[ride]
        count += 1
        for fix in range(first[ride] + 1, past[ride]):
            anchor = kept[count - 1]
            away_m = distance_m(lat[anchor], lon[anchor], lat[fix], lon[fix])
            moving_s = away_m / _CRAWL_MPS if away_m > _SPACING_M else 0.0
            halt_s[count - 1] = max(halt_s[count - 1], time_s[fix] - time_s[anchor] - moving_s)
            if away_m > _SPACING_M or fix == past[ride] - 1:
                kept[count] = fix
                count += 1
        bounds[ride + 1] = count
    return bounds, kept[:count], halt_s[:count]


@kernel
def _without_strays(bounds: Ints, lat: Floats, lon: Floats) -> tuple[Flags, Floats]:
    """Which points stay once each course has lost its worst spikes, and the length that each course loses."""
    is_kept = np.ones(len(lat), np.bool_)
    stray_m = np.zeros(len(bounds) - 1)
    for course in range(len(stray_m)):
        for _ in range(_MOST_STRAYS):
            stray, added_m = _worst_spike(lat, lon, is_kept, bounds[course], bounds[course + 1])
            if added_m < _LEAST_STRAY_M:
                break
            is_kept[stray] = False
            stray_m[course] += added_m
    return is_kept, stray_m


@inner
def _worst_spike(lat: Floats, lon: Floats, is_kept: Flags, first: int, past: int) -> tuple[int, float]:
    """Of the kept points at which a course turns back, the one that adds most to its length, and what it adds."""
    worst = first
    most_added_m = 0.0
    before = first
    tip = first
    in_m = 0.0
    for after in range(first + 1, past):
        if not is_kept[after]:
            continue
        out_m = distance_m(lat[tip], lon[tip], lat[after], lon[after])
        across_m = distance_m(lat[before], lon[before], lat[after], lon[after])
        turns_back = across_m**2 < in_m**2 + out_m**2 + 2 * in_m * out_m * _STRAY_TURN_COSINE  # the law of cosines
        added_m = in_m + out_m - across_m
        if turns_back and added_m > most_added_m:
            worst = tip
            most_added_m = added_m
        before = tip
        tip = after
        in_m = out_m
    return worst, most_added_m
