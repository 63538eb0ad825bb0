"""A ride's sheet, whose text, figures and map must agree."""

import html
import re

import pandas as pd
import pytest
import shapely

from tests.detours.rides import DIRECT, DRAWING, ROUND, WAYS, honest_rides, metres_along, ride
from tests.projects import Sandbox
from tests.streets import DrawnTown
from tripmill.report import show
from tripmill.report.close_up import find_trip
from tripmill.report.run import write_report
from tripmill.warehouse import reading

TOWN = DrawnTown(DRAWING, cell_m=400, **{way: {"name": f"{way} Road"} for way in WAYS})
RIDES = {"cheat": ROUND, "off the map": ROUND, "tour": "1BEFCB1", "quick": ROUND, "direct": DIRECT}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Sandbox(tmp_path_factory.mktemp("sheets") / "taxis")
    TOWN.write(project.folder / "town.osm")
    project.configure("fleet", "[roads]\npath = 'town.osm'\n[tariff]\ncurrency = 'EUR'\nper_km = 2")
    rides = {name: ride(marks, name, speed_mps=22 if name == "quick" else 10) for name, marks in RIDES.items()}
    rides["off the map"].loc[rides["off the map"].lat < 47.983, "lat"] -= 0.003
    rides["cheat"] = rides["cheat"].assign(driver="Ana")
    project.put("gps/all.csv", pd.concat([*honest_rides(24), *rides.values()]))
    project.run()
    return project


def sheet_of(project, subject):
    trip_id = project.table("trips").set_index("subject").trip_id[subject]
    with reading(project.project) as database:
        view = find_trip(database, trip_id, project.project)
    return view, text_of(show(project.folder, trip=trip_id))


def text_of(file):
    body = re.sub(r"<(script|style)\b.*?</\1>|<[^>]+>", " ", file.read_text("utf-8"), flags=re.DOTALL)
    return " ".join(html.unescape(body).split())


def layer_of(view, name):
    return next(layer for layer in view.scene.layers if layer.name == name)


@pytest.mark.parametrize("subject", ["cheat", "off the map", "quick", "direct"])
def test_both_lines_run_from_marker_to_marker_and_are_as_long_as_the_text_says(project, subject):
    view, text = sheet_of(project, subject)
    start_and_end = layer_of(view, "landmark").shapes.points[-2:]
    for name, label in (("driven", "Driven"), ("best", view.facts["reference_title"])):
        points = layer_of(view, name).shapes.points
        assert points[[0, -1]] == pytest.approx(start_and_end, abs=3e-4)
        assert f"{label} {metres_along(points) / 1000:.1f} km" in text
    assert ("A possible detour" in text) == (subject in ("cheat", "off the map"))
    assert "cases begin above 1.3" in text and not re.search(r"\d\d\.\d{4}, \d\d\.\d{4}", text)


def test_a_case_is_told_in_street_names_with_direction_times_money_and_peers(project):
    view, text = sheet_of(project, "cheat")
    assert "Driven: AB Road, BE Road, EF Road, FC Road, CD Road." in text
    assert "Best route: AB Road, BC Road, CD Road." in text
    assert "From AB Road at 11:00:00 to CD Road at 11:14:40" in text
    assert re.search(r"by way of (BE|EF|FC) Road\?", text) and re.search(r"Excess fare 6\.[34]\d EUR", text)
    assert "driven by Ana" in text and "This driver's detours 1 of 1" in text
    assert layer_of(view, "driven").styles[0].arrows
    assert layer_of(view, "landmark").names[-2:] == ["Start 11:00", "End 11:14"]

    peers = layer_of(view, "peer").shapes
    assert len(peers.sizes) == view.facts["peers"] >= 24 and "honest" not in text
    doors = shapely.multipoints(layer_of(view, "landmark").shapes.points[-2:])
    assert shapely.distance(shapely.multipoints(peers.points), doors) > 0.002


def test_a_round_trip_has_a_sheet_and_a_list_of_its_own(project):
    view, text = sheet_of(project, "tour")
    assert "A ride with several stops" in text and "meter left on" in text
    with reading(project.project) as database:
        report = text_of(write_report(database, project.folder / "report.html", "taxis", 1))
    assert view.facts["trip_id"] in report.partition("Rides with several stops")[2]
    assert re.search(r"Drivers .* Ana 1 of 1", report) and re.search(r"BC Road east \d+ Mon 11:00", report)


def test_a_roads_speeds_are_released_only_where_enough_vehicles_passed(project):
    assert project.command("export", "road_speeds", project.folder / "speeds.csv", "--anonymise") == 0
    released = pd.read_csv(project.folder / "speeds.csv")
    assert set(released.name) == {"AB Road", "BC Road", "CD Road"} < set(project.table("road_speeds").name)
    assert released.vehicles.min() >= 5
    for table in ("vehicle_days", "fleet_hours", "peer_rides", "road_passages", "driver_rates"):
        assert project.command("export", table, project.folder / "refused.csv", "--anonymise") != 0
