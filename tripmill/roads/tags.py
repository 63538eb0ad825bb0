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

_CAR = ("motorcar", "motor_vehicle", "vehicle")  # what a car counts as, from the narrowest word to the widest
_TRANSIT = ("taxi", "psv", "bus")
ACCESS_KEYS = (*_CAR, "access", *_TRANSIT)
_USERS = {"private", "destination", "customers", "delivery", "permit", "agricultural", "forestry", "emergency"}
_LIMITED = {*_USERS, *_TRANSIT}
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
    access = next((tags[key] for key in (*_CAR, "access") if key in tags), "")
    if access == "no" and not any(tags.get(key) in _GRANTED for key in _TRANSIT):
        return None
    restricted = access not in _GRANTED and (
        access == "no" or road_class in _LIMITED_CLASSES or not _LIMITED.isdisjoint(_values(access))
    )
    speed_mps = min(SPEEDS_KMH[road_class], _limit_kmh(tags.get("maxspeed", ""))) / 3.6
    name = tags.get("name") or tags.get("ref")
    return Rules(name, CLASSES.index(road_class), speed_mps, *_directions(tags), restricted)


def _directions(tags: Mapping[str, str]) -> tuple[bool, bool]:
    implied = tags["highway"] == "motorway" or tags.get("junction") in ("roundabout", "circular")
    oneway = _for_a_car(tags, "oneway") or ("yes" if implied else "no")
    return oneway not in ("-1", "reverse"), oneway not in ("yes", "true", "1")


def _for_a_car(tags: Mapping[str, str], key: str) -> str:
    """The value of the narrowest form of a key that covers a car, such as `oneway:motorcar` before `oneway`."""
    return next((tags[form] for vehicle in _CAR if (form := f"{key}:{vehicle}") in tags), tags.get(key, ""))


def _values(text: str) -> set[str]:
    return {value.strip() for value in text.split(";")}


def _limit_kmh(maxspeed: str) -> float:
    limit = re.match(r"([1-9]\d*) ?(mph)?", maxspeed)
    return int(limit[1]) * (_KMH_PER_MPH if limit[2] else 1) if limit else float("inf")


def restriction_of(tags: Mapping[str, str]) -> str:
    """What a restriction relation asks of a car, such as `no_left_turn` or `only_straight_on`; empty if nothing."""
    if _values(tags.get("except", "")).intersection(_CAR):
        return ""
    restriction = _for_a_car(tags, "restriction")
    return restriction if restriction.startswith(("no_", "only_")) and not restriction.endswith("_on_red") else ""
