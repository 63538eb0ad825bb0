"""A road map, prepared for searching."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tripmill.errors import InputError
from tripmill.geodesy import in_space
from tripmill.kernels import Flags, Floats, Ints
from tripmill.roads.access import EVERYONE, MODE_BITS, MOTOR, TRAVEL_MODES
from tripmill.roads.classes import CLASSES
from tripmill.roads.edges import by_edge
from tripmill.roads.grid import SegmentGrid, build_grid, distances_to_streets
from tripmill.roads.ordering import in_standard_order
from tripmill.roads.paths import EdgePaths
from tripmill.roads.shapes import StreetShapes, measure_streets
from tripmill.roads.turns import ModeSets, Turns, find_turns
from tripmill.roads.ways import NO_WAY, Ways, cut_at_junctions, rounded_degrees
from tripmill.roads.wkb import paths_as_wkb

_MODE_LISTS = [" ".join(mode for mode in TRAVEL_MODES if modes & MODE_BITS[mode]) for modes in range(EVERYONE + 1)]


class EdgeAccess(NamedTuple):
    """For each edge, the sets of modes that `access.WayAccess` describes, and those for which it is the wrong way."""

    passable: ModeSets
    limited: ModeSets
    forbidden: ModeSets
    wrong_way: ModeSets


class ModeRules(NamedTuple):
    """The rules for one mode. The first four have a row for each edge, and the last two one for each turn."""

    is_passable: Flags
    is_limited: Flags
    is_forbidden: Flags
    is_wrong_way: Flags
    is_banned: Flags
    is_gated: Flags


@dataclass(frozen=True, eq=False)
class Roads:
    """A road map as flat arrays, with a row for each edge. Kernels name an edge by its row, as `edges.py` describes.

    `road_class` is an index into `CLASSES`. `name` is an index into `names`, or -1 for a road with no name.
    The other arrays are columns of the table `edges`, or fields of `tags.WayRules`.
    """

    shapes: StreetShapes
    grid: SegmentGrid
    turns: Turns
    access: EdgeAccess
    edge_id: Ints
    way_id: Ints
    name: Ints
    names: list[str]
    road_class: Ints
    speed_mps: Floats
    for_cycling: Flags
    in_tunnel: Flags
    source: Ways | None = None
    """What a map with paths was prepared from, for `without_paths`. It is not saved."""
    derived: dict[str, Any] = field(default_factory=dict, init=False)
    """A cache of what other modules compute from the map, such as graphs. It is never saved or pickled."""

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
        kinds = (self.road_class, self.speed_mps, self.for_cycling, self.in_tunnel)
        for column in (*identities, *kinds, *self.access, self.turns.onto, self.turns.banned, self.turns.gated):
            digest.update(column.data)
        return digest.hexdigest()

    def rules(self, mode: str) -> ModeRules:
        """The rules that bind one of TRAVEL_MODES."""
        mode_sets = (*self.access, self.turns.banned, self.turns.gated)
        return ModeRules._make(modes & MODE_BITS[mode] != 0 for modes in mode_sets)

    @cached_property
    def wrong_way(self) -> Flags:
        """Whether each edge runs against the one-way rule for cars or, on a path, for bicycles."""
        mode = np.where(self.access.passable & MOTOR, MODE_BITS["car"], MODE_BITS["bike"])
        return np.asarray(self.access.wrong_way & mode != 0)

    @cached_property
    def restricted(self) -> Flags:
        """Whether each edge is closed to a car that is only passing through."""
        open_to = self.access.passable & ~self.access.limited & ~self.access.forbidden
        return np.asarray(open_to & MODE_BITS["car"] == 0)

    def without_paths(self) -> "Roads":
        """The map that `read_roads` gives with `paths=False`. Its roads are not cut where paths meet them."""
        return self if self.source is None else prepare(self.source.without_paths())

    @cached_property
    def junctions_in_space(self) -> NDArray[np.float32]:
        """A row of x, y and z for each junction, in metres from the Earth's centre."""
        end_junction = self.turns.end_junction[: len(self.edge_id)]
        point = np.empty(end_junction.max() + 1, np.int64)
        point[end_junction] = by_edge(self.shapes.bounds[1:] - 1, self.shapes.bounds[:-1])
        return in_space(self.shapes.points["lat"][point], self.shapes.points["lon"][point]).astype(np.float32)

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
        allowed = self.access.passable & ~self.access.forbidden & ~self.access.wrong_way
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
                "modes": pd.Categorical.from_codes(allowed, _MODE_LISTS),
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
    passable = np.array(rules.passable)
    wrong_way = passable & ~np.where(runs_against_line, rules.backward, rules.forward)
    return Roads(
        shapes=shapes,
        grid=build_grid(shapes, np.ones(len(bounds) - 1, bool)),
        turns=find_turns(ways.node[start_row], way_id, ways.restrictions, ways.barriers),
        access=EdgeAccess(
            passable, passable & np.array(rules.limited), passable & np.array(rules.forbidden), wrong_way
        ),
        edge_id=streets.edge_id,
        way_id=way_id,
        name=name,
        names=names.tolist(),
        road_class=np.array(rules.road_class, np.int64),
        speed_mps=np.array(rules.speed_mps, np.float64),
        for_cycling=np.array(rules.for_cycling, bool),
        in_tunnel=np.array(rules.in_tunnel, bool),
        source=ways if ways.is_path().any() else None,
    )
