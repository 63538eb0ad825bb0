import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.survey.journeys import HOUR, Track, at, lasting_s
from tripmill import Settings, TripmillError, clean_fixes, detect_stops, detect_trips, infer_modes, tabulate_survey
from tripmill.survey.estimates import ratios
from tripmill.survey.stop_scores import Truth, paper_accuracy
from tripmill.tuning import search
from tripmill.warehouse.connection import Database, connect


def survey_of(*tracks, modes=None, rules=None, **more):
    """All legs are by car, unless `modes` gives a subject another."""
    settings = Settings(modes={"fixed": "car"}, survey=rules or {})
    fixes, _, coverage = clean_fixes(pd.concat([track.fixes for track in tracks], ignore_index=True))
    stops = detect_stops(fixes)
    trips = detect_trips(fixes, stops)
    legs = infer_modes(fixes, stops, trips, settings)
    legs["mode"] = legs.subject.map(lambda subject: (modes or {}).get(subject, "car"))
    return tabulate_survey(fixes, coverage, stops, trips, legs, settings, **more)


def commuter(name, departures, until=23.9):
    """Rides of ten minutes and 6 km, there and back by turns."""
    track = Track(name, step_s=60)
    for number, hour in enumerate(departures):
        track.until(hour).go(600, east=6000 * (-1) ** number)
    return track.until(until)


def diary_of(*legs, subject="ann"):
    rows = [(subject, at(start), at(end), mode, purpose) for start, end, mode, purpose in legs]
    return pd.DataFrame(rows, columns=["subject", "started_at", "finished_at", "mode", "purpose"])


def test_days_tell_staying_home_from_no_data():
    track = commuter("ann", [8, 17], until=47.9).silence(44 * HOUR, north=300).until(96 + 8).ride(6000).until(143.9)
    home = pd.DataFrame({"subject": ["ann"], "home_lat": [48.2], "home_lon": [16.4]})
    days = survey_of(track, anchors=home).days
    assert days.status.tolist() == ["travelled", "stayed_home", "no_data", "incomplete", "travelled", "stayed_put"]
    assert days.trips.tolist() == [2, 0, 0, 0, 1, 0]
    assert (days.stopped_s + days.travelling_s + days.untracked_s).tolist() == [24 * HOUR] * 6
    assert days.weight.tolist() == [0.25, 0.25, 0, 0, 0.25, 0.25]


def turning_up(north_m):
    """Tracked until 14:00 on the second day and from 08:00 on the third, with a short ride on each day."""
    track = commuter("ann", [8, 17, 32], until=38).silence(18 * HOUR, north=north_m)
    return track.until(60).ride(2000).until(80).ride(-2000).until(95.9)


@pytest.mark.parametrize("north_m", [490_000, 12_000])
def test_no_day_is_valid_on_which_someone_may_have_moved_far_unseen(north_m):
    survey = survey_of(turning_up(north_m), commuter("bob", [8]))
    assert survey.days.status.tolist() == ["travelled", "unseen_journey", "unseen_journey", "travelled", "travelled"]
    assert survey.days.weight.tolist() == [0.5, 0, 0, 0.5, 1]
    assert set(survey.trip_rates.days) == {3}


def test_a_day_stays_valid_through_a_gap_that_ends_nearby():
    assert survey_of(turning_up(3000)).days.is_valid.all()
    assert survey_of(turning_up(12_000), rules={"max_unseen_m": 20_000}).days.is_valid.all()


def test_travel_between_the_trips_that_a_file_marks_is_an_unseen_journey():
    fixes = commuter("ann", [8, 12, 32, 36], until=47.9).fixes
    is_marked = fixes.time.between(at(8), at(8.2)) | fixes.time.between(at(32), at(36.2))
    fixes, _, coverage = clean_fixes(fixes.assign(trip=fixes.time.dt.day.astype("str").where(is_marked)))
    stops = detect_stops(fixes)
    trips = detect_trips(fixes, stops).query("status == 'given'")
    days = tabulate_survey(fixes, coverage, stops, trips, infer_modes(fixes, stops, trips)).days
    assert days.status.tolist() == ["unseen_journey", "travelled"]


@pytest.mark.parametrize(("health", "outcome"), [("ok", "on"), ("frozen", "off"), ("shared_id", "off")])
def test_the_fixes_of_a_faulty_day_do_not_show_that_the_logger_was_on(health, outcome):
    fixes, _, coverage = clean_fixes(commuter("ann", [8], until=47.9).fixes)
    coverage["health"] = ["ok", health]
    stops = detect_stops(fixes)
    trips = detect_trips(fixes, stops)
    diary = diary_of((12, 12.5, "walk", None), (24, 24.2, "walk", None), (33, 33.5, "bus", None))
    survey = tabulate_survey(fixes, coverage, stops, trips, infer_modes(fixes, stops, trips), diary=diary)
    assert survey.reconciliation.outcome.tolist()[1:] == ["diary_only_logger_on", *[f"diary_only_logger_{outcome}"] * 2]


def test_a_frozen_day_with_a_diary_is_not_logger_on_in_a_run(project):
    fixes = commuter("ann", [8, 17], until=47.9).fixes
    is_frozen = fixes.time >= at(24)
    fixes.loc[is_frozen, ["lat", "lon"]] = 48.2, 16.4
    project.put("gps/ann.csv", fixes.assign(speed_mps=np.where(is_frozen, 5.0, np.nan)))
    project.put("diary/ann.csv", diary_of((8, 8.17, "car", None), (33, 33.5, "bus", None)))
    project.only("survey").run()
    assert project.table("days").is_valid.tolist() == [True, False]
    outcomes = project.table("reconciliation").dropna(subset="diary_started_at").sort_values("diary_started_at").outcome
    assert outcomes.tolist() == ["matched", "diary_only_logger_off"]


def test_days_are_local_through_a_change_of_the_clocks():
    in_march = (pd.Timestamp("2024-03-09", tz="America/Los_Angeles") - at(0)).total_seconds() / HOUR
    track = Track(hour=in_march, step_s=60, lat=37.4, lon=-122)
    days = survey_of(track.stay(16.9 * HOUR).ride(3000).stay(HOUR).ride(3000).stay(48 * HOUR)).days
    assert lasting_s(days) == [24 * HOUR, 23 * HOUR, 24 * HOUR]
    assert days.trips.tolist() == [2, 0, 0]


def test_people_count_by_their_weights_and_not_by_their_days():
    tracks = commuter("ann", [8, 17, 32, 41], until=47.9), commuter("bob", [8, 12, 14, 17]), commuter("cy", [])
    survey = survey_of(*tracks, modes={"bob": "bike"}, weights=pd.Series({"ann": 3, "bob": 1, "cy": 1}))
    rate = survey.trip_rates.set_index(["scope", "measure"]).loc["everyday", "trips"]
    assert (rate.per_day, rate.people, rate.days) == (approx((3 * 2 + 4) / 5), 3, 4)
    assert 0 < rate.low < rate.per_day < rate.high
    assert survey.mode_shares.share.tolist() == approx([0.4, 0.6] * 3, abs=0.01)


def test_a_flight_is_counted_apart():
    flier = commuter("bob", [8], until=12).go(2 * HOUR, north=1_200_000).until(23.9)
    survey = survey_of(commuter("ann", [8, 17]), flier)
    metres = survey.trip_rates.query("measure == 'distance_m'").set_index("scope").per_day
    assert metres.to_dict() == approx({"everyday": 9000, "long_distance": 600_000}, rel=0.01)


@pytest.mark.parametrize("shares", [False, True])
def test_intervals_hold_the_truth_as_often_as_they_claim(shares):
    rng = np.random.default_rng(0)
    days = rng.integers(1, 8, 60)
    counts = rng.binomial(days[:, None], rng.beta(1.5, 3.5, (60, 2000)))  # each person has habits of their own
    found = ratios(pd.DataFrame(counts), pd.Series(days), 0.9, shares=shares)
    assert ((found.low < 0.3) & (found.high > 0.3)).mean() == approx(0.9, abs=0.03)


def test_every_kind_of_disagreement_is_named():
    track = commuter("ann", [6, 8, 10, 12, 13, 15], until=19).silence(3 * HOUR).until(30).ride(6000).until(36)
    diary = diary_of(
        (6.0, 6.05, "walk", None),
        (6.05, 6.17, "bus", "work"),
        (8.2, 8.4, "car", "home"),  # misremembered by twelve minutes
        (12, 13.17, "car", "gym"),
        (15, 15.05, "car", "drop off"),
        (15.07, 15.17, "car", "shop"),
        (17, 17.2, "walk", None),
        (20, 20.5, "walk", None),
    )
    survey = survey_of(track, commuter("bob", [8]), diary=diary)
    assert survey.reconciliation.outcome.tolist() == [
        *("matched", "matched", "gps_only", "split", "split", "merged", "merged"),
        *("diary_only_logger_on", "diary_only_logger_off", "no_diary"),
    ]
    with connect() as connection:  # the report counts trips, and not the links between them
        counts = Database(connection).query("report/outcomes", reconciliation=survey.reconciliation)
    assert counts.set_index("outcome").trips[["matched", "split", "merged"]].tolist() == [2, 1, 1]
    rates = survey.reporting_rates.query("mode == 'all'")
    assert rates[["missing_from", "missing", "trips"]].to_numpy().tolist() == [["diary", 1, 6], ["gps", 2, 7]]
    assert survey.mode_confusion.to_numpy().tolist() == [["bus", "car", 1], ["car", "car", 3], ["walk", "car", 1]]
    assert survey.stop_purposes.purpose.tolist() == ["work", "home", "gym", "shop"]


def test_a_diary_of_activities_implies_the_trips_between_them():
    stays = diary_of((0, 8, None, "home"), (8.2, 17, None, "work"), (17.2, 23, None, "home")).assign(kind="stay")
    survey = survey_of(commuter("ann", [8, 17]), diary=stays)
    assert survey.reconciliation.outcome.tolist() == ["matched", "matched"]
    assert survey.stop_purposes.purpose.tolist() == ["home", "work", "home"]


@pytest.fixture(scope="module")
def frames():
    fixes, _, coverage = clean_fixes(commuter("7", [8, 17]).fixes)
    stops = detect_stops(fixes)
    trips = detect_trips(fixes, stops)
    return {"fixes": fixes, "coverage": coverage, "stops": stops, "trips": trips, "legs": infer_modes(fixes)}


@pytest.mark.parametrize(
    ("name", "spoil", "complaint"),
    [
        ("fixes", lambda rows: rows.drop(columns="time"), "`fixes` has no column time"),
        ("coverage", lambda _: None, "`coverage` must be a pandas frame"),
        ("coverage", lambda rows: pd.concat([rows, rows]), "one row for each subject and day"),
        ("stops", lambda rows: rows.assign(started_at="noon"), "in `stops`, the column started_at must hold times"),
        ("trips", lambda rows: rows.drop(columns="distance_m"), "`trips` has no column distance_m"),
        ("legs", lambda rows: rows.assign(mode="tram"), "not 'tram'"),
        ("settings", lambda _: {}, "`settings` must be made by"),
        ("diary", lambda _: "diary.csv", "`diary` must be a pandas frame"),
        ("anchors", lambda _: pd.DataFrame({"subject": ["7"]}), "`anchors` has no column home_lat"),
        ("corrections", lambda _: diary_of((8, 9, "car", None)), "`corrections` has no column action"),
        ("weights", lambda _: {"7": 2}, "`weights` must be a pandas series"),
        ("weights", lambda _: pd.Series({"7": -1}), "that of 7 is not"),
        ("weights", lambda _: pd.Series({"7": "heavy"}), "that of 7 is not"),
        ("weights", lambda _: pd.Series([1, 2], ["7", "7"]), "more than one weight for 7"),
    ],
)
def test_a_wrong_argument_is_named(frames, name, spoil, complaint):
    with pytest.raises(TripmillError, match=complaint):
        tabulate_survey(**frames | {name: spoil(frames.get(name))})


def test_an_id_that_is_a_number_in_some_frames_is_the_same_person(frames):
    diary = diary_of((8, 8.17, "car", None), (12, 12.5, "walk", None), subject=7)
    fixes = frames["fixes"].assign(subject=7)
    survey = tabulate_survey(**frames | {"fixes": fixes}, diary=diary, weights=pd.Series({7: 3}))
    assert survey.days.weight.tolist() == [3]
    assert survey.reconciliation.outcome.tolist() == ["matched", "diary_only_logger_on", "gps_only"]


def test_stops_are_scored_against_the_pauses_in_a_diary():
    fixes = commuter("ann", [6, 8, 10, 12]).fixes
    diary = diary_of((6, 6.17, "car", None), (8, 10.17, "car", None), (12, 12.17, "car", None))
    scores = Truth.of(diary, fixes).scores(detect_stops(fixes))
    assert (scores["true"], scores["precision"], scores["recall"]) == (2, approx(2 / 3), 1)
    assert scores["paper_recall"] == approx(1, abs=0.05)


def test_the_papers_accuracy_is_the_mean_of_a_time_and_a_place_part():
    true = pd.DataFrame({"subject": ["ann"], "started_at": at(1), "finished_at": at(2), "lat": 0.0, "lon": 0.0})
    found = true.assign(finished_at=at(2) + pd.Timedelta(seconds=500), lat=100 / 111_195)
    assert paper_accuracy(found, true.assign(radius_m=150)).item() == approx(0.8, abs=1e-4)
    assert paper_accuracy(found, true.assign(radius_m=50)).item() == 0


def test_a_search_is_scored_only_on_those_held_out():
    def tally(thresholds):
        """Each person is served by a threshold of their own, and by no other."""
        hits = [10 * (thresholds["x"] == own) for own in (1, 2, 2)]
        return pd.DataFrame({"subject": list("abc"), "started_at": at(0), "hits": hits, "found": 10, "true": 10})

    together = search({"x": 0}, {"x": [2, 1]}, tally, pd.Series({"a": 0, "b": 1, "c": 1}))
    apart = search({"x": 0}, {"x": [2, 1]}, tally, pd.Series({"a": 0, "b": 1, "c": 2}))
    assert (together.best, together.held_out_f1, apart.held_out_f1) == ({"x": 2}, 0, approx(2 / 3))
    assert search({"x": 0}, {"x": [1]}, tally, pd.Series({"a": 0, "b": 0, "c": 0})) is None
