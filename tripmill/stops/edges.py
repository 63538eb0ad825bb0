"""Where exactly a stop begins and ends."""

import numpy as np

from tripmill.geodesy import distance_m, distances_m
from tripmill.kernels import kernel, lean
from tripmill.settings.stops import StopSettings
from tripmill.spans import Spans
from tripmill.stops.circles import Stays, spans
from tripmill.tracks import Tracks

APPROACH_S = 300.0  # crossing a merged stop on foot takes no longer


@kernel
def tightened(tracks: Tracks, stays: Stays, arrived_m: float, min_duration_s: float) -> Stays:
    """The stays less the walk in from the rim of the circle and out to it. An end that was inferred stands."""
    stays = stays.copy()
    for stay in stays:
        spare_s = min(APPROACH_S, min_duration_s, (stay["end_s"] - stay["start_s"] - min_duration_s) / 2)
        if stay["first"] <= stay["last"] and stay["start_s"] == tracks.time_s[stay["first"]]:
            stay["start_s"] = tracks.time_s[_arrival(tracks, stay, stay["first"], 1, spare_s, arrived_m)]
        if stay["first"] <= stay["last"] and stay["end_s"] == tracks.time_s[stay["last"]]:
            stay["end_s"] = tracks.time_s[_arrival(tracks, stay, stay["last"], -1, spare_s, arrived_m)]
    return stays


@lean
def _arrival(tracks: Tracks, stay: np.void, rim: int, step: int, within_s: float, arrived_m: float) -> int:
    """Going in from the rim, the first fix that is at the centre, or about as near as any within the time."""
    _, time_s, lat, lon = tracks
    fix, arrival, nearest_m = rim, rim, np.inf
    while stay["first"] <= fix <= stay["last"] and abs(time_s[fix] - time_s[rim]) < within_s and nearest_m > arrived_m:
        away_m = distance_m(stay["lat"], stay["lon"], lat[fix], lon[fix])
        if away_m < nearest_m - arrived_m / 2 or away_m <= arrived_m:
            arrival, nearest_m = fix, away_m
        fix += step
    return arrival


def to_the_edges(tracks: Tracks, stays: Stays, gaps: Spans, settings: StopSettings) -> Stays:
    """A stop takes in the last minutes before a track is lost, if they end nearby; and likewise the first."""
    seen = gaps.around(spans(stays))
    first, past = seen.fixes(tracks)
    stays, alone = stays.copy(), np.diff(seen.start, prepend=np.nan, append=np.nan) != 0
    for edge, fix, outermost, sign in (("start_s", first, alone[:-1], -1), ("end_s", past - 1, alone[1:], 1)):
        away_m = distances_m(stays["lat"].copy(), stays["lon"].copy(), tracks.lat[fix], tracks.lon[fix])
        beyond_s = sign * (tracks.time_s[fix] - stays[edge])
        close = (beyond_s > 0) & (beyond_s < settings.min_duration_s) & (away_m < 2 * settings.merge_distance_m)
        stays[edge] = np.where(outermost & close, tracks.time_s[fix], stays[edge])
    return stays
