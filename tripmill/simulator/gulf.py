"""The simulator's sea: the Gulf of Taranto, which is round and has no islands in the way."""

from typing import TYPE_CHECKING

import numpy as np
import shapely

from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.simulator.plane import PlanePoints, degrees, points_at

if TYPE_CHECKING:
    import geopandas as gpd

CENTRE_LAT = 39.95
CENTRE_LON = 17.25
_OFFING_M = 5000.0
_HINTERLAND = 3  # the land reaches this many times as far from the centre as its shore
_LAT, _LON = np.array(
    [
        (40.409, 17.2024),  # San Vito, by Taranto
        (40.0574, 17.9729),  # Gallipoli
        (39.6694, 16.5273),  # Corigliano
        (39.506, 16.9406),  # Cariati
        (40.2957, 17.565),  # Campomarino
        (40.205, 16.7364),  # Policoro
        (40.257, 17.888),  # Porto Cesareo
        (39.8677, 16.5367),  # Trebisacce
        (39.8865, 18.1115),  # Torre San Giovanni
        (40.4212, 16.8888),  # Marina di Ginosa
    ]
).T
HARBOURS = points_at(
    (_LON - CENTRE_LON) * METRES_PER_DEGREE * np.cos(np.radians(_LAT)), (_LAT - CENTRE_LAT) * METRES_PER_DEGREE
)


def offing(points: PlanePoints | complex) -> PlanePoints:
    """The point some way out to sea from each point of the shore."""
    return np.asarray(points * (1 - _OFFING_M / np.abs(points)))


def land_around(lat: float, lon: float) -> "gpd.GeoDataFrame":
    """A ring of land whose shore runs straight from harbour to harbour, around a centre anywhere on Earth."""
    import geopandas as gpd

    shore = HARBOURS[np.argsort(np.angle(HARBOURS))]
    rings = []
    for points in (_HINTERLAND * shore, shore):
        ring = degrees(points, lat, lon)
        unwrapped_lon = lon + (ring["lon"] - lon + 180) % 360 - 180
        rings.append(np.column_stack([unwrapped_lon, ring["lat"]]))
    outer, inner = rings
    turns = np.array([(-360, 0), (0, 0), (360, 0)])  # a part beyond the 180th meridian goes on at its other side
    copies = [shapely.Polygon(outer + turn, [inner + turn]) for turn in turns]
    parts = shapely.clip_by_rect(copies, -180, -90, 180, 90)
    return gpd.GeoDataFrame(geometry=parts[~shapely.is_empty(parts)], crs="OGC:CRS84")
