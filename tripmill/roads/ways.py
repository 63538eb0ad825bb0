"""Roads as a source draws them, and how they are cut into streets at their junctions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.errors import InputError
from tripmill.kernels import Floats, Ints
from tripmill.roads.tags import Rules

UNITS_PER_DEGREE = 1e7  # OSM's precision, about a centimetre; every source is rounded to it
NO_WAY = 0  # the way id of a road that does not come from OSM


class Restriction(NamedTuple):
    """A turn from one OSM way onto another at a node, and what the map says of it, such as `no_left_turn`."""

    from_way: int
    via_node: int
    to_way: int
    rule: str


class Ways(NamedTuple):
    """Lines, as `way_id` and `rules` with one row each, and their points, as the other columns.

    `line` rises, and gives each point's row. Lines meet where they share a `node`. A point that the source
    does not hold has a NaN position.
    """

    way_id: Ints
    rules: pd.DataFrame
    line: Ints
    node: Ints
    lat: Floats
    lon: Floats
    restrictions: Sequence[Restriction] = ()


def rules_frame(rules: Sequence[Rules | None]) -> pd.DataFrame:
    """One row for each line. A line that is no road may be driven in neither direction."""
    no_road = Rules(None, 0, 0.0, forward=False, backward=False, restricted=False)
    return pd.DataFrame([each or no_road for each in rules], columns=Rules._fields)


def cut_at_junctions(ways: Ways) -> tuple[Ints, Ints]:
    """The streets: street `k` runs through the points `points[bounds[k]:bounds[k + 1]]` of `ways`.

    A way that leaves a clipped extract and comes back is cut at the missing points too.
    """
    is_road = (ways.rules.forward | ways.rules.backward).to_numpy(bool)
    known = np.flatnonzero(is_road[ways.line] & ~np.isnan(ways.lat))
    linked = (np.diff(known) == 1) & (np.diff(ways.line[known]) == 0)
    tail = known[:-1][linked]
    tail = tail[ways.node[tail] != ways.node[tail + 1]]
    if not len(tail):
        raise InputError("the map holds no road that a car can drive on")
    head = tail + 1
    ends, _ = pd.factorize(np.concatenate([ways.node[tail], ways.node[head]]))
    at_junction = np.bincount(ends)[ends[: len(tail)]] > 2
    follows = (ways.line[tail[1:]] == ways.line[head[:-1]]) & (ways.node[tail[1:]] == ways.node[head[:-1]])
    first = np.flatnonzero(at_junction | ~np.r_[False, follows])
    return np.insert(head, first, tail[first]), np.r_[first, len(tail)] + np.arange(len(first) + 1)


def position_keys(lat: Floats, lon: Floats) -> Ints:
    """One number for each position, the same in every source that holds it."""
    north, east = (np.rint(degrees * UNITS_PER_DEGREE).astype(np.int64) for degrees in (lat, lon))
    return (north << 32) + east
