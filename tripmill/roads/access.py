"""Who may use a way, pass a barrier or make a turn, by OSM's hierarchy of tags.

The keys and values are those of the OSM wiki's pages `Key:access`, `Key:oneway`, `Key:barrier` and
`Relation:restriction`. A set of modes is held as one number, with a bit for each mode.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple, get_args

from tripmill.roads.classes import MOTORWAYS, PATHS

TravelMode = Literal["walk", "bike", "car", "taxi", "bus"]
TRAVEL_MODES: tuple[TravelMode, ...] = get_args(TravelMode)
MODE_BITS: dict[str, int] = {mode: 1 << place for place, mode in enumerate(TRAVEL_MODES)}
MOTOR_MODES: tuple[TravelMode, ...] = ("car", "taxi", "bus")
MOTOR = sum(MODE_BITS[mode] for mode in MOTOR_MODES)
EVERYONE = sum(MODE_BITS.values())

Tags = Mapping[str, str]
Level = Literal["open", "limited", "forbidden"]

MODE_KEYS: dict[str, tuple[str, ...]] = {
    "walk": ("foot",),
    "bike": ("bicycle", "vehicle"),
    "car": ("motorcar", "motor_vehicle", "vehicle"),
    "taxi": ("taxi", "psv", "motorcar", "motor_vehicle", "vehicle"),
    "bus": ("bus", "psv", "motor_vehicle", "vehicle"),
}
"""The keys that cover each mode, from the narrowest to the widest. `access` is wider still."""
ALL_MODE_KEYS = sorted({key for keys in MODE_KEYS.values() for key in keys})
MOTOR_KEYS = sorted({key for mode in MOTOR_MODES for key in MODE_KEYS[mode]})

_OPEN_TO_ALL = {"yes", "designated", "permissive", "official"}
_OPEN_TO_SOME = {"private", "destination", "customers", "delivery", "permit", "agricultural", "forestry", "emergency"}
_OPEN_TO_SOME |= {"residents", "dismount", "use_sidepath", "discouraged"}
_CLOSED = {"no", "military"}
OPENS_PATH_TO_MOTORS = ("yes", "designated", "permissive", "destination", "delivery")

_CLASS_LEVELS: dict[str, dict[str, Level]] = {
    "busway": {"walk": "forbidden", "bike": "forbidden", "car": "forbidden", "taxi": "forbidden"},
    "track": dict.fromkeys(MOTOR_MODES, "limited"),
    "cycleway": {"walk": "limited"},
    **{name: {"bike": "limited"} for name in PATHS if name not in ("cycleway", "path")},  # a bicycle may be pushed
}
"""What a class means where no tag says otherwise."""
_STAIRS = ("steps", "elevator")

_STOPS_EVERYONE = {"wall", "fence", "hedge", "retaining_wall", "ditch"}
_STOPS_VEHICLES = {"stile", "turnstile", "full-height_turnstile", "kissing_gate"}
_STOPS_MOTORS = {"bollard", "block", "chain", "cycle_barrier", "motorcycle_barrier", "jersey_barrier", "planter", "log"}
_STOPS_MOTORS |= {"debris", "rope", "bar", "barrier_board", "guard_rail", "tank_trap"}
_STOPS_CARS = {"bus_trap", "sump_buster"}
_BARRIER_STOPS = {
    **dict.fromkeys(_STOPS_EVERYONE, TRAVEL_MODES),
    **dict.fromkeys(_STOPS_VEHICLES, ("bike", *MOTOR_MODES)),
    **dict.fromkeys(_STOPS_MOTORS, MOTOR_MODES),
    **dict.fromkeys(_STOPS_CARS, ("car", "taxi")),
}
"""Whom a barrier stops where no tag says otherwise. Any other kind, such as a gate, stops nobody."""


class WayAccess(NamedTuple):
    """Sets of modes. `forward` and `backward` are those whose one-way rule allows that direction of the way's points.

    A way is `passable` for a mode that could be found on it, lawfully or not. It is `limited` for a mode that may use
    it only for some purposes, at some hours, or by pushing a bicycle.
    """

    passable: int
    limited: int
    forbidden: int
    forward: int
    backward: int


def mode_bits(modes: Iterable[str]) -> int:
    """A set of modes as a number."""
    return sum(MODE_BITS[mode] for mode in set(modes))


def way_access(tags: Tags) -> WayAccess:
    """The access to a way whose `highway` is one of the classes."""
    levels: dict[str, Level] = {mode: _way_level(tags, mode) for mode in TRAVEL_MODES}
    forbidden = _modes_where(lambda mode: levels[mode] == "forbidden")
    passable = EVERYONE
    if forbidden & MOTOR == MOTOR:
        passable &= ~MOTOR
    if tags["highway"] in MOTORWAYS:
        passable &= MOTOR | ~forbidden
    return WayAccess(
        passable=passable,
        limited=passable & _modes_where(lambda mode: levels[mode] == "limited"),
        forbidden=passable & forbidden,
        forward=_modes_where(lambda mode: _may_head(tags, mode, "forward")),
        backward=_modes_where(lambda mode: _may_head(tags, mode, "backward")),
    )


def barrier_access(tags: Tags) -> tuple[int, int]:
    """The modes that a barrier stops, and those that it lets through only for some purposes."""
    levels: dict[str, Level] = {mode: _barrier_level(tags, mode) for mode in TRAVEL_MODES}
    return _modes_where(lambda mode: levels[mode] == "forbidden"), _modes_where(lambda mode: levels[mode] == "limited")


def restriction_rule(tags: Tags, mode: str) -> str:
    """What a restriction relation asks of a mode, such as `no_left_turn` or `only_straight_on`, or "" if nothing."""
    if _listed_values(tags.get("except", "")).intersection(MODE_KEYS[mode]):
        return ""
    _, _, only_for = tags.get("type", "").partition(":")  # an older way to say it, as in `type=restriction:bus`
    binds_by_default = only_for in MODE_KEYS[mode] if only_for else mode != "walk"
    rule = _narrowest(tags, mode, "restriction:") or (tags.get("restriction", "") if binds_by_default else "")
    always_applies = rule.startswith(("no_", "only_")) and not rule.endswith("_on_red")
    return rule if always_applies else ""


def _way_level(tags: Tags, mode: str) -> Level:
    road_class = tags["highway"]
    own_value = _narrowest(tags, mode)
    is_motor_on_path = mode in MOTOR_MODES and road_class in PATHS
    if is_motor_on_path and (own_value not in OPENS_PATH_TO_MOTORS or road_class in _STAIRS):
        return "forbidden"

    usual = _CLASS_LEVELS.get(road_class, {}).get(mode, "open")
    if mode not in MOTOR_MODES and (road_class in MOTORWAYS or tags.get("motorroad") == "yes"):
        usual = "forbidden"
    if mode == "bus" and road_class == "busway" and not own_value:
        return "open"
    level = _level_of(own_value, mode) or _general_level(tags, mode, usual)
    is_always_so = _level_at_times(tags, mode) in (None, level)
    return level if is_always_so else "limited"


def _level_at_times(tags: Tags, mode: str) -> Level | None:
    """What a rule for some hours says, such as `no @ (Mo-Fr 07:00-19:00)`. A narrower plain tag overrides it."""
    for key in (*MODE_KEYS[mode], "access"):
        if f"{key}:conditional" in tags:
            value, _, _ = tags[f"{key}:conditional"].partition("@")
            return _level_of(value.strip(), mode)
        if key in tags:
            break
    return None


def _general_level(tags: Tags, mode: str, usual: Level) -> Level:
    """What `access` says. It speaks only of those whom the class admits, but it does open a track."""
    level = _level_of(tags.get("access", ""), mode)
    if level is None or usual == "forbidden":
        return usual
    return usual if level == "open" and mode not in MOTOR_MODES else level


def _barrier_level(tags: Tags, mode: str) -> Level:
    own_level = _level_of(_narrowest(tags, mode), mode)
    if own_level:
        return own_level
    if mode in _BARRIER_STOPS.get(tags["barrier"], ()):
        return "forbidden"
    usual: Level = "limited" if tags.get("locked") == "yes" else "open"
    return _level_of(tags.get("access", ""), mode) or usual


def _level_of(value: str, mode: str) -> Level | None:
    """What the value of an access tag means for a mode, or None if it is no known value."""
    if not value:
        return None
    if value in _OPEN_TO_ALL:
        return "open"
    users = _listed_values(value)
    if users.intersection(MODE_KEYS[mode]):  # as in `access=taxi`
        return "open"
    if users & _OPEN_TO_SOME:
        return "limited"
    return "forbidden" if users & _CLOSED or users.intersection(ALL_MODE_KEYS) else None


def _may_head(tags: Tags, mode: str, direction: str) -> bool:
    """Whether a mode may travel `forward` or `backward`."""
    one_way_values = ("-1", "reverse") if direction == "forward" else ("yes", "true", "1")
    for key in MODE_KEYS[mode]:
        if f"{key}:{direction}" in tags:
            return tags[f"{key}:{direction}"] not in _CLOSED
        if f"oneway:{key}" in tags:
            return tags[f"oneway:{key}"] not in one_way_values
        if _has_contraflow_lane(tags, key):
            return True
    if mode == "walk":
        return True
    if tags.get(f"access:{direction}") in _CLOSED:
        return False
    is_implied = tags["highway"] == "motorway" or tags.get("junction") in ("roundabout", "circular")
    return tags.get("oneway", "yes" if is_implied else "no") not in one_way_values


def _has_contraflow_lane(tags: Tags, key: str) -> bool:
    """Whether a lane for `bicycle` or for `bus` runs against the other traffic."""
    lane = {"bicycle": "cycleway", "bus": "busway"}.get(key)
    if lane is None:
        return False
    sides = (lane, f"{lane}:left", f"{lane}:right")
    return any(
        tags.get(side, "").startswith("opposite") or tags.get(f"{side}:oneway") in ("-1", "no") for side in sides
    )


def _narrowest(tags: Tags, mode: str, prefix: str = "") -> str:
    """The value of the narrowest of a mode's keys that is present, or ""."""
    for key in MODE_KEYS[mode]:
        if prefix + key in tags:
            return tags[prefix + key]
    return ""


def _modes_where(holds: Callable[[str], bool]) -> int:
    return mode_bits(filter(holds, TRAVEL_MODES))


def _listed_values(text: str) -> set[str]:
    return {value.strip() for value in text.split(";")}
