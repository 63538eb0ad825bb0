"""iBOAT (Chen et al.), as a baseline: a trip is anomalous where few others between the same ends went its way.

This is our own rendering in plain Python, not its authors' code. Trips become sequences of grid cells. A window
grows along a trip for as long as enough of the other trips follow it, and starts afresh where they do not.
"""

from collections import defaultdict
from itertools import groupby, product

import numpy as np
import pandas as pd

from tripmill.geodesy import METRES_PER_DEGREE

CELL_M, SUPPORT = 250.0, 0.05


def iboat_scores(fixes: pd.DataFrame) -> pd.Series:
    """Each subject's share of anomalous cells. It is null where no other trip passes both of its ends."""
    squeeze = np.cos(np.radians(fixes.lat.mean()))
    points = (fixes.lon * squeeze + 1j * fixes.lat) * METRES_PER_DEGREE / CELL_M
    trips = {subject: _cells(track.to_numpy()) for subject, track in points.groupby(fixes.subject)}
    near = defaultdict(dict)  # for each cell, the first and last step at which each trip is in it or beside it
    for subject, cells in trips.items():
        for (step, cell), east, north in product(enumerate(cells), (-1, 0, 1), (-1j, 0, 1j)):
            near[cell + east + north].setdefault(subject, [step, step])[1] = step
    return pd.Series({subject: _score(subject, cells, near) for subject, cells in trips.items()})


def _cells(points: np.ndarray) -> list[complex]:
    along = np.concatenate([[0], np.cumsum(np.abs(np.diff(points)))])
    dense = np.interp(np.append(np.arange(0, along[-1], 0.5), along[-1]), along, points)
    return [cell for cell, _ in groupby(dense.round().tolist())]


def _score(subject: str, cells: list[complex], near: dict) -> float:
    starts, ends = near[cells[0]], near[cells[-1]]
    peers = {other: starts[other][0] for other in starts.keys() & ends.keys() if starts[other][0] < ends[other][1]}
    peers.pop(subject, None)
    following, anomalous = peers, 0
    for here in (near[cell] for cell in cells):
        kept = {
            other: max(step, here[other][0]) for other, step in following.items() if here.get(other, (0, -1))[1] >= step
        }
        isolated = len(kept) < SUPPORT * len(following)
        following, anomalous = peers if isolated else kept, anomalous + isolated
    return anomalous / len(cells) if peers else np.nan
