"""Evidence on a ride's vehicle from other rides: those of the same trip, and those along the same route.

Each is virtual evidence on the network's mode node. It moves probability among the `VEHICLES`, and leaves that of
the other modes as it was. The weights were set by judgement, and checked against GeoLife's diaries.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.ids import scrambled
from tripmill.kernels import Floats, Ints
from tripmill.modes.corridors import VEHICLES, CellEntries
from tripmill.settings.modes import MODES

# A ride that was surely in one vehicle multiplies that vehicle's odds, for the trip's next ride, by 1 plus this.
NEIGHBOUR_WEIGHT = 2.0
SKETCHES_PER_ROUTE = 16  # two rides that share half their cells agree in about four of these
LEAST_SHARED_VOTES = 1.5  # one ride casts about one vote, so a sketch with more than this was seen in several
PRIOR_VOTES = 1 / 8  # each vehicle has these before any ride on the route is counted
VOTE_POWER = 0.7  # the rides of one route share their mistakes, so the odds from their votes are raised to this
_JSON_INTEGER_BITS = 53  # every reader of JSON holds integers of this size exactly
_VEHICLE_COLUMNS = [MODES.index(vehicle) for vehicle in VEHICLES]


def with_neighbours(posterior: Floats, trip_ids: pd.Series) -> Floats:
    """The posterior of each piece, given the rides before and after it in its trip.

    A jam or a tunnel may split one ride in two, and someone who leaves a bus in mid-trip mostly boards another.
    """
    vehicles = posterior[:, _VEHICLE_COLUMNS]
    rides = np.flatnonzero(vehicles.sum(axis=1) > 0.5)
    trip = pd.factorize(trip_ids)[0]
    in_same_trip = np.diff(trip[rides]) == 0
    earlier = rides[:-1][in_same_trip]
    later = rides[1:][in_same_trip]

    likelihood = np.ones_like(vehicles)
    likelihood[later] *= 1 + NEIGHBOUR_WEIGHT * vehicles[earlier]
    likelihood[earlier] *= 1 + NEIGHBOUR_WEIGHT * vehicles[later]
    return _with_evidence(posterior, likelihood)


class Habits(NamedTuple):
    """Votes on the vehicle that is used on each route. A route is known only by its `route_sketches`.

    `votes[s, v]` is the summed probability of `VEHICLES[v]` over the rides that have the sketch `sketches[s]`.
    """

    sketches: Ints
    votes: Floats

    @classmethod
    def none(cls) -> "Habits":
        """No votes, as before any training."""
        return cls(np.empty(0, np.int64), np.empty((0, len(VEHICLES))))

    @classmethod
    def learn(cls, entries: CellEntries, posterior: Floats) -> "Habits":
        """Sum the network's posterior over the pieces of each route. No labels are needed."""
        piece, piece_sketches = route_sketches(entries)
        row, sketches = pd.factorize(piece_sketches.ravel())
        cast_votes = np.tile(posterior[piece][:, _VEHICLE_COLUMNS], (SKETCHES_PER_ROUTE, 1))
        votes = np.column_stack([np.bincount(row, for_vehicle, len(sketches)) for for_vehicle in cast_votes.T])
        is_shared = votes.sum(axis=1) > LEAST_SHARED_VOTES
        return cls(sketches[is_shared], votes[is_shared].round(1))

    def applied(self, entries: CellEntries, posterior: Floats) -> Floats:
        """The posterior of each piece, given the votes on its route."""
        if not len(self.sketches):
            return posterior
        piece, piece_sketches = route_sketches(entries)
        rows = pd.Index(self.sketches).get_indexer(piece_sketches.ravel()).reshape(piece_sketches.shape)
        votes_or_none = np.vstack([self.votes, np.zeros(len(VEHICLES))])  # an unknown sketch has the row -1

        mean_votes = np.zeros((len(posterior), len(VEHICLES)))
        mean_votes[piece] = sum(votes_or_none[row] for row in rows) / SKETCHES_PER_ROUTE
        return _with_evidence(posterior, (1 + mean_votes / PRIOR_VOTES) ** VOTE_POWER)


def route_sketches(entries: CellEntries) -> tuple[Ints, Ints]:
    """The pieces that entered some cell, and for each a column of MinHash sketches of its cells.

    A sketch is made of two least hashes. So two pieces agree in it with a chance that is the square of the share of
    their cells that they have in common. Like routes are thus found without comparing every pair of pieces, and the
    model need not hold the routes themselves.
    """
    first_entry = np.flatnonzero(np.diff(entries.piece, prepend=-1))
    hashes = entries.cell.astype(np.uint64)
    least_hashes = []
    for _ in range(SKETCHES_PER_ROUTE + 1):
        hashes = scrambled(hashes + np.uint64(1))
        least_hashes.append(np.minimum.reduceat(hashes, first_entry))
    first_of_pair = np.array(least_hashes[:-1])
    second_of_pair = np.array(least_hashes[1:])
    pair_hashes = scrambled(first_of_pair) + second_of_pair
    sketches = (pair_hashes >> np.uint64(64 - _JSON_INTEGER_BITS)).astype(np.int64)
    return entries.piece[first_entry], sketches


def _with_evidence(posterior: Floats, likelihood: Floats) -> Floats:
    """Multiply the probability of each vehicle by its likelihood, and keep the total of all vehicles as it was."""
    vehicles = posterior[:, _VEHICLE_COLUMNS]
    weighted = vehicles * likelihood
    scale = vehicles.sum(axis=1) / weighted.sum(axis=1)
    updated = posterior.copy()
    updated[:, _VEHICLE_COLUMNS] = weighted * scale[:, None]
    return updated
