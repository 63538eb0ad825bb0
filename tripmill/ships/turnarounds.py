"""Turnarounds: the pauses that may have been brief calls. Which of them lie in a port is decided later."""

import numpy as np
import pandas as pd

from tripmill.columns import numbers
from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.kernels import Flags, Floats, Ints, Records
from tripmill.settings.ships import ShipSettings
from tripmill.ships.coast import Coast
from tripmill.ships.kinds import JETTY_M
from tripmill.ships.pauses import find_pauses
from tripmill.spans import Spans
from tripmill.tracks import Ordered, Tracks, ranges, read_only_tracks

# These were set by judgement.
_THINNED_TO_S = 60  # over a shorter step, a receiver's noise cannot be told from headway
_REPORTS_STILL_MPS = 0.25  # half a knot
_REPORTS_MOVING_MPS = 1.0
SAME_BERTH_M = 75.0  # the antennas of two ships at one berth lie about this far apart


def find_turnarounds(fixes: Ordered, under_way: Spans, coast: Coast, settings: ShipSettings) -> pd.DataFrame:
    """A frame like `turnarounds`, for the spans in which the ships were under way.

    In place of `trip_id` it has the number of the `span` that each lies in.
    """
    tracks, rows = _thinned_tracks(fixes, under_way)
    reported_mps = numbers(fixes.frame, "speed_mps")[rows]
    pauses = find_pauses(tracks, reported_mps < _REPORTS_STILL_MPS, float(settings.min_turnaround_s))
    middle = (pauses["first"] + pauses["last"]) // 2
    lat, lon = tracks.lat[middle], tracks.lon[middle]
    shore_m = coast.shore_m(lat, lon)

    is_lone = pauses["first"] == pauses["last"]
    is_passing = is_lone & (reported_mps[middle] > _REPORTS_MOVING_MPS)
    lay_still = ~is_lone | (reported_mps[middle] < _REPORTS_STILL_MPS)
    is_alongside = shore_m <= settings.berth_m
    # Rivers wind, so only at the sea's edge does a turn alone show a berth.
    turned_at_shore = pauses["has_turned"] & (abs(shore_m) <= settings.berth_m) & ~is_passing
    turned_at_jetty = pauses["has_turned"] & lay_still & (shore_m <= JETTY_M)
    is_seen = (lay_still & is_alongside) | turned_at_shore | turned_at_jetty

    # Any other pause was a call only if a known berth lies at it, or, after a turn, in the circle just ahead of it.
    looks_ahead = pauses["has_turned"] & ~is_seen
    east_m = np.where(looks_ahead, pauses["ahead_east_m"] / 2, 0)
    north_m = np.where(looks_ahead, pauses["ahead_north_m"] / 2, 0)
    radius_m = np.where(is_seen, 0, np.hypot(east_m, north_m) + SAME_BERTH_M)
    reaches_shore = shore_m <= 2 * radius_m + JETTY_M
    is_possible = reaches_shore & (looks_ahead | ~is_passing) & ~_adjoins(pauses, is_seen)

    is_kept = is_seen | is_possible
    centre_lat, centre_lon = _moved(lat, lon, east_m, north_m)
    found = _without_overlaps(pauses[is_kept], under_way).frame(fixes.subjects)
    return found.assign(
        span=pauses["track"][is_kept],
        lat=centre_lat[is_kept],
        lon=centre_lon[is_kept],
        radius_m=radius_m[is_kept].round(),
    )


def _thinned_tracks(fixes: Ordered, spans: Spans) -> tuple[Tracks, Ints]:
    """A track for each span, of its first fix in each minute, and the row that each of those fixes came from."""
    whole = fixes.tracks
    first, past = spans.fixes(whole)
    rows = ranges(first, past)
    span = np.repeat(np.arange(len(first)), past - first)
    minute = np.floor(whole.time_s[rows] / _THINNED_TO_S)
    is_kept = (np.diff(minute, prepend=np.nan) != 0) | (np.diff(span, prepend=-1) != 0)
    rows = rows[is_kept]
    bounds = np.searchsorted(span[is_kept], np.arange(len(first) + 1))
    return read_only_tracks(bounds, whole.time_s[rows], whole.lat[rows], whole.lon[rows]), rows


def _adjoins(pauses: Records, is_seen: Flags) -> Flags:
    """Whether each pause is one step from a seen one, which accounts for the time that it lost."""
    is_next = (pauses["first"][1:] == pauses["last"][:-1] + 1) & (pauses["track"][1:] == pauses["track"][:-1])
    adjoins = np.zeros(len(pauses), bool)
    adjoins[1:] |= is_next & is_seen[:-1]
    adjoins[:-1] |= is_next & is_seen[1:]
    return adjoins


def _without_overlaps(pauses: Records, under_way: Spans) -> Spans:
    """The time of each pause, to the second. Two that claim the same lost time meet in the middle of it."""
    start_s = pauses["start_s"].copy()
    end_s = pauses["end_s"].copy()
    overlaps_next = (end_s[:-1] > start_s[1:]) & (pauses["track"][1:] == pauses["track"][:-1])
    earlier = np.flatnonzero(overlaps_next)
    end_s[earlier] = start_s[earlier + 1] = (end_s[earlier] + start_s[earlier + 1]) / 2
    limits = under_way.take(pauses["track"])
    return Spans.of(limits.track, np.floor(start_s), np.floor(end_s)).clipped(limits)


def _moved(lat: Floats, lon: Floats, east_m: Floats, north_m: Floats) -> tuple[Floats, Floats]:
    moved_lat = (lat + north_m / METRES_PER_DEGREE).clip(-90, 90)
    moved_lon = lon + east_m / (METRES_PER_DEGREE * np.cos(np.radians(lat)))
    return moved_lat, moved_lon - 360 * np.rint(moved_lon / 360)
