"""How much of each piece runs along the lines of the map, and along which."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Floats, Ints
from tripmill.modes.steps import Steps, TripPieces
from tripmill.transit import Transit
from tripmill.transit.grid import LINE_MODES, Paths, mode_columns
from tripmill.transit.nearness import LINE_REACH_M, STATION_REACH_M, STOP_REACH_M, distances_to_stops_m

RAILWAYS = mode_columns("metro", "train", "rail")
_MOTORWAY = LINE_MODES.index("motorway")
_OUT_OF_SIGHT = mode_columns("metro", "train", "rail", "ferry")  # on these a receiver may be silent from stop to stop

# These were set by judgement.
_POINTS_PER_PIECE = 40  # enough to give a share to a few hundredths
_LEAST_SPACING_M = 50.0
_MOSTLY_SILENT = 0.7  # of such a piece too little is seen to say which streets it took
_LONGEST_STRAIGHT_STEP_M = 400.0  # a longer step may have turned a corner, so its heading says nothing


class OnLines(NamedTuple):
    """A row for each piece, with a column for each of `LINE_MODES`. The shares are of the piece's length."""

    is_seen: Flags
    """Whether enough of the piece lies outside silences. This has no columns."""
    share: Floats
    """The share along any line of the mode."""
    railway_share: Floats
    """The share along a railway other than a tramway. This has no columns."""
    route: Ints
    """The route along the most of the way that was seen, or -1. Where little was seen, it passes the two ends."""
    route_share: Floats
    """The share of the way that was seen along that route."""
    rival_share: Floats
    """The same for the next best route."""
    is_mapped: Flags
    """Whether most of the piece lies in districts where the map has lines of the mode."""


def on_lines(pieces: TripPieces, is_wanted: Flags, transit: Transit) -> OnLines:
    """Lay the wanted pieces on the map. A silence runs along a railway if it goes from one station to another."""
    steps = pieces.steps
    silent = np.flatnonzero(pieces.at_steps(is_wanted) & steps.is_silent)
    seen, seen_m = _sampled_steps(pieces, pieces.at_steps(is_wanted) & ~steps.is_silent)
    is_seen = ~(pieces.mean(steps.is_silent, steps.length_m) > _MOSTLY_SILENT)
    heading = np.where(steps.length_m[seen] < _LONGEST_STRAIGHT_STEP_M, steps.heading[seen], np.nan)
    reach_m = LINE_REACH_M + steps.error_m[seen]
    paths = Paths(np.searchsorted(seen, pieces.bounds), steps.lat[seen], steps.lon[seen], heading, reach_m, seen_m)
    followed = transit.line_grid.followed(paths)

    step = np.append(seen, silent)
    piece = np.searchsorted(pieces.bounds, step, "right") - 1
    length_m = np.append(seen_m, steps.length_m[silent])
    total_m = np.bincount(piece, length_m, len(pieces)).clip(1)

    def share_of(is_so: Flags) -> Floats:
        share: Floats = np.bincount(piece, length_m * is_so, len(pieces)) / total_m
        return share

    is_along = np.vstack([followed.is_near, goes_between_stations(steps, silent, transit)])
    is_on_railway = np.asarray(is_along[:, RAILWAYS].any(axis=1))
    is_along[is_on_railway, _MOTORWAY] = False  # a railway may run in a motorway's median
    is_covered = transit.line_grid.covers(steps.lat[step], steps.lon[step])

    at_ends = transit.line_grid.followed(_ends_as_paths(pieces, is_wanted & ~is_seen))
    total_seen_m = np.bincount(piece[: len(seen)], seen_m, len(pieces)).clip(1)[:, None]
    return OnLines(
        is_seen=is_seen,
        share=np.column_stack([share_of(column) for column in is_along.T]),
        railway_share=share_of(is_on_railway),
        route=np.where(is_seen[:, None], followed.route, at_ends.route),
        route_share=np.where(is_seen[:, None], followed.weight / total_seen_m, at_ends.weight),
        rival_share=np.where(is_seen[:, None], followed.rival_weight / total_seen_m, at_ends.rival_weight),
        is_mapped=np.column_stack([share_of(column) > 0.5 for column in is_covered.T]),
    )


def _ends_as_paths(pieces: TripPieces, is_wanted: Flags) -> Paths:
    """For each wanted piece, a path of just its two ends, each of which stands for half of it."""
    steps = pieces.steps
    first = pieces.first_step[is_wanted]
    last = pieces.last_step[is_wanted]
    lat = np.column_stack([steps.start_lat[first], steps.lat[last]]).ravel()
    lon = np.column_stack([steps.start_lon[first], steps.lon[last]]).ravel()
    bounds = np.append(0, 2 * np.cumsum(is_wanted))
    return Paths(bounds, lat, lon, np.full(len(lat), np.nan), np.full(len(lat), STOP_REACH_M), np.full(len(lat), 0.5))


def goes_between_stations(steps: Steps, some: Ints, transit: Transit) -> Flags:
    """For some steps, a row of whether each leads from one station or pier of each mode to another."""
    from_m = distances_to_stops_m(transit, steps.start_lat[some], steps.start_lon[some], STATION_REACH_M)
    to_m = distances_to_stops_m(transit, steps.lat[some], steps.lon[some], STATION_REACH_M)
    has_stations = np.isin(np.arange(len(LINE_MODES)), _OUT_OF_SIGHT)
    goes_between: Flags = (from_m + to_m < steps.length_m[some, None] / 2) & has_stations
    return goes_between


def _sampled_steps(pieces: TripPieces, is_wanted: Flags) -> tuple[Ints, Floats]:
    """Some of the wanted steps, evenly spread along each piece, and the length that each stands for."""
    wanted = np.flatnonzero(is_wanted)
    piece = np.searchsorted(pieces.bounds, wanted, "right") - 1
    length_m = pieces.steps.length_m[wanted]
    so_far_m = pd.Series(length_m).groupby(piece).cumsum().to_numpy()
    spacing_m = np.maximum(pieces.length_m / _POINTS_PER_PIECE, _LEAST_SPACING_M)[piece]
    marks_passed = so_far_m // spacing_m - (so_far_m - length_m).clip(0) // spacing_m
    is_sampled = marks_passed > 0
    return wanted[is_sampled], (marks_passed * spacing_m)[is_sampled]
