"""What a road's OSM tags mean for a car."""

import re
from collections.abc import Mapping
from typing import NamedTuple

SPEEDS_KMH = {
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
"""The classes that a car can drive on, each with its nominal speed."""
CLASSES = list(SPEEDS_KMH)

_ACCESS_KEYS = ("motorcar", "motor_vehicle", "vehicle", "access")  # the first that is present decides
_LIMITED = {"private", "destination", "customers", "delivery", "permit", "agricultural", "forestry", "psv", "bus"}
_LIMITED_CLASSES = {"busway", "track"}
_GRANTED = {"yes", "designated", "permissive"}
_KMH_PER_MPH = 1.609344


class Rules(NamedTuple):
    """How a way may be driven. `forward` is the order of its points."""

    name: str | None
    road_class: int
    speed_mps: float
    forward: bool
    backward: bool
    restricted: bool


def rules_of(tags: Mapping[str, str]) -> Rules | None:
    """The rules of a way, or None if it is no road for cars."""
    road_class = tags.get("highway", "")
    if road_class not in SPEEDS_KMH or tags.get("area") == "yes":
        return None
    access = next((tags[key] for key in _ACCESS_KEYS if key in tags), "")
    if access == "no" and not any(tags.get(key) in _GRANTED for key in ("taxi", "psv", "bus")):
        return None
    restricted = access not in _GRANTED and (
        access == "no" or road_class in _LIMITED_CLASSES or not _LIMITED.isdisjoint(access.split(";"))
    )
    speed_mps = min(SPEEDS_KMH[road_class], _limit_kmh(tags.get("maxspeed", ""))) / 3.6
    name = tags.get("name") or tags.get("ref")
    return Rules(name, CLASSES.index(road_class), speed_mps, *_directions(tags), restricted)


def _directions(tags: Mapping[str, str]) -> tuple[bool, bool]:
    implied = tags["highway"] == "motorway" or tags.get("junction") in ("roundabout", "circular")
    keys = ("oneway:motorcar", "oneway:motor_vehicle", "oneway")
    oneway = next((tags[key] for key in keys if key in tags), "yes" if implied else "no")
    return oneway not in ("-1", "reverse"), oneway not in ("yes", "true", "1")


def _limit_kmh(maxspeed: str) -> float:
    limit = re.match(r"([1-9]\d*) ?(mph)?", maxspeed)
    return int(limit[1]) * (_KMH_PER_MPH if limit[2] else 1) if limit else float("inf")


def restriction_of(tags: Mapping[str, str]) -> str:
    """What a restriction relation asks of a car, such as `no_left_turn` or `only_straight_on`; empty if nothing."""
    if {"motorcar", "motor_vehicle"} & set(tags.get("except", "").split(";")):
        return ""
    keys = ("restriction:motorcar", "restriction:motor_vehicle", "restriction")
    restriction = next((tags[key] for key in keys if key in tags), "")
    return restriction if restriction.startswith(("no_", "only_")) and not restriction.endswith("_on_red") else ""
