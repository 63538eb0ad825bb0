"""The states among which Viterbi's algorithm chooses, and the marks that its choice leaves on the fixes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.matching.model import Model
from tripmill.matching.tables import Router
from tripmill.roads.grid import NEAR, Grid
from tripmill.roads.shapes import Shapes
from tripmill.tracks import Tracks

STATUSES = ["matched", "interpolated", "outlier", "off_map"]
MATCHED, INTERPOLATED, OUTLIER, OFF_MAP = range(4)
BEGINS, SAME_EDGE = -2, -1
STREETS_PER_FIX = 10
_STATES = 2**17  # a longer track is decided in parts, so that memory does not follow its length

STATE = np.dtype(
    [
        ("cost", "f8"),  # of the best way to this state, from the start of the track
        ("offset_m", "f8"),
        ("fix", "i8"),
        ("edge", "i8"),
        ("before", "i4"),  # the state that this one follows
        ("via", "i4"),  # the vertex from which the edge was entered; or a route BEGINS here, or stays on the SAME_EDGE
        ("via_m", "f4"),  # how far a table must reach to hold that vertex
        ("observation", "f4"),
        ("distance_m", "f4"),  # from the fix
        ("rival_m", "f4"),  # how much nearer the nearest street is
        ("searched_m", "i4"),  # how far the present step has looked from this state
        ("turned", "?"),  # it arrived by the opposite edge, and made a U-turn here
    ],
    align=True,
)
"""A candidate: a position on an edge at which a fix may have been taken."""

LAYER = np.dtype(
    [
        ("fix", "i8"),
        ("first", "i8"),  # its states are these, the cheapest first, up to `past`
        ("past", "i8"),
        ("least_observation", "f8"),
        ("noise_m", "f8"),  # of the track, so far
        ("off_map_cost", "f8"),  # of the fixes between this one and the next layer's
        ("unbegun_cost", "f8"),  # of having matched nothing, up to and including this fix
        ("end_cost", "f8"),  # of the best match that goes no farther than this fix
        ("end", "i8"),  # the last state of that match
    ]
)
"""A fix that takes part in the choice. Layer 0 has no states, and stands before the track."""

MARK = np.dtype(
    [
        ("offset_m", "f8"),
        ("driven_m", "f8"),  # along its route
        ("edge", "i4"),
        ("via", "i4"),
        ("via_m", "f4"),
        ("distance_m", "f4"),
        ("rival_m", "f4"),
        ("junctions", "i2"),  # passed since the matched fix before
        ("status", "i1"),
        ("turned", "?"),
    ],
    align=True,
)
"""What became of a fix. A matched one takes most of this from its state."""


class Job(NamedTuple):
    """Tracks with a reported accuracy (or NaN) and a mark for each fix, the map, and one thread's working memory."""

    tracks: Tracks
    accuracy_m: NDArray[np.float32]
    marks: np.ndarray
    model: Model
    shapes: Shapes
    grid: Grid
    router: Router
    states: np.ndarray
    layers: np.ndarray
    near: np.ndarray


def new_lattice() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A job's `states`, `layers` and `near`, with room for a track of any length."""
    return np.empty(_STATES, STATE), np.empty(_STATES, LAYER), np.empty(STREETS_PER_FIX, NEAR)
