"""The rules of a layer's lines, from their attributes as GIS programs, GDAL and OSMnx write them."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from tripmill.kernels import Ints
from tripmill.roads.classes import SPEEDS_KMH, UNKNOWN_CLASS
from tripmill.roads.tags import RULE_KEYS, WAY_KEYS, WayRules, strictest, way_rules
from tripmill.roads.ways import NO_WAY

_COLUMN_SYNONYMS = {"fclass": "highway", "road_class": "highway", "all_tags": "other_tags"}
_COLUMN_SYNONYMS |= {"osmid": "way_id", "osm_id": "way_id"}
_COLUMN_SYNONYMS |= {key.replace(":", "_"): key for key in RULE_KEYS}  # GDAL writes `oneway_bicycle`
_ONEWAY_SYNONYMS = {"f": "yes", "ft": "yes", "y": "yes", "1.0": "yes", "t": "-1", "tf": "-1", "-1.0": "-1"}
"""How GIS layers say `oneway`, and OSM's word for each."""
_FLAG_SYNONYMS = {"t": "yes", "true": "yes", "1": "yes", "f": "no", "false": "no", "0": "no"}

_OTHER_FEATURES = {"waterway", "railway", "aerialway", "aeroway", "barrier", "power", "man_made", "natural"}
_OTHER_FEATURES |= {"boundary", "route", "building", "landuse", "leisure"}
"""OSM's keys for lines that are no roads."""
_NO_ROADS = {"construction", "proposed", "planned", "abandoned", "disused", "razed", "raceway", "escape", "no"}
_NO_ROADS |= {"rest_area", "services", "bus_stop", "bus_guideway", "via_ferrata", "ferry"}
_NO_ROADS |= {"rail", "light_rail", "subway", "tram", "narrow_gauge", "monorail", "funicular"}
_NO_ROADS |= {"river", "stream", "canal", "drain", "ditch"}
"""Values of `highway`, and of Geofabrik's `fclass`, for lines that are no roads."""

_PACKED_TAG = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(?:=>|:)\s*"((?:[^"\\]|\\.)*)"')
"""One tag in GDAL's `other_tags`, which is `"key"=>"value"` or else JSON."""
_MOST_COMBINATIONS = 64  # of the values of a merged edge; real edges have a few


def known_attributes(layer: pd.DataFrame) -> pd.DataFrame:
    """The columns that bear on the rules, under OSM's names."""
    renamed = pd.DataFrame(layer).rename(columns=_osm_name)
    is_known = renamed.columns.isin([*WAY_KEYS, *_OTHER_FEATURES, "way_id", "other_tags"])
    return renamed.loc[:, is_known & ~renamed.columns.duplicated()]


def way_ids(attributes: pd.DataFrame) -> Ints:
    """The OSM id of each line. Of several that were merged, it is the least."""
    if "way_id" not in attributes:
        return np.full(len(attributes), NO_WAY)
    least = attributes.way_id.map(lambda cell: min(_values(cell), key=lambda text: (len(text), text), default=None))
    return np.asarray(pd.to_numeric(least, errors="coerce").fillna(NO_WAY), np.int64)


def line_rules(attributes: pd.DataFrame, *, is_from_osm: bool) -> list[WayRules]:
    """The rules of each line. In a layer that `is_from_osm`, only a line with one of OSM's classes is a road."""
    is_from_osm |= "other_tags" in attributes
    rows = attributes.drop(columns="way_id", errors="ignore").to_dict("records") or [{}] * len(attributes)
    return [_rules_of(_listed_tags(row), is_from_osm=is_from_osm) for row in rows]


def unpacked_tags(text: str) -> dict[str, str]:
    """The tags in a cell of GDAL's `other_tags`."""
    return {key: re.sub(r"\\(.)", r"\1", value) for key, value in _PACKED_TAG.findall(text)}


def _osm_name(column: object) -> str:
    name = str(column).lower()
    return _COLUMN_SYNONYMS.get(name, name)


def _listed_tags(row: Mapping[str, Any]) -> dict[str, list[str]]:
    """The values of each tag that a line has."""
    tags = {key: values for key, cell in row.items() if (values := _values(cell))}
    packed = unpacked_tags(tags.pop("other_tags", [""])[0])
    return {key: [value] for key, value in packed.items()} | tags


def _values(cell: Any) -> list[str]:
    """The values in a cell, sorted. OSMnx gives a list where it has merged several ways, and saves that as text."""
    if isinstance(cell, str) and cell.startswith("["):
        with suppress(ValueError, SyntaxError):
            cell = list(ast.literal_eval(cell))
    values = cell if isinstance(cell, list | np.ndarray) else [cell]
    return sorted(str(value) for value in values if pd.notna(value) and value != "")


def _rules_of(tags: dict[str, list[str]], *, is_from_osm: bool) -> WayRules:
    """The strictest rules that any combination of a line's values gives."""
    first_values = {key: values[0] for key, values in tags.items()}
    listed_keys = [key for key, values in tags.items() if len(values) > 1 and key in RULE_KEYS]
    if not listed_keys:
        return way_rules(_in_osm_words(first_values, is_from_osm=is_from_osm))
    parts = []
    for _, values in zip(range(_MOST_COMBINATIONS), product(*(tags[key] for key in listed_keys)), strict=False):
        part_tags = first_values | dict(zip(listed_keys, values, strict=True))
        parts.append(way_rules(_in_osm_words(part_tags, is_from_osm=is_from_osm)))
    return strictest(parts)


def _in_osm_words(tags: dict[str, str], *, is_from_osm: bool) -> dict[str, str]:
    for key, synonyms in (("oneway", _ONEWAY_SYNONYMS), ("tunnel", _FLAG_SYNONYMS)):
        if key in tags:
            tags[key] = synonyms.get(tags[key].lower(), tags[key].lower())
    road_class, _, _ = tags.get("highway", "").lower().partition("_grade")  # as in Geofabrik's `track_grade2`
    if road_class not in SPEEDS_KMH:
        is_other_feature = road_class in _NO_ROADS or (not road_class and not _OTHER_FEATURES.isdisjoint(tags))
        road_class = "" if is_other_feature or is_from_osm else UNKNOWN_CLASS
    return tags | {"highway": road_class}
