"""An index of lines: which of them pass near a position, and which of them a path follows."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely

from tripmill.geodesy import METRES_PER_DEGREE, cos_lat, wrapped
from tripmill.kernels import Flags, Floats, Ints, inner, kernel

LINE_MODES = ("bus", "tram", "metro", "train", "rail", "ferry", "motorway")
"""`rail` stands for any of the three before it."""

_CELL_M = 100.0  # lines are cut into segments of at most this length, and each is filed in the cell of its middle
_DISTRICT_M = 1000.0  # by judgement: where a town's lines are mapped, one runs in each such square or the next
_CELLS_PER_ROW = 1 << 20  # more than go round the equator
_LEAST_ALIGNMENT = 0.7  # the cosine of 45 degrees: a path that meets a line at a wider angle is crossing it
_BRACKETED_ENDING = r"(?<=\S)\s*\(.*\)$"  # as in "37 (to Airport)", which is one direction of the line 37
_MODE_COUNT = len(LINE_MODES)


class Paths(NamedTuple):
    """Path `k` is sampled at the points `bounds[k]` up to `bounds[k + 1]`. The other arrays have a value for each."""

    bounds: Ints
    lat: Floats
    lon: Floats
    heading: Floats
    """In radians clockwise from north, or NaN where it is not known."""
    reach_m: Floats
    """A line that passes within this distance is near."""
    weight: Floats
    """How much of its path the point stands for."""


class Followed(NamedTuple):
    """The lines along some paths. Each array has a column for each of `LINE_MODES`."""

    is_near: Flags
    """For each point, whether some line is near it."""
    route: Ints
    """For each path, the route that is near the most of it, or -1."""
    weight: Floats
    """For each path, the weight of its points that are near that route."""
    rival_weight: Floats
    """The same for the next best route."""


class _Segments(NamedTuple):
    """Short straight parts of lines, in order of their cells. Each is given by its middle and half of its extent."""

    cell: Ints
    lat: Floats
    lon: Floats
    half_east_m: Floats
    half_north_m: Floats
    route: Ints
    mode_of_route: Ints
    is_bare_track: Flags


@dataclass(frozen=True)
class LineGrid:
    """Lines with the same mode and name are one *route*. A bus line with no name is a route of its own.

    Any other line with no name is a bare track. Paths are near it, but it is no rival of the routes that run on it.
    """

    segments: _Segments
    route_names: pd.Index
    districts: Ints
    """The large cells that hold some line, and those next to them, in order."""
    modes_in_district: Flags
    """A row for each of those, and a last one for any other."""

    @classmethod
    def of_lines(cls, modes: pd.Series, names: pd.Series, shapes: np.ndarray) -> "LineGrid":
        """Index Shapely's lines. The order in which they come changes no answer."""
        plain_names = names.astype("str").str.replace(_BRACKETED_ENDING, "", regex=True)
        own_number = np.where(plain_names.isna(), np.arange(len(names)), -1)
        keys = pd.DataFrame({"mode": pd.Index(LINE_MODES).get_indexer(modes), "name": plain_names, "own": own_number})
        route_of_shape = keys.groupby(list(keys), dropna=False).ngroup().to_numpy()
        routes = keys.take(np.unique(route_of_shape, return_index=True)[1])

        parts, shape_of_part = shapely.get_parts(shapes, return_index=True)
        lon_lat, part = shapely.get_coordinates(parts, return_index=True)
        values, vertex = _cut_into_segments(lon_lat, part)
        return cls._of_segments(values, route_of_shape[shape_of_part[part[vertex]]], routes)

    @classmethod
    def of_points(cls, modes: pd.Series, lat: Floats, lon: Floats) -> "LineGrid":
        """Index points, as lines of no length. Those of each mode are one route with no name."""
        values = np.array([lat, lon, np.zeros(len(lat)), np.zeros(len(lat))])
        routes = pd.DataFrame({"mode": range(_MODE_COUNT), "name": None})
        return cls._of_segments(values, pd.Index(LINE_MODES).get_indexer(modes), routes)

    @classmethod
    def _of_segments(cls, values: Floats, route: Ints, routes: pd.DataFrame) -> "LineGrid":
        """`values` has the rows `lat, lon, half_east_m, half_north_m`, and `routes` the columns `mode, name`."""
        mode_of_route = routes["mode"].to_numpy(np.int64, copy=True)
        is_bare_track = routes["name"].isna().to_numpy() & (mode_of_route != LINE_MODES.index("bus"))
        districts = _districts(values[0], values[1], mode_of_route[route])
        cell = _cells(values[0], values[1], _CELL_M)
        order = np.argsort(cell)
        lat, lon, half_east_m, half_north_m = values.take(order, axis=1)
        segments = _Segments(
            cell[order], lat, lon, half_east_m, half_north_m, route[order], mode_of_route, is_bare_track
        )
        return cls(segments, pd.Index(routes["name"]), *districts)

    def covers(self, lat: Floats, lon: Floats) -> Flags:
        """For each position, a row of whether the map has a line of each of `LINE_MODES` in its district."""
        district = _cells(np.array(lat), np.array(lon), _DISTRICT_M)
        row = np.searchsorted(self.districts, district)
        is_known = np.searchsorted(self.districts, district, "right") > row
        return self.modes_in_district[np.where(is_known, row, -1)]

    def distances_m(self, lat: Floats, lon: Floats, reach_m: float) -> Floats:
        """For each position, a row of the distance to the nearest line of each mode. Out of reach is infinite."""
        return _distances_m(self.segments, np.array(lat), np.array(lon), float(reach_m))

    def followed(self, paths: Paths) -> Followed:
        """The lines that run along each path."""
        return Followed(*_followed(self.segments, paths))


def mode_columns(*modes: str) -> list[int]:
    """The places of some modes in `LINE_MODES`."""
    return [LINE_MODES.index(mode) for mode in modes]


def _districts(lat: Floats, lon: Floats, mode: Ints) -> tuple[Ints, Flags]:
    """The `districts` and `modes_in_district` of some segments."""
    is_first = ~pd.Index(_cells(lat, lon, _DISTRICT_M) * _MODE_COUNT + mode).duplicated()
    north = _DISTRICT_M / METRES_PER_DEGREE
    cells = np.array([_cells(lat[is_first] + rows * north, lon[is_first], _DISTRICT_M) for rows in (-1, 0, 1)])
    districts, district = np.unique([cells - 1, cells, cells + 1], return_inverse=True)
    modes_in_district = np.zeros((len(districts) + 1, _MODE_COUNT), np.bool_)
    modes_in_district[district, mode[is_first]] = True
    return districts, modes_in_district


@kernel
def _cut_into_segments(lon_lat: Floats, part: Ints) -> tuple[Floats, Ints]:
    """Rows of the segments' `lat, lon, half_east_m, half_north_m`, and the vertex that each segment follows."""
    extents = np.zeros((len(part), 2))  # in degrees, from each vertex to the next
    counts = np.zeros(len(part), np.int64)
    for vertex in range(len(part)):
        if vertex + 1 < len(part) and part[vertex + 1] == part[vertex]:
            extents[vertex, 0] = wrapped(lon_lat[vertex + 1, 0] - lon_lat[vertex, 0])
            extents[vertex, 1] = lon_lat[vertex + 1, 1] - lon_lat[vertex, 1]
            length = math.hypot(extents[vertex, 0] * cos_lat(lon_lat[vertex, 1]), extents[vertex, 1])
            counts[vertex] = math.ceil(length * METRES_PER_DEGREE / _CELL_M)

    values = np.empty((4, counts.sum()))
    vertices = np.empty(counts.sum(), np.int64)
    segment = 0
    for vertex in range(len(part)):
        for place in range(counts[vertex]):
            half_lon = extents[vertex, 0] / counts[vertex] / 2
            half_lat = extents[vertex, 1] / counts[vertex] / 2
            lat = lon_lat[vertex, 1] + (2 * place + 1) * half_lat
            values[0, segment] = lat
            values[1, segment] = wrapped(lon_lat[vertex, 0] + (2 * place + 1) * half_lon)
            values[2, segment] = half_lon * cos_lat(lat) * METRES_PER_DEGREE
            values[3, segment] = half_lat * METRES_PER_DEGREE
            vertices[segment] = vertex
            segment += 1
    return values, vertices


@kernel
def _cells(lat: Floats, lon: Floats, size_m: float) -> Ints:
    cells = np.empty(len(lat), np.int64)
    for i in range(len(lat)):
        cells[i] = _cell(_row(lat[i], 0.0, size_m), lon[i], 0.0, size_m)
    return cells


@inner
def _row(lat: float, north_m: float, size_m: float) -> int:
    """The row of cells that lies some way north of a latitude."""
    return math.floor((lat * METRES_PER_DEGREE + north_m) / size_m)


@inner
def _cell(row: int, lon: float, east_m: float, size_m: float) -> int:
    """The cell of a row that lies some way east of a longitude. A row's cells are numbered from west to east."""
    metres_per_degree = METRES_PER_DEGREE * cos_lat(row * size_m / METRES_PER_DEGREE)
    return row * _CELLS_PER_ROW + math.floor((lon * metres_per_degree + east_m) / size_m)


@inner
def _segments_in_row(segments: _Segments, row: int, lon: float, margin_m: float) -> tuple[int, int]:
    """The segments `first` up to `past` of a row, whose middles may lie within the margin of a longitude."""
    first = np.searchsorted(segments.cell, _cell(row, lon, -margin_m, _CELL_M))
    last_cell = _cell(row, lon, margin_m, _CELL_M)
    past = first
    while past < len(segments.cell) and segments.cell[past] <= last_cell:
        past += 1
    return int(first), int(past)


@inner
def _square_distance_m2(segments: _Segments, segment: int, lat: float, lon: float, lon_scale: float) -> float:
    east_m = (lon - segments.lon[segment]) * lon_scale * METRES_PER_DEGREE
    north_m = (lat - segments.lat[segment]) * METRES_PER_DEGREE
    half_east_m = segments.half_east_m[segment]
    half_north_m = segments.half_north_m[segment]
    along = (east_m * half_east_m + north_m * half_north_m) / (half_east_m**2 + half_north_m**2 + 1e-9)
    along = min(max(along, -1.0), 1.0)
    return float((east_m - along * half_east_m) ** 2 + (north_m - along * half_north_m) ** 2)


@kernel
def _distances_m(segments: _Segments, lat: Floats, lon: Floats, reach_m: float) -> Floats:
    squares_m2 = np.full((len(lat), _MODE_COUNT), np.inf)
    margin_m = reach_m + _CELL_M / 2
    for i in range(len(lat)):
        lon_scale = cos_lat(lat[i])
        for row in range(_row(lat[i], -margin_m, _CELL_M), _row(lat[i], margin_m, _CELL_M) + 1):
            first, past = _segments_in_row(segments, row, lon[i], margin_m)
            for segment in range(first, past):
                square_m2 = _square_distance_m2(segments, segment, lat[i], lon[i], lon_scale)
                mode = segments.mode_of_route[segments.route[segment]]
                if square_m2 <= reach_m**2:
                    squares_m2[i, mode] = min(squares_m2[i, mode], square_m2)
    distances_m: Floats = np.sqrt(squares_m2)
    return distances_m


@kernel
def _followed(segments: _Segments, paths: Paths) -> tuple[Flags, Ints, Floats, Floats]:
    path_count = len(paths.bounds) - 1
    is_near = np.zeros((len(paths.lat), _MODE_COUNT), np.bool_)
    best_route = np.full((path_count, _MODE_COUNT), -1)
    best_weight = np.zeros((path_count, _MODE_COUNT))
    rival_weight = np.zeros((path_count, _MODE_COUNT))

    route_count = len(segments.mode_of_route)
    last_point = np.full(route_count, -1)
    near_routes = np.empty(route_count, np.int64)
    last_path = np.full(route_count, -1)
    weight = np.zeros(route_count)  # of the points near each route, on the last path that came near it
    for path in range(path_count):
        for point in range(paths.bounds[path], paths.bounds[path + 1]):
            count = _find_near_routes(segments, paths, point, last_point, near_routes)
            for route in near_routes[:count]:
                weight[route] = paths.weight[point] + (weight[route] if last_path[route] == path else 0)
                last_path[route] = path
                mode = segments.mode_of_route[route]
                is_near[point, mode] = True
                if segments.is_bare_track[route]:
                    continue
                if route == best_route[path, mode]:
                    best_weight[path, mode] = weight[route]
                elif weight[route] > best_weight[path, mode]:
                    rival_weight[path, mode] = best_weight[path, mode]
                    best_weight[path, mode] = weight[route]
                    best_route[path, mode] = route
                else:
                    rival_weight[path, mode] = max(rival_weight[path, mode], weight[route])
    return is_near, best_route, best_weight, rival_weight


@inner
def _find_near_routes(segments: _Segments, paths: Paths, point: int, last_point: Ints, found: Ints) -> int:
    """Write the routes that run along a path at one point into `found`, and count them.

    `last_point` has the last point at which each route was found, so that none is written twice.
    """
    lat = paths.lat[point]
    lon = paths.lon[point]
    lon_scale = cos_lat(lat)
    east = math.sin(paths.heading[point])
    north = math.cos(paths.heading[point])
    margin_m = paths.reach_m[point] + _CELL_M / 2
    count = 0
    for row in range(_row(lat, -margin_m, _CELL_M), _row(lat, margin_m, _CELL_M) + 1):
        first, past = _segments_in_row(segments, row, lon, margin_m)
        for segment in range(first, past):
            route = segments.route[segment]
            if last_point[route] == point or _crosses(segments, segment, east, north):
                continue
            if _square_distance_m2(segments, segment, lat, lon, lon_scale) <= paths.reach_m[point] ** 2:
                last_point[route] = point
                found[count] = route
                count += 1
    return count


@inner
def _crosses(segments: _Segments, segment: int, east: float, north: float) -> bool:
    """Whether a direction, given as a unit vector, runs across a segment. An unknown one does not."""
    half_east_m = segments.half_east_m[segment]
    half_north_m = segments.half_north_m[segment]
    along_m = east * half_east_m + north * half_north_m
    return bool(along_m**2 < _LEAST_ALIGNMENT**2 * (half_east_m**2 + half_north_m**2))
