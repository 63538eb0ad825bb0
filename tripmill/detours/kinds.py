"""Telling a long way round from a ride with several stops, by its course alone.

A driver who takes the long way keeps moving, and keeps making for the destination. A ride that halts out of its way,
heads away from its destination or turns back on itself had somewhere else to go, or its meter was left on.
"""

import math
from typing import NamedTuple

import numpy as np

from tripmill.detours.courses import Courses
from tripmill.geodesy import distance_m, offset_m
from tripmill.kernels import Floats, Ints, kernel

# These values are judgements, from plots of rides in two cities. `benchmarks/detours.py` measures what they give.
TURN_BACK_DEGREES = 135.0  # a way round three sides of a square turns by 90 degrees, and one round a half circle by 117
SHORTEST_ARM_M = 300.0  # a turn is measured over at least this much road on either side, which is more than a block
MOST_BACKTRACK_SHARE = 0.55  # of the direct distance; a ride that loses more ground than this doubles back
_ROUND_TRIP_RATIO = 2.2  # in a round trip, the way by the farthest point is this many times the direct distance
_MOST_CIRCUITY = 2.5  # the direct distance counts as at most this many times the straight line
_NEAR_FARTHEST_SHARE = 0.8  # halts explain a ride if they lie at least this share as far out of the way as it went
_LONG_HALT_FACTOR = 1.5  # halts of this many times `min_halt_s` outlast any red light,
_LONG_HALT_SHARE = 0.45  # and need lie only this share as far out of the way
_WANDER_RATIO = 1.7  # of the straight lines by way of the farthest point; a street grid alone gives up to 1.41
_VIA_RATIO = 1.42  # within that, the farthest point alone explains the ride
_LEAST_SPUR_SHARE = 0.3  # of a ride's excess; a turn back over less road than this does not explain it


class Excursions(NamedTuple):
    """How far out of its way each course goes."""

    farthest: Ints
    """The point by way of which the straight lines from start to end are longest."""
    via_farthest_m: Floats
    """The length of those two lines."""
    backtrack_m: Floats
    """The most ground that the course loses: by moving away from its end, or back toward its start."""
    farthest_halt_s: Floats
    """The longest halt that is nearly as far out of the way as the farthest point."""


def measure_excursions(courses: Courses) -> Excursions:
    """Measure each course against the straight line between its ends."""
    course = courses.course_of_point
    point = np.arange(len(course))
    from_start_m = courses.between_m(courses.first[course], point)
    to_end_m = courses.between_m(point, courses.last[course])
    out_of_way_m = from_start_m + to_end_m - courses.straight_m[course]
    farthest = np.lexsort([out_of_way_m, course])[courses.last]
    is_near_farthest = out_of_way_m > _NEAR_FARTHEST_SHARE * out_of_way_m[farthest][course]
    return Excursions(
        farthest=farthest,
        via_farthest_m=from_start_m[farthest] + to_end_m[farthest],
        backtrack_m=np.maximum(
            _greatest_falls(courses.bounds, from_start_m), _greatest_falls(courses.bounds, -to_end_m)
        ),
        farthest_halt_s=np.maximum.reduceat(np.where(is_near_farthest, courses.halt_s, 0.0), courses.first),
    )


def multi_stop_patterns(
    courses: Courses, reference_m: Floats, min_halt_s: float, *, turns_are_calls: bool
) -> np.ndarray:
    """What shows that each ride had several stops, or "" for a plain long way round.

    The rides are longer than their `reference_m`, which is NaN where nothing says how long the direct way is.
    """
    excursions = measure_excursions(courses)
    direct_m = direct_distances_m(courses, reference_m)
    doubles_back = excursions.backtrack_m > MOST_BACKTRACK_SHARE * direct_m
    if turns_are_calls:
        least_spur_m = _LEAST_SPUR_SHARE * (courses.length_m - direct_m)
        doubles_back |= sharpest_turns(courses, np.maximum(least_spur_m / 2, SHORTEST_ARM_M)) > TURN_BACK_DEGREES
        doubles_back |= courses.stray_m > np.maximum(least_spur_m, 2 * SHORTEST_ARM_M)  # one fix may be all of a spur
    halts_at_farthest = _share_explained_by_halts(courses, excursions, min_halt_s) > _NEAR_FARTHEST_SHARE
    halts_long = _share_explained_by_halts(courses, excursions, _LONG_HALT_FACTOR * min_halt_s) > _LONG_HALT_SHARE
    applies = {
        "round_trip": excursions.via_farthest_m > _ROUND_TRIP_RATIO * direct_m,
        "errand": halts_at_farthest | halts_long,
        "doubles_back": doubles_back,
        "wanders": courses.length_m > _WANDER_RATIO * excursions.via_farthest_m,
    }
    return np.select(list(applies.values()), list(applies), default="")


def direct_distances_m(courses: Courses, reference_m: Floats) -> Floats:
    """The distance that a ride's shape is measured against. It is the most that it could be if the reference is NaN."""
    return np.asarray(np.fmin(reference_m, _MOST_CIRCUITY * courses.straight_m))


def via_points(courses: Courses) -> tuple[Floats, Floats]:
    """The latitude and longitude of each ride's farthest point, if that alone explains the ride, or else NaN."""
    excursions = measure_excursions(courses)
    is_explained = courses.length_m < _VIA_RATIO * excursions.via_farthest_m
    lat = np.where(is_explained, courses.lat[excursions.farthest], np.nan)
    lon = np.where(is_explained, courses.lon[excursions.farthest], np.nan)
    return lat, lon


def sharpest_turns(courses: Courses, least_arm_m: Floats) -> Floats:
    """The most degrees by which each course changes direction at one point. At 180 it goes back the way it came.

    The directions are those of the two *arms*, which reach some way back and some way ahead along the course.
    """
    return _sharpest_turns(courses.bounds, courses.lat, courses.lon, least_arm_m)


def _share_explained_by_halts(courses: Courses, excursions: Excursions, min_halt_s: float) -> Floats:
    """How far out of the way straight lines through each ride's halts go, as a share of how far the ride went."""
    is_corner = courses.halt_s >= min_halt_s
    is_corner[courses.first] = True
    is_corner[courses.last] = True
    corner = np.flatnonzero(is_corner)
    course = courses.course_of_point[corner]
    previous_corner = np.maximum(np.append(0, corner)[:-1], courses.first[course])
    via_halts_m = np.bincount(course, courses.between_m(previous_corner, corner), len(courses.first))
    out_of_way_m = excursions.via_farthest_m - courses.straight_m
    return np.asarray((via_halts_m - courses.straight_m) / np.maximum(out_of_way_m, 1))


@kernel
def _greatest_falls(bounds: Ints, values: Floats) -> Floats:
    """The most by which a value lies under an earlier one of its group."""
    falls = np.zeros(len(bounds) - 1)
    for group in range(len(falls)):
        highest = -np.inf
        for value in values[bounds[group] : bounds[group + 1]]:
            highest = max(highest, value)
            falls[group] = max(falls[group], highest - value)
    return falls


@kernel
def _sharpest_turns(bounds: Ints, lat: Floats, lon: Floats, least_arm_m: Floats) -> Floats:
    degrees = np.zeros(len(bounds) - 1)
    for course in range(len(degrees)):
        first = bounds[course]
        place = np.zeros(bounds[course + 1] - first, np.complex128)  # metres east and north of the first point
        along_m = np.zeros(len(place))
        for k in range(1, len(place)):
            point = first + k
            east_m, north_m = offset_m(lat[first], lon[first], lat[point], lon[point])
            place[k] = complex(east_m, north_m)
            along_m[k] = along_m[k - 1] + distance_m(lat[point - 1], lon[point - 1], lat[point], lon[point])
        degrees[course] = math.degrees(_sharpest_turn(place, along_m, least_arm_m[course]))
    return degrees


@kernel
def _sharpest_turn(place: np.ndarray, along_m: Floats, least_arm_m: float) -> float:
    """The sharpest turn of one line in radians, with arms of the least length, of twice that, and so on."""
    sharpest = 0.0
    for tip in range(len(place)):
        longest_arm_m = min(along_m[tip], along_m[-1] - along_m[tip])
        arm_m = least_arm_m
        while arm_m <= longest_arm_m:
            inward = place[tip] - _place_at(place, along_m, along_m[tip] - arm_m)
            outward = _place_at(place, along_m, along_m[tip] + arm_m) - place[tip]
            sharpest = max(sharpest, abs(np.angle(outward * inward.conjugate())))
            arm_m *= 2
    return sharpest


@kernel
def _place_at(place: np.ndarray, along_m: Floats, at_m: float) -> complex:
    """The place that lies some way along a line."""
    after = min(max(int(np.searchsorted(along_m, at_m)), 1), len(place) - 1)
    share = (at_m - along_m[after - 1]) / max(along_m[after] - along_m[after - 1], 1e-9)
    return complex(place[after - 1] + share * (place[after] - place[after - 1]))
