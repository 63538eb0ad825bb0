"""Lines and stops from an OSM file: railways, ferries, motorways, and the routes that relations describe."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import osmium
import pandas as pd
import shapely

_TRACK_MODES = {
    ("railway", "rail"): "train",
    ("railway", "narrow_gauge"): "train",
    ("railway", "subway"): "metro",
    ("railway", "monorail"): "metro",
    ("railway", "light_rail"): "rail",  # a tram in some countries, and a suburban train in others
    ("railway", "tram"): "tram",
    ("railway", "funicular"): "tram",
    ("route", "ferry"): "ferry",
    ("highway", "motorway"): "motorway",
}
_ROUTE_MODES = {
    **dict.fromkeys(("bus", "trolleybus", "coach"), "bus"),
    **dict.fromkeys(("subway", "monorail"), "metro"),
    "tram": "tram",
    "light_rail": "rail",
    "train": "train",
    "ferry": "ferry",
}
# The first of these tags that a stop has gives its mode.
_STOP_MODES = {
    ("highway", "bus_stop"): "bus",
    ("amenity", "bus_station"): "bus",
    ("amenity", "ferry_terminal"): "ferry",
    ("railway", "tram_stop"): "tram",
    ("railway", "subway_entrance"): "metro",
    ("station", "subway"): "metro",
    ("station", "light_rail"): "rail",
    **{(vehicle, "yes"): mode for vehicle, mode in _ROUTE_MODES.items()},
    ("railway", "station"): "train",
    ("railway", "halt"): "train",
}
_STOP_KEYS = ("public_transport", "highway", "railway", "amenity")
_UNUSED_TRACKS = ("yard", "spur", "siding")  # the values of `service` on which no passenger rides far


class _Shape(NamedTuple):
    mode: str
    name: str | None
    geometry: Any


def osm_shapes(path: Path) -> pd.DataFrame:
    """A frame of `mode, name, geometry`. Only a route has a line's name, since several lines may share a track."""
    try:
        shapes = [*_lines(path), *_stops(path)]
    except osmium.InvalidLocationError as error:
        raise ValueError(str(error)) from error
    return pd.DataFrame(shapes, columns=_Shape._fields)


def _objects(path: Path, kind: Any, *filters: Any) -> Iterator[Any]:
    return osmium.OsmFileIterator(osmium.io.Reader(path, kind), *filters)


def _lines(path: Path) -> Iterator[_Shape]:
    routes_of_way = _routes_of_ways(path)
    tracks = []
    for way in _objects(path, osmium.osm.WAY, osmium.filter.TagFilter(*_TRACK_MODES)):
        if way.tags.get("service") not in _UNUSED_TRACKS:
            mode = next(mode for (key, value), mode in _TRACK_MODES.items() if way.tags.get(key) == value)
            name = way.tags.get("ref", way.tags.get("name")) if mode in ("ferry", "motorway") else None
            tracks.append((mode, name, [node.ref for node in way.nodes]))
    route_ways = {way.id: [node.ref for node in way.nodes] for way in _with_ids(path, osmium.osm.WAY, routes_of_way)}

    wanted = {node for nodes in (*route_ways.values(), *(nodes for _, _, nodes in tracks)) for node in nodes}
    positions = {node.id: (node.lon, node.lat) for node in _with_ids(path, osmium.osm.NODE, wanted)}
    parts: dict[tuple[str, str | None, int], list[Any]] = defaultdict(list)
    for way, nodes in route_ways.items():
        for route in routes_of_way[way]:
            parts[route] += _runs(nodes, positions)
    for (mode, name, _), runs in parts.items():
        if runs:
            yield _Shape(mode, name, shapely.line_merge(shapely.multilinestrings(runs)))
    for mode, name, nodes in tracks:
        yield from (_Shape(mode, name, run) for run in _runs(nodes, positions))


def _routes_of_ways(path: Path) -> dict[int, set[tuple[str, str | None, int]]]:
    """For each way, the mode, name and id of the routes that run along it."""
    routes = defaultdict(set)
    only_routes = osmium.filter.TagFilter(*(("route", route) for route in _ROUTE_MODES))
    for relation in _objects(path, osmium.osm.RELATION, only_routes):
        route = (_ROUTE_MODES[relation.tags["route"]], relation.tags.get("ref", relation.tags.get("name")), relation.id)
        for member in relation.members:
            if member.type == "w" and not member.role.startswith(("platform", "stop")):
                routes[member.ref].add(route)
    return routes


def _with_ids(path: Path, kind: Any, ids: set[int] | dict[int, Any]) -> Iterator[Any]:
    """The objects with these ids. Those drawn in an editor have negative ids, which osmium's own filter refuses."""
    if not ids:
        return iter(())
    filters = [osmium.filter.IdFilter(ids)] if min(ids) >= 0 else []
    return (found for found in _objects(path, kind, *filters) if found.id in ids)


def _runs(nodes: list[int], positions: dict[int, tuple[float, float]]) -> list[Any]:
    """The parts of a way whose nodes the file holds. A clipped extract lacks some."""
    runs = [list(run) for is_held, run in groupby(nodes, positions.__contains__) if is_held]
    return [shapely.linestrings([positions[node] for node in run]) for run in runs if len(run) > 1]


def _stops(path: Path) -> Iterator[_Shape]:
    filters = (osmium.filter.TagFilter(*_STOP_MODES), osmium.filter.KeyFilter(*_STOP_KEYS))
    for node in _objects(path, osmium.osm.NODE, *filters):
        key, mode = next((key, mode) for (key, value), mode in _STOP_MODES.items() if node.tags.get(key) == value)
        says_only_who_may_pass = key in _ROUTE_MODES and "public_transport" not in node.tags
        if not says_only_who_may_pass:
            yield _Shape(mode, node.tags.get("name"), shapely.points(node.lon, node.lat))
