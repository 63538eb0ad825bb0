"""What a way's OSM tags say: its name, class and speed, and who may use it."""

import re
from functools import lru_cache
from typing import NamedTuple

from tripmill.roads.access import ALL_MODE_KEYS, Tags, way_access
from tripmill.roads.classes import CLASSES, SPEEDS_KMH

_LANE_KEYS = [f"{lane}{side}" for lane in ("cycleway", "busway") for side in ("", ":left", ":right", ":both")]
RULE_KEYS = {
    *("highway", "area", "maxspeed", "oneway", "junction", "motorroad", "tunnel", "covered"),
    *_LANE_KEYS,
    *(f"{key}:oneway" for key in _LANE_KEYS),
    *(f"oneway:{key}" for key in ALL_MODE_KEYS),
    *(key + suffix for key in (*ALL_MODE_KEYS, "access") for suffix in ("", ":forward", ":backward", ":conditional")),
}
"""The keys that bear on a way's rules."""
WAY_KEYS = {"name", "ref", *RULE_KEYS}

_CYCLE_LANES = {"lane", "track", "opposite_lane", "opposite_track", "share_busway"}
_KMH_PER_MPH = 1.609344


class WayRules(NamedTuple):
    """How a way may be travelled. The last five fields are those of `access.WayAccess`."""

    name: str | None
    road_class: int
    speed_mps: float
    for_cycling: bool
    """Whether it is a cycleway, a path that is designated for bicycles, or a road with a cycle lane."""
    in_tunnel: bool
    passable: int
    limited: int
    forbidden: int
    forward: int
    backward: int


NO_ROAD = WayRules(None, 0, 0.0, False, False, 0, 0, 0, 0, 0)


def way_rules(tags: Tags) -> WayRules:
    """The rules of a way. Nobody can pass on a line that is no road."""
    rules = _unnamed_rules(tuple(tag for tag in tags.items() if tag[0] in RULE_KEYS))
    return WayRules(tags.get("name") or tags.get("ref"), *rules[1:])


def strictest(parts: list[WayRules]) -> WayRules:
    """The rules of several ways that were merged into one line. It has the class and the speed of the slowest."""
    merged = min(parts, key=lambda part: (part.speed_mps, part.road_class))
    for part in parts:
        merged = merged._replace(
            for_cycling=merged.for_cycling and part.for_cycling,
            in_tunnel=merged.in_tunnel or part.in_tunnel,
            passable=merged.passable & part.passable,
            limited=merged.limited | part.limited,
            forbidden=merged.forbidden | part.forbidden,
            forward=merged.forward & part.forward,
            backward=merged.backward & part.backward,
        )
    return merged


@lru_cache(maxsize=2**14)
def _unnamed_rules(rule_tags: tuple[tuple[str, str], ...]) -> WayRules:
    """A map's ways have few distinct rules, so each is worked out once."""
    tags = dict(rule_tags)
    road_class = tags.get("highway", "")
    if road_class not in SPEEDS_KMH or tags.get("area") == "yes":
        return NO_ROAD
    speed_kmh = min(SPEEDS_KMH[road_class], _speed_limit_kmh(tags.get("maxspeed", "")))
    has_cycle_lane = any(value in _CYCLE_LANES for key, value in rule_tags if key.startswith("cycleway"))
    return WayRules(
        name=None,
        road_class=CLASSES.index(road_class),
        speed_mps=speed_kmh / 3.6,
        for_cycling=road_class == "cycleway" or tags.get("bicycle") in ("designated", "official") or has_cycle_lane,
        in_tunnel=tags.get("tunnel", "no") != "no" or tags.get("covered") == "yes",
        **way_access(tags)._asdict(),
    )


def _speed_limit_kmh(maxspeed: str) -> float:
    """The limit in a value such as `50` or `20 mph`. It is infinite for any other text."""
    limit = re.match(r"(?P<number>[1-9]\d*) ?(?P<mph>mph)?", maxspeed)
    if not limit:
        return float("inf")
    return int(limit["number"]) * (_KMH_PER_MPH if limit["mph"] else 1)
