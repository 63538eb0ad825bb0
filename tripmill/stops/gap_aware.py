"""The default method: the paper's steps, with allowance for silences, coarse fixes, indoor drift and traffic."""

import numpy as np

from tripmill.kernels import Flags, Floats
from tripmill.settings.stops import StopSettings
from tripmill.stops.candidates import Candidates, in_order, longer_than, spans_of
from tripmill.stops.circles import CircleRule, find_circles
from tripmill.stops.edges import extended_to_edges_of_data, trimmed
from tripmill.stops.merging import MergeRule, merged
from tripmill.stops.motion import is_traffic
from tripmill.stops.silences import Silences, find_gaps, find_silences, silent_stops
from tripmill.tracks import Tracks, cut_before, track_holding, without_fixes

# These are multiples of `stops.radius_m`, chosen with the GeoLife and Bay Area sets in view.
_COARSE_RADII = 4  # a fix whose stated error is greater is coarse: it says nothing about a circle
_DRIFT_RADII = 6  # indoors a receiver strays this far, so whatever went farther was a trip
_ARRIVED_RADII = 0.2  # a subject this near the centre has arrived

_TRIES = 10  # how often a run may begin within its least duration, which keeps the cost independent of that duration


def gap_aware_stops(
    tracks: Tracks, silences: Silences, accuracy_m: Floats, settings: StopSettings, threads: int | None
) -> Candidates:
    """The stops of all tracks, in order. Their `first` and `last` are rows among the fixes that are not coarse."""
    is_coarse = accuracy_m > _COARSE_RADII * settings.radius_m
    has_coarse = is_coarse.any()
    precise = without_fixes(tracks, is_coarse) if has_coarse else tracks
    precise_silences = find_silences(precise, settings.silence_s) if has_coarse else silences
    half_duration_s = settings.min_duration_s / 2

    circle_rule = CircleRule(settings.radius_m, half_duration_s, settings.max_silence_s, half_duration_s / _TRIES)
    stops = find_circles(precise, circle_rule, threads)
    stops = _with_more(stops, longer_than(silent_stops(precise, precise_silences, settings), half_duration_s))
    if has_coarse:
        stops = _with_more(stops, _coarse_stops(tracks, is_coarse, settings))

    drift_m = _DRIFT_RADII * settings.radius_m
    merge_rule = MergeRule(settings.merge_distance_m, settings.merge_pause_s, drift_m, half_duration_s)
    stops = merged(precise, stops, merge_rule)
    stops = longer_than(stops, settings.min_duration_s)
    stops = _without_traffic(precise, precise_silences, stops, settings)
    stops = merged(precise, stops, merge_rule)  # a candidate that is now gone may have parted two halves of a stop

    stops = trimmed(precise, stops, _ARRIVED_RADII * settings.radius_m, float(settings.min_duration_s))
    gaps = find_gaps(silences, spans_of(stops), settings)
    return extended_to_edges_of_data(tracks, stops, gaps.spans, settings)


def _with_more(stops: Candidates, more: Candidates) -> Candidates:
    """The stops, and those of `more` that do not begin within one of them."""
    is_known = spans_of(stops).cover(spans_of(more).start)
    return in_order(stops, more[~is_known])


def _coarse_stops(tracks: Tracks, is_coarse: Flags, settings: StopSettings) -> Candidates:
    """Runs of coarse fixes that stay within `reach_m` for longer than it takes to walk across that circle."""
    coarse = without_fixes(tracks, ~is_coarse)
    row_among_all = np.flatnonzero(is_coarse)
    after_precise_fix = np.flatnonzero(np.diff(row_among_all) > 1) + 1
    crossing_s = max(2 * settings.reach_m / settings.slow_speed_mps, settings.min_duration_s)
    rule = CircleRule(settings.reach_m, crossing_s, settings.max_silence_s, crossing_s / _TRIES)
    stops = find_circles(cut_before(coarse, after_precise_fix), rule, threads=1)

    # Such a stop holds no precise fix, so it gets an empty range just before the next one.
    first_coarse = stops["first"].copy()
    precise_fixes_before = row_among_all[first_coarse] - first_coarse
    stops["track"] = track_holding(coarse, first_coarse)
    stops["first"] = precise_fixes_before
    stops["last"] = precise_fixes_before - 1
    stops["uncertainty_m"] = settings.reach_m
    stops["weight"] *= (settings.radius_m / settings.reach_m) ** 2  # a weight is the inverse of a variance
    return stops


def _without_traffic(tracks: Tracks, silences: Silences, stops: Candidates, settings: StopSettings) -> Candidates:
    """The stops less those that look like traffic. Only short stops with a precise centre are in doubt."""
    spans = spans_of(stops)
    in_doubt = (spans.duration_s <= settings.max_jam_s) & (stops["uncertainty_m"] == 0)
    certain = stops[~in_doubt]
    halts = stops[in_doubt]
    not_travel = spans_of(certain).plus(find_gaps(silences, spans, settings).spans)
    return in_order(certain, halts[~is_traffic(tracks, halts, not_travel, settings)])
