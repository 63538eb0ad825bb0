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
from tripmill.simulator.motion import Points, degrees, scatter

BLOCK_M = 280.0
SPEED_KMH = {"primary": 60, "secondary": 50, "residential": 30}
MAIN_ROAD_EVERY = 5  # blocks
STATION_EVERY = 4  # blocks, along the diagonal
FIRST_NODE_ID, FIRST_WAY_ID = 1_000_001, 2_000_001
TREES = "Ash Bay Beech Birch Box Cedar Elder Elm Fig Fir Hazel Holly Larch Lime Maple Oak Pear Pine Plum Rowan Yew"


class Streets(NamedTuple):
    """Directed edges from junction `tail` to junction `head`, as arrays."""

    tail: Ints
    head: Ints
    length_m: Floats
    speed_mps: Floats
    is_main: Flags


@dataclass(frozen=True)
class Town:
    """`junctions` has `osmid, lat, lon, signalled`; `ways` has `osmid, name, highway, oneway, junctions`."""

    lat: float
    lon: float
    zone: str
    junctions: pd.DataFrame
    ways: pd.DataFrame
    points: Points
    stations: Ints

    @cached_property
    def edges(self) -> pd.DataFrame:
        """One row for each direction that may be driven between neighbouring junctions."""
        ways = self.ways.assign(pair=[list(pairwise(way)) for way in self.ways.junctions]).explode("pair")
        forth = ways.assign(tail=ways.pair.str[0], head=ways.pair.str[1], reversed=False)
        back = forth[~forth.oneway].rename(columns={"tail": "head", "head": "tail"}).assign(reversed=True)
        edges = pd.concat([forth, back]).drop(columns=["pair", "junctions"]).astype({"tail": int, "head": int})
        edges["length"] = np.abs(self.points[edges["head"]] - self.points[edges["tail"]])
        return edges.sort_values(["tail", "head"], ignore_index=True)

    @cached_property
    def streets(self) -> Streets:
        """`edges`, for routing."""
        edges = self.edges
        speed_mps, is_main = edges.highway.map(SPEED_KMH) / 3.6, edges.highway == "primary"
        return Streets(*(part.to_numpy() for part in (edges["tail"], edges["head"], edges.length, speed_mps, is_main)))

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
            tail, head = FIRST_NODE_ID + edge.pop("tail"), FIRST_NODE_ID + edge.pop("head")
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
    grid = np.arange((blocks + 1) ** 2).reshape(blocks + 1, -1)
    row, column = np.divmod(grid.ravel(), blocks + 1)
    points = BLOCK_M * (column + 1j * row - blocks * (0.5 + 0.5j)) + scatter(rng, grid.size, BLOCK_M / 12)
    highway = np.array([_highway(line, blocks) for line in range(blocks + 1)])
    signalled = (highway[row] != "residential") & (highway[column] != "residential")
    junctions = pd.DataFrame(
        {"osmid": FIRST_NODE_ID + grid.ravel(), **degrees(points, lat, lon), "signalled": signalled}
    )
    zone = zone or zones(np.array([float(lat)]), np.array([float(lon)]))[0]
    return Town(lat, lon, zone, junctions, _ways(rng, grid, highway), points, grid.diagonal()[2::STATION_EVERY])


def _highway(line: int, blocks: int) -> str:
    if line % MAIN_ROAD_EVERY == 0 or line == blocks:
        return "primary"
    return "secondary" if line % 10 in (3, 7) else "residential"


def _ways(rng: np.random.Generator, grid: Ints, highways: np.ndarray) -> pd.DataFrame:
    """Residential streets have a few blocks missing. Residential avenues are one-way, up and down by turns."""
    trees, ways = TREES.split(), []
    for line, highway in enumerate(highways.tolist()):
        name = "New " * (line // len(trees)) + trees[line % len(trees)]
        minor = highway == "residential"
        ways.append((f"{name} Avenue", highway, minor, grid[:: -1 if minor and line % 2 else 1, line].tolist()))
        missing = np.flatnonzero(minor & (rng.random(len(grid) - 1) < 0.12)) + 1
        parts = [part.tolist() for part in np.split(grid[line], missing) if len(part) > 1]
        ways += [(f"{name} Street", highway, False, part) for part in parts]
    frame = pd.DataFrame(ways, columns=["name", "highway", "oneway", "junctions"])
    return frame.assign(osmid=FIRST_WAY_ID + frame.index)


def _node_tags(signalled: bool) -> dict[str, str]:
    return {"highway": "traffic_signals"} if signalled else {}
