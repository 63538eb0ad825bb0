"""The two lines of each case, driven and reference, and the places at which they part and rejoin.

Both lines run from the ride's first fix to its last, and the case's distances are their lengths.
"""

import numpy as np
import pandas as pd
import shapely

from tripmill.detours.courses import Courses
from tripmill.geodesy import METRES_PER_DEGREE, cos_lat, distances_m
from tripmill.kernels import Floats, Ints
from tripmill.ragged import bounds_of, group_of_items, place_in_group
from tripmill.roads import Roads
from tripmill.roads.paths import EdgePaths
from tripmill.roads.shapes import positions_at
from tripmill.roads.wkb import paths_as_wkb

# These values are judgements.
_KERB_M = 30.0  # a route that ends this near a fix ends at it
_DOORSTEP_M = 200.0  # a peer's line is not shown this near its ends, which are some other passenger's doors
_SAME_WAY_M = 150.0  # two tracks of one road lie this near each other, though they cut different corners


def lines_on_roads(driven: EdgePaths, best: EdgePaths, roads: Roads) -> pd.DataFrame:
    """Both routes as lines, the junction at which they first part, and the junction at which they last rejoin."""
    shared_at_start = _edges_in_common(driven, best, from_end=False)
    shared_at_end = _edges_in_common(driven, best, from_end=True)
    last_before_parting = driven.bounds[:-1] + shared_at_start - 1
    first_after_rejoining = driven.bounds[1:] - shared_at_end
    parts_lat, parts_lon = positions_at(
        roads.shapes, driven.edge[last_before_parting], driven.to_m[last_before_parting]
    )
    rejoins_lat, rejoins_lon = positions_at(
        roads.shapes, driven.edge[first_after_rejoining], driven.from_m[first_after_rejoining]
    )
    return pd.DataFrame(
        {
            "driven_geometry": paths_as_wkb(roads.shapes, driven),
            "reference_geometry": paths_as_wkb(roads.shapes, best),
            "parts_lat": parts_lat,
            "parts_lon": parts_lon,
            "rejoins_lat": rejoins_lat,
            "rejoins_lon": rejoins_lon,
        }
    )


def _edges_in_common(driven: EdgePaths, best: EdgePaths, *, from_end: bool) -> Ints:
    """How many edges each pair of routes shares at its start, or at its end. They always share the outermost one."""
    shorter_size: Ints = np.minimum(np.diff(driven.bounds), np.diff(best.bounds))

    # Compare the routes of each pair edge by edge, as far as the shorter one goes.
    compared_bounds = bounds_of(shorter_size)
    pair = group_of_items(compared_bounds)
    place = place_in_group(compared_bounds)

    def compared_edges(paths: EdgePaths) -> Ints:
        if from_end:
            last_row = paths.bounds[pair + 1] - 1
            return np.asarray(paths.edge[last_row - place])
        first_row = paths.bounds[pair]
        return np.asarray(paths.edge[first_row + place])

    differs = compared_edges(driven) != compared_edges(best)

    # The count is the first place at which a pair differs, or the whole of the shorter route if it never does.
    in_common = shorter_size.copy()
    np.minimum.at(in_common, pair[differs], place[differs])
    return in_common


def joined_to_ends(lines: pd.DataFrame, courses: Courses) -> pd.DataFrame:
    """The result of `lines_on_roads`, with both routes led straight on to any end of the ride that they stop short of.

    The column `joined_m` is the length that each route has gained.
    """
    driven = shapely.from_wkb(lines.driven_geometry.to_numpy())
    reference = shapely.from_wkb(lines.reference_geometry.to_numpy())
    joined_m = np.zeros(len(lines))
    for point, vertex in ((courses.first, 0), (courses.last, -1)):
        end = np.column_stack([courses.lon[point], courses.lat[point]])
        gap_m = _between_m(shapely.get_coordinates(shapely.get_point(driven, vertex)), end)
        for case in np.flatnonzero(gap_m > _KERB_M):
            for routes in (driven, reference):
                parts = [end[[case]], shapely.get_coordinates(routes[case])]
                routes[case] = shapely.linestrings(np.vstack(parts if vertex == 0 else parts[::-1]))
            joined_m[case] += gap_m[case]
    return lines.assign(
        driven_geometry=shapely.to_wkb(driven), reference_geometry=shapely.to_wkb(reference), joined_m=joined_m
    )


def lines_beside_peers(courses: Courses, peer_lines: pd.Series) -> pd.DataFrame:
    """As `lines_on_roads`, from each course and the WKB of a typical peer's. `reference_m` is that line's length."""
    rows = []
    for driven, peer_line in zip(courses.lines(), shapely.from_wkb(peer_lines.to_numpy()), strict=True):
        own = shapely.get_coordinates(driven)
        reference = np.vstack([own[0], without_doorsteps(peer_line), own[-1]])
        parts, rejoins = _parting_points(own, reference)
        rows.append(
            {
                "driven_geometry": driven.wkb,
                "reference_geometry": shapely.linestrings(reference).wkb,
                "reference_m": _between_m(reference[:-1], reference[1:]).sum(),
                "parts_lat": parts[1],
                "parts_lon": parts[0],
                "rejoins_lat": rejoins[1],
                "rejoins_lon": rejoins[0],
            }
        )
    return pd.DataFrame(rows)


def without_doorsteps(line: shapely.LineString) -> Floats:
    """The longitudes and latitudes of a line's points, less those near its ends."""
    points: Floats = shapely.get_coordinates(line)
    from_start_m = _between_m(points, np.broadcast_to(points[0], points.shape))
    from_end_m = _between_m(points, np.broadcast_to(points[-1], points.shape))
    return points[np.minimum(from_start_m, from_end_m) > _DOORSTEP_M]


def _parting_points(own: Floats, reference: Floats) -> tuple[Floats, Floats]:
    """The last point of a course before it leaves the reference line, and the first after it has come back for good."""
    metres_per_degree = METRES_PER_DEGREE * np.array([cos_lat(own[0, 1]), 1])

    def on_plane(points: Floats) -> Floats:
        return np.asarray(((points - own[0] + 180) % 360 - 180) * metres_per_degree)

    away_m = shapely.distance(shapely.points(on_plane(own)), shapely.linestrings(on_plane(reference)))
    apart = np.flatnonzero(away_m > _SAME_WAY_M)
    if not len(apart):
        return own[0], own[-1]
    return own[apart[0] - 1], own[apart[-1] + 1]


def _between_m(points: Floats, others: Floats) -> Floats:
    """The distances between rows of longitude and latitude."""
    return distances_m(*(np.array(column) for column in (points[:, 1], points[:, 0], others[:, 1], others[:, 0])))
