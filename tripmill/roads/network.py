"""A road map, prepared for searching."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from hashlib import blake2b
from typing import Any

import numpy as np
import pandas as pd

from tripmill.errors import InputError
from tripmill.kernels import Flags, Floats, Ints
from tripmill.roads.edges import by_edge
from tripmill.roads.grid import SegmentGrid, build_grid, distances_to_streets
from tripmill.roads.ordering import in_standard_order
from tripmill.roads.paths import EdgePaths
from tripmill.roads.shapes import StreetShapes, measure_streets
from tripmill.roads.tags import CLASSES
from tripmill.roads.turns import Turns, find_turns
from tripmill.roads.ways import NO_WAY, Ways, cut_at_junctions, rounded_degrees
from tripmill.roads.wkb import paths_as_wkb


@dataclass(frozen=True, eq=False)
class Roads:
    """A road map as flat arrays, with a row for each edge. Kernels name an edge by its row, as `edges.py` describes.

    `road_class` is an index into `tags.CLASSES`. `name` is an index into `names`, or -1 for a road with no name.
    The other arrays are the columns of the table `edges`.
    """

    shapes: StreetShapes
    grid: SegmentGrid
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
    """A cache of what other modules compute from the map, such as distance tables. It is never saved or pickled."""

    def __repr__(self) -> str:
        street_km = self.length_m.sum() / 2 / 1000
        return f"Roads({len(self.edge_id):,} edges, {street_km:,.0f} km, version {self.version})"

    def __getstate__(self) -> dict[str, Any]:
        state = {attribute.name: getattr(self, attribute.name) for attribute in fields(self)}
        return state | {"derived": {}}

    @property
    def length_m(self) -> Floats:
        """The length of each edge."""
        return self.shapes.length_m

    @cached_property
    def version(self) -> str:
        """A digest of the content. The same roads have the same version, whichever file they came from."""
        digest = blake2b("\n".join(self.names).encode(), digest_size=8)
        identities = (self.edge_id, self.way_id, self.name)
        rules = (self.road_class, self.speed_mps, self.wrong_way, self.restricted)
        for column in (*identities, *rules, self.turns.onto, self.turns.banned):
            digest.update(column.data)
        return digest.hexdigest()

    @cached_property
    def _edge_index(self) -> pd.Index:
        return pd.Index(self.edge_id)

    def rows_of(self, edge_ids: pd.Series | Ints) -> Ints:
        """The row of each edge id, or -1 for one that is not on this map."""
        rows: Ints = self._edge_index.get_indexer(edge_ids)
        return rows

    def distances_m(self, lat: Floats, lon: Floats, within_m: float = 100.0) -> Floats:
        """The distance from each position to the nearest road. It is infinite past `within_m`."""
        return distances_to_streets(self.shapes, self.grid, lat, lon, within_m)

    @property
    def edges(self) -> pd.DataFrame:
        """A frame like the table `edges`, in the order of the rows."""
        edge_count = len(self.edge_id)
        whole_edges = EdgePaths(
            bounds=np.arange(edge_count + 1),
            edge=np.arange(edge_count),
            from_m=np.zeros(edge_count),
            to_m=self.length_m,
        )
        return pd.DataFrame(
            {
                "edge_id": self.edge_id,
                "way_id": nullable_way_ids(self.way_id),
                "name": pd.array(self.names, "str").take(self.name, allow_fill=True),
                "road_class": pd.Categorical.from_codes(self.road_class, CLASSES),
                "length_m": self.length_m,
                "speed_mps": self.speed_mps,
                "wrong_way": self.wrong_way,
                "restricted": self.restricted,
                "geometry": paths_as_wkb(self.shapes, whole_edges),
            }
        )


def nullable_way_ids(way_id: Ints) -> pd.arrays.IntegerArray:
    """Way ids as a column that is null for a road which does not come from OSM."""
    return pd.arrays.IntegerArray(way_id, way_id == NO_WAY)


def checked_roads(roads: object) -> Roads:
    """The argument `roads` of a public function, which must be a prepared map."""
    if not isinstance(roads, Roads):
        raise InputError(f"`roads` must be the result of tripmill.read_roads, but it is a {type(roads).__name__}")
    return roads


def prepare(ways: Ways) -> Roads:
    """Cut ways into edges, join the edges and index them. No road is dropped for being badly connected."""
    streets = in_standard_order(ways, cut_at_junctions(ways))
    rows, bounds = streets.points
    shapes = measure_streets(bounds, rounded_degrees(ways.lat[rows]), rounded_degrees(ways.lon[rows]))

    # From here on, each array has a row for each edge.
    start_row = rows[by_edge(bounds[:-1], bounds[1:] - 1)]
    line = ways.line[start_row]
    way_id = ways.way_id[line]
    rules = ways.rules.take(line)
    name, names = pd.factorize(rules["name"])
    runs_against_line = by_edge(streets.is_reversed, ~streets.is_reversed)
    is_allowed = np.where(runs_against_line, rules.backward, rules.forward)
    return Roads(
        shapes=shapes,
        grid=build_grid(shapes),
        turns=find_turns(ways.node[start_row], way_id, ways.restrictions),
        edge_id=streets.edge_id,
        way_id=way_id,
        name=name,
        names=names.tolist(),
        road_class=np.array(rules.road_class, np.int64),
        speed_mps=np.array(rules.speed_mps, np.float64),
        wrong_way=~is_allowed,
        restricted=np.array(rules.restricted, bool),
    )
