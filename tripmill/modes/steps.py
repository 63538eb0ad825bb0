"""The steps that a subject took while moving, and runs of those steps.

A *stretch* is a part of a trip that holds no stop. A *step* is a straight move from one fix of a stretch to a later
one. A *piece* is a run of steps within one stretch; once it has been given a mode, it is a leg or a part of one.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tripmill.geodesy import distance_m, offset_m
from tripmill.kernels import Flags, Floats, Ints, inline, kernel
from tripmill.tracks import Tracks

# A step goes on until the stated error of its ends, over its duration, is under this brisk walking speed.
MAX_SPEED_ERROR_MPS = 2.0
# A fix with a greater stated error comes from a phone mast, or repeats an old position. It ends no step.
MAX_FIX_ERROR_M = 150.0
# Only steps up to this long are smoothed. In a longer one, a jump of the receiver hardly changes the speed.
LONGEST_SMOOTHED_STEP_S = 20.0
# A longer step hides halts and corners.
LONGEST_DETAILED_STEP_S = 45.0
# A step is a silence if it lasts this many times the receiver's usual step, and at least the time below.
SILENCE_FACTOR = 3
SHORTEST_SILENCE_S = 75.0
ALWAYS_A_SILENCE_S = 600.0


class StretchFixes(NamedTuple):
    """Stretch `k` is part of `trip[k]`, and holds the fixes `first[k]` up to `past[k]`.

    `origin` and `destination` have a row of seconds, latitude and longitude for each stretch.
    """

    trip: Ints
    first: Ints
    past: Ints
    origin: Floats
    destination: Floats

    def take(self, some: slice) -> "StretchFixes":
        """Some of the stretches."""
        return StretchFixes._make(field[some] for field in self)


@dataclass(frozen=True)
class Steps:
    """Stretch `k` is part of `trip[k]`, and is filled by the steps `bounds[k]` up to `bounds[k + 1]`.

    The other arrays have a value for each step. `lat` and `lon` are where the step ends, and `error_m` is the stated
    error there, or 0.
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
    start_lat: Floats
    start_lon: Floats
    error_m: Floats

    @cached_property
    def duration_s(self) -> Floats:
        """How long each step took."""
        return self.end_s - self.start_s

    @cached_property
    def speed_mps(self) -> Floats:
        """The speed of each step."""
        return self.length_m / self.duration_s

    @cached_property
    def smoothed_speed_mps(self) -> Floats:
        """The speed without single jumps. A brief step gets the median of its own speed and its two neighbours'."""
        before_mps = self.before(self.speed_mps)
        after_mps = self.after(self.speed_mps)
        median_mps = np.clip(self.speed_mps, np.minimum(before_mps, after_mps), np.maximum(before_mps, after_mps))
        return np.where(self.duration_s > LONGEST_SMOOTHED_STEP_S, self.speed_mps, median_mps)

    @cached_property
    def heading(self) -> Floats:
        """The direction of each step, in radians clockwise from north."""
        return np.arctan2(self.east_m, self.north_m)

    @cached_property
    def turn_deg(self) -> Floats:
        """The change of direction from the step before, from 0 to 180 degrees."""
        change = np.abs(self.heading - self.before(self.heading))
        turn_deg: Floats = np.degrees(np.minimum(change, 2 * np.pi - change))
        return turn_deg

    @cached_property
    def is_detailed(self) -> Flags:
        """Whether each step and the one before it are short enough to show halts and corners."""
        is_short = self.duration_s <= LONGEST_DETAILED_STEP_S
        is_detailed: Flags = is_short & self.before(is_short)
        return is_detailed

    @cached_property
    def usual_step_s(self) -> Floats:
        """For each step, the harmonic mean of the durations in its stretch, which silences hardly raise."""
        stretches = TripPieces(self, self.bounds)
        return stretches.at_steps(np.diff(self.bounds) / stretches.total(1 / self.duration_s))

    @cached_property
    def is_silent(self) -> Flags:
        """Whether each step lasts far longer than is usual in its stretch."""
        silence_s = np.clip(SILENCE_FACTOR * self.usual_step_s, SHORTEST_SILENCE_S, ALWAYS_A_SILENCE_S)
        is_silent: Flags = self.duration_s > silence_s
        return is_silent

    def before(self, values: np.ndarray) -> np.ndarray:
        """For each step, the value of the step before it. The first step of a stretch keeps its own."""
        first = self.bounds[:-1]
        earlier = np.roll(values, 1)
        earlier[first] = values[first]
        return earlier

    def after(self, values: np.ndarray) -> np.ndarray:
        """For each step, the value of the step after it. The last step of a stretch keeps its own."""
        last = self.bounds[1:] - 1
        later = np.roll(values, -1)
        later[last] = values[last]
        return later

    def cut(self, begins_piece: Flags) -> "TripPieces":
        """The pieces that begin at each of the flagged steps, and at the start of each stretch."""
        is_bound = np.append(begins_piece, True)
        is_bound[self.bounds] = True
        return TripPieces(self, np.flatnonzero(is_bound))

    def runs(self, values: np.ndarray) -> "TripPieces":
        """The longest pieces within which a value of the steps does not change."""
        return self.cut(values != self.before(values))


@dataclass(frozen=True)
class TripPieces:
    """Piece `k` is the steps `bounds[k]` up to `bounds[k + 1]`, which are all of one stretch."""

    steps: Steps
    bounds: Ints

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def first_step(self) -> Ints:
        """The step with which each piece begins."""
        return self.bounds[:-1]

    @property
    def last_step(self) -> Ints:
        """The step with which each piece ends."""
        return self.bounds[1:] - 1

    @cached_property
    def trip(self) -> Ints:
        """The trip that each piece is part of."""
        stretch = np.searchsorted(self.steps.bounds, self.first_step, "right") - 1
        return self.steps.trip[stretch]

    @cached_property
    def duration_s(self) -> Floats:
        """How long each piece took."""
        return self.total(self.steps.duration_s)

    @cached_property
    def length_m(self) -> Floats:
        """The length along each piece."""
        return self.total(self.steps.length_m)

    @cached_property
    def speed_mps(self) -> Floats:
        """Each piece's length over its duration."""
        return self.length_m / self.duration_s

    @cached_property
    def reach_m(self) -> Floats:
        """The straight distance between the ends of each piece."""
        return np.hypot(self.total(self.steps.east_m), self.total(self.steps.north_m))

    def total(self, values: np.ndarray) -> Floats:
        """The sum, over each piece, of a value of its steps."""
        sums: Floats = np.add.reduceat(values, self.first_step, dtype=np.float64)
        return sums

    def mean(self, values: np.ndarray, weights: np.ndarray) -> Floats:
        """The weighted mean, over each piece, of a value of its steps. It is NaN where no step has any weight."""
        with np.errstate(invalid="ignore"):
            return self.total(values * weights) / self.total(weights)

    def at_steps(self, values: np.ndarray) -> np.ndarray:
        """A value of each piece, repeated for each of its steps."""
        return np.repeat(values, np.diff(self.bounds))


class _StepEnd(NamedTuple):
    time_s: float
    lat: float
    lon: float
    error_m: float


def take_steps(tracks: Tracks, error_m: Floats, stretches: StretchFixes, step_s: float) -> Steps:
    """Steps from fix to fix that last at least `step_s`, so that a receiver's jitter is not taken for movement.

    `error_m` is the stated error of each fix, or 0 where none is stated.
    """
    most_steps = (stretches.past - stretches.first + 1).sum()
    columns = np.empty((10, most_steps))  # a row for each field of `Steps` from `start_s` on
    bounds = _write_steps(tracks, error_m, stretches, float(step_s), columns)
    return Steps(stretches.trip, bounds, *columns[:, : bounds[-1]])


@kernel
def _write_steps(tracks: Tracks, error_m: Floats, stretches: StretchFixes, step_s: float, columns: Floats) -> Ints:
    """Fill `columns` with the steps of every stretch, and return their `bounds`."""
    bounds = np.zeros(len(stretches.first) + 1, np.int64)
    count = 0
    for k in range(len(stretches.first)):
        start = _StepEnd(stretches.origin[k, 0], stretches.origin[k, 1], stretches.origin[k, 2], 0.0)
        end = _StepEnd(stretches.destination[k, 0], stretches.destination[k, 1], stretches.destination[k, 2], 0.0)
        for i in range(stretches.first[k], stretches.past[k]):
            fix = _StepEnd(tracks.time_s[i], tracks.lat[i], tracks.lon[i], error_m[i])
            # A fix at the very start or end of a stretch gives that end's position, in place of a stop's centre.
            if fix.time_s <= start.time_s:
                start = _StepEnd(start.time_s, fix.lat, fix.lon, fix.error_m)
            elif fix.time_s >= end.time_s:
                end = _StepEnd(end.time_s, fix.lat, fix.lon, fix.error_m)
            elif _ends_a_step(start, fix, end, step_s):
                _write_step(columns, count, start, fix)
                count += 1
                start = fix
        _write_step(columns, count, start, end)
        count += 1
        bounds[k + 1] = count
    return bounds


@inline
def _ends_a_step(start: _StepEnd, fix: _StepEnd, stretch_end: _StepEnd, step_s: float) -> bool:
    """Whether the fix is accurate enough, and late enough after `start`, and leaves time for a last step."""
    error_m = min(max(start.error_m, fix.error_m), MAX_FIX_ERROR_M)
    shortest_s = max(step_s, error_m / MAX_SPEED_ERROR_MPS)
    is_late_enough = fix.time_s - start.time_s >= shortest_s
    leaves_time = stretch_end.time_s - fix.time_s >= step_s / 2
    return fix.error_m <= MAX_FIX_ERROR_M and is_late_enough and leaves_time


@inline
def _write_step(columns: Floats, step: int, start: _StepEnd, end: _StepEnd) -> None:
    east_m, north_m = offset_m(start.lat, start.lon, end.lat, end.lon)
    length_m = distance_m(start.lat, start.lon, end.lat, end.lon)
    positions = (end.lat, end.lon, start.lat, start.lon, min(end.error_m, MAX_FIX_ERROR_M))
    for field, value in enumerate((start.time_s, end.time_s, east_m, north_m, length_m, *positions)):
        columns[field, step] = value
