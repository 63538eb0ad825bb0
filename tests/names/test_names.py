"""Positions are called what the map calls them."""

import math

import numpy as np
import pandas as pd
import pytest

import tripmill
from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.names import Gazetteer, Places

START = pd.Timestamp("2024-05-06 08:00", tz="UTC")


class Village:
    """High Street runs east from the origin, and Mill Lane leaves it northward at 500 m. Offsets are in metres."""

    def __init__(self, path, lat=48.0):
        self.lat, self.nodes, self.ways = lat, [], []
        corner = self.node(500, 0)
        self.way([self.node(0, 0), corner, self.node(2000, 0)], highway="primary", name="High Street")
        self.way([corner, self.node(500, 1000)], highway="residential", name="Mill Lane")
        self.node(100, 20, amenity="cafe", name="Café &lt;Ost&gt;")
        self.node(130, 20, shop="bakery", name="Crumbs")
        self.node(300, 20, amenity="bench", name="In memory of a dog")
        self.node(1500, 100, railway="station", name="Millbrook")
        self.area(800, 100, 300, amenity="university", name="The College")
        self.area(900, 200, 40, building="yes", name="Old Hall")
        self.area(0, -2000, 4000, landuse="residential", name="Eastside")
        self.way([self.node(0, 600), 9999, self.node(50, 650), len(self.nodes) - 1], leisure="park", name="Clipped")
        path.write_text(f"<osm version='0.6'>{''.join(self.nodes + self.ways)}</osm>", "utf-8")
        self.path = path

    def position(self, east_m, north_m):
        east_degrees = np.divide(east_m, METRES_PER_DEGREE * math.cos(math.radians(self.lat)))
        return self.lat + np.divide(north_m, METRES_PER_DEGREE), 11 + east_degrees

    def node(self, east_m, north_m, **tags):
        lat, lon = self.position(east_m, north_m)
        self.nodes.append(f"<node id='{len(self.nodes) + 1}' lat='{lat:.7f}' lon='{lon:.7f}'>{as_xml(tags)}</node>")
        return len(self.nodes)

    def way(self, nodes, **tags):
        members = "".join(f"<nd ref='{node}'/>" for node in nodes)
        self.ways.append(f"<way id='{len(self.ways) + 1}'>{members}{as_xml(tags)}</way>")

    def area(self, east_m, north_m, side_m, **tags):
        corners = [self.node(east_m + side_m * x, north_m + side_m * y) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
        self.way([*corners, corners[0]], **tags)

    def day(self, subject, places, start=START):
        """An hour at each place, with ten minutes between them."""
        minutes = np.arange(70 * len(places) - 10)
        known = np.repeat(70 * np.arange(len(places)), 2) + [0, 60] * len(places)
        lat, lon = self.position(*(np.interp(minutes, known, np.repeat(axis, 2)) for axis in np.transpose(places)))
        return pd.DataFrame({"subject": subject, "time": start + pd.to_timedelta(minutes, "m"), "lat": lat, "lon": lon})


def as_xml(tags):
    return "".join(f"<tag k='{key}' v='{value}'/>" for key, value in tags.items())


EXPECTED = {
    (95, 25): ("Café <Ost>", "eat"),
    (118, 20): ("Crumbs", None),  # the café is in reach too
    (300, 25): ("High Street", None),
    (510, 12): ("High Street & Mill Lane", None),
    (540, 700): ("Mill Lane", None),
    (700, 700): ("near Mill Lane", None),
    (920, 220): ("Old Hall", "education"),
    (1000, 350): ("The College", "education"),
    (1110, 350): ("The College", "education"),
    (1560, 130): ("Millbrook", "transport"),
    (1500, 900): (None, None),
}


@pytest.mark.parametrize("lat", [0.0, -48.0, 69.0])
def test_a_feature_comes_before_a_junction_and_a_street_at_any_latitude(tmp_path, lat):
    village = Village(tmp_path / "village.osm", lat)
    features = tripmill.read_features(village.path)
    positions = village.position(*np.transpose(list(EXPECTED)))
    names, purposes = (pd.Series(column, dtype="str") for column in zip(*EXPECTED.values(), strict=True))
    gazetteer = Gazetteer(features, tripmill.read_roads(village.path).edges)
    pd.testing.assert_series_equal(gazetteer.names(*positions), names)
    pd.testing.assert_series_equal(Places(features).purposes(*positions), purposes)


def test_what_is_no_osm_file_is_refused(tmp_path):
    (tmp_path / "map.osm").write_text("<html>Not found")
    with pytest.raises(tripmill.TripmillError, match="cannot be read as OSM data"):
        tripmill.read_features(tmp_path / "map.osm")
    with pytest.raises(tripmill.TripmillError, match="read_features"):
        tripmill.process(pd.DataFrame(), features="map.osm")


def test_stops_and_pois_are_named_night_by_night_and_a_list_comes_before_the_map(project):
    village = Village(project.folder / "village.osm")
    places = [(540, 700), (1000, 350), (1560, 130)]
    station_lat, station_lon = village.position(*places[2])
    project.put("known.csv", f"name,lat,lon\nThe station,{station_lat},{station_lon}\n")
    project.configure("people", "[roads]\npath = 'village.osm'\n[pois]\nnames = 'known.csv'")
    project.only("names")
    first = pd.concat([village.day(subject, places) for subject in "abcde"])
    second = village.day("a", [(1560, 130), (95, 25)], first.time.max() + pd.Timedelta("1min"))
    for name, fixes in (("first", first), ("second", second)):
        project.put(f"gps/{name}.csv", fixes)
        project.run()

    stops = project.table("stops").sort_values(["subject", "started_at"])
    assert stops[stops.subject == "a"].name.tolist() == ["Mill Lane", "The College", "Millbrook", "Café <Ost>"]
    assert len(project.table("stop_names")) == len(stops)
    assert {"The College", "The station"} <= set(project.table("pois").name)

    tables = tripmill.process(
        pd.concat([first, second]),
        roads=tripmill.read_roads(village.path),
        features=tripmill.read_features(village.path),
        names=pd.read_csv(project.folder / "known.csv"),
    )
    assert tables.stops.sort_values(["subject", "started_at"]).name.tolist() == stops.name.tolist()
    assert {"The College", "The station"} <= set(tables.pois.name)
