"""Merging successive stops that are close in place and time."""

import math
from typing import NamedTuple

import numpy as np

from tripmill.geodesy import distance_m, wrapped
from tripmill.kernels import inner, kernel
from tripmill.stops.candidates import CANDIDATE, Candidates
from tripmill.tracks import Tracks


class MergeRule(NamedTuple):
    """When two successive stops are neighbours, and become one."""

    distance_m: float
    """Their centres are nearer than this."""
    pause_s: float
    """The pause between them is shorter than this."""
    excursion_m: float = math.inf
    """A fix of the pause that lies farther away than this makes the pause an excursion."""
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
        while count > 1 and _are_neighbours(tracks, kept[count - 2], kept[count - 1], rule):
            _absorb(kept[count - 2], kept[count - 1])
            count -= 1
    return kept[:count]


@inner
def _are_neighbours(tracks: Tracks, earlier: np.void, later: np.void, rule: MergeRule) -> bool:
    pause_s = later["start_s"] - earlier["end_s"]
    if earlier["track"] != later["track"] or pause_s >= rule.pause_s:
        return False
    within_m = rule.distance_m + max(earlier["uncertainty_m"], later["uncertainty_m"])
    if distance_m(earlier["lat"], earlier["lon"], later["lat"], later["lon"]) >= within_m:
        return False
    for fix in range(earlier["last"] + 1, later["first"]):
        if distance_m(later["lat"], later["lon"], tracks.lat[fix], tracks.lon[fix]) > rule.excursion_m:
            return bool(pause_s < rule.excursion_s)
    return True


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
