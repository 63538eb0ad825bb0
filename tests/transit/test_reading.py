import zipfile

import numpy as np
import pandas as pd
import pytest
import shapely

from tests.transit.maps import LAT, LON, degrees, layer, line, stops, transit
from tripmill.errors import InputError
from tripmill.transit import read_transit
from tripmill.transit.grid import LINE_MODES, Paths

FEED = {
    "routes.txt": "\ufeffroute_id, route_short_name,route_long_name,route_type\n"
    "a,007,,3\nb,,Red,401\nc,NA,,0\nd,Lift,,6\n",
    "trips.txt": "route_id,trip_id,shape_id\na,1,s\na,2,s\nb,3,\nb,4,\nc,5,s\nd,6,\n",
    "shapes.txt": "shape_id,shape_pt_lat,shape_pt_lon,shape_pt_sequence\ns,48.2,16.2,10\ns,48,16,1\ns,48.1,16.3,2\n",
    "stops.txt": "stop_id,stop_name,stop_lat,stop_lon\nx,X,48,16\ny,Y,48.2,16.2\nz,Unused,48,17\nnode,,,\n",
    "stop_times.txt": "trip_id,stop_id,stop_sequence\n1,x,1\n3,y,10\n3,x,9\n4,x,1\n4,y,2\n6,z,1\n",
}
OSM = """<osm version="0.6">
<node id="{0}1" lat="48" lon="16"><tag k="highway" v="bus_stop"/><tag k="name" v="Market"/></node>
<node id="{0}2" lat="48" lon="16.1"><tag k="railway" v="station"/><tag k="station" v="subway"/></node>
<node id="{0}3" lat="48" lon="16.2"><tag k="highway" v="crossing"/><tag k="bus" v="yes"/></node>
<way id="{0}1"><nd ref="{0}1"/><nd ref="{0}2"/><tag k="highway" v="primary"/></way>
<way id="{0}2"><nd ref="{0}2"/><nd ref="{0}3"/><nd ref="99"/><tag k="highway" v="motorway"/><tag k="ref" v="A1"/></way>
<way id="{0}3"><nd ref="{0}1"/><nd ref="{0}3"/><tag k="railway" v="subway"/><tag k="name" v="North tunnel"/></way>
<way id="{0}4"><nd ref="{0}1"/><nd ref="{0}3"/><tag k="railway" v="abandoned"/></way>
<way id="{0}5"><nd ref="{0}1"/><nd ref="{0}3"/><tag k="railway" v="rail"/><tag k="service" v="yard"/></way>
<relation id="1"><member type="way" ref="{0}1" role=""/><member type="way" ref="{0}2" role=""/>
<member type="way" ref="{0}4" role="platform"/><member type="way" ref="98" role=""/>
<tag k="type" v="route"/><tag k="route" v="bus"/><tag k="ref" v="5"/></relation>
</osm>"""
TOWN = (line("Subway ", "U1", (0, 0), (900, 0)), stops("bus", (0, 50)))


def zipped(path, files, folder=""):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(folder + name, text)
    return path


def described(known):
    shapes = shapely.to_wkt(shapely.from_wkb(known.lines.geometry), rounding_precision=5)
    lines = set(zip(known.lines["mode"], known.lines["name"].fillna(""), shapes, strict=True))
    return lines, set(zip(known.stops["mode"], known.stops["name"].fillna(""), strict=True))


@pytest.mark.parametrize("form", ["zip", "zipped folder", "folder"])
def test_a_feed_gives_each_route_once_and_the_stops_in_use(tmp_path, form):
    path = zipped(tmp_path / "feed.zip", FEED, "gtfs/" if form == "zipped folder" else "")
    if form == "folder":
        zipfile.ZipFile(path).extractall(path := tmp_path / "feed")
    known = read_transit(path)
    drawn = "LINESTRING (16 48, 16.3 48.1, 16.2 48.2)"
    lines = {("bus", "007", drawn), ("tram", "NA", drawn), ("metro", "Red", "LINESTRING (16 48, 16.2 48.2)")}
    assert described(known) == (lines, {("bus", "X"), ("metro", "X"), ("metro", "Y")})
    assert len(known.lines) == 3


def test_a_feed_needs_no_shapes(tmp_path):
    files = {name: text for name, text in FEED.items() if name != "shapes.txt"}
    files["trips.txt"] = "route_id,trip_id\nb,3\n"
    assert read_transit(zipped(tmp_path / "feed.zip", files)).lines["name"].tolist() == ["Red"]


@pytest.mark.parametrize("sign", ["", "-"], ids=["downloaded", "drawn in an editor"])
def test_a_clipped_osm_file_gives_tracks_routes_motorways_and_stops(tmp_path, sign):
    (tmp_path / "map.osm").write_text(OSM.format(sign))
    lines = {
        ("bus", "5", "LINESTRING (16 48, 16.1 48, 16.2 48)"),
        ("motorway", "A1", "LINESTRING (16.1 48, 16.2 48)"),
        ("metro", "", "LINESTRING (16 48, 16.2 48)"),
    }
    assert described(read_transit(tmp_path / "map.osm")) == (lines, {("bus", "Market"), ("metro", "")})


def test_layers_are_read_in_any_system_and_together(tmp_path):
    town = layer(*TOWN).rename(columns={"mode": "MODE"})
    town.to_crs(3857).to_parquet(tmp_path / "all.parquet")
    town[:1].to_file(tmp_path / "two.gpkg", layer="lines")
    town[1:].to_file(tmp_path / "two.gpkg", layer="stops")
    town[:1].to_file(tmp_path / "lines.shp")
    town[1:].to_file(tmp_path / "stops.geojson")
    expected = described(transit(*TOWN))
    assert [row[:2] for row in expected[0]] == [("metro", "U1")]
    for names in (["all.parquet"], ["two.gpkg"], ["lines.shp", "stops.geojson"]):
        assert described(read_transit(tmp_path / name for name in names)) == expected


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda folder: folder / "missing.zip", "no transit lines at"),
        (lambda folder: zipped(folder / "a.zip", {"routes.txt": FEED["routes.txt"]}), "a.zip .* no trips.txt"),
        (lambda folder: zipped(folder / "a.zip", FEED | {"stops.txt": "stop_id\nx\n"}), "no column stop_lat"),
        (lambda folder: (folder / "a.pbf").write_text("<html>") and folder / "a.pbf", "a.pbf cannot be read"),
        (lambda folder: (folder / "a.gpkg").write_text("<html>") and folder / "a.gpkg", "a.gpkg cannot be read"),
        (lambda _: layer(*TOWN).drop(columns="mode"), "no column `mode`"),
        (lambda _: layer(*TOWN).assign(mode="zeppelin"), "'zeppelin'; use bus"),
        (lambda _: layer(*TOWN).to_crs(3857).set_crs(None, allow_override=True), "give the layer its CRS"),
        (lambda _: pd.DataFrame({"mode": ["bus"]}), "no geometry"),
        (lambda _: 7, "must hold paths"),
    ],
)
def test_what_cannot_be_read_is_explained(tmp_path, make, words):
    with pytest.raises(InputError, match=words):
        read_transit(make(tmp_path))


def test_the_index_finds_the_distance_that_shapely_does():
    rng = np.random.default_rng(0)
    corners = rng.uniform(-2000, 2000, (12, 3, 2))
    points = rng.uniform(-2000, 2000, (500, 2))
    grid = transit(*(line("tram", None, *each) for each in corners)).line_grid
    lon, lat = degrees(*points).T
    found_m = grid.distances_m(lat, lon, 150)[:, LINE_MODES.index("tram")]
    true_m = shapely.distance(shapely.points(points), shapely.multilinestrings(shapely.linestrings(corners)))
    np.testing.assert_allclose(found_m.clip(max=150), true_m.clip(max=150), atol=1)
    assert 0.2 < np.isfinite(found_m).mean() < 0.8


def test_a_path_follows_the_route_along_it_and_not_one_across_it():
    grid = transit(
        line("bus", "1 (out)", (0, 0), (1000, 0)),
        line("bus", "1 (back)", (1000, 9), (0, 9)),
        line("bus", "2", (0, 0), (420, 0), (420, 900)),
        line("train", "S", (500, -900), (500, 900)),
    ).line_grid
    lon, lat = degrees(*[(east, 5) for east in range(100, 1001, 100)]).T.copy()
    ones = np.ones(10)
    followed = grid.followed(Paths(np.array([0, 10]), lat, lon, ones * np.pi / 2, ones * 30, ones))
    assert (grid.route_names[followed.route[0, 0]], followed.weight[0, 0], followed.rival_weight[0, 0]) == ("1", 10, 4)
    assert not followed.is_near[:, LINE_MODES.index("train")].any()
    assert grid.covers(np.array([LAT, LAT + 0.1]), np.full(2, LON))[:, 0].tolist() == [True, False]
