"""Roads as a source draws them, and how they are cut into streets at their junctions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.errors import InputError
from tripmill.kernels import Flags, Floats, Ints
from tripmill.roads.access import MOTOR, Tags, barrier_access
from tripmill.roads.tags import WayRules

UNITS_PER_DEGREE = 1e7  # OSM's precision, which is about a centimetre; every source is rounded to it
NO_WAY = 0  # the way id of a road that does not come from OSM

_MODE_SETS = ("passable", "limited", "forbidden", "forward", "backward")


class TurnRestriction(NamedTuple):
    """A turn from one OSM way onto another, and what the map says of it to some modes, such as `no_left_turn`.

    The turn is made by way of the `via_ways` if there are any, or else at the `via_node`.
    """

    from_way: int
    via_node: int | None
    via_ways: tuple[int, ...]
    to_way: int
    rule: str
    modes: int


class Barrier(NamedTuple):
    """A node that `stops` some modes, and `limits` others to some purposes."""

    node: int
    stops: int
    limits: int

    @classmethod
    def of(cls, node: int, tags: Tags) -> "Barrier":
        """From the tags of a node, which include `barrier`."""
        return cls(node, *barrier_access(tags))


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
    barriers: Sequence[Barrier] = ()

    def is_path(self) -> Flags:
        """Whether each line is only for walking or cycling."""
        passable = self.rules.passable.to_numpy()
        return np.asarray((passable != 0) & (passable & MOTOR == 0))

    def without_paths(self) -> "Ways":
        """The same lines, with the paths made no roads."""
        return self._replace(rules=self.rules.assign(passable=self.rules.passable.mask(self.is_path(), 0)))


class StreetPoints(NamedTuple):
    """Street `k` runs through the points `rows[bounds[k]:bounds[k + 1]]` of some `Ways`."""

    rows: Ints
    bounds: Ints


def rules_frame(rules: Sequence[WayRules]) -> pd.DataFrame:
    """One row for each line."""
    return pd.DataFrame(rules, columns=WayRules._fields).astype(dict.fromkeys(_MODE_SETS, np.uint8))


def cut_at_junctions(ways: Ways) -> StreetPoints:
    """Cut the roads into streets at junctions and barriers, and where a way leaves a clipped extract."""
    segment_start = _segment_starts(ways)
    if not len(segment_start):
        raise InputError("the map holds no road")
    segment_end = segment_start + 1
    segment_count = len(segment_start)

    node_numbers, _ = pd.factorize(np.concatenate([ways.node[segment_start], ways.node[segment_end]]))
    segments_at_node = np.bincount(node_numbers)
    starts_at_junction = segments_at_node[node_numbers[:segment_count]] > 2
    starts_at_junction |= _is_at_barrier(ways, segment_start)

    same_line = ways.line[segment_start[1:]] == ways.line[segment_end[:-1]]
    same_node = ways.node[segment_start[1:]] == ways.node[segment_end[:-1]]
    continues_previous = np.append(False, same_line & same_node)

    # A street's points are the start of its first segment, and then the end of each of its segments.
    first_segment = np.flatnonzero(starts_at_junction | ~continues_previous)
    rows = np.insert(segment_end, first_segment, segment_start[first_segment])
    segment_bounds = np.append(first_segment, segment_count)
    return StreetPoints(rows, segment_bounds + np.arange(len(segment_bounds)))


def _is_at_barrier(ways: Ways, point: Ints) -> Flags:
    """Whether each point is a barrier to some mode that can pass on its line."""
    hindered_modes = {barrier.node: barrier.stops | barrier.limits for barrier in ways.barriers}
    is_at_barrier = np.isin(ways.node[point], list(hindered_modes))
    at_barrier = point[is_at_barrier]
    hindered = np.array([hindered_modes[node] for node in ways.node[at_barrier].tolist()], np.uint8)
    is_at_barrier[is_at_barrier] = hindered & ways.rules.passable.to_numpy()[ways.line[at_barrier]] != 0
    return is_at_barrier


def _segment_starts(ways: Ways) -> Ints:
    """The points of roads that are followed on their line by a different node, where both have a position."""
    is_road = ways.rules.passable.to_numpy() != 0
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
