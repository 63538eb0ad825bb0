"""Setting each ride beside its peers: the rides that other vehicles made between the same two places."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tripmill.detours.comparison import length_ratio
from tripmill.detours.courses import TracedRides
from tripmill.detours.peers import SHORTEST_STRAIGHT_M, Peers, both_ends, starting_hours
from tripmill.kernels import Flags, Floats, Ints, Records, in_threads, kernel
from tripmill.settings.detours import DetourSettings
from tripmill.tracks import numbered

if TYPE_CHECKING:
    from scipy.spatial import KDTree

MOST_PEERS = 30
NO_PEER = -1

# These values are judgements. `benchmarks/detours.py` measures the accuracy that they give.
_REACH_SHARE = 0.15  # of a ride's straight line: how far a peer's two ends together may lie from its own
_REACH_RANGE_M = (300.0, 2000.0)
_FREE_OFFSET_SHARE = 0.08  # the ride is allowed as many metres as the peers' median offset is beyond this share
_FREE_OFFSET_RANGE_M = (250.0, 600.0)
_SAME_DOORS_M = 150.0  # peers are decisive if half of them lie this near,
_DECISIVE_PEERS = 25  # or if there are this many. Other peers may have begun on the far side of a divided road.
_MOST_FROM_ONE_VEHICLE = 4  # so that no single driver's habit is the measure
_CANDIDATES = 40  # the nearest rides, among which the peers are chosen
_AS_FAR_SHARE = 0.95  # a peer went as far as a ride if it went this share of its distance
_USUAL_SHARE = 0.18  # of the peers; a distance that so many drive is usual
_RARE_SHARE = 0.15  # and one that at most so many drive is rare
_LEAST_USUAL_PEERS = 3  # fewer could all be detours themselves
_QUICKER_SHARE = 0.9  # a ride was quicker than its peers if it took under this share of their time

# These affect only memory and speed.
_RIDES_AT_ONCE = 10_000
_REACH_STEP_M = 200.0
_CELL_M = 600.0

_SUMMARY = np.dtype(
    [("count", "i8"), ("as_far", "i8"), ("distance_m", "f8"), ("time_s", "f8"), ("offset_m", "f8"), ("typical", "i8")]
)


class PeerComparison(NamedTuple):
    """A row for each ride. The medians are NaN for a ride with no peers."""

    peers: Ints
    """How many peers it has."""
    as_far: Ints
    """How many of them went as far."""
    distance_m: Floats
    """Their median distance. Each peer's is scaled to the straight line between the ride's own ends."""
    time_s: Floats
    """Their median time, scaled likewise, and to the hour of the ride."""
    typical: Ints
    """The row in the model of a near peer that went about the median distance."""
    has_enough: Flags
    are_decisive: Flags
    """Whether the peers are so many, or lie so near, that they count for more than a map."""
    ratio: Floats
    """How many times as long as theirs the ride was, after an allowance for the offset of indecisive ones."""
    is_quicker: Flags

    def take(self, rows: Ints) -> "PeerComparison":
        """Some of the rides."""
        return PeerComparison._make(column[rows] for column in self)

    @property
    def is_usual(self) -> Flags:
        """Whether other vehicles commonly drive as far."""
        least_as_far = np.maximum(_USUAL_SHARE * self.peers, _LEAST_USUAL_PEERS)
        return np.asarray(self.has_enough & (self.as_far >= least_as_far))

    def is_long_way(self, gamma: float) -> Flags:
        """Whether each ride was much longer than its peers, longer than nearly all of them, and no quicker."""
        is_rare = self.as_far <= _RARE_SHARE * self.peers
        return self.has_enough & (self.ratio > gamma) & is_rare & ~self.is_quicker


def compare_with_peers(
    rides: TracedRides, peers: Peers, settings: DetourSettings, threads: int | None
) -> PeerComparison:
    """What each ride's peers did."""
    courses = rides.courses
    peer_circuity = peers.rides.distance_m.to_numpy() / peers.straight_m
    peer_pace = peers.rides.usual_s.to_numpy() / peers.straight_m
    search = PeerSearch.of(rides, peers)
    summary = np.empty(len(rides.trips), _SUMMARY)
    length_m = courses.length_m
    straight_m = courses.straight_m

    def summarise(rows: Ints) -> None:
        chosen, offset_m = search.choose(rows)
        part = np.zeros(len(rows), _SUMMARY)
        _summarise(chosen, offset_m, peer_circuity, peer_pace, length_m[rows], straight_m[rows], part)
        summary[rows] = part

    in_threads(summarise, search.in_parts(), threads)

    time_s = summary["time_s"] * peers.slowness[starting_hours(courses)]
    has_enough = summary["count"] >= settings.min_peers
    free_offset_m = np.clip(_FREE_OFFSET_SHARE * courses.straight_m, *_FREE_OFFSET_RANGE_M)
    are_decisive = has_enough & ((summary["count"] >= _DECISIVE_PEERS) | (summary["offset_m"] <= _SAME_DOORS_M))
    allowance_m = np.where(are_decisive, 0, np.maximum(summary["offset_m"] - free_offset_m, 0))
    return PeerComparison(
        peers=summary["count"],
        as_far=summary["as_far"],
        distance_m=summary["distance_m"],
        time_s=time_s,
        typical=summary["typical"],
        has_enough=has_enough,
        are_decisive=are_decisive,
        ratio=length_ratio(courses.length_m - allowance_m, summary["distance_m"], settings),
        is_quicker=rides.taken_s < _QUICKER_SHARE * time_s,
    )


class PeerSearch(NamedTuple):
    """Some rides whose peers are wanted."""

    tree: "KDTree"
    peer_vehicle: Ints
    ends: Floats
    vehicle: Ints
    reach_m: Floats

    @classmethod
    def of(cls, rides: TracedRides, model: Peers) -> "PeerSearch":
        courses = rides.courses
        first = courses.first
        last = courses.last
        ends = both_ends(courses.lat[first], courses.lon[first], courses.lat[last], courses.lon[last])
        reach_m = np.clip(_REACH_SHARE * courses.straight_m, *_REACH_RANGE_M)
        reach_m[courses.straight_m < SHORTEST_STRAIGHT_M] = 0
        peer_vehicle, subjects = model.vehicles
        return cls(model.tree, peer_vehicle, ends, numbered(rides.trips.subject, subjects), reach_m)

    def in_parts(self) -> list[Ints]:
        """The rides in parts of the same `search_m`, so that no search goes much further than it needs to.

        Like rides follow each other, which halves the time, since they search the same part of the tree.
        """
        in_order = np.lexsort((self.ends // _CELL_M).T)
        search_m = self.search_m[in_order]
        alike = [in_order[search_m == each_m] for each_m in np.unique(search_m)]
        return [rows[first : first + _RIDES_AT_ONCE] for rows in alike for first in range(0, len(rows), _RIDES_AT_ONCE)]

    @property
    def search_m(self) -> Floats:
        """The reach, rounded up. It depends on no other ride, and so neither does the order of peers that tie."""
        return np.ceil(self.reach_m / _REACH_STEP_M) * _REACH_STEP_M

    def choose(self, rows: Ints) -> tuple[Ints, Floats]:
        """For one part's rides, the rows in the model of their peers, nearest first, and how far off their ends lie.

        Each result has MOST_PEERS columns, and those that are not needed hold NO_PEER.
        """
        search_m = self.search_m[rows[0]]
        offset_m, nearest = self.tree.query(self.ends[rows], _CANDIDATES, distance_upper_bound=search_m)
        return _choose(nearest, offset_m, self.reach_m[rows], self.vehicle[rows], self.peer_vehicle)


@kernel
def _choose(nearest: Ints, offset_m: Floats, reach_m: Floats, vehicle: Ints, peer_vehicle: Ints) -> tuple[Ints, Floats]:
    chosen = np.full((len(nearest), MOST_PEERS), NO_PEER)
    chosen_offset_m = np.zeros(chosen.shape)
    chosen_vehicle = np.empty(MOST_PEERS, np.int64)
    for ride in range(len(nearest)):
        count = 0
        for k in range(nearest.shape[1]):
            if count == MOST_PEERS or offset_m[ride, k] >= reach_m[ride]:
                break
            other = peer_vehicle[nearest[ride, k]]
            from_that_vehicle = 0
            for earlier in range(count):
                from_that_vehicle += chosen_vehicle[earlier] == other
            if other != vehicle[ride] and from_that_vehicle < _MOST_FROM_ONE_VEHICLE:
                chosen[ride, count] = nearest[ride, k]
                chosen_offset_m[ride, count] = offset_m[ride, k]
                chosen_vehicle[count] = other
                count += 1
    return chosen, chosen_offset_m


@kernel
def _summarise(
    chosen: Ints,
    offset_m: Floats,
    circuity: Floats,
    pace: Floats,
    length_m: Floats,
    straight_m: Floats,
    summary: Records,
) -> None:
    """Fill each ride's row of `summary`. `circuity` and `pace` are each peer's metres and seconds a straight metre."""
    for ride in range(len(chosen)):
        row = summary[ride]
        peer = chosen[ride][chosen[ride] != NO_PEER]
        row["count"] = len(peer)
        if not len(peer):
            row.distance_m = row.time_s = row.offset_m = np.nan
            row.typical = NO_PEER
            continue
        distance_m = circuity[peer] * straight_m[ride]
        row.distance_m = np.median(distance_m)
        row.time_s = np.median(pace[peer]) * straight_m[ride]
        row.offset_m = offset_m[ride, len(peer) // 2]
        row.as_far = (distance_m >= _AS_FAR_SHARE * length_m[ride]).sum()
        row.typical = peer[np.argmin(np.abs(distance_m - row.distance_m) + offset_m[ride, : len(peer)])]
