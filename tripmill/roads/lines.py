"""Ways from lines with attributes: an OSMnx graph, or a line layer such as a Shapefile or GeoPackage."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely

from tripmill.errors import InputError
from tripmill.kernels import Ints
from tripmill.roads.tags import ACCESS_KEYS, SPEEDS_KMH, rules_of
from tripmill.roads.ways import NO_WAY, Ways, position_keys, rules_frame

if TYPE_CHECKING:
    from geopandas import GeoDataFrame
    from networkx import MultiDiGraph

_TAGS = ["highway", "name", "ref", "oneway", "junction", "maxspeed", *ACCESS_KEYS]
_SYNONYMS = {"fclass": "highway", "road_class": "highway", "osmid": "way_id", "osm_id": "way_id"}
_ONEWAY = {"f": "yes", "ft": "yes", "y": "yes", "1.0": "yes", "t": "-1", "tf": "-1", "-1.0": "-1"}  # as GIS layers say
_NOT_FOR_CARS = {"footway", "path", "pedestrian", "steps", "cycleway", "bridleway", "corridor", "platform", "elevator"}
_NOT_BUILT = {"construction", "proposed", "abandoned"}


def graph_ways(graph: "MultiDiGraph") -> Ways:
    """The edges of an OSMnx graph, simplified or not, in any projection. They meet only at the graph's nodes."""
    import osmnx

    if "crs" not in graph.graph or not graph.number_of_edges():
        raise InputError("the graph has no edges or no `crs`; it should be one that OSMnx made")
    edges = osmnx.convert.graph_to_gdfs(graph, nodes=False).reset_index()
    if graph.is_directed():
        edges["oneway"] = "yes"
    elif "from" in edges:  # OSMnx notes there which way an undirected edge is drawn
        edges["u"], edges["v"] = edges["from"], edges["to"]
    if "highway" in edges:
        edges = edges[edges.highway.notna()]  # a graph read from an OSM file holds rivers and fences too
    ways, rows = _ways(edges)
    ends, _ = pd.factorize(np.concatenate([edges.u.to_numpy()[rows], edges.v.to_numpy()[rows]]))
    node = -1 - np.arange(len(ways.line))
    first = np.flatnonzero(np.diff(ways.line, prepend=-1))
    node[np.r_[first, np.r_[first[1:], len(node)] - 1]] = ends
    return ways._replace(node=node)


def layer_ways(layer: "GeoDataFrame") -> Ways:
    """The lines of a layer. They meet wherever they share a vertex."""
    if layer.crs is None:
        raise InputError("the road layer names no coordinate system; give it one (a Shapefile needs its .prj file)")
    if "wrong_way" in layer:  # an export of `edges`
        layer = layer[~layer.wrong_way.astype(bool)].assign(oneway="yes")
    return _ways(layer)[0]


def _ways(layer: "GeoDataFrame") -> tuple[Ways, Ints]:
    """The ways, and the row that each came from. Two lines that mirror each other become one two-way road."""
    parts, rows = shapely.get_parts(layer.geometry.to_crs(4326).to_numpy(), return_index=True)
    is_line = (shapely.get_type_id(parts) == shapely.GeometryType.LINESTRING) & ~shapely.is_empty(parts)
    parts, rows = parts[is_line], rows[is_line]
    columns = layer.rename(columns=lambda name: _SYNONYMS.get(str(name).lower(), str(name).lower()))
    columns = pd.DataFrame(columns.loc[:, ~columns.columns.duplicated()]).reindex(columns=[*_TAGS, "way_id"])
    columns = columns.take(rows).map(lambda value: min(value, key=str) if isinstance(value, list) else value)
    rules = rules_frame([rules_of(_as_osm(tags)) for tags in columns[_TAGS].to_dict("records")])
    way_id = pd.to_numeric(columns.way_id, errors="coerce").fillna(NO_WAY).to_numpy(np.int64)
    _join_mirrored(parts, rules)
    lon_lat, line = shapely.get_coordinates(parts, return_index=True)
    lon, lat = lon_lat.T
    if not ((np.abs(lat) <= 90) & (np.abs(lon) <= 180)).all():
        raise InputError("some roads lie outside the Earth's latitudes and longitudes; check their coordinate system")
    return Ways(way_id, rules, line, position_keys(lat, lon), lat, lon), rows


def _as_osm(attributes: Mapping[str, Any]) -> dict[str, str]:
    """A line is a road unless its class says otherwise."""
    tags = {key: str(value) for key, value in attributes.items() if pd.notna(value)}
    if "oneway" in tags:
        tags["oneway"] = _ONEWAY.get(tags["oneway"].lower(), tags["oneway"].lower())
    road_class = tags.get("highway", "").lower().partition("_grade")[0]
    known = road_class in SPEEDS_KMH or road_class in _NOT_FOR_CARS or road_class in _NOT_BUILT
    return tags | {"highway": road_class if known else "road"}


def _join_mirrored(parts: np.ndarray, rules: pd.DataFrame) -> None:
    """Fold each line into the first road on the same points, whichever way that is drawn."""
    forward, backward = np.array(rules.forward, bool), np.array(rules.backward, bool)
    first: dict[bytes, int] = {}
    drawn, mirrored = shapely.to_wkb(parts), shapely.to_wkb(shapely.reverse(parts))
    for line in np.flatnonzero(forward | backward).tolist():
        if (other := first.pop(mirrored[line], None)) is None:
            first[drawn[line]] = line
        else:
            forward[other] |= backward[line]
            backward[other] |= forward[line]
            forward[line] = backward[line] = False
    rules["forward"], rules["backward"] = forward, backward
