"""Telling a stop from a jam, and a transfer from an activity, by how the subject came to it and left it.

Other modules use only `is_traffic` and `is_transfer`. Both take `not_travel`, the time of the gaps and of the stops
that are certain, and look at no motion within that time or beyond it.
"""

from typing import NamedTuple

import numpy as np

from tripmill.geodesy import distances_m
from tripmill.kernels import Flags, Floats, Ints
from tripmill.settings.stops import StopSettings
from tripmill.spans import Spans
from tripmill.stops.candidates import Candidates, spans_of
from tripmill.stops.speeds import MAX_WALKING_MPS, MIN_RIDING_MPS, MIN_WALKING_MPS, apart_m, speeds_mps
from tripmill.tracks import Tracks

# All thresholds in this file were chosen with the GeoLife and Bay Area sets in view.
_CRAWLING_MPS = 0.8  # slower than anyone walks to get somewhere
_FLOWING_MPS = 10.0  # traffic that averages this has no queue in it
_ONWARD = 0.7  # the straightness of a right angle
_STRAIGHT = 0.9  # the straightness of a bend in a road
_NEAR_S = 120.0  # the window for the motion just beside a stop
_FAR_S = 600.0  # the window for the motion of the trip around it


class _SideOfStop(NamedTuple):
    """The straight line between each stop's centre and a fix on one side of it."""

    distance_m: Floats
    duration_s: Floats

    @property
    def speed_mps(self) -> Floats:
        return speeds_mps(self.distance_m, self.duration_s)


class _MotionAroundStop(NamedTuple):
    """The way to each stop, and the way on from it."""

    before: _SideOfStop
    after: _SideOfStop
    straightness: Floats
    """1 if the subject went on in the same direction, and 0 if it went back."""


def is_traffic(tracks: Tracks, halts: Candidates, not_travel: Spans, settings: StopSettings) -> Flags:
    """Whether each halt is better explained by traffic than by a wish to stop there."""
    near = _motion_around(tracks, halts, _NEAR_S, not_travel)
    far = _motion_around(tracks, halts, _FAR_S, not_travel)
    radius_m = settings.radius_m
    is_brief = spans_of(halts).duration_s < 2 * settings.min_duration_s

    middle_first, middle_past = _middle_half(halts).fixes(tracks)
    moved_in_middle_m = apart_m(tracks, middle_first - 1, middle_past - 1)
    seen_standing = (middle_past - middle_first > 2) & (moved_in_middle_m < radius_m / 4)
    crosses_circle = apart_m(tracks, halts["first"], halts["last"]) > 2 * radius_m
    creeps = crosses_circle & (moved_in_middle_m > radius_m)

    in_jam = (_in_crawl(near, far) | creeps) & (near.after.speed_mps < _FLOWING_MPS)
    in_queue = is_brief & _between_slow_straight_rides(near)

    track_start_s = tracks.time_s[tracks.bounds[halts["track"]]]
    opens_track = halts["start_s"] - track_start_s < _NEAR_S
    is_setting_out = is_brief & (far.before.distance_m < 4 * radius_m) & ~opens_track
    traffic: Flags = ((in_jam | in_queue) & ~seen_standing) | is_setting_out
    return traffic


def is_transfer(tracks: Tracks, stops: Candidates, not_travel: Spans, settings: StopSettings) -> Flags:
    """Whether each stop ends by boarding: after a walk, or briefly between two rides that do not turn back."""
    near = _motion_around(tracks, stops, _NEAR_S, not_travel)
    far = _motion_around(tracks, stops, _FAR_S, not_travel)
    walked_in = near.before.speed_mps < MAX_WALKING_MPS
    rode_out = near.after.speed_mps > MIN_RIDING_MPS
    is_brief = spans_of(stops).duration_s < settings.max_transfer_s / 2
    went_onward = far.straightness > _ONWARD
    return rode_out & (walked_in | (is_brief & went_onward))


def _in_crawl(near: _MotionAroundStop, far: _MotionAroundStop) -> Flags:
    """Whether the trip is slower than a walk on either side and holds its direction, and is not on foot."""
    on_foot = _is_walking(near.before) & _is_walking(near.after)
    return (_is_crawling(far.before) | _is_crawling(far.after)) & (far.straightness > _ONWARD) & ~on_foot


def _is_walking(side: _SideOfStop) -> Flags:
    return (side.speed_mps > MIN_WALKING_MPS) & (side.speed_mps < MAX_WALKING_MPS)


def _is_crawling(side: _SideOfStop) -> Flags:
    about_fills_window = np.abs(side.duration_s - _FAR_S) < _FAR_S / 2
    return (side.speed_mps < _CRAWLING_MPS) & about_fills_window


def _between_slow_straight_rides(near: _MotionAroundStop) -> Flags:
    slower_mps = np.minimum(near.before.speed_mps, near.after.speed_mps)
    return (slower_mps > MAX_WALKING_MPS) & (slower_mps < _FLOWING_MPS) & (near.straightness > _STRAIGHT)


def _middle_half(stops: Candidates) -> Spans:
    spans = spans_of(stops)
    return spans.widened(-spans.duration_s / 4)


def _motion_around(tracks: Tracks, stops: Candidates, window_s: float, not_travel: Spans) -> _MotionAroundStop:
    """The motion over about `window_s` on each side of the stops."""
    fix_before, fix_after = _fixes_around(tracks, spans_of(stops), window_s, not_travel)

    def from_centre_m(fix: Ints) -> Floats:
        return distances_m(stops["lat"].copy(), stops["lon"].copy(), tracks.lat[fix], tracks.lon[fix])

    before = _SideOfStop(from_centre_m(fix_before), stops["start_s"] - tracks.time_s[fix_before])
    after = _SideOfStop(from_centre_m(fix_after), tracks.time_s[fix_after] - stops["end_s"])
    by_way_of_stop_m = (before.distance_m + after.distance_m).clip(1)
    return _MotionAroundStop(before, after, apart_m(tracks, fix_before, fix_after) / by_way_of_stop_m)


def _fixes_around(tracks: Tracks, stops: Spans, window_s: float, not_travel: Spans) -> tuple[Ints, Ints]:
    """On each side of the stops, the first fix beyond the window, or the last within the travel if that ends sooner."""
    travel = not_travel.around(stops)
    first, past = stops.widened(window_s).clipped(travel).fixes(tracks)
    one_earlier = np.maximum(first - 1, tracks.bounds[stops.track])
    one_later = np.minimum(past, tracks.bounds[stops.track + 1] - 1)
    fix_before = np.where(tracks.time_s[one_earlier] >= travel.start_s, one_earlier, first)
    fix_after = np.where(tracks.time_s[one_later] <= travel.end_s, one_later, past - 1)
    return fix_before, fix_after
