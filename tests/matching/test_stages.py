import json
from dataclasses import replace
from pathlib import Path

import osmnx
import pandas as pd
import pytest

from tests.streets import DrawnTown
from tripmill import match, read_roads, score_detours
from tripmill.simulator import make_town, simulate_people
from tripmill.tasks.failures import RunFailed
from tripmill.warehouse.connection import connect

DRAWING = """
A-1-----------B--C
              |  |
              D--E
              |
              |
              |
              2
              F
"""
WAYS = ("AB", "BC", "BD", "CED", "DF")


def test_a_run_follows_the_map_and_reuses_it_otherwise(project):
    project.only("match")
    town = DrawnTown(DRAWING, *WAYS, cell_m=15)
    town.write(project.folder / "town.osm")
    project.configure("fleet", '[roads]\npath = "town.osm"')
    project.put("gps/ride.csv", town.fixes("12", 30))
    project.run()
    assert town.names(project.table("traversals").edge_id) == ["AB", "BD", "DF"]
    assert project.metrics()["match.compression_rate"] == 0  # two fixes and two junctions, all kept

    (cached,) = project.project.cache.iterdir()
    cached.unlink()
    project.run()
    assert project.outcomes()["match"] == "reused"

    DrawnTown(DRAWING, *WAYS, cell_m=15, restrictions=[("AB", "B", "BD", "no_right_turn")]).write(
        project.folder / "town.osm"
    )
    project.run()
    assert town.names(project.table("traversals").edge_id) == ["AB", "BC", "CD", "DF"]
    assert len(list(project.project.cache.iterdir())) == 1

    project.run("roads.path=")
    assert project.outcomes()["match"] == "skipped"
    assert project.table("routes").empty and project.table("edges").empty

    with pytest.raises(RunFailed):
        project.run("roads.path=elsewhere.osm")


def test_peoples_legs_are_matched_in_their_own_modes_in_a_run_and_by_the_library(project):
    project.only("anomalies")
    town = make_town(seed=0)
    town.save_osm(project.folder / "town.osm.pbf")
    project.configure("people", '[roads]\npath = "town.osm.pbf"\n[detours]\njudge = true')
    project.put("gps/people.csv", simulate_people(town, seed=0, people=5, days=1).fixes)
    project.run()
    legs = project.table("legs")
    routes = project.table("routes").merge(legs, on="leg_id", suffixes=("", "_of_leg"))
    assert (routes["mode"] == routes.mode_of_leg).all()
    assert {"car", "walk"} <= set(routes["mode"]) == set(project.table("road_costs")["mode"])
    by_car = routes[routes["mode"] == "car"]
    assert by_car.length_m.sum() == pytest.approx(legs.distance_m[legs["mode"] == "car"].sum(), rel=0.2)

    fixes = project.table("fixes")
    roads = read_roads(project.folder / "town.osm.pbf")
    matched = match(fixes, roads)
    for name in ("routes", "traversals", "matched_fixes"):
        assert_same_rows(getattr(matched, name), project.table(name))
    assert_same_rows(score_detours(fixes, roads), project.table("anomalies"))


@pytest.fixture
def downloads(project, monkeypatch):
    """A project with `roads.place`, and the places that it has asked OSMnx for."""
    asked = []
    town = DrawnTown(DRAWING, *WAYS[:-1], DF={"oneway": "yes", "maxspeed": "20", "access": "private"}, cell_m=15)

    def download(place, **options):
        asked.append(place)
        return osmnx.graph_from_xml(town.write(project.folder / "town.osm"), simplify=False)

    monkeypatch.setattr(osmnx, "graph_from_place", download)
    project.only("roads").configure("fleet", '[roads]\nplace = "Somewhere"')
    return asked


def test_a_download_outlasts_a_new_way_of_preparing_maps(project, downloads):
    project.run()
    edges = project.table("edges")
    project.stages = [replace(stage, version=stage.version + 1) for stage in project.stages]
    project.run()
    assert downloads == ["Somewhere"]
    pd.testing.assert_frame_equal(project.table("edges"), edges)
    project.run("roads.place=Elsewhere")
    assert downloads == ["Somewhere", "Elsewhere"]


def test_the_map_that_the_first_release_downloaded_still_serves(project, downloads):
    edges = DrawnTown(DRAWING, *WAYS[:-1], DF={"oneway": "yes", "maxspeed": "20", "access": "private"}).roads.edges
    old_edges = edges.drop(columns="modes").astype({"road_class": "str"})
    model = {"file": "roads-old.npz", "figures": {"edges": len(edges), "road_km": 1.0, "banned_turns": 0}}
    with connect(project.project.warehouse) as connection:
        connection.execute((Path(__file__).parents[1] / "warehouse/format-1.sql").read_text())
        connection.register("old_edges", old_edges)
        connection.execute("INSERT INTO history.edges BY NAME SELECT *, 1 AS added_run FROM old_edges")
        connection.execute(
            "INSERT INTO history.runs BY NAME SELECT 1 AS run_id, 'published' AS status, ? AS settings, "
            "now() AS started_at, now() AS finished_at, '0.1.0' AS code, 1 AS added_run",
            [json.dumps({"roads": {"place": "Somewhere"}})],
        )
        connection.execute(
            "INSERT INTO history.models BY NAME SELECT 'roads' AS name, 'v' AS version, ? AS content, 1 AS added_run",
            [json.dumps(model)],
        )
    project.project.cache.mkdir()
    (project.project.cache / "roads-old.npz").write_bytes(b"a layout that is no longer read")
    for _ in range(2):
        project.run()
    assert downloads == []
    columns = ["edge_id", "name", "speed_mps", "wrong_way", "restricted", "modes"]
    assert_same_rows(edges[columns], project.table("edges"))


def assert_same_rows(found, stored):
    """The two frames may differ in their order, and in how they hold text and geometry."""
    columns = [name for name in found if "geometry" not in name and name != "model_version"]

    def as_text(frame):
        return sorted(frame[columns].to_csv(index=False).splitlines())

    assert as_text(found) == as_text(stored)
