"""Stops as frames, with what is measured of each."""

import math

import numpy as np
import pandas as pd

from tripmill.geodesy import METRES_PER_DEGREE, cos_lat, wrapped
from tripmill.ids import content_ids
from tripmill.kernels import Floats, Ints, kernel
from tripmill.settings.stops import StopSettings
from tripmill.spans import Spans, status
from tripmill.stops.candidates import Candidates, spans_of
from tripmill.stops.edges import ends_seen
from tripmill.stops.silences import Silences, find_gaps, observed_s
from tripmill.stops.transfers import is_transfer
from tripmill.tracks import Ordered, Tracks
from tripmill.transit import Transit


def stops_table(
    fixes: Ordered, silences: Silences, stops: Candidates, added: Spans, settings: StopSettings, transit: Transit | None
) -> pd.DataFrame:
    """A frame like the table `stops`. The stops must be in order, and `added` is the time of the analyst's own."""
    tracks = fixes.tracks
    spans = spans_of(stops)
    gaps = find_gaps(silences, spans, settings).spans
    start_seen, end_seen = ends_seen(tracks, spans, gaps)

    is_added = added.cover(spans.start)
    may_be_transfer = start_seen & end_seen & (spans.duration_s <= settings.max_transfer_s) & ~is_added
    transfers = np.zeros(len(stops), np.bool_)
    transfers[may_be_transfer] = is_transfer(tracks, stops[may_be_transfer], spans.plus(gaps), transit)

    first, past = spans.fixes(tracks)
    return times_and_centres(stops, fixes.subjects).assign(
        radius_m=_radii_m(tracks, stops, first, past),
        observed_s=observed_s(tracks, first, past, float(settings.silence_s)),
        is_transfer=transfers,
        status=status(start_seen, end_seen),
        is_added=is_added,
    )


def times_and_centres(stops: Candidates, subjects: pd.Index) -> pd.DataFrame:
    """The stops as a frame of `subject, stop_id, started_at, finished_at, lat, lon`."""
    frame = spans_of(stops).frame(subjects).assign(lat=stops["lat"], lon=stops["lon"])
    frame.insert(1, "stop_id", content_ids("s", frame.subject, stops["start_s"]))
    return frame


@kernel
def _radii_m(tracks: Tracks, stops: Candidates, first: Ints, past: Ints) -> Floats:
    """The distance from each stop's centre to the farthest of its fixes, which are `first` up to `past`."""
    radii_m = np.zeros(len(stops))
    for row in range(len(stops)):
        centre_lat = stops[row]["lat"]
        centre_lon = stops[row]["lon"]
        lon_scale = cos_lat(centre_lat)
        greatest_square = 0.0
        for fix in range(first[row], past[row]):
            east = wrapped(tracks.lon[fix] - centre_lon) * lon_scale
            north = tracks.lat[fix] - centre_lat
            greatest_square = max(greatest_square, east * east + north * north)
        radii_m[row] = METRES_PER_DEGREE * math.sqrt(greatest_square)
    return radii_m
