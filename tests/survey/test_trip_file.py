"""The trip file, its purposes, its tours and the doubt of each day, on days that are written as stories.

Those that need no setting of their own share one survey, in which each story has a person.
"""

from types import SimpleNamespace

import geopandas as gpd
import pandas as pd
import pytest
import shapely
from pytest import approx

import tripmill
from tests.survey.journeys import HOUR, Track, at
from tests.survey.stories import Story, position, survey_of

SHOP_M = 5000


def commuter(name):
    """To work by walk, bus, train and bike; then home by way of an errand; and in the evening round the block."""
    story = Story(name).stay(7.8).go(9000, walk=300, bus=1500, rail=6500, bike=700).stay(17)
    return story.go(2000, car=7000).stay(18).go(0, car=2000).stay(20).go(0, walk=900).stay(24)


def errands(name, east_m=2000, times=4):
    story = Story(name)
    for number in range(times):
        story.stay(8 + 3 * number).go(east_m, car=2000).stay(10 + 3 * number).go(0, car=2000)
    return story.stay(24)


def outing(name):
    return Story(name).stay(8).go(2000, car=2000).stay(9)


def late_evening(name):
    return Story(name).stay(20).go(2000, car=2000).stay(25).go(0, car=2000).stay(48)


def unsure(name):
    return Story(name).stay(8).go(2000, confidence=0.4, bus=2000).stay(8.6).go(4000, car=2000).stay(24)


STORIES = [
    commuter("commuter"),
    outing("parks nearby").go(200, car=1800).stay(10).go(0, walk=90).stay(20).go(120, walk=120).stay(24),
    outing("short gap").vanish(9.3, 3000).stay(16).go(0, car=3000).stay(24),
    outing("long gap").vanish(14, 3000).stay(16).go(0, car=3000).stay(24),
    late_evening("late"),
    late_evening("late, excluded").correct(30, "exclude_day"),
    errands("unlabelled"),
    errands("labelled").correct(9, "set_purpose", "gym"),
    errands("two labels").correct(9, "set_purpose", "gym").correct(12, "set_purpose", "shop"),
    errands("school once", 9000).correct(9, "set_purpose", "school"),
    errands("school twice", 9000).correct(9, "set_purpose", "school").correct(12, "set_purpose", "school"),
    errands("shopper", SHOP_M),
    outing("German").go(120, car=1900).stay(9.8).go(0, walk=120).stay(24)
    .correct(1, "set_purpose", "Zuhause").correct(9.6, "set_purpose", "Bäcker"),
    Story("unseen").stay(15).go(2000, car=2000).vanish(24, 2000),
    errands("once", times=1),
    outing("diarist").stay(24),
    unsure("unsure"),
    unsure("confirmed").correct(8.2, "set_mode", "bus"),
    Story("lost").stay(8).vanish(9, 3000).stay(24),
    Story("lost, excluded").stay(8).vanish(9, 3000).stay(24).correct(1, "exclude_day"),
]  # fmt: skip


@pytest.fixture(scope="module")
def of():
    """Gives one person's rows of each table."""
    points = [shapely.Point(position(east_m)[::-1]).wkb for east_m in (0, SHOP_M)]
    features = pd.DataFrame({"name": ["below", "Co-op"], "kind": "supermarket", "purpose": "shop", "geometry": points})
    zones = gpd.GeoDataFrame({"name": ["town"]}, geometry=[shapely.box(16, 48, 17, 49)], crs=4326)
    span = Story("diarist").span
    diary = pd.DataFrame([span(8, 8.5) | {"mode": "bike"}, span(12, 12.5) | {"mode": "walk"}])
    survey = survey_of(*STORIES, features=features, zones=zones, diary=diary, weights=pd.Series({"commuter": 250}))
    tables = {name: rows for name, rows in survey._asdict().items() if "subject" in rows}
    return lambda subject: SimpleNamespace(**{name: rows[rows.subject == subject] for name, rows in tables.items()})


def test_a_row_has_what_a_national_surveys_has(of):
    trips = of("commuter").survey_trips
    assert trips.trip_number.tolist() == [1, 2, 3, 4]
    assert set(trips.weight) == {250}
    first = trips.iloc[0]
    assert (first.local_start, first.local_finish) == ("2024-05-06 07:48:00", "2024-05-06 08:18:00")
    assert (first.hour, first.period, first.day_type, first.legs) == (7, "07-10", "weekday", 4)
    assert (first.main_mode, first.access_mode, first.egress_mode) == ("rail", "bus", "bike")
    assert trips[1:][["access_mode", "egress_mode"]].isna().all(axis=None)
    assert trips.origin_purpose.fillna("?").tolist() == ["home", "work", "?", "home"]
    assert trips.destination_purpose_source.fillna("?").tolist() == ["anchors", "?", "anchors", "anchors"]


def test_an_end_that_was_not_seen_has_no_zone_and_no_purpose(of):
    ends = ["origin_zone", "origin_purpose", "destination_zone", "destination_purpose"]
    assert of("unseen").survey_trips[ends].fillna("?").to_numpy().tolist() == [["town", "home", "?", "?"]]


def test_a_tour_has_a_purpose_and_a_main_mode(of):
    tours = of("commuter").tours
    assert tours.purpose.fillna("?").tolist() == ["work", "?"]
    assert tours.main_mode.tolist() == ["car", "walk"]
    assert of("commuter").survey_trips.tour_id.tolist() == tours.tour_id.repeat([3, 1]).tolist()


@pytest.mark.parametrize(
    ("subject", "trips"),
    [
        ("parks nearby", [2]),  # a step too short to count reaches home, and a step within home is no tour
        ("short gap", [2]),
        ("long gap", []),
        ("late", [2]),
        ("late, excluded", []),
        ("German", [3]),  # home may have any name, but the baker next door is not home
    ],
)
def test_a_tour_runs_whole_from_home_to_home(of, subject, trips):
    assert of(subject).tours.trips.tolist() == trips
    assert of(subject).survey_trips.tour_id.count() == sum(trips)


@pytest.mark.parametrize(
    ("subject", "purposes"),
    [
        ("unlabelled", ["?"] * 4),
        ("labelled", ["gym by analyst", *["gym by visits"] * 3]),
        ("two labels", ["gym by analyst", "shop by analyst", "?", "?"]),
        ("school once", ["school by analyst", *["work by anchors"] * 3]),
        ("school twice", [*["school by analyst"] * 2, *["school by visits"] * 2]),
        ("shopper", ["shop by map"] * 4),
    ],
)
def test_a_purpose_comes_from_the_best_source_that_has_one(of, subject, purposes):
    trips = of(subject).survey_trips
    found = (trips.destination_purpose + " by " + trips.destination_purpose_source).fillna("?").tolist()
    assert found[::2] == purposes
    assert set(found[1::2]) == {"home by anchors"}


@pytest.mark.parametrize(
    ("subject", "reasons"),
    [
        ("once", ""),
        ("unsure", "unsure_mode, brief_stop"),
        ("confirmed", "brief_stop"),
        ("lost", "untracked_move"),
        ("lost, excluded", ""),
        ("diarist", "diary_mode, diary_only"),
    ],
)
def test_the_doubt_of_a_day_has_reasons_and_goes_with_their_causes(of, subject, reasons):
    days = of(subject).days
    assert days.doubt_reasons.fillna("").item() == reasons
    assert (days.doubt.item() > 0) == bool(reasons)


def test_the_measures_of_a_person(of):
    [once] = of("once").mobility.itertuples()
    assert (once.stops, once.places, once.trips_per_day, once.distance_m_per_day) == (3, 2, 2, 4000)
    assert once.home_s_per_day == 21.5 * HOUR
    assert once.radius_of_gyration_m == approx(2000 * 2**0.5 / 3, rel=1e-4)
    assert once.timed_radius_of_gyration_m == approx(2000 * (1.5 * 21.5) ** 0.5 / 23, rel=1e-4)
    assert (once.farthest_from_home_m, once.place_entropy) == approx((2000, 0.918), rel=1e-3)


def test_emissions_follow_the_legs_and_the_settings():
    factors = {"co2_car_g_per_km": 200, "co2_bus_g_per_km": 100, "co2_rail_g_per_km": 10}
    survey = survey_of(commuter("ann").go(3000, other=3000).stay(48), anchors=None, **factors)
    assert survey.survey_trips.co2_g.fillna(-1).tolist() == approx([150 + 65, 1400, 400, 0, -1])
    rates = survey.trip_rates_by_group.set_index(["day_type", "scope", "measure"]).per_day
    assert rates["all", "everyday", "co2_g"] == survey.mobility.co2_g_per_day.item() == approx(2015 / 2)
    assert survey.mobility[["home_s_per_day", "home_share", "farthest_from_home_m"]].isna().all(axis=None)


def test_the_travel_day_can_begin_at_four():
    friday = 4 * 24

    def night_out(name):
        story = Story(name, hour=friday + 5).stay(friday + 20).go(2000, bus=2000).stay(friday + 25)
        return story.go(0, bus=2000).stay(friday + 50)

    stories = night_out("ann"), night_out("bob").correct(friday + 26, "exclude_day"), commuter("cy")
    survey = survey_of(*stories, day_start_h=4)
    ann, bob, cy = (days for _, days in survey.days.groupby("subject"))
    assert ann.started_at.tolist() == [at(friday + 4), at(friday + 28)]
    assert ann.status.tolist() == ["travelled", "stayed_home"]
    assert ann.observed_s.tolist() == approx([23 * HOUR, 22 * HOUR], abs=5)
    trips = survey.survey_trips.query("subject == 'ann'")
    assert trips[["day_type", "trip_number", "hour"]].to_numpy().tolist() == [["weekday", 1, 20], ["weekday", 2, 1]]
    assert bob.status.tolist() == ["excluded", "stayed_home"]
    assert dict(zip(cy.day.dt.day, cy.status, strict=True)) == {5: "incomplete", 6: "travelled"}


def test_the_person_file_gives_weights_and_groups():
    people = pd.DataFrame({"subject": ["ann", "bob", "cy"], "weight": [3, 1, 1.5], "sex": ["f", "m", None]})
    people["name"] = people.subject
    survey = survey_of(commuter("ann"), errands("bob"), errands("cy", times=1), subjects=people, max_groups=2)
    assert survey.days.weight.tolist() == [3, 1, 1.5]
    rates = survey.trip_rates_by_group.query("scope == 'everyday' and measure == 'trips' and day_type == 'all'")
    found = rates[["attribute", "value", "per_day"]].fillna("?").to_numpy().tolist()
    assert found == [["all", "all", approx(23 / 5.5)], ["sex", "f", 4], ["sex", "m", 8], ["sex", "?", 2]]
    with pytest.raises(tripmill.TripmillError, match="that of ann is not"):
        survey_of(commuter("ann"), subjects=people.assign(weight="heavy"))


def test_a_survey_in_which_nobody_travels_has_a_rate_of_nothing():
    people = pd.DataFrame({"subject": ["ann"], "weight": [3]})
    tables = tripmill.process(Track(step_s=120).until(23.9).fixes, subjects=people, weights=pd.Series({"ann": 7}))
    assert tables.days.weight.tolist() == [7]
    assert set(tables.trip_rates.per_day) == {0}
    assert tables.survey_trips.empty and tables.tours.empty and tables.flows.empty
