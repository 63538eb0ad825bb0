"""Ways from lines with attributes: an OSMnx graph, or a line layer such as a Shapefile or GeoPackage."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely

from tripmill.errors import InputError
from tripmill.kernels import Ints
from tripmill.roads.tags import ACCESS_KEYS, SPEEDS_KMH, way_rules
from tripmill.roads.ways import NO_WAY, Ways, position_keys, rules_frame

if TYPE_CHECKING:
    from geopandas import GeoDataFrame
    from networkx import MultiDiGraph

_TAG_COLUMNS = ["highway", "name", "ref", "oneway", "junction", "maxspeed", *ACCESS_KEYS]
_COLUMN_SYNONYMS = {"fclass": "highway", "road_class": "highway", "osmid": "way_id", "osm_id": "way_id"}
_ONEWAY_SYNONYMS = {"f": "yes", "ft": "yes", "y": "yes", "1.0": "yes", "t": "-1", "tf": "-1", "-1.0": "-1"}
"""How GIS layers say `oneway`, and OSM's word for each."""
_NOT_FOR_CARS = {"footway", "path", "pedestrian", "steps", "cycleway", "bridleway", "corridor", "platform", "elevator"}
_NOT_BUILT = {"construction", "proposed", "abandoned"}
_OSM_CLASSES = {*SPEEDS_KMH, *_NOT_FOR_CARS, *_NOT_BUILT}
_WGS84 = 4326


def graph_ways(graph: "MultiDiGraph") -> Ways:
    """The edges of an OSMnx graph, simplified or not, in any projection. They meet only at the graph's nodes."""
    import osmnx

    has_positions = all("x" in node and "y" in node for _, node in graph.nodes(data=True))
    if "crs" not in graph.graph or not has_positions or not graph.number_of_edges():
        raise InputError("the graph lacks edges, a `crs`, or `x` and `y` on a node; it should be one that OSMnx made")
    edges = osmnx.convert.graph_to_gdfs(graph, nodes=False).reset_index()
    if graph.is_directed():
        edges["oneway"] = "yes"
    elif "from" in edges:  # OSMnx notes there which way an undirected edge is drawn
        edges["u"] = edges["from"]
        edges["v"] = edges["to"]
    if "highway" in edges:
        edges = edges[edges.highway.notna()]  # a graph read from an OSM file holds rivers and fences too
    ways, edge_row = _ways_of_lines(edges)
    node = _nodes_at_ends(ways.line, edges.u.to_numpy()[edge_row], edges.v.to_numpy()[edge_row])
    return ways._replace(node=node)


def _nodes_at_ends(line: Ints, start_node: np.ndarray, end_node: np.ndarray) -> Ints:
    """A node for each point. The ends of lines share the graph's nodes, and each other point has one of its own."""
    node = -1 - np.arange(len(line))
    first_point = np.flatnonzero(np.diff(line, prepend=-1))
    last_point = np.append(first_point[1:], len(line)) - 1
    graph_node, _ = pd.factorize(np.concatenate([start_node, end_node]))
    node[np.concatenate([first_point, last_point])] = graph_node
    return node


def layer_ways(layer: "GeoDataFrame") -> Ways:
    """The lines of a layer. They meet wherever they share a vertex."""
    if layer.active_geometry_name not in layer.columns:
        raise InputError("the road layer has no geometry; name its column of lines with `set_geometry`")
    if layer.crs is None:
        raise InputError("the road layer names no coordinate system; give it one (a Shapefile needs its .prj file)")
    if "wrong_way" in layer:  # an export of the table `edges`, which has a line for each direction
        layer = layer[~layer.wrong_way.astype(bool)].assign(oneway="yes")
    ways, _ = _ways_of_lines(layer)
    return ways


def _ways_of_lines(layer: "GeoDataFrame") -> tuple[Ways, Ints]:
    """The ways, and the row of the layer that each came from."""
    parts, part_row = shapely.get_parts(layer.geometry.to_crs(_WGS84).to_numpy(), return_index=True)
    is_line = (shapely.get_type_id(parts) == shapely.GeometryType.LINESTRING) & ~shapely.is_empty(parts)
    lines = parts[is_line]
    row = part_row[is_line]

    attributes = _known_attributes(layer).take(row)
    rules = rules_frame([way_rules(_as_osm_tags(values)) for values in attributes[_TAG_COLUMNS].to_dict("records")])
    way_id = pd.to_numeric(attributes.way_id, errors="coerce").fillna(NO_WAY).to_numpy(np.int64)

    coordinates, line = shapely.get_coordinates(lines, return_index=True)
    lon, lat = coordinates.T
    is_on_earth = (np.abs(lat) <= 90) & (np.abs(lon) <= 180)
    if not is_on_earth.all():
        raise InputError("some roads lie outside the Earth's latitudes and longitudes; check their coordinate system")
    return Ways(way_id, _merge_mirrored(lines, rules), line, position_keys(lat, lon), lat, lon), row


def _known_attributes(layer: "GeoDataFrame") -> pd.DataFrame:
    """The layer's tags and `way_id`, under OSM's names. A column that the layer lacks is empty."""
    renamed = layer.rename(columns=_osm_name)
    distinct = pd.DataFrame(renamed.loc[:, ~renamed.columns.duplicated()])
    return distinct.reindex(columns=[*_TAG_COLUMNS, "way_id"]).map(_single_value)


def _osm_name(column: object) -> str:
    name = str(column).lower()
    return _COLUMN_SYNONYMS.get(name, name)


def _single_value(value: Any) -> Any:
    """OSMnx gives a list, in no fixed order, where it has merged several ways. Take the alphabetically first value."""
    return min(value, key=str) if isinstance(value, list) else value


def _as_osm_tags(attributes: Mapping[str, Any]) -> dict[str, str]:
    """A line's attributes in OSM's words. A line whose class is not one of OSM's is a `road`."""
    tags = {key: str(value) for key, value in attributes.items() if pd.notna(value)}
    if "oneway" in tags:
        oneway = tags["oneway"].lower()
        tags["oneway"] = _ONEWAY_SYNONYMS.get(oneway, oneway)
    road_class, _, _ = tags.get("highway", "").lower().partition("_grade")  # as in Geofabrik's `track_grade2`
    tags["highway"] = road_class if road_class in _OSM_CLASSES else "road"
    return tags


def _merge_mirrored(lines: np.ndarray, rules: pd.DataFrame) -> pd.DataFrame:
    """Where a line is the reverse of an earlier one, give its directions to that line, and make it no road."""
    forward = np.array(rules.forward, bool)
    backward = np.array(rules.backward, bool)
    as_drawn = shapely.to_wkb(lines)
    in_reverse = shapely.to_wkb(shapely.reverse(lines))
    unpaired_lines: dict[bytes, int] = {}
    for line in np.flatnonzero(forward | backward).tolist():
        mirror = unpaired_lines.pop(in_reverse[line], None)
        if mirror is None:
            unpaired_lines[as_drawn[line]] = line
            continue
        forward[mirror] |= backward[line]
        backward[mirror] |= forward[line]
        forward[line] = False
        backward[line] = False
    return rules.assign(forward=forward, backward=backward)
