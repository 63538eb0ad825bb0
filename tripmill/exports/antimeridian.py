"""Cutting shapes at the 180th meridian, as GeoJSON asks and as maps need. Every longitude is then within 180."""

import numpy as np
import shapely

from tripmill.kernels import Flags


def crosses(shapes: np.ndarray) -> Flags:
    """Which shapes have a longitude past 180, or a step that is shorter the other way round the Earth."""
    points, shape_of_point = shapely.get_coordinates(shapes, return_index=True)
    lon = points[:, 0]
    step = abs(np.diff(lon))
    jumps = (step > 180) & (step < 360) & (np.diff(shape_of_point) == 0)  # a box round the Earth has a step of 360
    found = np.zeros(len(shapes), bool)
    found[shape_of_point[abs(lon) > 180]] = True
    found[shape_of_point[1:][jumps]] = True
    return found


def cut(shape: shapely.Geometry) -> shapely.Geometry:
    """A line or polygon that crosses the meridian, as its parts on either side. A line keeps its direction."""
    points = shapely.get_coordinates(shape)
    points[:, 0] = np.unwrap(points[:, 0], period=360)
    unwrapped = shapely.set_coordinates(shapely.from_wkb(shape.wkb), points)
    turns = dict.fromkeys(np.floor((points[:, 0] + 180) / 360).tolist())  # in the order in which it reaches them
    parts = []
    for turn in turns:
        moved = shapely.transform(unwrapped, lambda points, turn=turn: points - (360 * turn, 0))
        parts += shapely.get_parts(shapely.clip_by_rect(moved, -180, -91, 180, 91)).tolist()
    return shapely.multipolygons(parts) if shapely.get_dimensions(shape) == 2 else shapely.multilinestrings(parts)
