"""The moving part of each trip as steps, and runs of steps as pieces."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tripmill.geodesy import distance_m, offset_m
from tripmill.kernels import Flags, Floats, Ints, inline, kernel
from tripmill.tracks import Tracks

NOISE_MPS = 2.0  # a step lasts until its ends' stated error comes to less than this speed
VAGUE_M = 150.0  # a fix with a greater error comes from a mast or is an old one repeated, so it is passed over
BRIEF_S = 20.0  # over longer steps a jump of the receiver hardly shows in the speed
TIME, LAT, LON, ERROR = range(4)


class Stretches(NamedTuple):
    """Parts of trips that hold no stop: the fixes `first` up to `past`, between two rows of time, lat, lon."""

    trip: Ints
    first: Ints
    past: Ints
    origin: Floats
    destination: Floats

    def take(self, some: slice) -> "Stretches":
        """Some of the stretches."""
        return Stretches._make(field[some] for field in self)


@dataclass(frozen=True)
class Steps:
    """Straight moves that fill stretch `k`, of `trip[k]`, from `bounds[k]` up to `bounds[k + 1]`.

    The position is that of a step's end.
    """

    trip: Ints
    bounds: Ints
    start_s: Floats
    end_s: Floats
    east_m: Floats
    north_m: Floats
    length_m: Floats
    lat: Floats
    lon: Floats

    @cached_property
    def duration_s(self) -> Floats:
        """How long each step took."""
        return self.end_s - self.start_s

    @cached_property
    def speed_mps(self) -> Floats:
        """The speed of each step."""
        return self.length_m / self.duration_s

    @cached_property
    def pace_mps(self) -> Floats:
        """The speed rid of single jumps: a brief step takes the median of its own and its neighbours'."""
        speed, sides = self.speed_mps, (self.before(self.speed_mps), self.after(self.speed_mps))
        return np.where(self.duration_s > BRIEF_S, speed, np.clip(speed, np.minimum(*sides), np.maximum(*sides)))

    @cached_property
    def heading(self) -> Floats:
        """The direction of each step, in radians."""
        return np.arctan2(self.east_m, self.north_m)

    @cached_property
    def turn_deg(self) -> Floats:
        """The change of direction, 0 to 180, from the step before."""
        change = np.abs(self.heading - self.before(self.heading))
        turn_deg: Floats = np.degrees(np.minimum(change, 2 * np.pi - change))
        return turn_deg

    def before(self, values: np.ndarray) -> np.ndarray:
        """The value of the step before each. The first of a stretch keeps its own."""
        earlier = np.roll(values, 1)
        earlier[self.bounds[:-1]] = values[self.bounds[:-1]]
        return earlier

    def after(self, values: np.ndarray) -> np.ndarray:
        """The value of the step after each. The last of a stretch keeps its own."""
        later = np.roll(values, -1)
        later[self.bounds[1:] - 1] = values[self.bounds[1:] - 1]
        return later

    def cut(self, where: Flags) -> "Pieces":
        """Pieces that begin with each stretch, and at each of these steps."""
        begins = np.append(where, True)
        begins[self.bounds] = True
        return Pieces(self, np.flatnonzero(begins))


@dataclass(frozen=True)
class Pieces:
    """Piece `k` is the steps `bounds[k]` up to `bounds[k + 1]`, all of one stretch."""

    steps: Steps
    bounds: Ints

    @cached_property
    def stretch(self) -> Ints:
        """The stretch that each piece is part of."""
        return np.searchsorted(self.steps.bounds, self.bounds[:-1], "right") - 1

    @cached_property
    def duration_s(self) -> Floats:
        """How long each piece took."""
        return self.total(self.steps.duration_s)

    @cached_property
    def length_m(self) -> Floats:
        """The length along each piece."""
        return self.total(self.steps.length_m)

    @cached_property
    def reach_m(self) -> Floats:
        """The straight distance between the ends of each piece."""
        return np.hypot(self.total(self.steps.east_m), self.total(self.steps.north_m))

    def total(self, values: np.ndarray) -> Floats:
        """The sum of a value of steps over each piece."""
        sums: Floats = np.add.reduceat(values, self.bounds[:-1], dtype=np.float64)
        return sums

    def mean(self, values: np.ndarray, weights: np.ndarray) -> Floats:
        """The weighted mean over each piece, or NaN where nothing has weight."""
        with np.errstate(invalid="ignore"):
            return self.total(values * weights) / self.total(weights)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """A value of pieces, at each of their steps."""
        return np.repeat(values, np.diff(self.bounds))


def take_steps(tracks: Tracks, error_m: Floats, stretches: Stretches, step_s: float) -> Steps:
    """Steps from fix to fix that last at least `step_s`, so that a receiver's jitter is not taken for movement."""
    columns = np.empty((7, (stretches.past - stretches.first + 1).sum()))
    bounds = _fill(tracks, error_m, stretches, float(step_s), columns)
    return Steps(stretches.trip, bounds, *columns[:, : bounds[-1]])


@kernel
def _fill(tracks: Tracks, error_m: Floats, stretches: Stretches, step_s: float, columns: Floats) -> Ints:
    bounds, count = np.zeros(len(stretches.first) + 1, np.int64), 0
    for k in range(len(stretches.first)):
        here = (stretches.origin[k, TIME], stretches.origin[k, LAT], stretches.origin[k, LON], 0.0)
        end = (stretches.destination[k, TIME], stretches.destination[k, LAT], stretches.destination[k, LON], 0.0)
        for i in range(stretches.first[k], stretches.past[k]):
            fix = (tracks.time_s[i], tracks.lat[i], tracks.lon[i], error_m[i])
            least_s = max(step_s, min(max(here[ERROR], fix[ERROR]), VAGUE_M) / NOISE_MPS)
            if fix[TIME] <= here[TIME]:
                here = (here[TIME], fix[LAT], fix[LON], fix[ERROR])
            elif fix[TIME] >= end[TIME]:
                end = (end[TIME], fix[LAT], fix[LON], fix[ERROR])
            elif fix[ERROR] <= VAGUE_M and fix[TIME] - here[TIME] >= least_s and end[TIME] - fix[TIME] >= step_s / 2:
                _write(columns, count, here, fix)
                here, count = fix, count + 1
        _write(columns, count, here, end)
        bounds[k + 1] = count = count + 1
    return bounds


@inline
def _write(columns: Floats, step: int, start: tuple[float, ...], end: tuple[float, ...]) -> None:
    east, north = offset_m(start[LAT], start[LON], end[LAT], end[LON])
    length = distance_m(start[LAT], start[LON], end[LAT], end[LON])
    for column, value in enumerate((start[TIME], end[TIME], east, north, length, end[LAT], end[LON])):
        columns[column, step] = value
