"""Findings about the map itself."""

import re

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

from tests.streets import DrawnTown
from tripmill.quality.road_map import attribute_checks

ROAD = "A1----B~~~C----2--3----D~~~E----4F"
SOUND = {"AB": {"highway": "primary"}, "BC": {}, "CD": {"oneway": "yes", "name": "Mill Lane"}, "DE": {}, "EF": {}}


def test_a_poor_map_has_findings_until_it_is_mended(project):
    project.only("match")
    town = DrawnTown(ROAD, cell_m=200, **SOUND)
    rides = [town.drive(marks, 10, subject=f"{marks}-{n}") for marks in ("12", "34") for n in range(6)]
    project.put("gps/rides.csv", pd.concat(rides))
    lines = [[town.position(*town.marks[mark])[::-1] for mark in way] for way in ("AB", "CD", "EF")]
    layer = geopandas.GeoDataFrame({"name": [None, "Mill Lane", None]}, geometry=shapely.linestrings(lines), crs=4326)
    layer.to_file(project.folder / "streets.gpkg")
    project.configure("fleet", '[roads]\npath = "streets.gpkg"')
    project.run()
    assert {"map_classes", "map_one_way", "map_coverage", "map_holes"} <= project.findings()
    assert "12 of 12 trips" in project.findings("map_coverage").advice.item()
    holes = project.findings("map_holes").advice
    places = sorted(
        tuple(map(float, re.search(r"6 routes break near ([\d.]+), ([\d.]+)", text).groups())) for text in holes
    )
    assert np.array(places) == pytest.approx(np.array([town.position(1600, 0), town.position(5000, 0)]), abs=0.001)

    town.write(project.folder / "town.osm")
    project.run("roads.path=town.osm")
    assert not any(name.startswith("map_") for name in project.findings())


@pytest.mark.parametrize(
    ("classes", "edges", "wrong_way_edges", "failed"),
    [
        (["primary", "residential"], 1000, 10, set()),
        (["primary", "residential"], 1000, 0, {"map_one_way"}),
        (["primary"], 2000, 10, {"map_classes"}),
        (["residential"], 20, 0, set()),
        (["road"], 20, 2, {"map_classes"}),
    ],
)
def test_a_map_is_expected_to_have_classes_and_one_way_rules_unless_it_is_tiny(classes, edges, wrong_way_edges, failed):
    sizes = pd.DataFrame({"road_class": classes, "edges": edges, "length_m": 1e4, "wrong_way_edges": wrong_way_edges})
    assert {check.name for check in attribute_checks(sizes) if not check.passed} == failed
