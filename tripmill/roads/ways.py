"""Roads as a source draws them, and how they are cut into streets at their junctions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.errors import InputError
from tripmill.kernels import Floats, Ints
from tripmill.roads.tags import WayRules

UNITS_PER_DEGREE = 1e7  # OSM's precision, which is about a centimetre; every source is rounded to it
NO_WAY = 0  # the way id of a road that does not come from OSM

_NO_ROAD = WayRules(name=None, road_class=0, speed_mps=0.0, forward=False, backward=False, restricted=False)


class TurnRestriction(NamedTuple):
    """A turn from one OSM way onto another at a node, and what the map says of it, such as `no_left_turn`."""

    from_way: int
    via_node: int
    to_way: int
    rule: str


class Ways(NamedTuple):
    """The lines of a source. `way_id` and `rules` have a row for each line, and the other arrays one for each point.

    `line` gives each point's line, and never falls. Lines meet where their points have the same `node`. A point that
    the source does not hold has a NaN position.
    """

    way_id: Ints
    rules: pd.DataFrame
    line: Ints
    node: Ints
    lat: Floats
    lon: Floats
    restrictions: Sequence[TurnRestriction] = ()


class StreetPoints(NamedTuple):
    """Street `k` runs through the points `rows[bounds[k]:bounds[k + 1]]` of some `Ways`."""

    rows: Ints
    bounds: Ints


def rules_frame(rules: Sequence[WayRules | None]) -> pd.DataFrame:
    """One row for each line. A line that is no road may be driven in neither direction."""
    return pd.DataFrame([line_rules or _NO_ROAD for line_rules in rules], columns=WayRules._fields)


def cut_at_junctions(ways: Ways) -> StreetPoints:
    """Cut the roads into streets. A way that leaves a clipped extract and comes back is also cut where it leaves."""
    segment_start = _segment_starts(ways)
    if not len(segment_start):
        raise InputError("the map holds no road that a car can drive on")
    segment_end = segment_start + 1
    segment_count = len(segment_start)

    node_numbers, _ = pd.factorize(np.concatenate([ways.node[segment_start], ways.node[segment_end]]))
    segments_at_node = np.bincount(node_numbers)
    starts_at_junction = segments_at_node[node_numbers[:segment_count]] > 2

    same_line = ways.line[segment_start[1:]] == ways.line[segment_end[:-1]]
    same_node = ways.node[segment_start[1:]] == ways.node[segment_end[:-1]]
    continues_previous = np.append(False, same_line & same_node)

    # A street's points are the start of its first segment, and then the end of each of its segments.
    first_segment = np.flatnonzero(starts_at_junction | ~continues_previous)
    rows = np.insert(segment_end, first_segment, segment_start[first_segment])
    segment_bounds = np.append(first_segment, segment_count)
    return StreetPoints(rows, segment_bounds + np.arange(len(segment_bounds)))


def _segment_starts(ways: Ways) -> Ints:
    """The points of roads that are followed on their line by a different node, where both have a position."""
    is_road = (ways.rules.forward | ways.rules.backward).to_numpy(bool)
    usable = np.flatnonzero(is_road[ways.line] & ~np.isnan(ways.lat))
    next_is_usable = (np.diff(usable) == 1) & (np.diff(ways.line[usable]) == 0)
    starts = usable[:-1][next_is_usable]
    distinct_starts: Ints = starts[ways.node[starts] != ways.node[starts + 1]]
    return distinct_starts


def rounded_degrees(degrees: Floats) -> Floats:
    """Latitudes or longitudes at OSM's precision."""
    return np.rint(degrees * UNITS_PER_DEGREE) / UNITS_PER_DEGREE


def position_keys(lat: Floats, lon: Floats) -> Ints:
    """One number for each position, which is the same in every source that holds the position."""
    lat_units = np.rint(lat * UNITS_PER_DEGREE).astype(np.int64)
    lon_units = np.rint(lon * UNITS_PER_DEGREE).astype(np.int64)
    return (lat_units << 32) + lon_units
