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
"""The classes that a car can drive on, each with a nominal speed that is our estimate of free-flowing traffic."""
CLASSES = list(SPEEDS_KMH)

# The keys and values below are OSM's own, from its scheme of `access` tags.
_CAR_KEYS = ("motorcar", "motor_vehicle", "vehicle")  # from the narrowest to the widest
_TRANSIT_KEYS = ("taxi", "psv", "bus")
ACCESS_KEYS = (*_CAR_KEYS, "access", *_TRANSIT_KEYS)
_OPEN_TO_ALL = {"yes", "designated", "permissive"}
_OPEN_TO_SOME = {"private", "destination", "customers", "delivery", "permit", "agricultural", "forestry", "emergency"}
_RESTRICTED_CLASSES = {"busway", "track"}
_KMH_PER_MPH = 1.609344


class WayRules(NamedTuple):
    """How a way may be driven. `forward` is the order of its points. A `restricted` way is open only to some."""

    name: str | None
    road_class: int
    speed_mps: float
    forward: bool
    backward: bool
    restricted: bool


def way_rules(tags: Mapping[str, str]) -> WayRules | None:
    """The rules of a way, or None if it is no road for cars, taxis or buses."""
    road_class = tags.get("highway", "")
    if road_class not in SPEEDS_KMH or tags.get("area") == "yes":
        return None
    access = _first_value(tags, [*_CAR_KEYS, "access"])
    is_open_to_transit = any(tags.get(key) in _OPEN_TO_ALL for key in _TRANSIT_KEYS)
    if access == "no" and not is_open_to_transit:
        return None
    oneway = _oneway(tags)
    speed_kmh = min(SPEEDS_KMH[road_class], _speed_limit_kmh(tags.get("maxspeed", "")))
    return WayRules(
        name=tags.get("name") or tags.get("ref"),
        road_class=CLASSES.index(road_class),
        speed_mps=speed_kmh / 3.6,
        forward=oneway not in ("-1", "reverse"),
        backward=oneway not in ("yes", "true", "1"),
        restricted=_is_restricted(road_class, access),
    )


def restriction_rule(tags: Mapping[str, str]) -> str:
    """What a restriction relation asks of a car, such as `no_left_turn` or `only_straight_on`, or "" if nothing."""
    exempt_vehicles = _listed_values(tags.get("except", ""))
    if exempt_vehicles.intersection(_CAR_KEYS):
        return ""
    rule = _value_for_car(tags, "restriction")
    always_applies = rule.startswith(("no_", "only_")) and not rule.endswith("_on_red")
    return rule if always_applies else ""


def _is_restricted(road_class: str, access: str) -> bool:
    if access in _OPEN_TO_ALL:
        return False
    if access == "no" or road_class in _RESTRICTED_CLASSES:
        return True
    return any(user in _OPEN_TO_SOME or user in _TRANSIT_KEYS for user in _listed_values(access))


def _oneway(tags: Mapping[str, str]) -> str:
    """The value of `oneway` for a car. Motorways and roundabouts are one-way unless they say otherwise."""
    is_implied = tags["highway"] == "motorway" or tags.get("junction") in ("roundabout", "circular")
    return _value_for_car(tags, "oneway") or ("yes" if is_implied else "no")


def _speed_limit_kmh(maxspeed: str) -> float:
    """The limit in a value such as `50` or `20 mph`. It is infinite for any other text."""
    limit = re.match(r"(?P<number>[1-9]\d*) ?(?P<mph>mph)?", maxspeed)
    if not limit:
        return float("inf")
    return int(limit["number"]) * (_KMH_PER_MPH if limit["mph"] else 1)


def _value_for_car(tags: Mapping[str, str], key: str) -> str:
    """The value of the narrowest form of a key that covers a car, such as `oneway:motorcar` before `oneway`."""
    narrower_keys = [f"{key}:{vehicle}" for vehicle in _CAR_KEYS]
    return _first_value(tags, [*narrower_keys, key])


def _first_value(tags: Mapping[str, str], keys: list[str]) -> str:
    """The value of the first of the keys that is present, or "" if none is."""
    for key in keys:
        if key in tags:
            return tags[key]
    return ""


def _listed_values(text: str) -> set[str]:
    return {value.strip() for value in text.split(";")}
