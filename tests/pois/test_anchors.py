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


def life(*stays):
    """From rows of the day, the hours of arrival and departure counted from its midnight, and the place."""
    return stops_of([("a", 24 * day + start, 24 * day + end, *place) for day, start, end, place in sorted(stays)])


def home_and_work(stops):
    found = places_from(stops).anchors.iloc[0]
    names = {HOME[0]: "home", OFFICE[0]: "office"}
    return tuple(None if np.isnan(lat) else names.get(lat, "elsewhere") for lat in (found.home_lat, found.work_lat))


def shifts(days, start, end, workplace=lambda day: OFFICE, until=7 * 24):
    """At home from the first midnight, but for a shift on each of the days and half an hour's travel each way."""
    stays, came_home = [], 0
    for day in days:
        stays += [(0, came_home, 24 * day + start - 0.5, HOME), (0, 24 * day + start, 24 * day + end, workplace(day))]
        came_home = 24 * day + end + 0.5
    return life(*stays, (0, came_home, until, HOME))


@pytest.mark.parametrize(
    ("days", "start", "end", "until"),
    [
        (range(5), 22, 30, 7 * 24 + 20),
        (range(5), 24, 32, 7 * 24 + 20),
        ([0, 1, 2, 3, 7, 8, 9, 10], 19, 31, 14 * 24),
        ([day for day in range(28) if day % 6 < 4], 21, 30, 28 * 24 + 12),
    ],
)
def test_a_night_worker_lives_where_the_days_and_the_nights_off_are_spent(days, start, end, until):
    assert home_and_work(shifts(days, start, end, until=until)) == ("home", "office")


def test_a_night_worker_with_no_fixed_site_has_a_home_and_no_workplace():
    stops = shifts(range(5), 22, 30, workplace=lambda day: (51.6 + day / 50, 0.0), until=7 * 24 + 20)
    assert home_and_work(stops) == ("home", None)


def test_with_no_night_off_a_night_worker_gets_no_home_rather_than_a_wrong_one():
    assert home_and_work(week(range(5), (7, 21, HOME), (22, 30, OFFICE))) == (None, None)


@pytest.mark.parametrize(("start", "end"), [(8, 22), (10, 24), (10, 25), (14, 23.5)])
def test_long_or_late_days_do_not_make_the_office_a_home(start, end):
    assert home_and_work(shifts(range(6), start, end)) == ("home", "office")


def test_an_ordinary_working_week_needs_no_weekend():
    assert home_and_work(week(range(5), (8.5, 20, OFFICE), (21, 31.5, HOME))) == ("home", "office")


@pytest.mark.parametrize("weeks", [1, 3])
def test_a_logger_left_at_the_office_overnight_does_not_make_it_a_home(weeks):
    """It lies there from each Monday morning to Friday evening."""
    stays = [(-1, 12, 32, HOME)]
    for monday in range(0, 7 * weeks, 7):
        stays += [(monday, 9, 4 * 24 + 17, OFFICE), (monday + 4, 18, 3 * 24 + 8, HOME)]
    assert home_and_work(life(*stays)) == ("home", "office")


def test_someone_who_goes_out_only_in_the_mornings_has_a_home():
    assert home_and_work(week(range(5), (10, 11, OFFICE), (11.5, 33.5, HOME))) == ("home", None)


def test_a_record_that_begins_at_home_on_a_weekday_morning_shows_the_home():
    assert home_and_work(life((0, 9, 80, HOME))) == ("home", None)
