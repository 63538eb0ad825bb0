"""Pois and their visits."""

import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.spatial import KDTree

from tests.pois.scenes import MONDAY, places_from, stops_of
from tripmill import Settings, detect_stops, find_pois
from tripmill.geodesy import in_space
from tripmill.simulator import make_town, simulate_people, simulate_ships, simulate_taxis

SHIPS = Settings(profile="ships")


def metres_to(rows, others):
    """From each row to the nearest of the others."""
    return KDTree(in_space(others.lat, others.lon)).query(in_space(rows.lat, rows.lon))[0]


@pytest.fixture(scope="module")
def town():
    return make_town(blocks=14)


@pytest.fixture(scope="module")
def sea():
    return simulate_ships()


def test_a_ship_anchored_on_the_180th_meridian_is_one_stop_and_one_poi():
    swing = np.random.default_rng(0).normal(0, 2e-4, (2, 240))
    time = pd.date_range(MONDAY, periods=240, freq="min")
    fixes = pd.DataFrame({"subject": "a", "time": time, "lat": -16.8 + swing[0], "lon": swing[1] % 360 - 180})
    found = find_pois(fixes, settings=SHIPS)
    assert len(detect_stops(fixes, SHIPS)) == len(found.pois) == len(found.visits) == 1
    assert abs(found.pois.lon.item()) > 179.99
    outline = shapely.from_wkb(found.pois.geometry.item())
    assert outline.is_valid
    assert outline.area < 0.01
    assert shapely.intersects_xy(outline, fixes.lon, fixes.lat).all()


def test_100_000_stops_at_one_depot_are_one_poi():
    n, scatter = np.arange(100_000), np.random.default_rng(0).normal(0, 2e-4, (2, 100_000))
    rows = {"subject": n % 500, "started_at": n // 500, "finished_at": n // 500 + 0.5}
    stops = stops_of(rows | {"lat": 48 + scatter[0], "lon": 11 + scatter[1]})
    pois = places_from(stops, profile="fleet", evidence="fares").pois
    assert pois[["subjects", "visits", "typical_stay_s"]].to_numpy().tolist() == [[500, 100_000, 1800]]


def test_a_stop_that_lacks_an_end_is_a_visit_but_no_typical_stay():
    stops = stops_of([("a", 0, 30, 50, 0), ("b", 0, 2, 50, 0), ("c", 0, 40, 50, 0)])
    found = places_from(stops.assign(status=["start_unseen", "complete", "unfinished"]))
    assert found.pois[["visits", "typical_stay_s"]].to_numpy().tolist() == [[3, 7200]]


@pytest.mark.parametrize(("size", "days"), [(24, 1), (2, 30)])
def test_a_fleets_pois_are_its_hot_spots_and_no_signalled_junction(town, size, days):
    taxis = simulate_taxis(town, taxis=size, days=days)
    pois = find_pois(taxis.fixes, settings=Settings(profile="fleet")).pois
    assert metres_to(pois, taxis.hot_spots).max() < 200
    assert metres_to(taxis.hot_spots, pois).max() < 200
    assert metres_to(pois, town.junctions[town.junctions.signalled]).min() > 30
    assert (pois.pick_ups + pois.drop_offs > 20).all()


def test_peoples_pois_are_where_they_really_stay(town):
    people = simulate_people(town, people=10, days=3, interval_s=10)
    pois = find_pois(people.fixes).pois
    assert metres_to(pois, people.stops).max() < 120
    assert metres_to(people.anchors, pois).max() < 120


def test_a_jam_with_a_fare_on_board_and_a_wait_to_change_make_no_poi():
    stops = stops_of([(str(taxi), 8, 8.5, 31.2, 121.4) for taxi in range(30)])
    ends = {
        "origin_lat": 30.0,
        "origin_lon": np.arange(30.0),
        "destination_lat": 32.0,
        "destination_lon": np.arange(30.0),
    }
    fares = stops[["subject", "started_at", "finished_at"]].assign(**ends, trip_id="t", distance_m=9e3, status="paid")
    assert len(places_from(stops).pois) == 1
    assert places_from(stops, fares, "fleet", evidence="fares").pois.empty
    assert places_from(stops.assign(is_transfer=True)).pois.empty


def test_ids_last_as_data_grows(sea):
    early = sea.fixes[sea.fixes.time < sea.fixes.time.min() + pd.Timedelta("1D")]
    assert set(find_pois(early, settings=SHIPS).pois.poi_id) == set(find_pois(sea.fixes, settings=SHIPS).pois.poi_id)


def test_importance_follows_evidence():
    crowds = {10: 20, 11: 8, 12: 1, 13: 1, 14: 1, 15: 1}
    pois = places_from(
        stops_of([(f"{lat}-{n}", 0, 5, lat, 0) for lat, size in crowds.items() for n in range(size)])
    ).pois
    assert list(pois.subjects) == list(crowds.values())
    assert list(pois.importance) == ["high", "medium", "low", "low", "low", "low"]


@pytest.mark.parametrize("preset", ["default", "published"])
@pytest.mark.parametrize("profile", ["people", "fleet", "ships"])
def test_shuffled_and_empty_input(sea, profile, preset):
    settings, fixes = Settings(profile=profile, preset=preset), sea.fixes[sea.fixes.subject < "s04"]
    for frames in zip(
        *(find_pois(rows, settings=settings) for rows in (fixes, fixes.sample(frac=1, random_state=0), fixes[:0])),
        strict=True,
    ):
        pd.testing.assert_frame_equal(frames[0], frames[1], check_exact=True)
        assert frames[2].empty
        assert list(frames[2]) == list(frames[0])
