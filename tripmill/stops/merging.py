"""Merging successive stops that are close in place and time."""

import math
from typing import NamedTuple

import numpy as np

from tripmill.geodesy import distance_m, wrapped
from tripmill.kernels import inner, kernel
from tripmill.stops.candidates import CANDIDATE, Candidates
from tripmill.tracks import Tracks

# Both were set by judgement.
_LONG_STOP_S = 1800.0  # a briefer stop beside another may well be an errand next door
_JUMP_SHARE = 0.5  # a track jumps between two stops if a single step covers more than this share of the way


class MergeRule(NamedTuple):
    """When two successive stops are neighbours, and become one."""

    distance_m: float
    """Their centres are nearer than this."""
    pause_s: float
    """The pause between them is shorter than this."""
    drift_m: float = 0
    """A jump of the track between two centres that are nearer than this may be drift."""
    excursion_m: float = math.inf
    """Fixes of the pause at several places farther away than this make the pause an excursion."""
    excursion_s: float = 0
    """An excursion keeps the stops apart if the pause lasts at least this long."""


def merged(tracks: Tracks, stops: Candidates, rule: MergeRule) -> Candidates:
    """The stops with neighbours merged, again and again, until none is the neighbour of the next."""
    rule = MergeRule(*map(float, rule))  # Numba would compile again for each mix of integers and floats
    return _merged(tracks, stops, rule)


@kernel
def _merged(tracks: Tracks, stops: Candidates, rule: MergeRule) -> Candidates:
    kept = np.empty(len(stops), CANDIDATE)
    count = 0
    for row in range(len(stops)):
        kept[count] = stops[row]
        count += 1
        # Merging moves a centre, which may bring it near the stop before.
        while count > 1 and _joins_stop_before(tracks, kept, count - 1, rule):
            _absorb(kept[count - 2], kept[count - 1])
            count -= 1
    return kept[:count]


@inner
def _joins_stop_before(tracks: Tracks, stops: Candidates, row: int, rule: MergeRule) -> bool:
    """Whether a stop is near the one before it, or is parted from it only by drift.

    A jump between two stops is drift if both are long, or if it undoes the jump before it.
    """
    earlier = stops[row - 1]
    later = stops[row]
    are_near = _are_near(earlier, later, rule)
    is_within_reach = are_near or _apart_m(earlier, later) < rule.drift_m
    if not (is_within_reach and _follows_directly(tracks, earlier, later, rule)):
        return False
    if are_near:
        return True
    if not _may_be_drift(tracks, earlier, later, rule):
        return False
    are_both_long = min(earlier["end_s"] - earlier["start_s"], later["end_s"] - later["start_s"]) > _LONG_STOP_S
    if are_both_long:
        return True
    if row < 2 or not _follows_directly(tracks, stops[row - 2], earlier, rule):
        return False
    return _are_near(stops[row - 2], later, rule) and _may_be_drift(tracks, stops[row - 2], earlier, rule)


@inner
def _follows_directly(tracks: Tracks, earlier: np.void, later: np.void, rule: MergeRule) -> bool:
    pause_s = later["start_s"] - earlier["end_s"]
    if earlier["track"] != later["track"] or pause_s >= rule.pause_s:
        return False
    return bool(pause_s < rule.excursion_s or not _is_excursion(tracks, earlier, later, rule))


@inner
def _are_near(earlier: np.void, later: np.void, rule: MergeRule) -> bool:
    return bool(_apart_m(earlier, later) < rule.distance_m + max(earlier["uncertainty_m"], later["uncertainty_m"]))


@inner
def _may_be_drift(tracks: Tracks, earlier: np.void, later: np.void, rule: MergeRule) -> bool:
    apart_m = _apart_m(earlier, later)
    return apart_m < rule.drift_m and _longest_step_m(tracks, earlier, later) > _JUMP_SHARE * apart_m


@inner
def _apart_m(earlier: np.void, later: np.void) -> float:
    return distance_m(earlier["lat"], earlier["lon"], later["lat"], later["lon"])


@inner
def _longest_step_m(tracks: Tracks, earlier: np.void, later: np.void) -> float:
    """The longest step from one fix to the next, on the way from one stop to the other."""
    longest_m = 0.0
    for fix in range(max(earlier["last"], tracks.bounds[earlier["track"]]), later["first"]):
        if fix + 1 < tracks.bounds[later["track"] + 1]:
            step_m = distance_m(tracks.lat[fix], tracks.lon[fix], tracks.lat[fix + 1], tracks.lon[fix + 1])
            longest_m = max(longest_m, step_m)
    return longest_m


@inner
def _is_excursion(tracks: Tracks, earlier: np.void, later: np.void, rule: MergeRule) -> bool:
    """Whether the subject went far, and was seen away at two places. Fixes at just one place are strays."""
    first_away = -1
    went_far = False
    has_two_places = False
    for fix in range(earlier["last"] + 1, later["first"]):
        lat = tracks.lat[fix]
        lon = tracks.lon[fix]
        away_m = distance_m(later["lat"], later["lon"], lat, lon)
        if away_m > rule.distance_m:
            first_away = fix if first_away < 0 else first_away
            went_far |= away_m > rule.excursion_m
            has_two_places |= distance_m(tracks.lat[first_away], tracks.lon[first_away], lat, lon) > rule.distance_m
    return went_far and has_two_places


@inner
def _absorb(earlier: np.void, later: np.void) -> None:
    """Extend the earlier stop over the later one, and move its centre to their weighted mean."""
    earlier["last"] = later["last"]
    earlier["end_s"] = later["end_s"]
    earlier["uncertainty_m"] = min(earlier["uncertainty_m"], later["uncertainty_m"])
    earlier["weight"] += later["weight"]
    share = later["weight"] / earlier["weight"]
    earlier["lat"] += share * (later["lat"] - earlier["lat"])
    earlier["lon"] = wrapped(earlier["lon"] + share * wrapped(later["lon"] - earlier["lon"]))
