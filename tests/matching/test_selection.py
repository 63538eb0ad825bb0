"""Which parts of the fixes are matched."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests.streets import DrawnTown
from tripmill import Settings, detect_trips, infer_modes, match, read_roads
from tripmill.matching import match_by_mode
from tripmill.simulator import make_town, simulate_people, simulate_taxis


@pytest.fixture(scope="module")
def town():
    return make_town(seed=0)


@pytest.fixture(scope="module")
def roads(town, tmp_path_factory):
    path = tmp_path_factory.mktemp("town") / "town.osm.pbf"
    town.save_osm(path)
    return read_roads(path)


@pytest.fixture(scope="module")
def people(town):
    return simulate_people(town, seed=0, people=5, days=1).fixes


@pytest.mark.parametrize("modes", [("car",), ("walk", "bike")])
def test_of_detected_trips_only_the_legs_in_the_chosen_modes_are_matched(people, roads, modes):
    settings = Settings(match={"modes": modes})
    legs = infer_modes(people)
    chosen = legs[legs["mode"].isin(modes)]
    assert 0 < len(chosen) < len(legs)
    expected = match(people, roads, chosen).traversals
    assert_frame_equal(match(people, roads, settings=settings).traversals, expected)
    assert_frame_equal(match_by_mode(people, roads, detect_trips(people), legs, settings).traversals, expected)


def test_trips_are_matched_whole_if_they_are_passed_or_if_no_mode_is_chosen(people, roads):
    trips = detect_trips(people)
    whole = match(people, roads, trips).routes
    assert whole.length_m.sum() > match(people, roads).routes.length_m.sum()
    no_modes = Settings(match={"modes": []})
    assert_frame_equal(match(people, roads, settings=no_modes).routes, whole)
    assert_frame_equal(match_by_mode(people, roads, trips, None, no_modes).routes, whole)


def test_trips_that_the_fixes_give_are_matched_whole_without_inferring_modes(town, roads, monkeypatch):
    monkeypatch.delattr("tripmill.matching.selection.infer_modes")
    metered = simulate_taxis(town, seed=0, taxis=2, hours=1).fixes
    for fixes in (metered, metered.drop(columns="occupied").assign(trip="1")):
        routes = match(fixes, roads).routes
        assert len(routes) > 0
        assert_frame_equal(routes, match(fixes, roads, detect_trips(fixes)).routes)


def test_in_one_frame_each_subject_is_treated_as_it_would_be_alone(people, roads):
    labelled = people.assign(subject="z" + people.subject.astype("str"), trip="1")
    together = match(pd.concat([people, labelled]), roads).routes
    apart = pd.concat([match(people, roads).routes, match(labelled, roads).routes])
    assert together.trip_id.tolist() == apart.trip_id.tolist()
    assert together.length_m.tolist() == apart.length_m.tolist()


@pytest.mark.parametrize(("max_silence_s", "trip_count"), [(3600, 2), (86_400, 1)])
def test_a_trip_value_is_cut_at_a_silence_as_the_settings_say(max_silence_s, trip_count):
    street = DrawnTown("A1-2---3-4B", "AB", cell_m=100)
    fixes = street.fixes("1234", 20)
    fixes.loc[2:, "time"] += pd.Timedelta(hours=5)
    settings = Settings(trips={"max_silence_s": max_silence_s})
    routes = match(fixes, street.roads, settings=settings).routes
    assert routes.trip_id.nunique() == trip_count
    assert set(routes.trip_id) == set(detect_trips(fixes, settings=settings).trip_id)
