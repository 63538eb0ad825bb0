"""Ways from lines with attributes: an OSMnx graph, or a line layer such as a Shapefile or GeoPackage."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import shapely

from tripmill.errors import InputError
from tripmill.kernels import Flags, Ints
from tripmill.roads.access import EVERYONE, MODE_BITS, TRAVEL_MODES, mode_bits
from tripmill.roads.attributes import known_attributes, line_rules, unpacked_tags, way_ids
from tripmill.roads.ways import Barrier, Ways, position_keys, rules_frame

if TYPE_CHECKING:
    from geopandas import GeoDataFrame
    from networkx import MultiDiGraph

_WGS84 = 4326
_ONE_WAY_WORDS = ["yes", "true", "1", "-1", "reverse", "T", "F"]  # those that OSMnx knows


def graph_ways(graph: "MultiDiGraph") -> Ways:
    """The edges of an OSMnx graph, simplified or not, in any projection. They meet only at the graph's nodes."""
    import osmnx

    has_positions = all("x" in node and "y" in node for _, node in graph.nodes(data=True))
    if "crs" not in graph.graph or not has_positions or not graph.number_of_edges():
        raise InputError("the graph lacks edges, a `crs`, or `x` and `y` on a node; it should be one that OSMnx made")
    edges = osmnx.convert.graph_to_gdfs(graph, nodes=False).reset_index()
    if graph.is_directed():
        edges["oneway"] = _one_way_tags(edges)
    elif "from" in edges:  # OSMnx notes there which way an undirected edge is drawn
        edges["u"] = edges["from"]
        edges["v"] = edges["to"]
    if "highway" in edges:
        edges = edges[edges.highway.notna()]  # a graph read from an OSM file holds rivers and fences too
    ways, edge_row = _ways_of_lines(edges, is_from_osm="highway" in edges and "reversed" in edges)

    end_node, node_names = pd.factorize(np.concatenate([edges.u.to_numpy()[edge_row], edges.v.to_numpy()[edge_row]]))
    node_tags = (graph.nodes[name] for name in node_names)
    barriers = [Barrier.of(node, _text_tags(tags)) for node, tags in enumerate(node_tags) if "barrier" in tags]
    return ways._replace(node=_nodes_at_ends(ways.line, end_node), barriers=barriers)


def _one_way_tags(edges: "GeoDataFrame") -> pd.Series:
    """The tag `oneway` of each edge of a directed graph.

    As a rule, each direction of a street is an edge of its own, and OSMnx sets `oneway` to True or False. With its
    setting `all_oneway`, a street is one edge, which keeps OSM's own tag. If it is one-way, it points that way.
    """
    tags = edges.reindex(columns=["oneway"]).oneway
    words = tags.astype("str")
    never_reversed = "reversed" in edges and edges["reversed"].astype("str").eq("False").all()
    is_all_oneway = never_reversed and not words.str.contains("True|False").any()
    if not is_all_oneway:
        return pd.Series("yes", edges.index)
    is_one_way = words.str.findall(r"[\w-]+").explode().isin(_ONE_WAY_WORDS).groupby(level=0).any()
    return words.mask(is_one_way, "yes")


def _nodes_at_ends(line: Ints, end_node: Ints) -> Ints:
    """A node for each point. `end_node` has those of all first points, and then those of all last points."""
    node = -1 - np.arange(len(line))
    first_point = np.flatnonzero(np.diff(line, prepend=-1))
    last_point = np.append(first_point[1:], len(line)) - 1
    node[np.concatenate([first_point, last_point])] = end_node
    return node


def layer_ways(layer: "GeoDataFrame") -> Ways:
    """The lines of a layer. They meet wherever they share a vertex."""
    if layer.active_geometry_name not in layer.columns:
        raise InputError("the road layer has no geometry; name its column of lines with `set_geometry`")
    if layer.crs is None:
        raise InputError("the road layer names no coordinate system; give it one (a Shapefile needs its .prj file)")
    ways, _ = _ways_of_lines(layer, is_from_osm=False)
    return ways


def point_barriers(points: "GeoDataFrame") -> list[Barrier]:
    """The barriers among the points that GDAL makes of OSM's nodes."""
    points = points[points.barrier.notna()].to_crs(_WGS84)
    nodes = position_keys(points.geometry.y.to_numpy(), points.geometry.x.to_numpy())
    all_tags = [_text_tags(row) for row in points.to_dict("records")]
    return [
        Barrier.of(node, unpacked_tags(tags.get("other_tags", "")) | tags)
        for node, tags in zip(nodes.tolist(), all_tags, strict=True)
    ]


def _text_tags(attributes: dict[str, object]) -> dict[str, str]:
    return {"barrier": ""} | {key: value for key, value in attributes.items() if isinstance(value, str)}


def _ways_of_lines(layer: "GeoDataFrame", *, is_from_osm: bool) -> tuple[Ways, Ints]:
    """The ways, and the row of the layer that each came from."""
    parts, part_row = shapely.get_parts(layer.geometry.to_crs(_WGS84).to_numpy(), return_index=True)
    is_line = (shapely.get_type_id(parts) == shapely.GeometryType.LINESTRING) & ~shapely.is_empty(parts)
    lines = parts[is_line]
    row = part_row[is_line]

    attributes = known_attributes(layer).take(row)
    rules = rules_frame(line_rules(attributes, is_from_osm=is_from_osm))
    if "wrong_way" in layer:
        rules = _as_exported(rules, layer.take(row))

    coordinates, line = shapely.get_coordinates(lines, return_index=True)
    lon, lat = coordinates.T
    is_on_earth = (np.abs(lat) <= 90) & (np.abs(lon) <= 180)
    if not is_on_earth.all():
        raise InputError("some roads lie outside the Earth's latitudes and longitudes; check their coordinate system")
    return Ways(way_ids(attributes), _merge_mirrored(lines, rules), line, position_keys(lat, lon), lat, lon), row


def _as_exported(rules: pd.DataFrame, edges: pd.DataFrame) -> pd.DataFrame:
    """The rules of an export of the table `edges`, which has a line for each direction."""
    edges = edges.reindex(columns=["wrong_way", "restricted", "modes", "speed_mps"]).reset_index(drop=True)
    by_general_rule = np.where(edges.wrong_way.astype(bool), MODE_BITS["walk"], EVERYONE)
    listed_modes = edges.modes.astype("str").str.split().map(_known_modes, na_action="ignore")
    is_restricted: Flags = edges.restricted.fillna(value=False).to_numpy(bool)
    return rules.assign(
        forward=listed_modes.fillna(pd.Series(by_general_rule)).astype(np.uint8),
        backward=np.uint8(0),
        limited=rules.limited | (is_restricted * mode_bits(["car", "taxi"])).astype(np.uint8) & rules.passable,
        speed_mps=edges.speed_mps.where(edges.speed_mps > 0, rules.speed_mps),
    )


def _known_modes(names: list[str]) -> int:
    return mode_bits(name for name in names if name in TRAVEL_MODES)


def _merge_mirrored(lines: np.ndarray, rules: pd.DataFrame) -> pd.DataFrame:
    """Where a line is the reverse of an earlier one, give its directions to that line, and make it no road."""
    passable = np.array(rules.passable)
    forward = np.array(rules.forward)
    backward = np.array(rules.backward)
    as_drawn = shapely.to_wkb(lines)
    in_reverse = shapely.to_wkb(shapely.reverse(lines))
    unpaired_lines: dict[tuple[bytes, int], int] = {}
    for line in np.flatnonzero(passable).tolist():
        mirror = unpaired_lines.pop((in_reverse[line], passable[line]), None)
        if mirror is None:
            unpaired_lines[as_drawn[line], passable[line]] = line
            continue
        forward[mirror] |= backward[line]
        backward[mirror] |= forward[line]
        passable[line] = 0
    return rules.assign(passable=passable, forward=forward, backward=backward)
