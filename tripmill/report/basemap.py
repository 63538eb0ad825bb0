"""What lies under a page's maps: the coast, streets, rails and named places that the project holds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely

from tripmill.report.scenes import Box, Layer, MapShapes, Scene, Style
from tripmill.warehouse import Database

MOST_STREETS = 30_000
MOST_RAILS = 3_000
MOST_PLACES = 1_500
MOST_DOTS = 30_000
SEA = "#d9e7f1"
PAPER = "#fbfbfa"
_MAIN_ROAD_MPS = 11  # the nominal speed of secondary roads and up
_TOLERANCE_DEGREES = 1e-5  # about a metre
_LAND = Style("", "#f7f6f1", 0)
_MINOR_ROAD = Style("", "#dde1e6", 1.2)
_MAIN_ROAD = Style("", "#c9cfd7", 2.2)
_RAIL = Style("", "#cdbfdb", 1.4)
_UNMARKED = Style("", "#00000000", 1)
_FIX = Style("", "#b9c0c9", 2)


def ground_layers(database: Database, scenes: Sequence[Scene]) -> list[Layer]:
    """What the project knows of the ground in and around the scenes, from the bottom up."""
    outlines = [outline for scene in scenes for outline in _windows_around(scene.box)]
    windows = pd.DataFrame({"outline": shapely.to_wkb(outlines), "perimeter": shapely.length(outlines)})
    layers = [make(database, windows) for make in (_land_layer, _street_layer, _rail_layer, _place_layer)]
    return [layer for layer in layers if len(layer.shapes.points)]


def fix_layer(database: Database) -> Layer:
    """A sample of the newest fixes. Where there is no road map they trace the streets, or the shipping lanes."""
    newest = database.record("report/newest_fixes")
    sample = database.query("report/sample_fixes", run=newest["run"], fixes=newest["fixes"], most=MOST_DOTS)
    return Layer("traffic", "dots", MapShapes.dots(sample[["lon", "lat"]]), [_FIX])


def _land_layer(database: Database, windows: pd.DataFrame) -> Layer:
    """Land that has holes is drawn first, then the holes as sea, and then the other land, which may lie in them."""
    land = shapely.get_parts(shapely.from_wkb(database.query("report/coast", windows=windows).geometry))
    rings, polygon = shapely.get_rings(land, return_index=True)
    is_hole = pd.Index(polygon).duplicated()
    has_holes = shapely.get_num_interior_rings(land)[polygon] > 0
    style = np.select([is_hole, has_holes], [1, 0], 2).tolist()
    return Layer("land", "areas", MapShapes.from_shapes(rings), [_LAND, Style("", SEA, 0), _LAND], [style])


def _street_layer(database: Database, windows: pd.DataFrame) -> Layer:
    """The pieces of a named street are joined, since a name needs a long line to stand on."""
    pieces = database.query("report/streets", windows=windows, most=MOST_STREETS, main_mps=_MAIN_ROAD_MPS)
    streets = pieces.drop_duplicates("street")
    lines = shapely.multilinestrings(shapely.from_wkb(pieces.geometry), indices=pieces.street.to_numpy(int))
    has_name = streets["name"].notna().to_numpy()
    lines[has_name] = shapely.line_merge(lines[has_name])
    joined = shapely.simplify(lines, _TOLERANCE_DEGREES, preserve_topology=False)
    is_main = streets.is_main.astype(int).tolist()
    names = streets["name"].fillna("").tolist()
    return Layer("streets", "lines", MapShapes.from_shapes(joined), [_MINOR_ROAD, _MAIN_ROAD], [is_main], names=names)


def _rail_layer(database: Database, windows: pd.DataFrame) -> Layer:
    rails = database.query("report/rails", windows=windows, most=MOST_RAILS)
    lines = shapely.simplify(shapely.from_wkb(rails.geometry), _TOLERANCE_DEGREES, preserve_topology=False)
    return Layer("rails", "lines", MapShapes.from_shapes(lines), [_RAIL], names=rails["name"].fillna("").tolist())


def _place_layer(database: Database, windows: pd.DataFrame) -> Layer:
    places = database.query("report/features", windows=windows, most=MOST_PLACES)
    middles = shapely.point_on_surface(shapely.from_wkb(places.geometry))
    return Layer("features", "dots", MapShapes.from_shapes(middles), [_UNMARKED], names=places["name"].tolist())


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
