import gzip

import geopandas
import networkx
import numpy as np
import osmnx
import pandas as pd
import pytest
import shapely
from pandas.testing import assert_frame_equal

from tests.streets import DrawnTown
from tripmill import read_roads
from tripmill.errors import InputError
from tripmill.roads import download_roads
from tripmill.roads.store import load_roads, save_roads

CROSS = """
     D
     |
A----B----C
     |
     E
"""


def legal(town, roads=None, mode="car"):
    return town.open_edges(mode, roads)


@pytest.mark.parametrize(
    ("tags", "edges"),
    [
        ({}, ["BD", "DB"]),
        ({"oneway": "yes"}, ["BD"]),
        ({"oneway": "-1"}, ["DB"]),
        ({"oneway": "reversible"}, ["BD", "DB"]),
        ({"oneway:vehicle": "yes"}, ["BD"]),
        ({"oneway": "yes", "oneway:motorcar": "no"}, ["BD", "DB"]),
        ({"junction": "roundabout"}, ["BD"]),
        ({"highway": "motorway"}, ["BD"]),
        ({"highway": "motorway", "oneway": "no"}, ["BD", "DB"]),
        ({"highway": "footway"}, []),
        ({"area": "yes"}, []),
        ({"access": "no"}, []),
        ({"access": "no", "motorcar": "yes"}, ["BD", "DB"]),
        ({"access": "yes", "motor_vehicle": "no"}, []),
    ],
)
def test_tags_decide_the_directions(tags, edges):
    assert [name for name in legal(DrawnTown(CROSS, "ABC", BD=tags)) if "D" in name] == edges


def test_access_limits_names_and_speed_limits_reach_the_edges():
    name = 'Rue d\'Été, 50% = "南"'
    town = DrawnTown(
        CROSS,
        AB={"access": "private", "name": name},
        BC={"highway": "primary", "maxspeed": "20 mph"},
        BD={"motor_vehicle": "no", "psv": "yes"},
    )
    edges = town.roads.edges.groupby("way_id").first()
    assert edges.restricted.tolist() == [True, False, True]
    assert edges.name[1] == name
    assert edges.speed_mps[2] == pytest.approx(8.94, abs=0.01)


def test_ways_are_cut_where_they_share_a_node_and_not_where_they_merely_cross():
    assert legal(DrawnTown(CROSS, "ABC", "DE")) == ["AC", "CA", "DE", "ED"]
    assert len(legal(DrawnTown(CROSS, "ABC", "DBE"))) == 8


def test_a_download_keeps_the_access_tags(tmp_path, monkeypatch):
    town = DrawnTown(CROSS, "AB", BC={"motor_vehicle": "private"}, BD={"access": "no", "bus": "yes"})
    path = town.write(tmp_path / "town.osm")
    monkeypatch.setattr(osmnx, "graph_from_place", lambda place, **options: osmnx.graph_from_xml(path, simplify=False))
    assert download_roads("Somewhere").edges.groupby("way_id").restricted.first().tolist() == [False, True, True]


def test_a_clipped_way_keeps_its_parts_and_is_not_joined_across_the_gap():
    assert legal(DrawnTown("A--B   C--D", "ABXCD")) == ["AB", "BA", "CD", "DC"]


def test_nodes_drawn_in_an_editor_are_read(tmp_path):
    town = DrawnTown(CROSS, "ABC")
    text = town.write(tmp_path / "town.osm").read_text().replace('"66"', '"-66"')
    (tmp_path / "edited.osm.gz").write_bytes(gzip.compress(text.encode()))
    assert read_roads(tmp_path / "edited.osm.gz").version == town.roads.version


def test_edge_ids_survive_a_map_update_where_the_road_did_not_change():
    before = DrawnTown(CROSS, "AB", "BC", "BD")
    after = DrawnTown(CROSS, "DC", "CBA", "BD", "BE")
    assert set(before.roads.edge_id) < set(after.roads.edge_id)
    assert after.names(before.roads.edge_id) == before.names(before.roads.edge_id)
    assert before.roads.version != after.roads.version


def test_two_roads_on_one_line_have_ids_of_their_own():
    assert len(set(DrawnTown(CROSS, "AB", "BA").roads.edge_id)) == 4


@pytest.fixture(scope="module")
def town():
    return DrawnTown(CROSS, "ABC", "BD", EB={"oneway": "yes", "highway": "primary"})


@pytest.fixture
def graph(town, tmp_path):
    return osmnx.graph_from_xml(town.write(tmp_path / "town.osm"))


def test_a_graph_in_any_projection_is_the_same_map(town, graph):
    assert read_roads(graph).version == town.roads.version
    assert read_roads(osmnx.project_graph(graph)).version == town.roads.version


def test_the_geopackage_that_osmnx_saves_is_the_same_map(town, graph, tmp_path):
    osmnx.save_graph_geopackage(graph, tmp_path / "town.gpkg")
    assert legal(town, read_roads(tmp_path / "town.gpkg")) == legal(town)


def test_a_download_by_place_name_is_read_like_any_graph(town, tmp_path, monkeypatch):
    unsimplified = osmnx.graph_from_xml(town.write(tmp_path / "town.osm"), simplify=False)
    monkeypatch.setattr(osmnx, "graph_from_place", lambda place, **options: unsimplified)
    assert download_roads("Somewhere").version == town.roads.version


@pytest.mark.parametrize("name", ["roads.shp", "roads.gpkg", "roads.parquet"])
def test_a_line_layer_joins_at_shared_vertices(town, tmp_path, name):
    lines = [[town.position(*town.marks[mark])[::-1] for mark in way] for way in ("ABC", "BD", "BE", "DC")]
    columns = {"FCLASS": ["residential", "Hauptstraße", "primary", "footway"], "ONEWAY": ["B", None, "T", "B"]}
    layer = geopandas.GeoDataFrame(columns, geometry=list(map(shapely.LineString, lines)), crs=4326).to_crs(32632)
    (layer.to_parquet if name.endswith("parquet") else layer.to_file)(tmp_path / name)
    assert legal(town, read_roads(tmp_path / name)) == legal(town)


def test_the_edges_can_be_read_back_as_a_layer():
    contraflow = {"oneway": "yes", "oneway:bicycle": "no", "maxspeed": "20"}
    town = DrawnTown(CROSS, AB={"access": "private"}, BC=contraflow, BD={"highway": "footway"}, BE={"taxi": "no"})
    edges = town.roads.edges
    layer = geopandas.GeoDataFrame(edges, geometry=shapely.from_wkb(edges.geometry), crs=4326)
    assert_frame_equal(read_roads(layer).edges, edges)


MIXED = {
    "AB": {"oneway": "-1", "oneway:bicycle": "no", "name": 'The "Old" Road'},
    "BC": {"motor_vehicle": "no", "psv": "yes", "maxspeed": "20"},
    "BD": {"highway": "cycleway"},
    "BE": {"junction": "roundabout"},
    "DC": {"highway": None, "waterway": "river"},
    "AD": {"highway": None, "barrier": "fence"},
    "AE": {"highway": "raceway"},
    "EC": {"highway": None, "railway": "rail"},
}


@pytest.mark.parametrize("name", ["roads.gpkg", "roads.parquet"])
def test_osm_through_gdal_is_the_same_map(tmp_path, name):
    town = DrawnTown(CROSS, **MIXED)
    layer = geopandas.read_file(town.write(tmp_path / "town.osm"), layer="lines")
    assert "oneway" not in layer and len(layer) == len(MIXED)
    (layer.to_parquet if name.endswith("parquet") else layer.to_file)(tmp_path / name)
    assert read_roads(tmp_path / name).version == town.roads.version


def test_the_barriers_among_gdals_points_apply(tmp_path):
    town = DrawnTown(CROSS, "ABC", nodes={"B": {"barrier": "bollard", "taxi": "yes"}})
    for layer in ("points", "lines"):
        geopandas.read_file(town.write(tmp_path / "town.osm"), layer=layer).to_file(tmp_path / "town.gpkg", layer=layer)
    assert read_roads(tmp_path / "town.gpkg").version == town.roads.version
    assert (town.banned_turns("car"), town.banned_turns("taxi")) == (["ABC", "CBA"], [])


def test_a_line_that_is_no_road_is_left_out_and_a_road_with_no_class_is_kept(town):
    lines = [
        shapely.LineString([town.position(*town.marks[mark])[::-1] for mark in way]) for way in ("AB", "BC", "BD", "BE")
    ]
    columns = {"highway": ["primary", None, None, "proposed"], "waterway": [None, None, "canal", None]}
    roads = read_roads(geopandas.GeoDataFrame(columns, geometry=lines, crs=4326))
    assert sorted(town.names(roads.edge_id)) == ["AB", "BA", "BC", "CB"]


@pytest.mark.parametrize("name", ["town.graphml", "town.gpkg"])
@pytest.mark.parametrize(
    ("second_part", "modes"),
    [({"highway": "steps"}, "walk bike"), ({"access": "no"}, ""), ({"highway": "primary"}, "walk bike car taxi bus")],
)
def test_where_osmnx_merged_ways_the_stricter_one_holds(tmp_path, name, second_part, modes):
    town = DrawnTown(CROSS, "AB", BC=second_part)
    graph = osmnx.graph_from_xml(town.write(tmp_path / "town.osm"))
    assert len(graph) == 2
    (osmnx.save_graphml if name.endswith("ml") else osmnx.save_graph_geopackage)(graph, tmp_path / name)
    for edges in (read_roads(graph).edges, read_roads(tmp_path / name).edges):
        assert edges.modes.tolist() == [modes, modes]
        assert set(edges.road_class) == {"steps" if "steps" in second_part.values() else "residential"}


@pytest.mark.parametrize("one_ways", [{}, {"BD": {"oneway": "yes"}, "BE": {"oneway": "-1"}}, {"BD": {"oneway": "no"}}])
def test_with_all_oneway_two_way_streets_stay_so(tmp_path, monkeypatch, one_ways):
    monkeypatch.setattr(osmnx.settings, "all_oneway", True)
    town = DrawnTown(CROSS, "AB", "BC", "BD", "BE", **one_ways)
    graph = osmnx.graph_from_xml(town.write(tmp_path / "town.osm"), simplify=False)
    osmnx.save_graphml(graph, tmp_path / "town.graphml")
    assert read_roads(graph).version == read_roads(tmp_path / "town.graphml").version == town.roads.version


def test_without_paths_a_road_is_not_cut_where_a_footway_meets_it(tmp_path):
    town = DrawnTown(CROSS, "ABC", BD={"highway": "footway"}, CE={"highway": "pedestrian", "taxi": "yes"})
    roads_only = read_roads(town.write(tmp_path / "town.osm"), paths=False)
    assert legal(town, mode="taxi") == ["AB", "BA", "BC", "CB", "CE", "EC"]
    assert legal(town, roads_only, "taxi") == ["AC", "CA", "CE", "EC"]
    assert town.roads.without_paths().version == roads_only.version


def test_a_saved_map_loads_the_same(town, tmp_path):
    save_roads(town.roads, tmp_path / "roads.npz")
    loaded = load_roads(tmp_path / "roads.npz")
    assert loaded.version == town.roads.version
    assert_frame_equal(loaded.edges, town.roads.edges)
    assert loaded.distances_m(*np.transpose([town.position(*town.marks["B"])])) == pytest.approx([0], abs=0.02)


@pytest.mark.parametrize("name", ["roads.osm.pbf", "roads.osm", "roads.graphml", "roads.gpkg", "roads.parquet"])
def test_a_missing_or_broken_file_is_named(tmp_path, name):
    for _ in range(2):
        with pytest.raises(InputError, match=name):
            read_roads(tmp_path / name)
        (tmp_path / name).write_text("not a map")


def test_a_map_without_roads_or_without_a_coordinate_system_is_refused():
    with pytest.raises(InputError, match="no road"):
        DrawnTown(CROSS, AB={"highway": "construction"})
    with pytest.raises(InputError, match="no road"):
        read_roads(geopandas.GeoDataFrame(geometry=[shapely.Point(0, 0)], crs=4326))
    with pytest.raises(InputError, match="coordinate system"):
        read_roads(geopandas.GeoDataFrame(geometry=[shapely.LineString([(0, 0), (1, 1)])]))


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (None, "it is a NoneType"),
        (["roads.osm"], "it is a list"),
        (pd.DataFrame({"graph": [1], "crs": [4326]}), "it is a DataFrame"),
        (networkx.path_graph(3), "it is a Graph"),
        (networkx.MultiDiGraph([(1, 2)]), "one that OSMnx made"),
        (networkx.MultiDiGraph([(1, 2)], crs=4326), "one that OSMnx made"),
        (geopandas.GeoDataFrame({"highway": ["primary"]}), "no geometry"),
    ],
)
def test_a_source_that_is_no_map_is_refused(source, words):
    with pytest.raises(InputError, match=words):
        read_roads(source)


@pytest.mark.parametrize("name", ["maps", "maps.osm", "maps.graphml", "maps.parquet"])
def test_an_empty_folder_is_no_map(tmp_path, name):
    (tmp_path / name).mkdir()
    with pytest.raises(InputError, match=name):
        read_roads(tmp_path / name)


def test_a_table_without_lines_is_no_map(tmp_path):
    (tmp_path / "fixes.csv").write_text("subject,lat,lon\na,48,11\n")
    with pytest.raises(InputError, match="no layer of lines"):
        read_roads(tmp_path / "fixes.csv")
