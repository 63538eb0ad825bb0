"""Keeping inaccurate fixes from breaking a stop."""

from tripmill.geodesy import distance_m
from tripmill.kernels import Floats, kernel
from tripmill.tracks import Tracks, read_only_tracks


def steadied(tracks: Tracks, accuracy_m: Floats, poor_m: float) -> Tracks:
    """The tracks with each fix of poor accuracy put where the fix before it is, if its stated error allows that."""
    if not (accuracy_m > poor_m).any():
        return tracks
    return read_only_tracks(tracks.bounds, tracks.time_s, *_steadied_positions(tracks, accuracy_m, float(poor_m)))


@kernel
def _steadied_positions(tracks: Tracks, accuracy_m: Floats, poor_m: float) -> tuple[Floats, Floats]:
    lat = tracks.lat.copy()
    lon = tracks.lon.copy()
    for track in range(len(tracks.bounds) - 1):
        for fix in range(tracks.bounds[track] + 1, tracks.bounds[track + 1]):
            is_poor = accuracy_m[fix] > poor_m
            if is_poor and distance_m(lat[fix - 1], lon[fix - 1], lat[fix], lon[fix]) < accuracy_m[fix]:
                lat[fix] = lat[fix - 1]
                lon[fix] = lon[fix - 1]
    return lat, lon
