"""Home and work."""

import numpy as np
import pytest

from tests.pois.scenes import places_from, stops_of
from tripmill import find_pois
from tripmill.geodesy import distances_m
from tripmill.simulator import make_town, simulate_people

HOME, OFFICE = (51.50, -0.10), (51.52, -0.08)  # in January the clock there shows UTC


def week(days, *stays):
    return stops_of([("a", 24 * day + start, 24 * day + end, *place) for day in days for start, end, place in stays])


@pytest.mark.parametrize(
    ("lat", "lon", "zone"),
    [(34.05, -118.25, "America/Los_Angeles"), (27.7, 85.3, "Asia/Kathmandu"), (-36.87, 174.76, "Pacific/Auckland")],
)
def test_homes_and_workplaces_are_found_in_any_time_zone(lat, lon, zone):
    people = simulate_people(make_town(lat=lat, lon=lon, zone=zone, blocks=14), people=10, days=3, interval_s=15)
    anchors = find_pois(people.fixes).anchors
    for kind, true in people.anchors.groupby("kind"):
        both = true.merge(anchors, on="subject", how="left")
        assert (
            distances_m(*(np.array(both[name]) for name in ("lat", "lon", f"{kind}_lat", f"{kind}_lon"))) < 150
        ).all()


def test_confidence_grows_with_the_days_seen():
    short, long = (places_from(week(range(days), (9, 17, OFFICE), (18, 32, HOME))).anchors.iloc[0] for days in (2, 5))
    assert (long.home_lat, long.home_lon, long.work_lat, long.work_lon) == (*HOME, *OFFICE)
    assert (long.home_days, long.work_days) == (5, 5)
    assert short.home_confidence < long.home_confidence < 1
    assert long.home_poi_id != long.work_poi_id


def test_one_day_is_too_thin():
    anchors = places_from(week([0], (9, 17, OFFICE), (18, 32, HOME))).anchors
    assert anchors.drop(columns="subject").isna().all(axis=None)
    assert list(anchors.subject) == ["a"]


def test_neither_staying_in_nor_a_weekend_away_is_work():
    anchors = places_from(stops_of([("a", 0, 128, *HOME), ("a", 129, 137, *OFFICE), ("a", 153, 161, *OFFICE)])).anchors
    assert anchors.home_lat.item() == HOME[0]
    assert anchors.work_lat.isna().all()


def test_a_night_shift_is_not_taken_for_home():
    nights = [
        ("a", 24 * day + start, 24 * day + end, *at)
        for day in range(5)
        for start, end, at in ((7, 21, HOME), (22, 30, OFFICE))
    ]
    anchors = places_from(stops_of([*nights, ("a", 127, 189, *HOME)])).anchors
    assert anchors[["home_lat", "work_lat"]].isna().all(axis=None)
