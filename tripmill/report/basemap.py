"""What lies under a page's maps: the project's own roads, or else a scatter of its fixes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely

from tripmill.report.scenes import Box, Layer, MapShapes, Scene, Style
from tripmill.warehouse import Database

MOST_STREETS = 30_000
MOST_DOTS = 30_000
_MAIN_ROAD_MPS = 11  # the nominal speed of secondary roads and up
_TOLERANCE_DEGREES = 1e-5  # about a metre
_MINOR_ROAD = Style("", "#dde1e6", 1)
_MAIN_ROAD = Style("", "#c9cfd7", 1.8)
_FIX = Style("", "#b9c0c9", 2)


def street_layer(database: Database, scenes: Sequence[Scene]) -> Layer:
    """The streets in and around the scenes."""
    outlines = [outline for scene in scenes for outline in _windows_around(scene.box)]
    windows = pd.DataFrame({"outline": shapely.to_wkb(outlines), "perimeter": shapely.length(outlines)})
    streets = database.query("report/streets", windows=windows, most=MOST_STREETS)
    lines = shapely.simplify(shapely.from_wkb(streets.geometry), _TOLERANCE_DEGREES, preserve_topology=False)
    shapes = MapShapes(shapely.get_coordinates(lines), shapely.get_num_coordinates(lines), np.arange(len(lines)))
    is_main = (streets.speed_mps >= _MAIN_ROAD_MPS).astype(int).tolist()
    return Layer("streets", "lines", shapes, [_MINOR_ROAD, _MAIN_ROAD], classes=[is_main])


def fix_layer(database: Database) -> Layer:
    """A sample of the newest fixes. Where there is no road map they trace the streets, or the coast."""
    newest = database.record("report/newest_fixes")
    sample = database.query("report/sample_fixes", run=newest["run"], fixes=newest["fixes"], most=MOST_DOTS)
    return Layer("traffic", "lines", MapShapes.dots(sample[["lon", "lat"]]), [_FIX])


def _windows_around(box: Box) -> list[shapely.Polygon]:
    """A window wide enough to fill a screen and pan a little. One that crosses the 180th meridian is given twice."""
    middle_lat = (box.south + box.north) / 2
    lon_scale = max(np.cos(np.radians(middle_lat)), 0.01)  # the length of a degree east, in degrees north
    margin = max((box.east - box.west) * lon_scale, box.north - box.south)
    west = box.west - margin / lon_scale
    east = box.east + margin / lon_scale
    south = box.south - margin / 2
    north = box.north + margin / 2
    shifts = [shift for shift in (-360, 0, 360) if west + shift < 180 and east + shift > -180]
    return [shapely.box(west + shift, south, east + shift, north) for shift in shifts]
