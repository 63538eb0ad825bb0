"""Second opinions on which vehicle a ride was in: the other rides of its trip, and other rides on its route.

Each is virtual evidence on the network's mode node. It moves probability among the vehicles, and leaves walking alone.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.ids import scrambled
from tripmill.kernels import Floats, Ints
from tripmill.modes.corridors import VEHICLES, Marks
from tripmill.settings.modes import MODES

NEIGHBOUR_PULL = 2.0  # a trip's next ride is three times likelier than chance to be in the same kind of vehicle
SKETCHES = 16
STRANGER_VOTES = 1 / 8  # for each vehicle, before any ride on the route is counted
HABIT_POWER = 0.7  # the rides of one route share their mistakes, so their votes count for less than in full
_COLUMNS = [MODES.index(vehicle) for vehicle in VEHICLES]


def with_neighbours(posterior: Floats, trip_ids: pd.Series) -> Floats:
    """A jam or a tunnel may split one ride in two, and who changes buses mostly boards another."""
    votes = posterior[:, _COLUMNS]
    ride = np.flatnonzero(votes.sum(axis=1) > 0.5)
    same_trip = np.diff(pd.factorize(trip_ids)[0][ride]) == 0
    earlier, later, evidence = ride[:-1][same_trip], ride[1:][same_trip], np.ones_like(votes)
    evidence[later] *= 1 + NEIGHBOUR_PULL * votes[earlier]
    evidence[earlier] *= 1 + NEIGHBOUR_PULL * votes[later]
    return _given(evidence, posterior)


class Habits(NamedTuple):
    """For each of the `sketches` that rides have shared, their summed probability of each of `VEHICLES`."""

    sketches: Ints
    votes: Floats

    @classmethod
    def none(cls) -> "Habits":
        """No habits."""
        return cls(np.empty(0, np.int64), np.empty((0, len(VEHICLES))))

    @classmethod
    def learn(cls, marks: Marks, posterior: Floats) -> "Habits":
        """From what the network made of some pieces. No labels are needed."""
        piece, sketch = route_sketches(marks)
        row, sketches = pd.factorize(sketch.ravel())
        own = np.tile(posterior[piece][:, _COLUMNS], (SKETCHES, 1))
        votes = np.column_stack([np.bincount(row, vote, len(sketches)) for vote in own.T])
        is_shared = votes.sum(axis=1) > 1.5
        return cls(sketches[is_shared], votes[is_shared].round(1))

    def applied(self, marks: Marks, posterior: Floats) -> Floats:
        """The posterior given the votes of the rides on each piece's route."""
        if not len(self.sketches):
            return posterior
        piece, sketch = route_sketches(marks)
        rows = pd.Index(self.sketches).get_indexer(sketch.ravel()).reshape(sketch.shape)
        known, votes = np.vstack([self.votes, np.zeros(len(VEHICLES))]), np.zeros((len(posterior), len(VEHICLES)))
        votes[piece] = sum(known[row] for row in rows) / SKETCHES
        return _given((1 + votes / STRANGER_VOTES) ** HABIT_POWER, posterior)


def route_sketches(marks: Marks) -> tuple[Ints, Ints]:
    """The pieces that have marks, and a column of MinHash sketches for each.

    Two pieces have a sketch in common with the square of the share of their cells that they have in common. So like
    routes are found without comparing each with each, and the model does not hold the routes themselves.
    """
    first, hashes, least = np.flatnonzero(np.diff(marks.piece, prepend=-1)), marks.cell.astype(np.uint64), []
    for _ in range(SKETCHES + 1):
        hashes = scrambled(hashes + np.uint64(1))
        least.append(np.minimum.reduceat(hashes, first))
    pairs = scrambled(np.array(least[:-1])) + np.array(least[1:])
    return marks.piece[first], (pairs >> np.uint64(11)).astype(np.int64)  # what every reader of JSON holds exactly


def _given(evidence: Floats, posterior: Floats) -> Floats:
    before, after = posterior[:, _COLUMNS], posterior.copy()
    after[:, _COLUMNS] = before * evidence * (before.sum(axis=1) / (before * evidence).sum(axis=1))[:, None]
    return after
