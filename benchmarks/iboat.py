"""iBOAT (Chen et al.), as a baseline: a trip is anomalous where few others between the same ends went its way.

This is our own rendering in plain Python, not its authors' code. Trips become sequences of grid cells. A window
grows along a trip for as long as enough of the other trips follow it, and starts afresh where they do not.
"""

from collections import defaultdict
from itertools import groupby, product

import numpy as np
import pandas as pd

from tripmill.geodesy import METRES_PER_DEGREE

CELL_M = 250.0  # about a block
LEAST_SUPPORT = 0.05  # the share of the followers that must pass a cell for it to be normal

Cell = tuple[int, int]
Visits = dict[Cell, dict[str, tuple[int, int]]]
"""For each cell, the first and the last step at which each trip is in it or beside it."""


def iboat_scores(fixes: pd.DataFrame) -> pd.Series:
    """Each subject's share of anomalous cells. It is null where no other trip passes both of its ends."""
    east = fixes.lon * np.cos(np.radians(fixes.lat.mean())) * METRES_PER_DEGREE / CELL_M
    north = fixes.lat * METRES_PER_DEGREE / CELL_M
    points = np.column_stack([east, north])
    trips = {subject: _cells_passed(points[rows]) for subject, rows in fixes.groupby("subject").indices.items()}
    visits = _visits(trips)
    return pd.Series({subject: _anomalous_share(subject, cells, visits) for subject, cells in trips.items()})


def _cells_passed(points: np.ndarray) -> list[Cell]:
    """The cells along straight lines through points, which are rows of east and north in cells."""
    step_lengths = np.hypot(*np.diff(points, axis=0).T)
    along = np.append(0, np.cumsum(step_lengths))
    every_half_cell = np.append(np.arange(0, along[-1], 0.5), along[-1])
    columns = np.interp(every_half_cell, along, points[:, 0]).round().astype(int).tolist()
    rows = np.interp(every_half_cell, along, points[:, 1]).round().astype(int).tolist()
    return [cell for cell, _ in groupby(zip(columns, rows, strict=True))]


def _visits(trips: dict[str, list[Cell]]) -> Visits:
    visits: Visits = defaultdict(dict)
    for subject, cells in trips.items():
        for step, (column, row) in enumerate(cells):
            for cell in product(range(column - 1, column + 2), range(row - 1, row + 2)):
                first_step, _ = visits[cell].get(subject, (step, step))
                visits[cell][subject] = (first_step, step)
    return visits


def _anomalous_share(subject: str, cells: list[Cell], visits: Visits) -> float:
    # The peers are the other trips that pass the start and later the end. Each has the step that it has reached.
    at_end = visits[cells[-1]]
    peers = {}
    for other, (first_step, _) in visits[cells[0]].items():
        if other != subject and other in at_end and first_step < at_end[other][1]:
            peers[other] = first_step
    if not peers:
        return np.nan

    followers = peers
    anomalous_count = 0
    for cell in cells:
        still_following = _followers_through(followers, visits[cell])
        if len(still_following) < LEAST_SUPPORT * len(followers):
            anomalous_count += 1
            followers = peers
        else:
            followers = still_following
    return anomalous_count / len(cells)


def _followers_through(followers: dict[str, int], at_cell: dict[str, tuple[int, int]]) -> dict[str, int]:
    """The followers that pass a cell at or after the step that they have reached, each with its new step."""
    passing = {}
    for other, step in followers.items():
        if other in at_cell:
            first_step, last_step = at_cell[other]
            if last_step >= step:
                passing[other] = max(step, first_step)
    return passing
