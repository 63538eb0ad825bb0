"""The default method: the paper's steps, with allowance for silences, coarse fixes, indoor drift and traffic."""

import numpy as np

from tripmill.kernels import Flags, Floats
from tripmill.settings.stops import StopSettings
from tripmill.spans import Spans
from tripmill.stops.candidates import Candidates, in_order, longer_than, spans_of
from tripmill.stops.circles import CircleRule, find_circles
from tripmill.stops.edges import ends_seen, extended_to_edges_of_data, trimmed
from tripmill.stops.false_stops import is_cold_start, is_jam_or_stroll
from tripmill.stops.merging import MergeRule, merged
from tripmill.stops.silences import Silences, find_gaps, find_silences, silent_stops
from tripmill.stops.steadying import steadied
from tripmill.tracks import Tracks, cut_before, track_holding, without_fixes

# These are multiples of `stops.radius_m`, chosen with the GeoLife and Bay Area sets in view.
_COARSE_RADII = 4  # a fix whose stated error is greater is coarse: it says nothing about a circle
_EXCURSION_RADII = 6  # a receiver at rest seldom strays this far, so whatever went farther was a trip
_ARRIVED_RADII = 0.2  # a subject this near the centre has arrived

_TRIES = 10  # how often a run may begin within its least duration, which keeps the cost independent of that duration


def gap_aware_stops(
    tracks: Tracks, silences: Silences, accuracy_m: Floats, settings: StopSettings, threads: int | None
) -> Candidates:
    """The stops of all tracks, in order. Their `first` and `last` are rows among the fixes that are not coarse.

    `accuracy_m` has a value for each fix, or is empty.
    """
    is_coarse = accuracy_m > _COARSE_RADII * settings.radius_m
    has_coarse = is_coarse.any()
    precise = without_fixes(tracks, is_coarse) if has_coarse else tracks
    precise_silences = find_silences(precise, settings.silence_s) if has_coarse else silences
    precise = steadied(precise, accuracy_m[~is_coarse] if has_coarse else accuracy_m, 2 * settings.radius_m)
    still_s = min(settings.still_s, settings.min_duration_s)

    circle_rule = CircleRule(settings.radius_m, still_s, settings.max_silence_s, still_s / _TRIES)
    stops = find_circles(precise, circle_rule, threads)
    stops = _with_more(stops, longer_than(silent_stops(precise, precise_silences, settings), still_s))
    if has_coarse:
        stops = _with_more(stops, _coarse_stops(tracks, is_coarse, settings))

    excursion_m = _EXCURSION_RADII * settings.radius_m
    merge_rule = MergeRule(settings.merge_distance_m, settings.merge_pause_s, settings.drift_m, excursion_m, still_s)
    stops = merged(precise, stops, merge_rule)
    stops = longer_than(stops, settings.brief_stop_s)
    stops = _without_false_stops(precise, precise_silences, stops, settings)
    stops = merged(precise, stops, merge_rule)  # a candidate that is now gone may have parted two halves of a stop

    arrived_m = _ARRIVED_RADII * settings.radius_m
    stops = trimmed(precise, stops, arrived_m, float(settings.brief_stop_s))
    gaps = find_gaps(silences, spans_of(stops), settings).spans
    stops = extended_to_edges_of_data(tracks, stops, gaps, settings)
    return _long_enough(tracks, stops, gaps, settings)


def _long_enough(tracks: Tracks, stops: Candidates, gaps: Spans, settings: StopSettings) -> Candidates:
    """The stops of the least duration, and those with neither end seen, which may have lasted any time."""
    spans = spans_of(stops)
    start_seen, end_seen = ends_seen(tracks, spans, gaps)
    kept: Candidates = stops[(spans.duration_s > settings.min_duration_s) | ~(start_seen | end_seen)]
    return kept


def _with_more(stops: Candidates, more: Candidates) -> Candidates:
    """The stops, and those of `more` that do not begin within one of them."""
    is_known = spans_of(stops).cover(spans_of(more).start)
    return in_order(stops, more[~is_known])


def _coarse_stops(tracks: Tracks, is_coarse: Flags, settings: StopSettings) -> Candidates:
    """Runs of coarse fixes that stay within `reach_m` for longer than it takes to walk across that circle."""
    coarse = without_fixes(tracks, ~is_coarse)
    row_among_all = np.flatnonzero(is_coarse)
    after_precise_fix = np.flatnonzero(np.diff(row_among_all) > 1) + 1
    crossing_s = max(2 * settings.reach_m / settings.slow_speed_mps, settings.brief_stop_s)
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


def _without_false_stops(tracks: Tracks, silences: Silences, stops: Candidates, settings: StopSettings) -> Candidates:
    """The stops less those that are better explained as travel. Only short ones with a precise centre are in doubt."""
    spans = spans_of(stops)
    in_doubt = (spans.duration_s <= settings.max_jam_s) & (stops["uncertainty_m"] == 0)
    gaps = find_gaps(silences, spans, settings).spans
    is_false = is_jam_or_stroll(tracks, stops, in_doubt, gaps, settings)
    is_false |= is_cold_start(tracks, stops, in_doubt, silences, settings)
    kept: Candidates = stops[~is_false]
    return kept
