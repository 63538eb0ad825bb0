"""What is measured of each stop."""

import math

import numpy as np
import pandas as pd

from tripmill.geodesy import METRES_PER_DEGREE, cos_lat, wrapped
from tripmill.ids import content_ids
from tripmill.kernels import Floats, Ints, kernel
from tripmill.settings.stops import StopSettings
from tripmill.spans import Spans, status
from tripmill.stops.circles import Stays, spans
from tripmill.stops.motion import is_transfer
from tripmill.stops.silences import Silences, find_gaps, observed_s
from tripmill.tracks import Ordered, Tracks


def described(fixes: Ordered, silences: Silences, stays: Stays, added: Spans, settings: StopSettings) -> pd.DataFrame:
    """Stays, in order, as a frame like the table `stops`."""
    tracks, own, track = fixes.tracks, spans(stays), stays["track"]
    first, past = own.fixes(tracks)
    gaps, _ = find_gaps(silences, own, settings)
    start_seen = (stays["start_s"] > tracks.time_s[tracks.bounds[track]]) & (gaps.holding(own.start) < 0)
    end_seen = (stays["end_s"] < tracks.time_s[tracks.bounds[track + 1] - 1]) & (gaps.holding(own.end) < 0)
    is_added = added.cover(own.start)
    transfer = start_seen & end_seen & (own.duration_s <= settings.max_transfer_s) & ~is_added
    transfer[transfer] = is_transfer(tracks, stays[transfer], own.plus(gaps), settings)
    return listed(stays, fixes.subjects).assign(
        radius_m=_radii_m(tracks, stays, first, past),
        observed_s=observed_s(tracks, first, past, float(settings.silence_s)),
        is_transfer=transfer,
        status=status(start_seen, end_seen),
        is_added=is_added,
    )


def listed(stays: Stays, subjects: pd.Index) -> pd.DataFrame:
    """Stays as `subject, stop_id, started_at, finished_at, lat, lon`."""
    frame = spans(stays).frame(subjects).assign(lat=stays["lat"], lon=stays["lon"])
    frame.insert(1, "stop_id", content_ids("s", frame.subject, stays["start_s"]))
    return frame


@kernel
def _radii_m(tracks: Tracks, stays: Stays, first: Ints, past: Ints) -> Floats:
    radii = np.zeros(len(stays))
    for row in range(len(stays)):
        lat, lon, farthest = stays[row]["lat"], stays[row]["lon"], 0.0
        narrowing = cos_lat(lat)
        for i in range(first[row], past[row]):
            east, north = wrapped(tracks.lon[i] - lon) * narrowing, tracks.lat[i] - lat
            farthest = max(farthest, east * east + north * north)
        radii[row] = METRES_PER_DEGREE * math.sqrt(farthest)
    return radii
