"""Lines and stops drawn in metres east and north of where the tests' tracks begin."""

import geopandas as gpd
import numpy as np
import shapely

from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.transit import read_transit

LAT, LON = 48.2, 16.4


def degrees(*points):
    """Longitude and latitude."""
    return np.array(points) / METRES_PER_DEGREE / [np.cos(np.radians(LAT)), 1] + [LON, LAT]


def line(mode, name, *points):
    return [(mode, name, shapely.linestrings(degrees(*points)))]


def stops(mode, *points):
    return [(mode, None, point) for point in shapely.points(degrees(*points))]


def layer(*parts):
    rows = [row for part in parts for row in part]
    return gpd.GeoDataFrame(rows, columns=["mode", "name", "geometry"], crs="EPSG:4326")


def transit(*parts):
    return read_transit(layer(*parts))
