"""Stops: the times and places at which a subject remained in one place."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.arguments import checked_settings, checked_threads
from tripmill.columns import numbers
from tripmill.kernels import Ints
from tripmill.settings import Settings
from tripmill.settings.stops import StopSettings
from tripmill.spans import Spans
from tripmill.stops.candidates import Candidates, in_order, spans_of
from tripmill.stops.corrected import correct_stops
from tripmill.stops.describe import stops_table, times_and_centres
from tripmill.stops.gap_aware import gap_aware_stops
from tripmill.stops.published import published_stops
from tripmill.stops.silences import Silences, find_silences, shortest_gap_s
from tripmill.stops.stated import with_stated_visits
from tripmill.tracks import Ordered, cut_before, ordered, track_holding
from tripmill.transit import Transit, checked_transit


class CorrectedStops(NamedTuple):
    """Frames like the tables of the same names."""

    stops: pd.DataFrame
    overruled_stops: pd.DataFrame


def detect_stops(
    fixes: pd.DataFrame, settings: Settings | None = None, *, transit: Transit | None = None, threads: int | None = None
) -> pd.DataFrame:
    """The stops among fixes of `subject, time, lat, lon`, as a frame like the table `stops`.

    The method is the covering-circle clustering of Zhang et al. By default a silence that ends nearby is a stop too,
    a short halt in traffic is not, and `accuracy_m` is used where given. `preset="published"` leaves all that out.
    `transit`, from `read_transit`, helps to tell which stops are transfers.
    """
    return stops_among(
        ordered(fixes), checked_settings(settings).stops, checked_threads(threads), checked_transit(transit)
    )


def stops_among(
    fixes: Ordered, settings: StopSettings, threads: int | None, transit: Transit | None = None
) -> pd.DataFrame:
    """`detect_stops`, for arguments that are checked already."""
    silences = find_silences(fixes.tracks, settings.silence_s)
    stops = _inferred_stops(fixes, silences, settings, threads)
    return stops_table(fixes, silences, stops, Spans.none(), settings, transit)


def detect_corrected_stops(
    fixes: pd.DataFrame,
    corrections: pd.DataFrame,
    settings: Settings | None = None,
    *,
    transit: Transit | None = None,
    threads: int | None = None,
) -> CorrectedStops:
    """The stops after a frame like the table `corrections`, and the inferred stops that the corrections overruled."""
    stop_settings = checked_settings(settings).stops
    sorted_fixes = ordered(fixes)
    silences = find_silences(sorted_fixes.tracks, stop_settings.silence_s)
    inferred = _inferred_stops(sorted_fixes, silences, stop_settings, checked_threads(threads))

    kept, added, overruled = correct_stops(sorted_fixes, inferred, corrections, stop_settings.min_duration_s)
    stops = stops_table(
        sorted_fixes, silences, in_order(kept, added), spans_of(added), stop_settings, checked_transit(transit)
    )
    return CorrectedStops(stops, times_and_centres(overruled, sorted_fixes.subjects))


def _inferred_stops(fixes: Ordered, silences: Silences, settings: StopSettings, threads: int | None) -> Candidates:
    """The stops by the chosen method. Each track is cut where its receiver froze, so that no stop spans a freeze."""
    tracks = fixes.tracks
    cuts = _after_long_freezes(fixes, settings)
    if cuts.size:
        tracks = cut_before(tracks, cuts)
        silences = find_silences(tracks, settings.silence_s)

    if settings.method == "published":
        stops = published_stops(tracks, settings, threads)
    else:
        accuracy_m = numbers(fixes.frame, "accuracy_m") if "accuracy_m" in fixes.frame else np.empty(0)
        stops = gap_aware_stops(tracks, silences, accuracy_m, settings, threads)
    stops["track"] = track_holding(fixes.tracks, tracks.bounds[stops["track"]])
    return with_stated_visits(fixes, stops, settings.min_duration_s)


def _after_long_freezes(fixes: Ordered, settings: StopSettings) -> Ints:
    """The fixes that follow a freeze which is long enough to be a gap. A shorter one is like any other step."""
    after = fixes.after_freezes
    lasted_s = fixes.tracks.time_s[after] - fixes.tracks.time_s[after - 1]
    return after[lasted_s > shortest_gap_s(settings)]
