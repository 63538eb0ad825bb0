"""The paper's steps, mended for silences, vague fixes, indoor drift and traffic."""

import numpy as np

from tripmill.kernels import Flags
from tripmill.settings.stops import StopSettings
from tripmill.stops.circles import Circles, Neighbours, Stays, circles, in_order, longer, merged, spans
from tripmill.stops.edges import tightened, to_the_edges
from tripmill.stops.motion import is_traffic
from tripmill.stops.silences import Silences, find_gaps, find_silences, silent_stays
from tripmill.tracks import Tracks, frozen_tracks

TRIES = 10  # a run may begin this often within its least duration, so the cost does not follow that duration
DRIFT_RADII = 6  # indoors a receiver strays this many radii; whatever went farther was a trip
ARRIVED_RADII = 0.2  # a subject this near the centre has arrived
VAGUE_RADII = 4  # a fix whose stated error is more radii than this says nothing about a circle


def mended_stops(
    tracks: Tracks, silences: Silences, vague: Flags, settings: StopSettings, threads: int | None
) -> Stays:
    """The stops of all tracks, in order. Their `first` and `last` count only the fixes that are not vague."""
    sharp, sharp_silences = tracks, silences
    if vague.any():
        sharp = _only(tracks, ~vague)
        sharp_silences = find_silences(sharp, settings.silence_s)
    radius_m, min_duration_s, half_s = settings.radius_m, float(settings.min_duration_s), settings.min_duration_s / 2

    stays = circles(sharp, Circles(radius_m, half_s, settings.max_silence_s, half_s / TRIES), threads)
    stays = _joined(stays, longer(silent_stays(sharp, sharp_silences, settings), half_s))
    if vague.any():
        stays = _joined(stays, _blurred_stays(tracks, vague, settings))

    neighbours = Neighbours(settings.merge_distance_m, settings.merge_pause_s, DRIFT_RADII * radius_m, half_s)
    stays = longer(merged(sharp, stays, neighbours), min_duration_s)
    stays = _without_traffic(sharp, sharp_silences, stays, settings)
    stays = merged(sharp, stays, neighbours)  # a spell of drift may have stood between two parts of a stop
    stays = tightened(sharp, stays, ARRIVED_RADII * radius_m, min_duration_s)
    return to_the_edges(tracks, stays, find_gaps(silences, spans(stays), settings)[0], settings)


def _joined(stays: Stays, more: Stays) -> Stays:
    """The stays, and those of `more` that begin in none of them."""
    return in_order(stays, more[~spans(stays).cover(spans(more).start)])


def _without_traffic(tracks: Tracks, silences: Silences, stays: Stays, settings: StopSettings) -> Stays:
    """Only halts are in doubt. The longer stays, and the gaps, bound the journey by which each is judged."""
    halt = (spans(stays).duration_s <= settings.max_jam_s) & (stays["blur_m"] == 0)
    pauses = spans(stays[~halt]).plus(find_gaps(silences, spans(stays), settings)[0])
    return in_order(stays[~halt], stays[halt][~is_traffic(tracks, stays[halt], pauses, settings)])


def _only(tracks: Tracks, kept: Flags) -> Tracks:
    rows = np.flatnonzero(kept)
    return frozen_tracks(np.searchsorted(rows, tracks.bounds), tracks.time_s[rows], tracks.lat[rows], tracks.lon[rows])


def _blurred_stays(tracks: Tracks, vague: Flags, settings: StopSettings) -> Stays:
    """Runs of vague fixes that keep within reach for longer than it takes to walk across."""
    rows, coarse = np.flatnonzero(vague), _only(tracks, vague)
    runs = frozen_tracks(np.union1d(coarse.bounds, np.flatnonzero(np.diff(rows) > 1) + 1), *coarse[1:])
    crossing_s = max(2 * settings.reach_m / settings.slow_speed_mps, settings.min_duration_s)
    stays = circles(runs, Circles(settings.reach_m, crossing_s, settings.max_silence_s, crossing_s / TRIES), threads=1)
    stays["track"] = np.searchsorted(coarse.bounds, stays["first"], "right") - 1
    stays["first"] = rows[stays["first"]] - stays["first"]  # among sharp fixes: an empty range, before the next
    stays["last"], stays["blur_m"] = stays["first"] - 1, settings.reach_m
    stays["weight"] *= (settings.radius_m / settings.reach_m) ** 2  # as an inverse variance
    return stays
