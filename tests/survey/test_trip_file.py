"""The trip file, its purposes and its tours, on days that are written out by hand."""

import geopandas as gpd
import pandas as pd
import pytest
import shapely
from pytest import approx

from tests.survey.journeys import HOUR, at
from tests.survey.stories import Story, position, survey_of
from tripmill import TripmillError


def commuter(name="ann"):
    """To work by walk, bus, train and bike; then home by way of a shop; and in the evening a walk round the block."""
    story = Story(name).stay(7.8).go(9000, walk=300, bus=1500, rail=6500, bike=700).stay(17)
    return story.go(2000, car=7000).stay(18).go(0, car=2000).stay(20).go(0, walk=900).stay(24)


def test_a_row_has_what_a_national_surveys_has():
    trips = survey_of(commuter(), weights=pd.Series({"ann": 250})).survey_trips
    assert trips.trip_number.tolist() == [1, 2, 3, 4]
    assert set(trips.weight) == {250}
    first = trips.iloc[0]
    assert (first.local_start, first.local_finish) == ("2024-05-06 07:48:00", "2024-05-06 08:18:00")
    assert (first.hour, first.period, first.day_type, first.legs) == (7, "07-10", "weekday", 4)
    assert (first.main_mode, first.access_mode, first.egress_mode) == ("rail", "bus", "bike")
    assert trips[1:][["access_mode", "egress_mode"]].isna().all(axis=None)
    assert trips.origin_purpose.fillna("?").tolist() == ["home", "work", "?", "home"]
    assert trips.destination_purpose_source.fillna("?").tolist() == ["anchors", "?", "anchors", "anchors"]


def test_emissions_follow_the_legs_and_the_settings():
    story = commuter().go(3000, other=3000).stay(26)
    survey = survey_of(story, co2_car_g_per_km=200, co2_bus_g_per_km=100, co2_rail_g_per_km=10, min_tracked_s=0)
    assert survey.survey_trips.co2_g.fillna(-1).tolist() == approx([150 + 65, 1400, 400, 0, -1])
    rates = survey.trip_rates_by_group.set_index(["day_type", "scope", "measure"]).per_day
    assert rates["all", "everyday", "co2_g"] == survey.mobility.co2_g_per_day.item() == approx(2015 / 2)


def test_tours_run_from_home_to_home():
    survey = survey_of(commuter())
    assert survey.tours.trips.tolist() == [3, 1]
    assert survey.tours.purpose.fillna("?").tolist() == ["work", "?"]
    assert survey.tours.main_mode.tolist() == ["car", "walk"]
    assert survey.survey_trips.tour_id.tolist() == survey.tours.tour_id.repeat([3, 1]).tolist()


def test_a_tour_is_closed_by_a_step_too_short_to_count():
    story = Story().stay(8).go(2000, car=2000).stay(9).go(200, car=1800).stay(10).go(0, walk=90).stay(20)
    story.go(120, walk=120).stay(24)  # and this step is no tour
    assert survey_of(story).tours.trips.tolist() == [2]


@pytest.mark.parametrize(("untracked_h", "tours"), [(0.3, 1), (5, 0)])
def test_a_long_gap_breaks_a_tour(untracked_h, tours):
    story = Story().stay(8).go(2000, car=2000).stay(9).vanish(9 + untracked_h, 3000).stay(16).go(0, car=3000).stay(24)
    assert len(survey_of(story).tours) == tours


def test_a_tour_with_a_trip_on_an_excluded_day_is_no_tour():
    story = Story().stay(20).go(2000, car=2000).stay(25).go(0, car=2000).stay(48)
    assert survey_of(story).tours.trips.tolist() == [2]
    survey = survey_of(story, corrections=story.corrections((30, "exclude_day", None)))
    assert survey.tours.empty and survey.survey_trips.tour_id.isna().tolist() == [True]


def errands(name="ann", east_m=2000, times=4):
    story = Story(name)
    for number in range(times):
        story.stay(8 + 3 * number).go(east_m, car=2000).stay(10 + 3 * number).go(0, car=2000)
    return story.stay(24)


def purposes(survey, subject="ann"):
    trips = survey.survey_trips[survey.survey_trips.subject == subject][::2]
    return (trips.destination_purpose + " by " + trips.destination_purpose_source).fillna("?").tolist()


def test_a_label_serves_for_the_same_persons_other_visits_unless_labels_disagree():
    ann = errands()
    survey = survey_of(ann, errands("bob"), corrections=ann.corrections((9, "set_purpose", "gym")))
    assert purposes(survey) == ["gym by analyst", *["gym by visits"] * 3]
    assert purposes(survey, "bob") == ["?"] * 4
    survey = survey_of(ann, corrections=ann.corrections((9, "set_purpose", "gym"), (12, "set_purpose", "shop")))
    assert purposes(survey) == ["gym by analyst", "shop by analyst", "?", "?"]


def test_the_workplace_takes_the_persons_own_word_once_it_is_repeated():
    ann = errands(east_m=9000)
    labels = [(9, "set_purpose", "school"), (12, "set_purpose", "school")]
    assert purposes(survey_of(ann, corrections=ann.corrections(labels[0])))[1:] == ["work by anchors"] * 3
    assert purposes(survey_of(ann, corrections=ann.corrections(*labels)))[2:] == ["school by visits"] * 2


def test_the_map_gives_a_purpose_where_nothing_better_does():
    points = [shapely.Point(position(east_m)[::-1]).wkb for east_m in (0, 2000)]
    features = pd.DataFrame({"name": ["below", "Co-op"], "kind": "supermarket", "purpose": "shop", "geometry": points})
    survey = survey_of(errands(), features=features)
    assert purposes(survey) == ["shop by map"] * 4
    assert set(survey.survey_trips.destination_purpose[1::2]) == {"home"}


def test_home_may_have_any_name_but_the_shop_next_door_is_not_home():
    story = Story().stay(8).go(2000, car=2000).stay(9).go(120, car=1900).stay(9.8).go(0, walk=120).stay(24)
    labels = story.corrections((1, "set_purpose", "Zuhause"), (9.6, "set_purpose", "Bäcker"))
    assert survey_of(story, corrections=labels).tours.trips.tolist() == [3]


def test_an_end_that_was_not_seen_has_no_zone_and_no_purpose():
    story = Story().stay(15).go(2000, car=2000).vanish(24, 2000)
    zones = gpd.GeoDataFrame({"name": ["town"]}, geometry=[shapely.box(16, 48, 17, 49)], crs=4326)
    survey = survey_of(story, zones=zones)
    ends = ["origin_zone", "origin_purpose", "destination_zone", "destination_purpose"]
    assert survey.survey_trips[ends].fillna("?").to_numpy().tolist() == [["town", "home", "?", "?"]]
    assert survey.flows.trips.tolist() == [1]


def friday_night():
    return Story(hour=4 * 24 + 5).stay(4 * 24 + 20).go(2000, bus=2000).stay(5 * 24 + 1).go(0, bus=2000).stay(6 * 24 + 2)


def test_the_travel_day_can_begin_at_four():
    assert survey_of(friday_night()).survey_trips.day_type.tolist() == ["weekday", "weekend"]
    survey = survey_of(friday_night(), day_start_h=4)
    assert survey.days.started_at.tolist() == [at(4 * 24 + 4), at(5 * 24 + 4)]
    assert survey.days.status.tolist() == ["travelled", "stayed_home"]
    assert survey.days.observed_s.tolist() == approx([23 * HOUR, 22 * HOUR], abs=5)
    trips = survey.survey_trips
    assert trips[["day_type", "trip_number", "hour"]].to_numpy().tolist() == [["weekday", 1, 20], ["weekday", 2, 1]]


def test_a_time_in_the_small_hours_excludes_the_travel_day_that_holds_it():
    story = friday_night()
    survey = survey_of(story, corrections=story.corrections((5 * 24 + 2, "exclude_day", None)), day_start_h=4)
    assert survey.days.status.tolist() == ["excluded", "stayed_home"]


def test_the_first_small_hours_of_a_record_belong_to_the_day_before():
    days = survey_of(commuter(), day_start_h=3).days
    assert days.day.dt.day.tolist() == [5, 6]
    assert days.status.tolist() == ["incomplete", "travelled"]


def test_the_measures_of_a_person():
    ann, bob = survey_of(errands(times=1), errands("bob"), anchors=errands().anchors).mobility.itertuples()
    assert (ann.stops, ann.places, ann.trips_per_day, ann.distance_m_per_day) == (3, 2, 2, 4000)
    assert ann.home_s_per_day == 21.5 * HOUR
    assert ann.radius_of_gyration_m == approx(2000 * 2**0.5 / 3, rel=1e-4)
    assert ann.timed_radius_of_gyration_m == approx(2000 * (1.5 * 21.5) ** 0.5 / 23, rel=1e-4)
    assert (ann.farthest_from_home_m, ann.place_entropy) == approx((2000, 0.918), rel=1e-3)
    assert pd.isna([bob.home_s_per_day, bob.home_share, bob.farthest_from_home_m]).all()


def test_the_person_file_gives_weights_and_groups():
    people = pd.DataFrame({"subject": ["ann", "bob", "cy"], "weight": [3, 1, 1.5], "sex": ["f", "m", None]})
    people["name"] = people.subject
    survey = survey_of(commuter(), errands("bob"), errands("cy", times=1), subjects=people, max_groups=2)
    assert survey.days.weight.tolist() == [3, 1, 1.5]
    rates = survey.trip_rates_by_group.query("scope == 'everyday' and measure == 'trips' and day_type == 'all'")
    found = rates[["attribute", "value", "per_day"]].fillna("?").to_numpy().tolist()
    assert found == [["all", "all", approx(23 / 5.5)], ["sex", "f", 4], ["sex", "m", 8], ["sex", "?", 2]]
    assert survey_of(commuter(), subjects=people, weights=pd.Series({"ann": 7})).days.weight.tolist() == [7]
    with pytest.raises(TripmillError, match="that of ann is not"):
        survey_of(commuter(), subjects=people.assign(weight="heavy"))


def test_the_doubt_of_a_day_has_reasons_and_goes_with_their_causes():
    sure = Story("sure").stay(8).go(2000, car=2000).stay(24)
    unsure = Story().stay(8).go(2000, confidence=0.4, bus=2000).stay(8.6).go(4000, car=2000).stay(24)
    lost = Story("lost").stay(8).vanish(9, 3000).stay(24)
    diary = pd.DataFrame([sure.span(8, 8.5) | {"mode": "bike"}, sure.span(12, 12.5) | {"mode": "walk"}])
    days = survey_of(sure, unsure, lost).days.set_index("subject")
    assert days.doubt_reasons.fillna("").to_dict() == {
        "ann": "unsure_mode, brief_stop",
        "lost": "untracked_move",
        "sure": "",
    }
    assert days.doubt["lost"] > days.doubt["ann"] > days.doubt["sure"] == 0

    corrections = pd.concat([unsure.corrections((8.2, "set_mode", "bus")), lost.corrections((1, "exclude_day", None))])
    days = survey_of(sure, unsure, lost, diary=diary, corrections=corrections).days.set_index("subject")
    assert days.doubt_reasons.fillna("").to_dict() == {
        "ann": "brief_stop",
        "lost": "",
        "sure": "diary_mode, diary_only",
    }
