"""What a survey's analyst has besides the tracks: a person file, and a layer of zones."""

import json
from itertools import product

import numpy as np
import pandas as pd

from tripmill.simulator.people import People

_AGE_GROUPS = ("18-39", "40-64")
_MARGIN_DEGREES = 0.002  # about 200 m, so that no stop lies on the outer edge of a zone


def person_file(people: People, seed: int = 0) -> pd.DataFrame:
    """Each person's `weight`, `age_group` and `cars`. Those who drive have a car."""
    rng = np.random.default_rng([seed, 2])
    drives = (people.legs["mode"] == "car").groupby(people.legs.subject).any()
    count = len(drives)
    return pd.DataFrame(
        {
            "subject": drives.index,
            "weight": rng.integers(80, 160, count),
            "age_group": rng.permutation(np.resize(_AGE_GROUPS, count)),
            "cars": (drives.to_numpy() | (rng.random(count) < 0.3)).astype(int),
        }
    )


def zones_as_geojson(people: People) -> str:
    """Four zones that cover everyone's stops, and meet in the middle of them."""
    west, east = _halves(people.stops.lon)
    south, north = _halves(people.stops.lat)
    features = []
    halves = product({"North": north, "South": south}.items(), {"west": west, "east": east}.items())
    for (row, (bottom, top)), (column, (left, right)) in halves:
        ring = [[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]]
        geometry = {"type": "Polygon", "coordinates": [ring]}
        features.append({"type": "Feature", "properties": {"name": f"{row}-{column}"}, "geometry": geometry})
    return json.dumps({"type": "FeatureCollection", "features": features})


def _halves(degrees: pd.Series) -> tuple[tuple[float, float], tuple[float, float]]:
    middle = (degrees.min() + degrees.max()) / 2
    return (degrees.min() - _MARGIN_DEGREES, middle), (middle, degrees.max() + _MARGIN_DEGREES)
