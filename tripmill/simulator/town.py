"""A small town: a crooked grid of named streets, with signals, one-way streets and a railway."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tripmill.clock import zones
from tripmill.kernels import Flags, Floats, Ints
from tripmill.simulator.noise import scatter
from tripmill.simulator.plane import PlanePoints, degrees, points_at

BLOCK_M = 280.0
SPEED_KMH = {"primary": 60, "secondary": 50, "residential": 30}
MAIN_ROAD_EVERY = 5  # blocks
STATION_EVERY = 4  # blocks, along the diagonal
MISSING_SHARE = 0.12  # of the blocks of residential streets
FIRST_NODE_ID = 1_000_001
FIRST_WAY_ID = 2_000_001
TREES = "Ash Bay Beech Birch Box Cedar Elder Elm Fig Fir Hazel Holly Larch Lime Maple Oak Pear Pine Plum Rowan Yew"


class TownEdges(NamedTuple):
    """Directed edges from junction `tail` to junction `head`, as arrays."""

    tail: Ints
    head: Ints
    length_m: Floats
    speed_mps: Floats
    is_main: Flags


@dataclass(frozen=True)
class Town:
    """A town whose centre is at `lat, lon`, in the time zone `zone`.

    `junctions` has `osmid, lat, lon, signalled`, and `points` has the same junctions on the plane. `ways` has
    `osmid, name, highway, oneway, junctions`. `stations` are the junctions at which the train calls.
    """

    lat: float
    lon: float
    zone: str
    junctions: pd.DataFrame
    ways: pd.DataFrame
    points: PlanePoints
    stations: Ints

    @cached_property
    def edges(self) -> pd.DataFrame:
        """One row for each direction that may be driven between neighbouring junctions."""
        junction_pairs = [list(pairwise(junctions)) for junctions in self.ways.junctions]
        blocks = self.ways.assign(pair=junction_pairs).explode("pair")
        forwards = blocks.assign(tail=blocks.pair.str[0], head=blocks.pair.str[1], reversed=False)
        backwards = forwards[~forwards.oneway].rename(columns={"tail": "head", "head": "tail"}).assign(reversed=True)
        edges = pd.concat([forwards, backwards]).drop(columns=["pair", "junctions"]).astype({"tail": int, "head": int})
        edges["length"] = np.abs(self.points[edges["head"]] - self.points[edges["tail"]])
        return edges.sort_values(["tail", "head"], ignore_index=True)

    @cached_property
    def streets(self) -> TownEdges:
        """`edges` as arrays, for routing."""
        edges = self.edges
        return TownEdges(
            tail=edges["tail"].to_numpy(),
            head=edges["head"].to_numpy(),
            length_m=edges.length.to_numpy(),
            speed_mps=edges.highway.map(SPEED_KMH).to_numpy() / 3.6,
            is_main=(edges.highway == "primary").to_numpy(),
        )

    @cached_property
    def kerbs(self) -> PlanePoints:
        """The middle of each edge."""
        return (self.points[self.streets.tail] + self.points[self.streets.head]) / 2

    def midnight_s(self, date: str, days_later: int = 0) -> float:
        """When a local day begins, in seconds since 1970."""
        day = pd.Timestamp(date) + pd.Timedelta(days=days_later)
        return float(day.tz_localize(self.zone, ambiguous=True, nonexistent="shift_forward").timestamp())

    def graph(self) -> Any:
        """The streets as an OSMnx graph."""
        import networkx as nx

        graph = nx.MultiDiGraph(crs="epsg:4326", simplified=False)
        for node in self.junctions.itertuples():
            graph.add_node(node.osmid, x=node.lon, y=node.lat, **_node_tags(node.signalled))
        for edge in self.edges.to_dict("records"):
            tail = FIRST_NODE_ID + edge.pop("tail")
            head = FIRST_NODE_ID + edge.pop("head")
            graph.add_edge(tail, head, **edge, maxspeed=str(SPEED_KMH[edge["highway"]]))
        return graph

    def save_graphml(self, path: Path) -> None:
        """Write the streets as OSMnx does."""
        import osmnx

        osmnx.save_graphml(self.graph(), path)

    def save_osm(self, path: Path) -> None:
        """Write the streets as OpenStreetMap data: XML for `.osm`, or PBF for `.osm.pbf`."""
        import osmium
        from osmium.osm.mutable import Node, Way

        with osmium.SimpleWriter(path, overwrite=True) as writer:
            for node in self.junctions.itertuples():
                writer.add_node(Node(id=node.osmid, location=(node.lon, node.lat), tags=_node_tags(node.signalled)))
            for way in self.ways.itertuples():
                tags = {"name": way.name, "highway": way.highway, "maxspeed": str(SPEED_KMH[way.highway])}
                tags["oneway"] = "yes" if way.oneway else "no"
                writer.add_way(Way(id=way.osmid, nodes=[FIRST_NODE_ID + node for node in way.junctions], tags=tags))


def make_town(
    *, seed: int = 0, lat: float = 48.3, lon: float = 11.2, zone: str | None = None, blocks: int = 20
) -> Town:
    """A town of `blocks` by `blocks` (10 or more) of about 280 m, in the zone of its centre unless one is given."""
    rng = np.random.default_rng([seed, 0])
    lines = blocks + 1
    grid = np.arange(lines**2).reshape(lines, lines)  # the number of each junction, by row and column
    row, column = np.divmod(grid.ravel(), lines)
    regular_points = BLOCK_M * points_at(column - blocks / 2, row - blocks / 2)
    points = regular_points + scatter(rng, grid.size, BLOCK_M / 12)

    highways = np.array([_highway(line, blocks) for line in range(lines)])
    signalled = (highways[row] != "residential") & (highways[column] != "residential")
    osmid = FIRST_NODE_ID + grid.ravel()
    junctions = pd.DataFrame({"osmid": osmid, **degrees(points, lat, lon), "signalled": signalled})
    zone = zone or zones(np.array([float(lat)]), np.array([float(lon)]))[0]
    stations = grid.diagonal()[2::STATION_EVERY]
    return Town(lat, lon, zone, junctions, _ways(rng, grid, highways), points, stations)


def _highway(line: int, blocks: int) -> str:
    """The class of the street in one row of the grid, and of the avenue in the column of the same number."""
    if line % MAIN_ROAD_EVERY == 0 or line == blocks:
        return "primary"
    return "secondary" if line % 10 in (3, 7) else "residential"


def _ways(rng: np.random.Generator, grid: Ints, highways: np.ndarray) -> pd.DataFrame:
    """Residential avenues are one-way, northbound and southbound by turns. Residential streets lack a few blocks."""
    trees = TREES.split()
    ways = []
    for line, highway in enumerate(highways.tolist()):
        name = "New " * (line // len(trees)) + trees[line % len(trees)]
        is_residential = highway == "residential"

        avenue = grid[:, line].tolist()
        if is_residential and line % 2:
            avenue.reverse()
        ways.append({"name": f"{name} Avenue", "highway": highway, "oneway": is_residential, "junctions": avenue})

        block_is_missing = is_residential & (rng.random(len(grid) - 1) < MISSING_SHARE)
        for part in np.split(grid[line], np.flatnonzero(block_is_missing) + 1):
            if len(part) > 1:
                ways.append({"name": f"{name} Street", "highway": highway, "oneway": False, "junctions": part.tolist()})
    frame = pd.DataFrame(ways)
    return frame.assign(osmid=FIRST_WAY_ID + frame.index)


def _node_tags(signalled: bool) -> dict[str, str]:
    return {"highway": "traffic_signals"} if signalled else {}
