"""Ways from an OSM file, PBF or XML."""

import re
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import numpy as np
import osmium
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tripmill.errors import InputError
from tripmill.roads.tags import CLASSES, restriction_of, rules_of
from tripmill.roads.ways import Restriction, Ways, rules_frame


def osm_ways(path: Path) -> Ways:
    """The roads and turn restrictions of the file."""
    try:
        rows, restrictions = _road_rows(path), _restrictions(path)
    except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
        raise InputError(f"{path} cannot be read as OSM data: {error}") from error
    tags, distinct_tags = pd.factorize(rows["tags"].to_pandas())
    rules = rules_frame([rules_of(_tags(text)) for text in distinct_tags]).take(tags)
    way_id = pc.utf8_slice_codeunits(rows["id"], 1).cast(pa.int64()).to_numpy()
    batches = (_points(batch["nodes"]) for batch in rows.to_batches())
    sizes, node, lat, lon = map(np.concatenate, zip(*batches, strict=True))
    if (drawn := node < 0).any():
        lat[drawn], lon[drawn] = _unsaved_nodes(path).reindex(node[drawn]).to_numpy(np.float64).T
    return Ways(way_id, rules, np.arange(len(sizes)).repeat(sizes), node, lat, lon, restrictions)


def _road_rows(path: Path) -> pa.Table:
    """The roads in osmium's OPL text, a way a line. Arrow reads that several times quicker than a loop over ways."""
    locations = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
    locations.ignore_errors()  # a clipped extract lacks some nodes
    roads = osmium.filter.TagFilter(*(("highway", road_class) for road_class in CLASSES))
    with osmium.io.Reader(path, osmium.osm.NODE) as nodes:
        osmium.apply(nodes, locations)
    with TemporaryDirectory() as folder:
        text = Path(folder, "roads.opl")
        form = osmium.io.File(text, "opl,locations_on_ways=true,add_metadata=false")
        with osmium.io.Reader(path, osmium.osm.WAY) as ways, osmium.SimpleWriter(form) as writer:
            osmium.apply(ways, roads, locations, writer)
        if not text.stat().st_size:
            raise ValueError("it holds no road that a car can drive on")
        columns = dict.fromkeys(("id", "tags", "nodes"), pa.large_string())
        return csv.read_csv(
            text,
            csv.ReadOptions(column_names=list(columns), use_threads=False),
            csv.ParseOptions(delimiter=" ", quote_char=False),
            csv.ConvertOptions(column_types=columns),
        )


def _tags(text: str) -> dict[str, str]:
    """OPL writes tags as `Tkey=value,key=value`, with an awkward character as its code point: `%2c%`."""
    pairs = (pair.partition("=") for pair in text[1:].split(","))
    return {key: re.sub(r"%(\w+)%", lambda code: chr(int(code[1], 16)), value) for key, _, value in pairs}


def _points(text: pa.Array) -> tuple[np.ndarray, ...]:
    """Each way's number of points, and their nodes and positions. OPL writes `Nn1x2.5y48.1,n2xy`, the last unknown."""
    lists = pc.split_pattern(pc.utf8_slice_codeunits(text, 2), ",n")
    points = pc.extract_regex(lists.flatten(), r"^(?P<node>[^x]*)x?(?P<lon>[^y]*)y?(?P<lat>.*)")
    node = _numbers(points.field("node"), pa.int64()).fill_null(0)
    lat, lon = (_numbers(points.field(axis), pa.float64()) for axis in ("lat", "lon"))
    return tuple(np.array(column) for column in (lists.value_lengths(), node, lat, lon))


def _numbers(text: pa.Array, kind: pa.DataType) -> pa.Array:
    return pc.if_else(pc.equal(text, ""), None, text).cast(kind)


def _unsaved_nodes(path: Path) -> pd.DataFrame:
    """Nodes drawn in an editor have negative ids, which osmium's index of locations does not keep."""
    every = cast(Iterable[osmium.osm.Node], osmium.FileProcessor(path, osmium.osm.NODE))
    nodes = {node.id: (node.lat, node.lon) for node in every if node.id < 0}
    return pd.DataFrame(list(nodes.values()), list(nodes), ["lat", "lon"])


def _restrictions(path: Path) -> list[Restriction]:
    """Restrictions at a node. One that runs by way of another road is left out."""
    relations = osmium.FileProcessor(path, osmium.osm.RELATION).with_filter(
        osmium.filter.TagFilter(("type", "restriction"))
    )
    found = []
    for relation in cast(Iterable[osmium.osm.Relation], relations):
        if rule := restriction_of(dict(relation.tags)):
            members = [(member.role, member.type, member.ref) for member in relation.members]
            roles = (("from", "w"), ("via", "n"), ("to", "w"))
            refs = ([member[2] for member in members if member[:2] == role] for role in roles)
            found += [Restriction(from_way, via, to_way, rule) for from_way, via, to_way in product(*refs)]
    return found
