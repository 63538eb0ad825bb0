"""Speeds in a straight line, and those that tell walking from riding."""

from tripmill.geodesy import distances_m
from tripmill.kernels import Floats, Ints
from tripmill.tracks import Tracks

# People walk at about 1.3 m/s, and cycle in town at about 5. The margins around those are chosen by judgement.
MAX_WALKING_MPS = 2.0
MIN_RIDING_MPS = 3.0
MAX_CYCLING_MPS = 7.5


def apart_m(tracks: Tracks, one: Ints, other: Ints) -> Floats:
    """The distance from each fix of `one` to the fix in the same row of `other`."""
    return distances_m(tracks.lat[one], tracks.lon[one], tracks.lat[other], tracks.lon[other])


def speeds_mps(distance_m: Floats, duration_s: Floats) -> Floats:
    """Each distance over its time, which is taken to be at least a second."""
    speeds: Floats = distance_m / duration_s.clip(1)
    return speeds
