"""The named places of an OSM file: shops, schools, stations, parks and the like, as points and as areas."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import cast

import pandas as pd

from tripmill.errors import InputError
from tripmill.names.kinds import KEYS, kind_of

COLUMNS = ["name", "kind", "purpose", "geometry"]
Feature = tuple[str, str, str | None, bytes]


def read_features(path: str | PathLike[str]) -> pd.DataFrame:
    """The named places of an OSM file, as a frame like the table `features`.

    An area whose outline is broken, as at the border of an extract, is left out.
    """
    file = Path(path).expanduser()
    try:
        features = [*_points(file), *_areas(file)]
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{file} cannot be read as OSM data: {error}") from error
    return _as_frame(features)


def checked_features(features: object) -> pd.DataFrame:
    """The argument `features` of a public function. None stands for a map without any."""
    if features is None:
        return _as_frame([])
    if not isinstance(features, pd.DataFrame) or not set(COLUMNS) <= set(features):
        raise InputError("`features` must be the result of tripmill.read_features")
    return features


def _as_frame(features: list[Feature]) -> pd.DataFrame:
    frame = pd.DataFrame(features, columns=COLUMNS)
    return frame.astype({"name": "str", "kind": "str", "purpose": "str"})


def _points(file: Path) -> Iterator[Feature]:
    import osmium

    nodes = osmium.FileProcessor(file, osmium.osm.NODE)
    nodes.with_filter(osmium.filter.KeyFilter("name")).with_filter(osmium.filter.KeyFilter(*KEYS))
    factory = osmium.geom.WKBFactory()
    for node in cast(Iterable[osmium.osm.Node], nodes):
        kind = kind_of(dict(node.tags))
        if kind and node.location.valid():
            yield node.tags["name"], *kind, bytes.fromhex(factory.create_point(node))


def _areas(file: Path) -> Iterator[Feature]:
    import osmium

    filters = (osmium.filter.KeyFilter("name"), osmium.filter.KeyFilter(*KEYS))
    outlines = osmium.FileProcessor(file, osmium.osm.WAY | osmium.osm.RELATION)
    outlines.with_filter(filters[0]).with_filter(filters[1])
    if not any(True for _ in outlines):  # assembling areas is slow, and an extract of roads has none
        return

    areas = osmium.FileProcessor(file).with_areas(*filters)
    areas.with_filter(osmium.filter.EntityFilter(osmium.osm.AREA)).with_filter(filters[0]).with_filter(filters[1])
    factory = osmium.geom.WKBFactory()
    for area in cast(Iterable[osmium.osm.Area], areas):
        kind = kind_of(dict(area.tags))
        outer_rings, _ = area.num_rings()
        if kind and outer_rings:
            yield area.tags["name"], *kind, bytes.fromhex(factory.create_multipolygon(area))
