"""How a subject came to a short stay and left it, which tells a stop from a jam and a transfer from an activity."""

from typing import NamedTuple

import numpy as np

from tripmill.geodesy import distances_m
from tripmill.kernels import Flags, Floats, Ints
from tripmill.settings.stops import StopSettings
from tripmill.spans import Spans
from tripmill.stops.circles import Stays, spans
from tripmill.tracks import Tracks

CRAWLING_MPS = 0.8  # slower than anyone walks to get somewhere
WALKING_MPS = 1.0, 2.0  # the least and the most that a steady walk shows
RIDING_MPS = 3.0  # nobody walks this fast
FLOWING_MPS = 10.0  # traffic that averages this has no queue in it
ONWARD, STRAIGHT = 0.7, 0.9  # the straightness of a right angle, and of a bend in a road
NEAR_S, FAR_S = 120.0, 600.0  # the motion just beside a stay, and that of the journey around it


class Passage(NamedTuple):
    """The way to each stay and the way on from it, in straight lines. Row 0 is before, and row 1 after."""

    distance_m: Floats
    duration_s: Floats
    straightness: Floats
    """1 if the subject went on in the same direction, and 0 if it went back."""

    @property
    def speed_mps(self) -> Floats:
        speeds: Floats = self.distance_m / self.duration_s.clip(1)
        return speeds


def passage(tracks: Tracks, stays: Stays, window_s: float, pauses: Spans) -> Passage:
    """The motion on each side of the stays, to the first fix beyond a window but not into the `pauses` in travel."""
    track, time_s = stays["track"], tracks.time_s
    free, window = pauses.around(spans(stays)), spans(stays).widened(window_s)
    first, past = Spans(np.maximum(window.start, free.start), np.minimum(window.end, free.end)).fixes(tracks)
    since_s, until_s = free.start.imag, free.end.imag
    earlier, later = np.maximum(first - 1, tracks.bounds[track]), np.minimum(past, tracks.bounds[track + 1] - 1)
    ends = np.where(time_s[earlier] >= since_s, earlier, first), np.where(time_s[later] <= until_s, later, past - 1)
    lat, lon = stays["lat"].copy(), stays["lon"].copy()
    metres = np.array([distances_m(lat, lon, tracks.lat[end], tracks.lon[end]) for end in ends])
    seconds = np.array([stays["start_s"] - time_s[ends[0]], time_s[ends[1]] - stays["end_s"]])
    return Passage(metres, seconds, _apart_m(tracks, *ends) / metres.sum(axis=0).clip(1))


def is_traffic(tracks: Tracks, stays: Stays, pauses: Spans, settings: StopSettings) -> Flags:
    """Whether each halt is better explained by the journey than by a wish to stop there."""
    near, far = passage(tracks, stays, NEAR_S, pauses), passage(tracks, stays, FAR_S, pauses)
    radius_m, brief = settings.radius_m, spans(stays).duration_s < 2 * settings.min_duration_s
    crept_m, middle_fixes = _in_the_middle(tracks, stays)
    slower_mps, faster_mps = near.speed_mps.min(axis=0), near.speed_mps.max(axis=0)
    seen_standing = (middle_fixes > 2) & (crept_m < radius_m / 4)
    on_foot = (slower_mps > WALKING_MPS[0]) & (faster_mps < WALKING_MPS[1])

    crawling = (far.speed_mps < CRAWLING_MPS) & (np.abs(far.duration_s - FAR_S) < FAR_S / 2)
    in_a_crawl = crawling.any(axis=0) & (far.straightness > ONWARD) & ~on_foot
    creeping = (crept_m > radius_m) & (_apart_m(tracks, stays["first"], stays["last"]) > 2 * radius_m)
    in_a_jam = (in_a_crawl | creeping) & (near.speed_mps[1] < FLOWING_MPS)
    in_a_queue = brief & (slower_mps > WALKING_MPS[1]) & (slower_mps < FLOWING_MPS) & (near.straightness > STRAIGHT)
    opens_track = stays["start_s"] - tracks.time_s[tracks.bounds[stays["track"]]] < NEAR_S
    setting_out = brief & (far.distance_m[0] < 4 * radius_m) & ~opens_track
    traffic: Flags = ((in_a_jam | in_a_queue) & ~seen_standing) | setting_out
    return traffic


def is_transfer(tracks: Tracks, stays: Stays, pauses: Spans, settings: StopSettings) -> Flags:
    """Whether each stay ends by boarding: after a walk, or briefly between two rides that do not turn back."""
    near, far = passage(tracks, stays, NEAR_S, pauses), passage(tracks, stays, FAR_S, pauses)
    walked_in, rode_out = near.speed_mps[0] < WALKING_MPS[1], near.speed_mps[1] > RIDING_MPS
    rode_on = (spans(stays).duration_s < settings.max_transfer_s / 2) & (far.straightness > ONWARD)
    boarded: Flags = rode_out & (walked_in | rode_on)
    return boarded


def _in_the_middle(tracks: Tracks, stays: Stays) -> tuple[Floats, Ints]:
    """How far the subject got in the middle half of each stay's time, and in how many fixes."""
    first, past = spans(stays).widened(-spans(stays).duration_s / 4).fixes(tracks)
    return _apart_m(tracks, first - 1, past - 1), past - first


def _apart_m(tracks: Tracks, one: Ints, other: Ints) -> Floats:
    return distances_m(tracks.lat[one], tracks.lon[one], tracks.lat[other], tracks.lon[other])
