import pandas as pd
import pytest

from tests.streets import DrawnTown
from tripmill import match, read_roads, score_detours
from tripmill.simulator import make_town, simulate_people
from tripmill.tasks.failures import RunFailed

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
    project.run("match.tables_mb=1")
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


def test_of_people_only_the_legs_by_car_are_matched_in_a_run_and_by_the_library(project):
    project.only("anomalies")
    town = make_town(seed=0)
    town.save_osm(project.folder / "town.osm.pbf")
    project.configure("people", '[roads]\npath = "town.osm.pbf"\n[detours]\njudge = true')
    project.put("gps/people.csv", simulate_people(town, seed=0, people=5, days=1).fixes)
    project.run()
    legs = project.table("legs")
    routes = project.table("routes").sort_values("started_at")
    during = pd.merge_asof(routes, legs.sort_values("started_at"), on="started_at", by="subject")
    assert set(during["mode"]) == {"car"} != set(legs["mode"])
    assert routes.length_m.sum() == pytest.approx(legs.distance_m[legs["mode"] == "car"].sum(), rel=0.2)

    fixes = project.table("fixes")
    roads = read_roads(project.folder / "town.osm.pbf")
    matched = match(fixes, roads)
    for name in ("routes", "traversals", "matched_fixes"):
        assert_same_rows(getattr(matched, name), project.table(name))
    assert_same_rows(score_detours(fixes, roads), project.table("anomalies"))


def assert_same_rows(found, stored):
    """The two frames may differ in their order, and in how they hold text and geometry."""
    columns = [name for name in found if "geometry" not in name and name != "model_version"]

    def as_text(frame):
        return sorted(frame[columns].to_csv(index=False).splitlines())

    assert as_text(found) == as_text(stored)
