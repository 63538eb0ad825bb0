"""The states among which Viterbi's algorithm chooses, and the marks that its choice leaves on the fixes."""

from typing import NamedTuple

import numpy as np

from tripmill.roads.grid import NEAR

STATUSES = ["matched", "interpolated", "outlier", "off_map"]
MATCHED, INTERPOLATED, OUTLIER, OFF_MAP = range(4)

BEGINS, SAME_EDGE = -2, -1
"""`via` is the vertex from which a state's edge was entered, unless a route begins here or stays on its edge."""

STATE = np.dtype(
    [
        ("cost", "f8"),  # of the best way to this state, from the start of the track
        ("offset_m", "f8"),
        ("observation", "f8"),
        ("fix", "i8"),
        ("edge", "i4"),
        ("before", "i4"),  # the state that this one follows
        ("via", "i4"),
        ("via_m", "f4"),  # how far a table must reach to hold that vertex
        ("distance_m", "f4"),
        ("searched_m", "f4"),  # how far the current step has looked from this state
        ("turned", "?"),  # it arrived by the opposite edge, and made a U-turn here
    ],
    align=True,
)
"""A candidate: a position on an edge at which a fix may have been taken."""

LAYER = np.dtype([("fix", "i8"), ("first", "i8"), ("past", "i8"), ("tolls", "f8")])
"""The states of one fix, the cheapest first. `tolls` is the cost of skipping every fix up to and including it."""

MARK = np.dtype(
    [
        ("offset_m", "f8"),
        ("driven_m", "f8"),  # along the track's routes
        ("edge", "i4"),
        ("via", "i4"),
        ("via_m", "f4"),
        ("misfit", "f4"),  # the cost of the step to this fix
        ("status", "i1"),
        ("turned", "?"),
    ],
    align=True,
)
"""What became of a fix."""

STREETS_PER_FIX = 10
_STATES = 2**18  # a longer track is decided in parts, so that memory does not follow its length


class Lattice(NamedTuple):
    """One thread's working memory."""

    states: np.ndarray
    layers: np.ndarray
    near: np.ndarray


def new_lattice() -> Lattice:
    """Room for a track of any length."""
    return Lattice(np.empty(_STATES, STATE), np.empty(_STATES, LAYER), np.empty(STREETS_PER_FIX, NEAR))
