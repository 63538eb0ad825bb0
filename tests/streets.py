"""Street maps drawn in text.

A capital letter is a node, and a digit or small letter marks a position for a fix. Anything else is decoration.

    town = DrawnTown('''A--1--B--2--C
                         |
                         D''', "ABC", BD={"oneway": "yes"})

A way is named for the nodes that it runs through, and is a residential street unless its tags say otherwise.
Where distances are too uneven to draw, a dictionary may give each mark's metres east and north.
"""

import math
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.roads import read_roads
from tripmill.roads.edges import opposite
from tripmill.roads.shapes import end_point

START = pd.Timestamp("2024-05-06 09:00", tz="UTC")


def marks_in(drawing, cell_m):
    return {
        mark: (column * cell_m, -row * cell_m)
        for row, text in enumerate(drawing.splitlines())
        for column, mark in enumerate(text)
        if mark.isalnum()
    }


class DrawnTown:
    """Each character is `cell_m` wide and high. `nodes` gives the tags of some nodes.

    A restriction reads `("AB", "B", "BD", "no_right_turn")`. It may have a list of ways in place of the node, and its
    tags in place of the rule.
    """

    def __init__(self, drawing, /, *ways, cell_m=20, at=(48.0, 11.0), restrictions=(), nodes=(), **tagged_ways):
        self.at = at
        self.restrictions = restrictions
        self.nodes = dict(nodes)
        self.ways = {name: {} for name in ways} | tagged_ways
        self.marks = drawing if isinstance(drawing, dict) else marks_in(drawing, cell_m)
        with TemporaryDirectory() as folder:
            self.roads = read_roads(self.write(Path(folder, "town.osm")))

    def position(self, east_m, north_m):
        """The latitude and longitude at an offset from the drawing's top left corner."""
        lat, lon = self.at
        lon = lon + east_m / METRES_PER_DEGREE / math.cos(math.radians(lat))
        return lat + north_m / METRES_PER_DEGREE, (lon + 180) % 360 - 180

    def write(self, path):
        """Save the map as OSM XML."""
        root = ElementTree.Element("osm", version="0.6")
        way_ids = {name: str(number) for number, name in enumerate(self.ways, 1)}

        def add(kind, number, tags, **attributes):
            element = ElementTree.SubElement(root, kind, id=str(number), **attributes)
            element.extend(ElementTree.Element("tag", k=key, v=value) for key, value in tags.items() if value)
            return element

        for mark in sorted(filter(str.isupper, self.marks)):
            lat, lon = self.position(*self.marks[mark])
            add("node", ord(mark), self.nodes.get(mark, {}), lat=f"{lat:.7f}", lon=f"{lon:.7f}")
        for name, tags in self.ways.items():
            way = add("way", way_ids[name], {"highway": "residential", "name": name} | tags)
            way.extend(ElementTree.Element("nd", ref=str(ord(mark))) for mark in name)
        for number, (origin, via, onto, rule) in enumerate(self.restrictions, 1):
            vias = [("node", str(ord(via)))] if isinstance(via, str) else [("way", way_ids[way]) for way in via]
            members = [("way", way_ids[origin], "from"), *((*via, "via") for via in vias), ("way", way_ids[onto], "to")]
            tags = {"restriction": rule} if isinstance(rule, str) else rule
            relation = add("relation", number, {"type": "restriction"} | tags)
            relation.extend(ElementTree.Element("member", type=kind, ref=ref, role=role) for kind, ref, role in members)
        ElementTree.ElementTree(root).write(path, encoding="utf-8")
        return path

    def fixes(self, marks, every_s=10, *, subject="car", trip="1"):
        """A fix at each mark in turn."""
        return self.fixes_at(np.array([self.marks[mark] for mark in marks], float), every_s, subject, trip)

    def drive(self, marks, every_s=1, *, speed_mps=10, noise_m=0, seed=0, subject="car", trip="1"):
        """Fixes along straight lines from mark to mark."""
        corners = np.array([self.marks[mark] for mark in marks], float)
        along_m = np.r_[0, np.cumsum(np.hypot(*np.diff(corners, axis=0).T))]
        at_m = np.linspace(0, along_m[-1], math.ceil(along_m[-1] / speed_mps / every_s) + 1)
        points = np.column_stack([np.interp(at_m, along_m, axis) for axis in corners.T])
        points += np.random.default_rng(seed).normal(0, noise_m, points.shape)
        return self.fixes_at(points, every_s, subject, trip)

    def fixes_at(self, points_m, every_s=10, subject="car", trip="1"):
        """Fixes at rows of metres east and north."""
        lat, lon = self.position(*np.transpose(points_m))
        time = START + pd.to_timedelta(np.arange(len(lat)) * every_s, unit="s")
        return pd.DataFrame({"subject": subject, "trip": trip, "time": time.as_unit("us"), "lat": lat, "lon": lon})

    def open_edges(self, mode, roads=None):
        """The edges that a mode may lawfully travel, sorted."""
        edges = (roads or self.roads).edges
        return sorted(self.names(edges.edge_id[edges.modes.astype("str").str.contains(mode)], roads))

    def banned_turns(self, mode):
        """Each turn that is banned to a mode by its three nodes, sorted."""
        roads = self.roads
        is_banned = roads.rules(mode).is_banned
        origins = self.names(roads.edge_id[roads.turns.from_edges()[is_banned]])
        targets = self.names(roads.edge_id[roads.turns.onto_edges()[is_banned]])
        return sorted(origin + target[1] for origin, target in zip(origins, targets, strict=True))

    def names(self, edge_ids, roads=None):
        """Edges by the nodes at their ends, in the direction of travel: `["AB", "BD"]`."""
        nodes = [mark for mark in self.marks if mark.isupper()]
        places = np.array([self.position(*self.marks[mark]) for mark in nodes])
        roads = roads or self.roads
        shapes = roads.shapes

        def node_at_end(edge):
            point = shapes.points[end_point(shapes, edge)]
            degrees_away = np.abs(places - (point["lat"], point["lon"])).sum(axis=1)
            return nodes[degrees_away.argmin()]

        return [node_at_end(opposite(edge)) + node_at_end(edge) for edge in roads.rows_of(edge_ids)]
