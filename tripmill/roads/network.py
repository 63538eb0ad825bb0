"""A road map, prepared for searching."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import Any

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Floats, Ints
from tripmill.roads.grid import Grid, distances_to_streets, grid_of
from tripmill.roads.shapes import Shapes, Stretches, lines, shapes_of
from tripmill.roads.tags import CLASSES
from tripmill.roads.turns import Turns, turns_of
from tripmill.roads.ways import NO_WAY, UNITS_PER_DEGREE, Ways, cut_at_junctions, position_keys

_ID_LIMIT = 10**15  # spreadsheets and JavaScript keep 15 digits
_TILES_PER_DEGREE = 400  # streets are ordered by tile, so that neighbours on the map are neighbours in memory


@dataclass(frozen=True, eq=False)
class Roads:
    """A road map as flat arrays, each with a row for every edge. Kernels name an edge by its row.

    Both directions of every street are edges, so `edge ^ 1` is always the opposite one. `road_class` counts into
    `tags.CLASSES`, and `name` into `names`, with -1 for none. The other columns are those of `edges`.
    """

    shapes: Shapes
    grid: Grid
    turns: Turns
    edge_id: Ints
    way_id: Ints
    name: Ints
    names: list[str]
    road_class: Ints
    speed_mps: Floats
    wrong_way: Flags
    restricted: Flags
    derived: dict[str, Any] = field(default_factory=dict, init=False)
    """What others keep for as long as the map lives, such as distance tables. It is never saved or pickled."""

    def __repr__(self) -> str:
        return f"Roads({len(self.edge_id):,} edges, {self.length_m.sum() / 2000:,.0f} km, version {self.version})"

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__} | {"derived": {}}

    @property
    def length_m(self) -> Floats:
        """The length of each edge."""
        return self.shapes.length_m

    @cached_property
    def version(self) -> str:
        """A digest of the content: the same for the same roads, whichever file they came from."""
        digest = blake2b("\n".join(self.names).encode(), digest_size=8)
        rules = (self.road_class, self.speed_mps, self.wrong_way, self.restricted)
        for column in (self.edge_id, self.way_id, self.name, *rules, self.turns.onto, self.turns.banned):
            digest.update(column.data)
        return digest.hexdigest()

    @cached_property
    def _rows(self) -> pd.Index:
        return pd.Index(self.edge_id)

    def rows_of(self, edge_ids: pd.Series | Ints) -> Ints:
        """The row of each edge id, or -1 for one that is not on this map."""
        rows: Ints = self._rows.get_indexer(edge_ids)
        return rows

    def way_ids(self, edge: Ints) -> pd.arrays.IntegerArray:
        """The OSM way of each of these edges, where there is one."""
        way_id = self.way_id[edge]
        return pd.arrays.IntegerArray(way_id, way_id == NO_WAY)

    def distances_m(self, lat: Floats, lon: Floats, within_m: float = 100.0) -> Floats:
        """The distance from each position to the nearest road; infinite past `within_m`."""
        return distances_to_streets(self.shapes, self.grid, lat, lon, within_m)

    @property
    def edges(self) -> pd.DataFrame:
        """A frame like the `edges` table, in the order of the rows."""
        edge = np.arange(len(self.edge_id))
        whole = Stretches(np.arange(len(edge) + 1), edge, np.zeros(len(edge)), self.length_m)
        return pd.DataFrame(
            {
                "edge_id": self.edge_id,
                "way_id": self.way_ids(edge),
                "name": pd.array(self.names, "str").take(self.name, allow_fill=True),
                "road_class": pd.Categorical.from_codes(self.road_class, CLASSES),
                "length_m": self.length_m,
                "speed_mps": self.speed_mps,
                "wrong_way": self.wrong_way,
                "restricted": self.restricted,
                "geometry": lines(self.shapes, whole),
            }
        )


def prepare(ways: Ways) -> Roads:
    """Cut ways into edges, join them and index them. Nothing is dropped for being badly connected."""
    points, bounds = cut_at_junctions(ways)
    points, bounds, flipped, digests = _in_standard_order(ways, points, bounds)
    lat, lon = (np.rint(degrees[points] * UNITS_PER_DEGREE) / UNITS_PER_DEGREE for degrees in (ways.lat, ways.lon))
    shapes = shapes_of(bounds, lat, lon)
    start = points[np.column_stack([bounds[:-1], bounds[1:] - 1]).ravel()]
    rules, way_id = ways.rules.take(ways.line[start]), ways.way_id[ways.line[start]]
    name, names = pd.factorize(rules["name"])
    against = np.column_stack([flipped, ~flipped]).ravel()
    return Roads(
        shapes,
        grid_of(shapes),
        turns_of(ways.node[start], way_id, ways.restrictions),
        _distinct(digests),
        way_id,
        name,
        names.tolist(),
        np.array(rules.road_class, np.int64),
        np.array(rules.speed_mps, np.float64),
        ~np.where(against, rules.backward, rules.forward),
        np.array(rules.restricted, bool),
    )


def _in_standard_order(ways: Ways, points: Ints, bounds: Ints) -> tuple[Ints, Ints, Flags, Ints]:
    """Order and orient streets by their shapes alone, so that ties fall alike whatever the source's order.

    Gives the new points and bounds, whether each street was turned round, and a digest of each edge's shape.
    """
    sizes, keys = np.diff(bounds), position_keys(ways.lat[points], ways.lon[points])
    place = np.arange(len(points)) - np.repeat(bounds[:-1], sizes)
    forward, backward = (_digests(keys, each, bounds) for each in (place, np.repeat(sizes - 1, sizes) - place))
    flipped = backward < forward
    digests = np.sort(np.column_stack([forward, backward]))
    first = np.where(flipped, bounds[1:] - 1, bounds[:-1])
    tile = [np.floor(degrees[points[first]] * _TILES_PER_DEGREE) for degrees in (ways.lon, ways.lat)]
    order = np.lexsort([ways.way_id[ways.line[points[first]]], digests[:, 0], *tile])
    sizes, flipped = sizes[order], flipped[order]
    bounds = np.r_[0, np.cumsum(sizes)]
    place = np.arange(len(points)) - np.repeat(bounds[:-1], sizes)
    points = points[np.repeat(first[order], sizes) + np.where(np.repeat(flipped, sizes), -place, place)]
    return points, bounds, flipped, digests[order].ravel()


def _digests(keys: Ints, place: Ints, bounds: Ints) -> Ints:
    mixed = pd.util.hash_array(pd.util.hash_array(keys) + place.view(np.uint64))
    digests: Ints = (np.add.reduceat(mixed, bounds[:-1]) % _ID_LIMIT).astype(np.int64)
    return digests


def _distinct(ids: Ints) -> Ints:
    """Where two roads are drawn on the same line, the later one takes the next free id."""
    while (repeated := pd.Index(ids).duplicated()).any():
        ids = ids + np.where(repeated, pd.Series(ids).groupby(ids).cumcount(), 0)
    return ids
