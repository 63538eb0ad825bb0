"""The speeds of named roads, from every passage along one."""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.detours.matches import MatchedFrames, check_matched, edge_rows
from tripmill.fleet.hours import local_hours
from tripmill.kernels import Floats, Ints
from tripmill.roads.edges import opposite
from tripmill.roads.network import Roads, checked_roads
from tripmill.roads.shapes import positions_at

DIRECTIONS = ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"]
PERCENTILES = (15, 50, 85)  # those of traffic engineering

# These values are judgements.
_SHORTEST_PASSAGE_M = 100.0  # less is a crossing or a corner, and its time says more of the junction than of the road
_LEAST_STRAIGHTNESS = 0.5  # a road has one axis if its pieces agree this well; a quarter circle gives 0.64, a ring 0

_HOUR_OF_WEEK_AT_EPOCH = 3 * 24  # weeks begin on Monday, and 1970 began on a Thursday
_TRAVERSAL_COLUMNS = ["piece", "sequence", "edge_id", "entered_at", "left_at", "length_m"]


def measure_speeds(matched: MatchedFrames, roads: Roads) -> pd.DataFrame:
    """A frame like the table `road_speeds`, from the result of `tripmill.match`."""
    check_matched(matched, {"traversals": _TRAVERSAL_COLUMNS})
    return summarise_passages(find_passages(matched.traversals, checked_roads(roads)))


def find_passages(traversals: pd.DataFrame, roads: Roads) -> pd.DataFrame:
    """A frame like the table `road_passages`: each unbroken run of a trip along one named road in one direction."""
    edge = edge_rows(roads, traversals.edge_id)
    named = np.flatnonzero(roads.name[edge] >= 0)
    trip, _ = pd.factorize(traversals.trip_id.take(named))
    sequence = traversals.sequence.to_numpy()[named]
    order = np.lexsort([sequence, trip])
    rows = traversals.take(named[order])
    edge = edge[named[order]]

    direction = edge_directions(roads)[edge]
    place = sequence[order] - np.arange(len(rows))  # it changes wherever an unnamed road lay between
    keys = np.column_stack([trip[order], rows.piece, place, roads.name[edge], direction])
    begins = np.ones(len(rows), bool)
    begins[1:] = (keys[1:] != keys[:-1]).any(axis=1)
    first = np.flatnonzero(begins)
    last = np.append(first, len(rows))[1:] - 1

    passages = rows.iloc[first][["subject", "trip_id", "entered_at"]].reset_index(drop=True)
    lat, lon = positions_at(roads.shapes, edge[first], np.zeros(len(first)))
    passages = passages.assign(
        left_at=rows.left_at.array.take(last),
        name=pd.array(roads.names, "str").take(roads.name[edge[first]]),
        direction=pd.array(DIRECTIONS, "str").take(direction[first]),
        hour_of_week=(local_hours(seconds(passages.entered_at), lat, lon) + _HOUR_OF_WEEK_AT_EPOCH) % (7 * 24),
        length_m=np.bincount(np.cumsum(begins) - 1, rows.length_m, len(first)).round(1),
    )
    taken_s = seconds(passages.left_at) - seconds(passages.entered_at)
    is_kept = (passages.length_m >= _SHORTEST_PASSAGE_M) & (taken_s > 0)
    return passages[is_kept].assign(speed_mps=(passages.length_m / taken_s).round(2)[is_kept]).reset_index(drop=True)


def summarise_passages(passages: pd.DataFrame) -> pd.DataFrame:
    """Rows like `road_speeds`, from all the passages of some hours of the week."""
    groups = passages.groupby(["name", "direction", "hour_of_week"])
    speeds = {f"p{rank}_mps": groups.speed_mps.quantile(rank / 100).round(2) for rank in PERCENTILES}
    return pd.DataFrame({"passages": groups.size(), "vehicles": groups.subject.nunique(), **speeds}).reset_index()


def edge_directions(roads: Roads) -> Ints:
    """The place in DIRECTIONS of each edge.

    A road that keeps to one axis has just two directions, however it bends on the way. Each piece of any other road,
    such as a ring, runs north, east, south or west.
    """
    edge = np.arange(len(roads.name))
    lat, lon = positions_at(roads.shapes, edge, np.zeros(len(edge)))
    north = lat[opposite(edge)] - lat
    east = ((lon[opposite(edge)] - lon + 180) % 360 - 180) * np.cos(np.radians(lat))
    bearing = np.arctan2(east, north)

    # Doubling the bearings makes the two directions of a piece agree. Their mean by length is twice the road's axis.
    road = roads.name + 1  # all roads with no name count as road 0
    doubled = _sums(road, roads.length_m * np.cos(2 * bearing)) + 1j * _sums(road, roads.length_m * np.sin(2 * bearing))
    has_axis = np.abs(doubled) >= _LEAST_STRAIGHTNESS * _sums(road, roads.length_m)
    axis = np.angle(doubled) / 2
    along_axis = np.rint(axis / (np.pi / 4)) + 4 * (np.cos(bearing - axis) < 0)
    own_quarter = 2 * np.rint(bearing / (np.pi / 2))
    return np.asarray(np.where(has_axis, along_axis, own_quarter) % len(DIRECTIONS), np.int64)


def _sums(road: Ints, per_edge: Floats) -> Floats:
    """For each edge, the sum over the edges of its road."""
    return np.asarray(np.bincount(road, per_edge)[road], np.float64)
