"""Corrections that add a trip or split a leg, and times that are typed as a page shows them."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import tripmill
from tests.projects import assert_same_results
from tests.survey.journeys import HOUR, Track, at, lasting_s
from tests.survey.stories import position
from tripmill.chain.travel import travel_of
from tripmill.checked_tables import checked_corrections
from tripmill.modes import correct_legs, correct_modes
from tripmill.survey.corrections import idle_corrections

COLUMNS = ["started_at", "finished_at", "action", "value", "lat", "lon", "distance_m"]
BY_CAR = tripmill.Settings(modes={"fixed": "car"})


def corrections(*lines):
    rows = [
        dict(zip(COLUMNS, (at(start).round("s"), at(end).round("s"), *rest), strict=False))
        for start, end, *rest in lines
    ]
    return checked_corrections(pd.DataFrame(rows).assign(subject="ann", line=range(len(rows))))


def corrected(track, *lines):
    return travel_of(track.fixes, corrections(*lines), BY_CAR)


def phone_off(hours):
    """The phone is off from 08:00:20, and comes on again 30 km away."""
    return Track(step_s=60).until(8).stay(20).silence(hours * HOUR, east=30_000).until(23.9)


@pytest.mark.parametrize(("start", "end", "gaps"), [(8, 11, 0), (9, 10, 2), (8.05, 10.95, 2)])
def test_an_added_trip_takes_the_place_of_untracked_time_and_joins_the_stops(start, end, gaps):
    found = corrected(phone_off(3), (start, end, "add_trip", "rail"))
    [trip] = found.trips.itertuples()
    assert [trip.origin_stop_id, trip.destination_stop_id] == found.stops.stop_id.tolist()
    assert (trip.is_added, trip.main_mode, trip.distance_m) == (True, "rail", approx(30_000, abs=20))
    assert found.legs[["mode", "distance_m"]].to_numpy().tolist() == [["rail", trip.distance_m]]
    assert len(found.gaps) == gaps
    assert sum(lasting_s(pd.concat([found.stops, found.trips, found.gaps]))) == approx(23.9 * HOUR)
    assert found.overruled_stops.empty


def test_an_outing_without_the_phone_becomes_a_tour():
    lines = [
        (10, 10.25, "add_trip", "bike"),
        (10.25, 11, "add_stop", "shop", *position(2000)),
        (11, 11.25, "add_trip", "bike", None, None, 2600),
        (20, 20.5, "add_trip", "walk"),
    ]
    tables = tripmill.process(Track(step_s=120).until(47.9).fixes, corrections=corrections(*lines))
    trips = tables.survey_trips
    assert trips.distance_m.tolist() == approx([2000, 2600, 0], abs=10)
    assert trips.destination_purpose.tolist() == ["shop", "home", "home"]
    assert tables.tours[["trips", "main_mode"]].to_numpy().tolist() == [[2, "bike"], [1, "walk"]]
    assert tables.days.doubt.tolist() == [0, 0]


def test_an_added_trip_replaces_the_pieces_that_were_tracked():
    track = Track(step_s=20).until(8).ride(3000).silence(2 * HOUR, east=20_000).ride(3000).until(20)
    pieces = tripmill.detect_trips(track.fixes)
    assert len(pieces) == 2
    start, end = (
        (time.floor("min") - at(0)).total_seconds() / HOUR for time in (pieces.started_at[0], pieces.finished_at[1])
    )
    found = corrected(track, (start, end, "add_trip", "bus"))
    assert found.trips.distance_m.tolist() == approx([26_000], rel=0.01)
    assert found.gaps.empty


def test_a_trip_is_not_added_over_one_that_the_fixes_mark():
    fixes = Track(step_s=20).until(8).ride(9000).until(10).fixes
    fixes["trip"] = np.where(fixes.time.between(at(8), at(8.3)), "a", None)
    trips = travel_of(fixes, corrections((8.1, 8.5, "add_trip", "bus")), BY_CAR).trips
    assert trips.trip.dropna().tolist() == ["a"] and not trips.is_added.any()


def walk_then_ride():
    return Track(step_s=10, noise_m=0).until(8).go(600, east=800).go(600, east=7200).until(12)


def test_a_split_shares_the_distance_by_the_track_and_each_part_takes_a_mode():
    fixes = walk_then_ride().fixes
    whole = travel_of(fixes, corrections((1, 1, "split_leg")), BY_CAR)
    lines = [(8 + 1 / 6, 8 + 1 / 6, "split_leg", "bus"), (8.1, 8.1, "set_mode", "walk")]
    legs = correct_legs(whole.legs, whole.trips, corrections(*lines), fixes)
    assert legs[["mode", "inferred_mode"]].to_numpy().tolist() == [["walk", "car"], ["bus", "car"]]
    assert legs.distance_m.sum() == approx(whole.legs.distance_m.item())
    assert legs.distance_m[1] == approx(7200, rel=0.03)
    assert legs.leg_id.is_unique
    typed = corrections(lines[0], (8.25, 8.25, "split_leg"), (1, 1, "split_leg"))
    assert idle_corrections(typed, {"split_leg": legs}).line.tolist() == [1, 2]


@pytest.mark.parametrize("precision", ["min", "s"])
@pytest.mark.parametrize("with_end", [False, True])
def test_a_legs_times_as_a_page_shows_them_mean_that_leg(precision, with_end):
    edges = at(8) + pd.to_timedelta([20.5, 119.5, 170.5, 640.2, 700.9], unit="s")
    legs = pd.DataFrame({"subject": "ann", "started_at": edges[:-1], "finished_at": edges[1:], "mode": "walk"})
    for row, leg in legs.iterrows():
        start, end = leg.started_at.floor(precision), (leg.finished_at if with_end else leg.started_at).floor(precision)
        typed = legs[:1].assign(started_at=start, finished_at=end, action="set_mode", value="bus")
        assert correct_modes(legs, typed).query("mode == 'bus'").index.tolist() == [row]


def test_a_stops_times_as_a_page_shows_them_mean_that_stop():
    track = Track(step_s=7).until(8).ride(3000).stay(1800).ride(3000).until(10)
    stop = tripmill.detect_stops(track.fixes).iloc[1]
    start, end = ((time.floor("min") - at(0)).total_seconds() / HOUR for time in (stop.started_at, stop.finished_at))
    assert stop.started_at > at(start)
    assert corrected(track, (start, start, "remove_stop")).overruled_stops.stop_id.tolist() == [stop.stop_id]
    added = corrected(track, (start, end, "add_stop")).stops.query("is_added")
    assert (added.started_at.item(), added.finished_at.item()) == (stop.started_at, stop.finished_at)

    lines = [(start + 0.1, start + 0.1, "set_purpose", "zoo"), (start, start, "set_purpose", "shop")]
    lines += [(8.05, 8.05, "set_mode", "rail"), (8.02, 8.02, "set_mode", "bike")]
    first = tripmill.process(track.fixes, BY_CAR, corrections=corrections(*lines))
    assert first.stops.purpose[1] == "shop" and first.legs["mode"][0] == "bike"  # the later lines win


def test_a_night_with_new_corrections_equals_a_rebuild(project):
    track = Track(step_s=30).until(8).stay(20).go(600, east=800).go(600, east=7200).until(14).ride(-4000).until(30)
    project.only("flows").put("gps/a.csv", track.silence(3 * HOUR, east=30_000).until(47.9).fixes)
    project.put("persons.csv", "id;weight;sex\nann;2,5;f\n")
    project.configure("people", '[subjects]\npath = "persons.csv"')
    project.run()
    assert project.table("days").weight.sum() == 2.5
    assert set(project.table("trip_rates_by_group").value) == {"all", "f"}
    project.put("persons.csv", "id;sex\nanne;f\n")
    leg = project.table("legs").query("started_at.dt.second > 0").iloc[0]
    lines = [
        f"ann,{leg.started_at:%FT%H:%MZ},,set_mode,other",
        "ann,2024-05-07T04:30Z,2024-05-07T05:30Z,add_trip,train",
    ]
    lines += ["ann,2024-05-06T12:03Z,,split_leg,bike", "ann,2024-05-06T09:00Z,,split_leg,"]
    project.put("corrections.csv", "\n".join(["subject,started_at,finished_at,action,value", *lines]))
    project.run("survey.corrections=corrections.csv")
    night = project.results()
    assert night["legs"].set_index("leg_id")["mode"][leg.leg_id] == "other"
    assert {"rail", "bike"} <= set(night["legs"]["mode"])
    assert night["days"].is_valid.all()
    assert project.findings("corrections_apply").line.tolist() == [5]
    assert project.findings("people_described").subject.tolist() == ["ann"]
    project.run("survey.corrections=corrections.csv", start="stops")
    assert_same_results(night, project.results())
