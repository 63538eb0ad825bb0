"""The classes of road, which are values of OSM's tag `highway`."""

from collections.abc import Collection, Mapping

import numpy as np

from tripmill.kernels import Flags, Floats

# The nominal speed of each class is our estimate of its free-flowing traffic.
_ROAD_SPEEDS_KMH = {
    "motorway": 90,
    "motorway_link": 45,
    "trunk": 70,
    "trunk_link": 40,
    "primary": 50,
    "primary_link": 30,
    "secondary": 40,
    "secondary_link": 25,
    "tertiary": 35,
    "tertiary_link": 20,
    "unclassified": 25,
    "road": 25,
    "residential": 25,
    "busway": 25,
    "service": 15,
    "living_street": 10,
    "track": 10,
}
_PATH_SPEEDS_KMH = {
    "cycleway": 15,
    "path": 10,
    "bridleway": 10,
    "pedestrian": 10,
    "footway": 5,
    "platform": 5,
    "corridor": 5,
    "steps": 2,
    "elevator": 2,
}
SPEEDS_KMH = _ROAD_SPEEDS_KMH | _PATH_SPEEDS_KMH
CLASSES = list(SPEEDS_KMH)

UNKNOWN_CLASS = "road"
ROADS = list(_ROAD_SPEEDS_KMH)
"""The classes that are built for motor vehicles."""
PATHS = list(_PATH_SPEEDS_KMH)
LINKS = [name for name in ROADS if name.endswith("_link")]
MOTORWAYS = ["motorway", "motorway_link"]
MAIN_ROADS = [*MOTORWAYS, "trunk", "trunk_link", "primary", "primary_link", "secondary", "secondary_link"]


def is_among(road_class: np.ndarray, names: Collection[str]) -> Flags:
    """Whether each index into CLASSES is one of the named classes."""
    return np.asarray(np.array([name in names for name in CLASSES])[road_class])


def by_class(road_class: np.ndarray, values: Mapping[str, float], default: float) -> Floats:
    """The value for each index into CLASSES."""
    return np.asarray(np.array([values.get(name, default) for name in CLASSES], np.float64)[road_class])
