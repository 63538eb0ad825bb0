"""Flows, and the user's own layers."""

import geopandas as gpd
import pandas as pd
import pytest
import shapely

from tests.pois.scenes import NO_FIXES, places_from, stops_of, trips_between
from tripmill import find_pois
from tripmill.errors import InputError
from tripmill.pois.layers import as_layer, read_layer, score_pois

WEST, EAST = (35.68, 139.70), (35.68, 139.76)  # Tokyo, nine hours ahead
STOPS = stops_of(
    [(who, *stay) for who in "ab" for stay in ((-9, -1, *WEST), (0, 8, *EAST), (9, 130, *WEST), (131, 140, *EAST))]
)
ZONES = gpd.GeoDataFrame(
    {"name": ["007", "city"]},
    geometry=[shapely.box(139.75, 35.6, 139.8, 35.7), shapely.box(139, 35, 140, 36)],
    crs=4326,
)


def test_flows_go_by_local_period_and_mode():
    found = places_from(STOPS, trips_between(STOPS).assign(main_mode=["rail", "rail", "car", "rail", "bus", "car"]))
    side = dict(zip(found.pois.sort_values("lon").poi_id, "WE", strict=True))
    rows = found.flows.replace(side)[["origin", "destination", "day_type", "period", "mode", "trips"]]
    assert sorted(map(tuple, rows.to_numpy())) == [
        ("E", "W", "weekday", "16-19", "bus", 1),
        ("E", "W", "weekday", "16-19", "rail", 1),
        ("W", "E", "weekday", "07-10", "rail", 2),
        ("W", "E", "weekend", "19-24", "car", 2),
    ]


def test_a_period_may_run_past_midnight_and_an_open_trip_is_not_counted():
    trips = trips_between(STOPS).assign(status=["unfinished", *["complete"] * 5])
    flows = places_from(STOPS, trips, period_starts_h=(18, 9)).flows
    assert flows.groupby("period").trips.sum().to_dict() == {"09-18": 2, "18-09": 3}


def test_the_trips_of_an_excluded_local_day_leave_the_flows():
    """The time is on Sunday in UTC, and on Monday in Tokyo."""
    excluding = pd.DataFrame({"subject": ["a"], "started_at": "2024-01-07 20:00Z", "action": "exclude_day"})
    flows = find_pois(NO_FIXES, STOPS, trips_between(STOPS), corrections=excluding).flows
    assert flows.groupby("day_type").trips.sum().to_dict() == {"weekday": 2, "weekend": 2}


def test_flows_run_between_the_smallest_zones_in_any_crs():
    flows = places_from(STOPS, zones=ZONES.to_crs(3857)).flows
    assert flows.groupby(["origin", "destination"]).trips.sum().to_dict() == {("007", "city"): 2, ("city", "007"): 4}
    outside = places_from(STOPS, zones=ZONES[:1]).flows
    assert outside.trips[outside.origin.isna()].sum() == 4


def test_names_come_from_the_nearest_point_or_the_polygon_around():
    shops = pd.DataFrame(
        {"name": ["near", "nearer", "far"], "lat": [35.681, 35.6802, 35.69], "lon": [139.7, 139.7, 139.76]}
    )
    assert list(places_from(STOPS, names=shops).pois.sort_values("lon").name.fillna("")) == ["nearer", ""]
    assert list(places_from(STOPS, names=ZONES).pois.sort_values("lon").name) == ["city", "007"]


def test_one_region_over_many_ports_gains_only_by_the_papers_rule():
    ports = as_layer(pd.DataFrame({"name": list("abcd"), "lat": 50.0, "lon": [0, 0.01, 0.5, 9]}), "name")
    pois = pd.DataFrame({"lat": [50.0], "lon": [0.0], "geometry": [shapely.box(-1, 49, 1, 51).wkb]})
    scores = score_pois(pois, ports, 5000)
    assert (scores["precision"], scores["recall"], scores["f1"]) == (1, 0.25, 0.4)
    assert (scores["paper_precision"], scores["paper_recall"]) == (3, 0.75)
    assert set(score_pois(pois[:0], ports, 5000).values()) == {0}


@pytest.mark.parametrize(
    ("file", "text", "advice"),
    [
        ("a.csv", "port,lat,lon\nx,1,2", "pois.name_column"),
        ("a.csv", "name,depth\nx,1", "lat and lon"),
        ("a.csv", "name,lat,lon\nx,5400000,300000", "not degrees"),
        ("a.csv", "name,lat,lon\nx,north,2", "north"),
        ("a.gpkg", "no layer", "a.gpkg"),
    ],
)
def test_a_bad_layer_gets_a_plain_error(tmp_path, file, text, advice):
    (tmp_path / file).write_text(text)
    with pytest.raises(InputError, match=advice):
        read_layer(tmp_path / file, "name")


def test_a_list_of_places_may_have_its_own_headers(tmp_path):
    (tmp_path / "ports.csv").write_text("Port Name;Latitude;Longitude\n007;50.5;1.5\nnowhere;;\n")
    layer = read_layer(tmp_path / "ports.csv", "Port Name")
    assert layer[["name", "lat", "lon"]].to_numpy().tolist() == [["007", 50.5, 1.5]]
