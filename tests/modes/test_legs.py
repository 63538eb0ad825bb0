"""Legs with no diary."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.modes.journeys import BIKE, BUS, CAR, METRO, SILENT, STAY, TRAIN, WALK, at, journey
from tripmill import Settings, detect_stops, detect_trips, infer_modes
from tripmill.modes import correct_modes, main_modes
from tripmill.modes import pieces as batching
from tripmill.modes.scores import score_legs
from tripmill.settings.modes import MODES

FLIGHT = [(200, 80), (4000, 230), (200, 80)]
JAM = [(40, 1.2), (50, 0)] * 3


def modes(fixes, **settings):
    return " ".join(infer_modes(fixes, settings=Settings(**settings))["mode"])


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([WALK], "walk"),
        ([BIKE], "bike"),
        ([CAR], "car"),
        ([WALK, BUS, WALK], "walk bus walk"),
        ([WALK, BUS, WALK, TRAIN, WALK], "walk bus walk rail walk"),
        ([WALK, METRO, WALK], "walk rail walk"),
        ([WALK, FLIGHT, WALK], "walk air walk"),
        ([CAR, [(5000, 200, SILENT)], CAR], "car air car"),
        ([CAR, JAM, CAR], "car"),
        ([WALK, [(5, 30), (5, -30)], WALK], "walk"),
    ],
)
def test_journeys_are_cut_where_the_mode_changes(parts, expected):
    assert modes(journey(*parts)) == expected


@pytest.mark.parametrize(
    "where", [{"lat": 0}, {"lat": 70}, {"lat": -17, "lon": 179.99}, {"every_s": 1}, {"every_s": 30}]
)
def test_neither_place_nor_receiver_changes_the_modes(where):
    assert modes(journey(WALK, BUS, WALK, TRAIN, WALK, **where)) == "walk bus walk rail walk"


def test_a_cut_falls_within_seconds_of_the_change():
    legs = infer_modes(journey(WALK, BUS, WALK))
    assert abs(legs.started_at[1] - at(300)).total_seconds() <= 15
    assert abs(legs.finished_at[1] - at(1090)).total_seconds() <= 15


def test_stated_error_keeps_a_noisy_walk_from_being_a_ride():
    fixes = journey(WALK, WALK, WALK, noise_m=25)
    assert modes(fixes.assign(accuracy_m=65.0)) == "walk" != modes(fixes)


def test_a_stale_position_repeated_underground_is_a_silence():
    fixes = journey(WALK, [(1195, 0), (5, 1600)], WALK).assign(accuracy_m=10.0, trip="a")
    fixes.loc[fixes.time.between(at(301), at(1499)), "accuracy_m"] = 900.0
    assert list(infer_modes(fixes, detect_stops(fixes)[:0])["mode"]) == ["walk", "rail", "walk"]


def test_a_long_silence_after_a_fast_train_is_no_part_of_its_leg():
    legs = infer_modes(journey(WALK, TRAIN, [(45 * 3600, 0.1, SILENT)], WALK))
    train = legs[legs["mode"] == "rail"].squeeze()
    assert train.distance_m / (train.finished_at - train.started_at).total_seconds() > 18


def test_the_built_in_model_names_a_simulated_town(people):
    assert score_legs(infer_modes(people.fixes), people.legs.sort_values(["subject", "started_at"]))["accuracy"] > 0.88


@pytest.mark.parametrize("settings", [Settings(), Settings(preset="published"), Settings(profile="fleet")])
def test_legs_and_inner_stops_fill_each_trip(people, settings):
    stops = detect_stops(people.fixes)
    trips = detect_trips(people.fixes, stops).set_index("trip_id", drop=False)
    legs = infer_modes(people.fixes, stops, trips.reset_index(drop=True), settings)
    waits = trips[["subject", "trip_id", "started_at", "finished_at"]].merge(
        stops, on="subject", suffixes=("_trip", "")
    )
    waits = waits.query("started_at >= started_at_trip and finished_at <= finished_at_trip")
    parts = pd.concat([legs, waits]).sort_values(["trip_id", "started_at"], ignore_index=True)
    by_trip = parts.groupby("trip_id")
    assert len(waits) > 0
    assert by_trip.finished_at.shift().fillna(parts.trip_id.map(trips.started_at)).equals(parts.started_at)
    assert by_trip.finished_at.last().equals(trips.finished_at.sort_index())
    np.testing.assert_allclose(legs.groupby("trip_id").distance_m.sum(), trips.distance_m.sort_index())
    assert legs.leg_id.is_unique and legs.confidence.between(0, 1).all()


def test_a_trip_has_the_same_legs_alone_shuffled_or_in_other_batches(people, trained, monkeypatch):
    stops = detect_stops(people.fixes)
    trips = detect_trips(people.fixes, stops)
    whole = infer_modes(people.fixes, stops, trips, model=trained, threads=1)
    for trip in trips[trips.trip_id.isin(whole.trip_id[whole["mode"] == "bus"])][:3].itertuples():
        own = people.fixes.query("subject == @trip.subject and @trip.started_at <= time <= @trip.finished_at")
        alone = infer_modes(own, stops, trips.loc[[trip.Index]], model=trained)
        assert alone.equals(whole[whole.trip_id == trip.trip_id].reset_index(drop=True))
    monkeypatch.setattr(batching, "BATCH_FIXES", 500)
    shuffled = [rows.sample(frac=1, random_state=0) for rows in (people.fixes, stops, trips)]
    assert infer_modes(*shuffled, model=trained, threads=3).equals(whole)


@pytest.mark.parametrize("preset", ["default", "published"])
@pytest.mark.parametrize("count", [0, 1, 2])
def test_hardly_any_fixes_give_a_valid_table(count, preset):
    legs = infer_modes(journey(STAY, noise_m=0)[:count], settings=Settings(preset=preset))
    assert legs.dtypes.equals(infer_modes(journey(WALK)).dtypes)
    assert len(legs) == len(main_modes(legs)) <= count // 2
    assert legs.drop(columns=["submode", "line"]).notna().all(axis=None)


@pytest.mark.parametrize(("profile", "mode"), [("fleet", "car"), ("ships", "other")])
def test_a_profile_fixes_the_mode(profile, mode):
    assert modes(journey(WALK, BUS, WALK), profile=profile) == mode


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({}, "car"),
        ({"main_mode": "duration"}, "walk"),
        ({"main_mode": "priority"}, "bus"),
        ({"main_mode": "priority", "priority": ["walk"]}, "walk"),
    ],
)
def test_the_main_mode_follows_the_rule(rule, expected):
    rows = [("walk", 0, 400, 500), ("car", 400, 1000, 9000), ("walk", 1000, 1400, 500), ("bus", 1400, 1500, 800)]
    legs = pd.DataFrame(
        [(mode, at(a), at(b), m) for mode, a, b, m in rows], columns=["mode", "started_at", "finished_at", "distance_m"]
    )
    assert main_modes(legs.assign(subject="ann", trip_id="t"), Settings(modes=rule)).main_mode.item() == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([("ann", 400, 400, "car")], "walk car walk"),
        ([("ann", 250, 1150, "car")], "walk car walk"),
        ([("ann", 10, 20, "bike"), ("ann", 0, 2000, "other")], "bike other other"),
        ([("ann", 0, 600, "car")], "car bus walk"),
        ([("ann", 270, 600, "car")], "walk car walk"),
        ([("bob", 0, 2000, "car"), ("ann", 5000, 6000, "car")], "walk bus walk"),
    ],
)
def test_a_correction_sets_the_mode_and_keeps_the_inferred_one(rows, expected):
    legs = infer_modes(journey(WALK, BUS, WALK))
    corrections = pd.DataFrame(
        [(who, at(a), at(b), mode) for who, a, b, mode in rows],
        columns=["subject", "started_at", "finished_at", "value"],
    )
    corrected = correct_modes(legs, corrections.assign(action="set_mode"))
    assert " ".join(corrected["mode"]) == expected
    assert corrected.drop(columns="mode").equals(legs.drop(columns="mode"))
    assert correct_modes(legs, corrections.assign(action="set_purpose")).equals(legs)


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 30), st.sampled_from(MODES)), max_size=4))
def test_a_leg_is_corrected_alike_alone_and_among_others(rows):
    limits = [(0, 300), (300, 900), (1200, 1260), (1260, 2400), (2700, 3000)]
    legs = pd.DataFrame([(at(start), at(end)) for start, end in limits], columns=["started_at", "finished_at"])
    legs = legs.assign(subject="ann", mode="walk")
    corrections = pd.DataFrame(
        [("ann", at(60 * start), at(60 * (start + minutes)), "set_mode", mode) for start, minutes, mode in rows],
        columns=["subject", "started_at", "finished_at", "action", "value"],
    )
    together = correct_modes(legs, corrections)
    alone = pd.concat([correct_modes(legs.loc[[leg]], corrections) for leg in legs.index])
    assert list(alone["mode"]) == list(together["mode"])
    assert correct_modes(legs[::-1], corrections[::-1]).sort_index().equals(together)
