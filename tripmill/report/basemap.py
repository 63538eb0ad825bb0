"""What lies under a page's maps: the project's own roads, or else a scatter of its fixes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely

from tripmill.report.scenes import Box, Layer, Scene, Shapes, Style
from tripmill.warehouse import Database

MOST_STREETS = 30_000
MOST_DOTS = 30_000
_MAIN_ROAD_MPS = 11  # secondary roads and up
_TOLERANCE_DEGREES = 1e-5  # about a metre
_STYLES = [Style("", "#dde1e6", 1), Style("", "#c9cfd7", 1.8)]


def streets_under(database: Database, scenes: Sequence[Scene]) -> Layer:
    """The streets in and around the scenes."""
    outlines = [outline for scene in scenes for outline in _surroundings(scene.box)]
    windows = pd.DataFrame({"outline": shapely.to_wkb(outlines), "size": shapely.length(outlines)})
    streets = database.query("report/streets", windows=windows, most=MOST_STREETS)
    lines = shapely.simplify(shapely.from_wkb(streets.geometry), _TOLERANCE_DEGREES, preserve_topology=False)
    shapes = Shapes(shapely.get_coordinates(lines), shapely.get_num_coordinates(lines), np.arange(len(lines)))
    return Layer("streets", "lines", shapes, _STYLES, [(streets.speed_mps >= _MAIN_ROAD_MPS).astype(int).tolist()])


def traffic(database: Database) -> Layer:
    """A sample of the newest fixes. Where there is no road map they trace the streets, or the coast."""
    dots = database.query("report/traffic", most=MOST_DOTS, **database.record("report/newest_fixes"))
    return Layer("traffic", "lines", Shapes.dots(dots[["lon", "lat"]]), [Style("", "#b9c0c9", 2)])


def _surroundings(box: Box) -> list[shapely.Polygon]:
    """A window wide enough to fill a screen and pan a little; and again a turn away, if it crosses the meridian."""
    squeeze = max(np.cos(np.radians((box.south + box.north) / 2)), 0.01)
    reach = max((box.east - box.west) * squeeze, box.north - box.south)
    west, east = box.west - reach / squeeze, box.east + reach / squeeze
    turns = [turn for turn in (-360, 0, 360) if west + turn < 180 and east + turn > -180]
    return [shapely.box(west + turn, box.south - reach / 2, east + turn, box.north + reach / 2) for turn in turns]
