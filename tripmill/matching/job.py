"""What the matcher's kernels read and write: the tracks, the map, the lattice, and a result for each fix."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.geodesy import distance_m
from tripmill.kernels import Records, inner
from tripmill.matching.model import MatchParameters
from tripmill.matching.tables import TableRouter
from tripmill.roads.grid import SegmentGrid
from tripmill.roads.shapes import StreetShapes
from tripmill.tracks import Tracks

STATUSES = ["matched", "interpolated", "outlier", "off_map"]
MATCHED, INTERPOLATED, OUTLIER, OFF_MAP = range(len(STATUSES))

# The two values of `entered_from` that are not vertices.
ROUTE_START = -2
SAME_EDGE = -1

CANDIDATE = np.dtype(
    [
        ("cost", "f8"),  # of the best sequence from the start of the track to this candidate
        ("offset_m", "f8"),
        ("fix", "i8"),
        ("edge", "i8"),
        ("previous", "i4"),  # the candidate before this one in that sequence, or NONE
        ("entered_from", "i4"),  # the vertex from which the edge was entered, or SAME_EDGE, or ROUTE_START
        ("between_cost_m", "f4"),  # the weighted metres from the end of the previous candidate's edge to that vertex
        ("observation_cost", "f4"),
        ("distance_m", "f4"),  # from the fix
        ("beyond_nearest_m", "f4"),  # how much farther from the fix it is than the nearest street
        ("tried_reach_m", "i4"),  # the reach of the last distance table that was tried from it
        ("u_turn", "?"),  # whether the route arrived by the opposite edge, and turned round here
    ],
    align=True,
)
"""A position on an edge at which a fix may have been taken. These are the states of Viterbi's algorithm."""

LAYER = np.dtype(
    [
        ("fix", "i8"),
        ("interval_s", "f8"),  # since the track's fix just before, or 0 in the first layer
        ("first", "i8"),  # its candidates are `first` up to `past`; once it is closed, the first is the cheapest
        ("past", "i8"),
        ("least_cost", "f8"),  # among its candidates, while it is open
        ("least_observation_cost", "f8"),
        ("track_noise_m", "f8"),  # the noise of the track, as estimated up to this fix
        ("off_map_cost", "f8"),  # of the fixes off the map between this layer and the next
        ("late_start_cost", "f8"),  # of starting the first route after this fix, and so skipping all fixes so far
        ("end_cost", "f8"),  # of the best match of the track, if the track were to end at this fix
        ("end_candidate", "i8"),  # the last candidate of that match
    ]
)
"""The candidates of one fix. Layer 0 has none, and stands before the track."""

FIX_RESULT = np.dtype(
    [
        ("offset_m", "f8"),
        ("driven_m", "f8"),  # from the start of its route
        ("edge", "i4"),  # or NONE for a fix that is on no route
        ("entered_from", "i4"),
        ("between_cost_m", "f4"),
        ("distance_m", "f4"),
        ("beyond_nearest_m", "f4"),
        ("junctions", "i2"),  # passed since the matched fix before
        ("status", "i1"),
        ("u_turn", "?"),
    ],
    align=True,
)
"""What became of a fix. A matched fix takes most of this from its chosen candidate."""


class MatchJob(NamedTuple):
    """Everything that one thread needs to match tracks. Threads write only to the `results` of their own tracks."""

    tracks: Tracks
    accuracy_m: NDArray[np.float32]
    """The accuracy that each fix reports, or NaN."""
    results: Records
    """A FIX_RESULT for each fix."""
    parameters: MatchParameters
    shapes: StreetShapes
    grid: SegmentGrid
    router: TableRouter
    candidates: Records
    layers: Records
    nearest: Records
    """The NEAREST_POINT of each street near the newest fix."""


@inner
def metres_between(tracks: Tracks, fix: int, other_fix: int) -> float:
    """The straight distance between two fixes."""
    return distance_m(tracks.lat[fix], tracks.lon[fix], tracks.lat[other_fix], tracks.lon[other_fix])
