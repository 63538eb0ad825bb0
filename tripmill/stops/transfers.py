"""Telling a wait for a vehicle from an activity. One transfers where something stops."""

import numpy as np

from tripmill.geodesy import distances_m
from tripmill.kernels import Flags, Ints
from tripmill.spans import Spans
from tripmill.stops.candidates import Candidates, spans_of
from tripmill.stops.rides import RideBeside, rides_around
from tripmill.stops.speeds import apart_m
from tripmill.tracks import Tracks, ranges
from tripmill.transit import Transit
from tripmill.transit.grid import Paths, mode_columns
from tripmill.transit.nearness import LINE_REACH_M, STOP_REACH_M, distances_to_stops_m

# These were set by judgement.
_RIDE_WINDOW_S = 600.0  # long enough for a bus to get out of the queue at its stop, and to show which line it is
_BOARDING_M = 250.0  # a ride that begins this near a stop began at it, and one's own vehicle is parked this near
_ON_ONE_LINE = 0.9  # a ride follows a line if this share of its way does
_OFF_THE_STREET = mode_columns("metro", "train", "rail", "ferry")
_VEHICLES = mode_columns("bus", "tram") + _OFF_THE_STREET


def is_transfer(tracks: Tracks, stops: Candidates, not_travel: Spans, transit: Transit | None) -> Flags:
    """Whether each stop ends by boarding. `not_travel` is the time of all stops and gaps.

    The ride away must be motorised, and must not go on from where the ride before it ended, as a parked car's does.
    Where the map has lines, the stop must lie at one of their stops; and there a change of lines needs no walk.
    """
    before, after = rides_around(tracks, spans_of(stops), not_travel, _RIDE_WINDOW_S)
    lat = stops["lat"].copy()
    lon = stops["lon"].copy()
    boards_here = distances_m(lat, lon, tracks.lat[after.fix], tracks.lon[after.fix]) < _BOARDING_M
    rides_away = after.is_motorised & boards_here
    may_have_parked = (before.fix >= 0) & (apart_m(tracks, before.fix, after.fix) < _BOARDING_M)
    if transit is None:
        return rides_away & ~may_have_parked

    is_served = np.isfinite(distances_to_stops_m(transit, lat, lon, STOP_REACH_M)[:, _VEHICLES]).any(axis=1)
    is_mapped = transit.stop_grid.covers(lat, lon)[:, mode_columns("bus")[0]]
    in_doubt = rides_away & may_have_parked & is_served
    may_have_parked[in_doubt] = ~_changes_lines(tracks, before.take(in_doubt), after.take(in_doubt), transit)
    transfers: Flags = rides_away & ~may_have_parked & (is_served | ~is_mapped)
    return transfers


def _changes_lines(tracks: Tracks, before: RideBeside, after: RideBeside, transit: Transit) -> Flags:
    """Whether the ride away follows a line that no car can, or follows another line than the ride before it did."""
    on_line_before = _follows_lines(tracks, before.farthest_fix, before.fix, transit)
    on_line_after = _follows_lines(tracks, after.fix, after.farthest_fix, transit)
    on_same_line = _follows_lines(tracks, before.farthest_fix, after.farthest_fix, transit)
    leaves_off_street = on_line_after[:, _OFF_THE_STREET].any(axis=1)
    is_between_lines = on_line_before[:, _VEHICLES].any(axis=1) & on_line_after[:, _VEHICLES].any(axis=1)
    changes_lines = is_between_lines & ~on_same_line[:, _VEHICLES].any(axis=1)
    return np.asarray(leaves_off_street | changes_lines)


def _follows_lines(tracks: Tracks, first: Ints, last: Ints, transit: Transit) -> Flags:
    """For the way from each `first` fix to its `last`, a row of whether it follows a line of each mode.

    In the street it must follow one route. Off the street any track will do.
    """
    fixes = ranges(first + 1, last + 1)
    step_m = apart_m(tracks, fixes - 1, fixes)
    bounds = np.append(0, np.cumsum(last - first))
    no_heading = np.full(len(fixes), np.nan)
    paths = Paths(bounds, tracks.lat[fixes], tracks.lon[fixes], no_heading, np.full(len(fixes), LINE_REACH_M), step_m)
    followed = transit.line_grid.followed(paths)

    way = np.repeat(np.arange(len(first)), last - first)
    along_m = followed.weight
    for mode in _OFF_THE_STREET:
        along_m[:, mode] = np.bincount(way, step_m * followed.is_near[:, mode], len(first))
    follows: Flags = along_m > _ON_ONE_LINE * np.bincount(way, step_m, len(first))[:, None]
    return follows
