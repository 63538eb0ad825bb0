"""Ways from an OSM file, in PBF or XML.

osmium writes the roads out in its text format OPL, with one way on each line, and Arrow parses that text. This is
several times quicker than a Python loop over the ways. A line has the way's id, its tags and its nodes:

    w17 Thighway=primary,name=High%20%Street Nn1x2.5y48.1,n2x2.6y48.1,n3xy

`%20%` is a character given by its code point. Node 3 has no position, because the file does not hold it.
"""

import re
from collections import defaultdict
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
from tripmill.roads.access import (
    ALL_MODE_KEYS,
    MOTOR_KEYS,
    OPENS_PATH_TO_MOTORS,
    TRAVEL_MODES,
    mode_bits,
    restriction_rule,
)
from tripmill.roads.classes import CLASSES, ROADS
from tripmill.roads.tags import WAY_KEYS, way_rules
from tripmill.roads.ways import Barrier, TurnRestriction, Ways, rules_frame

_OPL_COLUMNS = ["id", "tags", "nodes"]
_OPL_NODE = r"^(?P<node>[^x]*)x?(?P<lon>[^y]*)y?(?P<lat>.*)"
_OPL_ESCAPE = r"%(\w+)%"


class _BarrierList(list[Barrier]):
    """A handler for osmium, which collects the nodes that it is given."""

    def node(self, node: osmium.osm.Node) -> None:
        self.append(Barrier.of(node.id, dict(node.tags)))


def osm_ways(path: Path, *, paths: bool) -> Ways:
    """The roads, barriers and turn restrictions of the file. Without `paths`, most paths are not even read."""
    locations = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
    locations.ignore_errors()  # a clipped extract lacks some nodes
    barriers = _BarrierList()
    try:
        with osmium.io.Reader(path, osmium.osm.NODE) as nodes:
            osmium.apply(nodes, locations, osmium.filter.KeyFilter("barrier"), barriers)
        opl = _roads_as_opl(path, locations, paths=paths)
        restrictions = _read_restrictions(path)
    except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
        raise InputError(f"{path} cannot be read as OSM data: {error}") from error
    way_id = pc.utf8_slice_codeunits(opl["id"], len("w")).cast(pa.int64()).to_numpy()

    tag_set, distinct_tag_sets = pd.factorize(opl["tags"].to_pandas())
    distinct_rules = rules_frame([way_rules(_parse_tags(text)) for text in distinct_tag_sets])

    # A batch at a time, because the text of all nodes takes much more memory than their numbers.
    parsed_batches = [_parse_nodes(batch["nodes"]) for batch in opl.to_batches()]
    sizes, node, lat, lon = (np.concatenate(parts) for parts in zip(*parsed_batches, strict=True))
    is_unsaved = node < 0
    if is_unsaved.any():
        positions = _unsaved_nodes(path).reindex(node[is_unsaved])
        lat[is_unsaved] = positions.lat
        lon[is_unsaved] = positions.lon
    line = np.repeat(np.arange(len(sizes)), sizes)
    return Ways(way_id, distinct_rules.take(tag_set), line, node, lat, lon, restrictions, list(barriers))


def _roads_as_opl(path: Path, locations: osmium.NodeLocationsForWays, *, paths: bool) -> pa.Table:
    """The three fields of OPL for each road, as text."""
    wanted_tags = [("highway", road_class) for road_class in (CLASSES if paths else ROADS)]
    only_roads = osmium.filter.TagFilter(*wanted_tags, *product(MOTOR_KEYS, OPENS_PATH_TO_MOTORS))
    with TemporaryDirectory() as folder:
        opl_path = Path(folder, "roads.opl")
        opl_file = osmium.io.File(opl_path, "opl,locations_on_ways=true,add_metadata=false")
        with osmium.io.Reader(path, osmium.osm.WAY) as ways, osmium.SimpleWriter(opl_file) as writer:
            osmium.apply(ways, only_roads, locations, writer)
        if opl_path.stat().st_size == 0:
            raise ValueError("it holds no road")
        return csv.read_csv(
            opl_path,
            csv.ReadOptions(column_names=_OPL_COLUMNS, use_threads=False),
            csv.ParseOptions(delimiter=" ", quote_char=False),
            csv.ConvertOptions(column_types=dict.fromkeys(_OPL_COLUMNS, pa.large_string())),
        )


def _parse_tags(text: str) -> dict[str, str]:
    tags = {}
    for pair in text.removeprefix("T").split(","):
        key, _, value = pair.partition("=")
        if key in WAY_KEYS:
            tags[key] = _unescaped(value) if "%" in value else value
    return tags


def _unescaped(text: str) -> str:
    return re.sub(_OPL_ESCAPE, lambda escape: chr(int(escape[1], 16)), text)


def _parse_nodes(text: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The number of nodes in each way, and then the id, latitude and longitude of each node."""
    node_lists = pc.split_pattern(pc.utf8_slice_codeunits(text, len("Nn")), ",n")
    parts = pc.extract_regex(node_lists.flatten(), _OPL_NODE)
    node = _parse_numbers(parts.field("node"), pa.int64()).fill_null(0)
    lat = _parse_numbers(parts.field("lat"), pa.float64())
    lon = _parse_numbers(parts.field("lon"), pa.float64())
    return np.array(node_lists.value_lengths()), np.array(node), np.array(lat), np.array(lon)


def _parse_numbers(text: pa.Array, number_type: pa.DataType) -> pa.Array:
    """Empty text becomes null."""
    return pc.if_else(pc.equal(text, ""), None, text).cast(number_type)


def _unsaved_nodes(path: Path) -> pd.DataFrame:
    """The positions of nodes drawn in an editor. Their ids are negative, so osmium's index of locations drops them."""
    nodes = cast(Iterable[osmium.osm.Node], osmium.FileProcessor(path, osmium.osm.NODE))
    positions = {node.id: (node.lat, node.lon) for node in nodes if node.id < 0}
    return pd.DataFrame(list(positions.values()), index=list(positions), columns=["lat", "lon"], dtype=np.float64)


def _read_restrictions(path: Path) -> list[TurnRestriction]:
    types = ["restriction", *(f"restriction:{key}" for key in ALL_MODE_KEYS)]
    only_restrictions = osmium.filter.TagFilter(*(("type", name) for name in types))
    relations = osmium.FileProcessor(path, osmium.osm.RELATION).with_filter(only_restrictions)
    restrictions = []
    for relation in cast(Iterable[osmium.osm.Relation], relations):
        members = defaultdict(list)
        for member in relation.members:
            members[member.role, member.type].append(member.ref)
        via_ways = tuple(members["via", "w"])
        via_node = next(iter(members["via", "n"]), None)
        tags = dict(relation.tags)
        rules = {mode: restriction_rule(tags, mode) for mode in TRAVEL_MODES}
        for rule in sorted(set(rules.values()) - {""}):
            modes = mode_bits(mode for mode in rules if rules[mode] == rule)
            for from_way, to_way in product(members["from", "w"], members["to", "w"]):
                restrictions.append(TurnRestriction(from_way, via_node, via_ways, to_way, rule, modes))
    return restrictions
