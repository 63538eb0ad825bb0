"""When exactly a stop begins and ends."""

import numpy as np

from tripmill.geodesy import distance_m, distances_m
from tripmill.kernels import Flags, Floats, Ints, kernel, lean
from tripmill.settings.stops import StopSettings
from tripmill.spans import Spans
from tripmill.stops.candidates import Candidates, spans_of
from tripmill.tracks import Tracks

_MAX_APPROACH_S = 300.0  # a walk of some 350 m, which is more than the way from a stop's rim to its centre
_FORWARDS = 1
_BACKWARDS = -1


@kernel
def trimmed(tracks: Tracks, stops: Candidates, arrived_m: float, min_duration_s: float) -> Candidates:
    """The stops less the walk in from the rim of the circle, and the walk out to it.

    An end that was inferred from a silence is left as it is, and no stop becomes shorter than the least duration.
    """
    time_s = tracks.time_s
    stops = stops.copy()
    for stop in stops:
        if stop["first"] > stop["last"]:
            continue
        spare_s = stop["end_s"] - stop["start_s"] - min_duration_s
        within_s = min(_MAX_APPROACH_S, min_duration_s, spare_s / 2)
        if stop["start_s"] == time_s[stop["first"]]:
            stop["start_s"] = time_s[_first_at_centre(tracks, stop, _FORWARDS, within_s, arrived_m)]
        if stop["end_s"] == time_s[stop["last"]]:
            stop["end_s"] = time_s[_first_at_centre(tracks, stop, _BACKWARDS, within_s, arrived_m)]
    return stops


@lean
def _first_at_centre(tracks: Tracks, stop: np.void, direction: int, within_s: float, arrived_m: float) -> int:
    """Going in from one end of a stop, the first fix that lies within `arrived_m` of the centre.

    If none does within the time, it is the last fix that came clearly nearer than those before it.
    """
    _, time_s, lat, lon = tracks
    rim = stop["first"] if direction == _FORWARDS else stop["last"]
    nearest = rim
    nearest_m = np.inf
    fix = rim
    while stop["first"] <= fix <= stop["last"] and abs(time_s[fix] - time_s[rim]) < within_s:
        away_m = distance_m(stop["lat"], stop["lon"], lat[fix], lon[fix])
        if away_m <= arrived_m:
            return int(fix)
        if away_m < nearest_m - arrived_m / 2:
            nearest = fix
            nearest_m = away_m
        fix += direction
    return int(nearest)


def extended_to_edges_of_data(tracks: Tracks, stops: Candidates, gaps: Spans, settings: StopSettings) -> Candidates:
    """The stops, each extended to a nearby fix shortly after it that is the last before a gap or the end of the data.

    Likewise a stop is extended back to the first fix after a gap. Those few fixes would otherwise make a trip.
    """
    between_gaps = gaps.around(spans_of(stops))
    first, past = between_gaps.fixes(tracks)
    last = past - 1

    gap_before_next = between_gaps.start[1:] != between_gaps.start[:-1]
    is_first_stop = np.append(True, gap_before_next)[: len(stops)]
    is_last_stop = np.append(gap_before_next, True)[: len(stops)]

    def is_close(fix: Ints, beyond_s: Floats) -> Flags:
        away_m = distances_m(stops["lat"].copy(), stops["lon"].copy(), tracks.lat[fix], tracks.lon[fix])
        return (beyond_s > 0) & (beyond_s < settings.brief_stop_s) & (away_m < 2 * settings.merge_distance_m)

    starts_earlier = is_first_stop & is_close(first, stops["start_s"] - tracks.time_s[first])
    ends_later = is_last_stop & is_close(last, tracks.time_s[last] - stops["end_s"])
    extended = stops.copy()
    extended["start_s"][starts_earlier] = tracks.time_s[first[starts_earlier]]
    extended["end_s"][ends_later] = tracks.time_s[last[ends_later]]
    return extended


def ends_seen(tracks: Tracks, stops: Spans, gaps: Spans) -> tuple[Flags, Flags]:
    """Whether the start of each stop was seen, and whether its end was. Neither is beside a gap or the data's edge."""
    track_start_s = tracks.time_s[tracks.bounds[stops.track]]
    track_end_s = tracks.time_s[tracks.bounds[stops.track + 1] - 1]
    start_seen = (stops.start_s > track_start_s) & (gaps.holding(stops.start) < 0)
    end_seen = (stops.end_s < track_end_s) & (gaps.holding(stops.end) < 0)
    return start_seen, end_seen
