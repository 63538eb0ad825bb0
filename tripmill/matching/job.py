"""What the matcher's kernels read and write: the tracks, the map, the lattice, and a result for each fix."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.geodesy import distance_m
from tripmill.kernels import Ints, Records, inner
from tripmill.matching.graph import CostedMap
from tripmill.matching.model import MatchModel
from tripmill.roads.search import Search
from tripmill.roads.shapes import StreetShapes
from tripmill.tracks import Tracks

STATUSES = ["matched", "interpolated", "outlier", "off_map"]
MATCHED, INTERPOLATED, OUTLIER, OFF_MAP = range(len(STATUSES))

# The two values of `path_size` that are not sizes.
ROUTE_START = -2
SAME_EDGE = -1

CANDIDATE = np.dtype(
    [
        ("cost", "f8"),  # of the best sequence from the start of the track to this candidate
        ("offset_m", "f8"),
        ("fix", "i8"),
        ("edge", "i8"),
        ("path_first", "i8"),  # the edges since the previous candidate's edge, as in `paths.PathBetween`
        ("path_size", "i4"),  # or SAME_EDGE, or ROUTE_START
        ("previous", "i4"),  # the candidate before this one in that sequence, or NONE
        ("opposite", "i4"),  # while the layer is open, its candidate on the opposite edge, or NONE
        ("start_junction", "i4"),  # of its edge
        ("step_m", "f4"),  # the length of the way from the previous candidate
        ("observation_cost", "f4"),
        ("distance_m", "f4"),  # from the fix
        ("beyond_nearest_m", "f4"),  # how much farther from the fix it is than the nearest street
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
        ("path_first", "i8"),
        ("path_size", "i4"),
        ("edge", "i4"),  # or NONE for a fix that is on no route
        ("step_m", "f4"),
        ("distance_m", "f4"),
        ("beyond_nearest_m", "f4"),
        ("junctions", "i2"),  # passed since the matched fix before
        ("status", "i1"),
        ("u_turn", "?"),
    ],
    align=True,
)
"""What became of a fix. A matched fix takes most of this from its chosen candidate."""

END_COST = np.dtype([("edge", "i8"), ("cost", "f8")])
"""What it costs for a route to begin, or to end, on an edge."""


class OutOfRoomError(Exception):
    """The array for the paths or for the traversals is too short. A call with longer ones starts afresh."""


class MatchJob(NamedTuple):
    """Everything that one thread needs to match tracks. Threads write only to the `results` of their own tracks."""

    tracks: Tracks
    accuracy_m: NDArray[np.float32]
    """The accuracy that each fix reports, or NaN."""
    results: Records
    """A FIX_RESULT for each fix."""
    start_costs: Records
    """Empty, or else a row of END_COST for each fix, which lists the only edges on which a route may begin there."""
    end_costs: Records
    """The same for the end of a route."""
    model: MatchModel
    shapes: StreetShapes
    map: CostedMap
    search: Search
    candidates: Records
    layers: Records
    nearest: Records
    """The NEAREST_POINT of each street near the newest fix."""
    path_edges: NDArray[np.int32]
    """The edges of the paths between candidates. The first `path_edges_used[0]` are taken."""
    path_edges_used: Ints


@inner
def metres_between(tracks: Tracks, fix: int, other_fix: int) -> float:
    """The straight distance between two fixes."""
    return distance_m(tracks.lat[fix], tracks.lon[fix], tracks.lat[other_fix], tracks.lon[other_fix])
