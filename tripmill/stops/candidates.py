"""Candidate stops: the array that each step of stop detection takes and gives back."""

import numpy as np
from numpy.typing import NDArray

from tripmill.spans import Spans

CANDIDATE = np.dtype(
    [
        ("track", np.int64),
        ("first", np.int64),  # its first fix
        ("last", np.int64),  # its last fix, or `first - 1` if it has none
        ("start_s", np.float64),
        ("end_s", np.float64),  # after a silence this is inferred, and is not the time of a fix
        ("lat", np.float64),  # its centre
        ("lon", np.float64),
        ("weight", np.float64),  # how many precise fixes its centre is worth, when two centres are averaged
        ("uncertainty_m", np.float64),  # how far off its centre may be; 0 unless it rests on coarse fixes alone
    ]
)
Candidates = NDArray[np.void]


def spans_of(stops: Candidates) -> Spans:
    """The time of each stop."""
    return Spans.of(stops["track"], stops["start_s"], stops["end_s"])


def longer_than(stops: Candidates, duration_s: float) -> Candidates:
    """The stops that last longer than this."""
    kept: Candidates = stops[stops["end_s"] - stops["start_s"] > duration_s]
    return kept


def in_order(*arrays: Candidates) -> Candidates:
    """Several arrays of stops as one, in order of track and time."""
    stops = np.concatenate(arrays)
    return stops[spans_of(stops).order()]
