"""Which OSM tags make a named object a place that people go to, and what they go there for."""

from collections.abc import Mapping
from typing import NamedTuple

KEYS = (
    *("aeroway", "railway", "public_transport", "amenity", "shop", "healthcare", "tourism", "leisure"),
    *("office", "craft", "historic", "landuse", "place", "building"),
)
"""The keys that say what an object is. Where it has several, the earliest of these decides."""

# Most values of these keys describe lines or whole districts, so only the values given here count.
_ONLY_VALUES = {
    "aeroway": {"aerodrome", "terminal"},
    "railway": {"station", "halt"},
    "public_transport": {"station"},
    "landuse": {"retail", "commercial", "industrial", "cemetery", "allotments"},
    "place": {"square"},
}

# Street furniture has names too, but nobody spends time there.
_FURNITURE = {
    *("artwork", "atm", "bench", "bicycle_parking", "bicycle_rental", "boundary_stone", "car_sharing", "clock"),
    *("fountain", "information", "memorial", "parcel_locker", "parking_entrance", "post_box", "recycling"),
    *("telephone", "vending_machine", "wayside_cross", "wayside_shrine", "no", "vacant"),
}

_KINDS_BY_PURPOSE = {
    "shop": "marketplace retail",
    "eat": "restaurant cafe fast_food food_court pub bar biergarten ice_cream",
    "education": "school university college kindergarten childcare language_school music_school",
    "health": "hospital clinic doctors dentist pharmacy",
    "errand": "bank post_office townhall police courthouse fuel car_wash veterinary hairdresser car_repair laundry",
    "leisure": "cinema theatre arts_centre community_centre nightclub library castle",
    "worship": "place_of_worship",
    "lodging": "hotel hostel guest_house motel camp_site",
    "transport": "aerodrome terminal station halt bus_station ferry_terminal",
}
_PURPOSE_OF_KIND = {kind: purpose for purpose, kinds in _KINDS_BY_PURPOSE.items() for kind in kinds.split()}
_PURPOSE_OF_KEY = {"shop": "shop", "healthcare": "health", "leisure": "leisure", "tourism": "leisure"}

LARGE_KINDS = frozenset(
    {"aerodrome", "terminal", "station", "bus_station", "ferry_terminal", "hospital", "mall", "stadium"}
)
"""Places that cover a block or more, even where the map shows them as a point."""


class Kind(NamedTuple):
    """What a feature is, in OSM's word, and the purpose of a visit if that tells it."""

    kind: str
    purpose: str | None


def kind_of(tags: Mapping[str, str]) -> Kind | None:
    """What an object with these tags is, or None if it is no place to go to."""
    for key in KEYS:
        value = tags.get(key)
        if value is None or value in _FURNITURE:
            continue
        if key in _ONLY_VALUES and value not in _ONLY_VALUES[key]:
            continue
        if key == "building":  # its value says what it was built as, which may not be its use
            return Kind("building", None)
        kind = key if value == "yes" else value
        return Kind(kind, _PURPOSE_OF_KIND.get(value, _PURPOSE_OF_KEY.get(key)))
    return None
