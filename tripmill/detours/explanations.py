"""Each case, and each ride with several stops, in a few sentences."""

import math
from typing import Any

import numpy as np

from tripmill.geodesy import distances_m, offset_m
from tripmill.kernels import Floats
from tripmill.roads import Roads
from tripmill.roads.paths import EdgePaths
from tripmill.roads.shapes import positions_at
from tripmill.settings.tariff import TariffSettings

_NAMING_M = 300.0  # by judgement: a street that is farther from a point does not name it
_COMPASS = ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"]
_PATTERN_WORDS = {
    "round_trip": "The ride went far out and came back.",
    "errand": "The vehicle stood still at a place out of its way.",
    "doubles_back": "The ride turned back on itself.",
    "wanders": "The ride wandered, with no one place that it was making for.",
}


def explain_case(case: dict[str, Any], tariff: TariffSettings) -> str:
    """`case` has the columns of `anomalies`, and `via_words`, which is text if it has a via point."""
    sentences = [_distances(case)]
    if case["basis"] == "both":
        sentences.append(f"Other vehicles' {case['peers']:.0f} rides between the same places bear that out.")
    extra = f"That is {_km(case['excess_m'])} more"
    if tariff.currency:
        extra += f", or {case['excess_fare']:.2f} {tariff.currency} on the meter"
    if case["excess_s"] > 30:
        takes = "took" if case["basis"] == "peers" else "usually takes"
        extra += f", and {takes} {case['excess_s'] / 60:.0f} min longer"
    sentences.append(f"{extra}.")
    if isinstance(case["via_words"], str):
        question = f"did the passenger ask to go by way of {case['via_words']}?"
        sentences.append(f"One intermediate point would explain the ride: {question}")
    return " ".join(sentences)


def explain_multi_stop(ride: dict[str, Any]) -> str:
    """`ride` has the columns of `anomalies`."""
    question = "Did the passenger ask for that, or was the meter left on?"
    return f"{_distances(ride)} {_PATTERN_WORDS[ride['pattern']]} {question}"


def _distances(ride: dict[str, Any]) -> str:
    driven = f"Drove {_km(ride['driven_m'])}"
    if math.isnan(ride["reference_m"]):
        return f"{driven}."
    if ride["basis"] == "peers":
        typical = f"{_km(ride['reference_m'])} is typical"
        return f"{driven} where {typical} of other vehicles' {ride['peers']:.0f} rides between the same places."
    return f"{driven} where the best route is {_km(ride['reference_m'])}."


def _km(metres: float) -> str:
    return f"{metres / 1000:.1f} km"


def bearing_words(origin_lat: float, origin_lon: float, lat: float, lon: float) -> str:
    """A point with no name, as seen from the pick-up."""
    east_m, north_m = offset_m(origin_lat, origin_lon, lat, lon)
    eighths = round(math.atan2(east_m, north_m) / (math.pi / 4))
    return f"a point {_km(math.hypot(east_m, north_m))} {_COMPASS[eighths]} of the pick-up"


def streets_driven_at(paths: EdgePaths, lat: Floats, lon: Floats, roads: Roads) -> list[str | None]:
    """For each path, the named street on it that is nearest to a position, if one is near."""
    names: list[str | None] = []
    for path in range(len(lat)):
        rows = np.arange(paths.bounds[path], paths.bounds[path + 1])
        rows = np.repeat(rows[roads.name[paths.edge[rows]] >= 0], 5)
        share = np.resize([0.1, 0.3, 0.5, 0.7, 0.9], len(rows))  # a few points along each traversal
        along_m = paths.from_m[rows] + share * (paths.to_m[rows] - paths.from_m[rows])
        street_lat, street_lon = positions_at(roads.shapes, paths.edge[rows], along_m)
        away_m = distances_m(street_lat, street_lon, np.full(len(rows), lat[path]), np.full(len(rows), lon[path]))
        is_near = (away_m < _NAMING_M).any()
        names.append(roads.names[roads.name[paths.edge[rows[away_m.argmin()]]]] if is_near else None)
    return names
