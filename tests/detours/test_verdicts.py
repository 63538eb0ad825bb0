"""Verdicts count, for vehicles and for drivers, and stay with their trips."""

import numpy as np
import pandas as pd
import pytest

import tripmill
from tests.detours.rides import DIRECT, ROUND, honest_rides, metered, ride
from tripmill.detours.verdicts import on_present_trips
from tripmill.trips.describe import trip_ids

FLEET = tripmill.Settings(profile="fleet")


def test_few_trips_do_not_outrank_many():
    counts = {"one of one": (1, 1), "one of three": (1, 3), "forty of two hundred": (40, 200), "none": (0, 10)}
    rows = [(name, 1.0, trip < bad) for name, (bad, trips) in counts.items() for trip in range(trips)]
    anomalies = pd.DataFrame([*rows, ("none", None, False)], columns=["subject", "detour_score", "is_detour"])
    rates = tripmill.rate_vehicles(anomalies.assign(reason="", excess_m=100.0, excess_fare=1.0)).set_index("subject")
    assert rates.rate_low.idxmax() == "forty of two hundred"
    interval = rates.loc["forty of two hundred", ["rate_low", "rate_high"]]
    assert interval.tolist() == pytest.approx([0.148, 0.264], abs=0.001)
    assert rates.loc["none", ["trips", "judged", "rate_low"]].tolist() == [11, 10, 0]


def test_a_driver_is_rated_over_all_their_vehicles():
    rides = [
        ride(ROUND, "cab1").assign(driver="Ana"),
        ride(DIRECT, "cab1", hour=1).assign(driver="Bo"),
        ride(ROUND, "cab2", hour=2).assign(driver="Ana"),
    ]
    rides[2].loc[0, "driver"] = "Bo"  # the log-in came late
    drivers = tripmill.process(pd.concat(honest_rides(12) + rides), FLEET).driver_rates
    assert drivers[["driver", "vehicles", "judged", "detours"]].values.tolist() == [["Ana", 2, 2, 2], ["Bo", 1, 1, 0]]


def test_an_old_id_finds_its_trip_again_and_no_other():
    rng = np.random.default_rng(0)
    start_s = 1.7e9 + 3600 * np.arange(300) + rng.random(300).round(3)
    subject = pd.Series(rng.choice([f"cab{n}" for n in range(40)], 300))
    started_at = pd.to_datetime(start_s, unit="s", utc=True)
    trips = pd.DataFrame({"subject": subject, "trip_id": trip_ids(subject, start_s), "started_at": started_at})
    trips["finished_at"] = trips.started_at + pd.Timedelta(minutes=20)

    def found(old_ids):
        return on_present_trips(pd.DataFrame({"trip_id": old_ids}, dtype="str"), trips).trip_id

    assert found(trip_ids(subject, start_s + rng.uniform(-290, 1190, 300))).tolist() == trips.trip_id.tolist()
    assert found(trip_ids(subject, start_s + rng.choice([-400, 1300], 300))).isna().all()
    assert found([*trip_ids("other " + subject, start_s), "gone", "t12"]).isna().all()


def test_verdicts_clear_a_vehicle_and_survive_a_late_file_in_a_project_with_no_map(project):
    project.configure("fleet")
    project.only("rates", "fleet")
    cleared = [ride(ROUND if hour < 3 else DIRECT, "cleared", hour=hour) for hour in range(6)]
    upheld = [ride(marks, "upheld", hour=hour) for hour, marks in enumerate([ROUND, "1BEFCB1", DIRECT])]
    fixes = pd.concat(map(metered, honest_rides(30) + cleared + upheld), ignore_index=True)
    late = fixes[fixes.occupied & (fixes.subject == "cleared")].index[:2]
    project.put("gps/first.csv", fixes.drop(late))
    project.run()
    before = project.table("anomalies")
    assert project.table("vehicle_rates").set_index("subject").detours[["cleared", "upheld"]].tolist() == [3, 1]

    reviewed = before[before.is_detour | (before.reason == "multi_stop")]
    verdicts = reviewed.assign(verdict=reviewed.subject.map({"cleared": "honest", "upheld": "detour"}))
    project.put("verdicts.csv", verdicts[["trip_id", "verdict"]])
    project.put("gps/late.csv", fixes.loc[late])
    project.run()
    after = project.table("anomalies")
    assert len(set(before.trip_id) - set(after.trip_id)) == 1 and "verdicts_match" not in project.findings()
    assert after.verdict[after.is_detour].tolist() == ["honest"] * 3 + ["detour"]
    rates = project.table("vehicle_rates").set_index("subject")
    assert rates.loc["cleared", ["detours", "judged", "cleared", "excess_fare", "rate_low"]].tolist() == [0, 6, 3, 0, 0]
    assert rates.loc["upheld", ["detours", "judged", "upheld", "multi_stops"]].tolist() == [2, 3, 2, 0]
    assert rates.rate_low.idxmax() == "upheld"
    assert project.table("fleet_hours").detours.sum() == 2

    ours = tripmill.process(fixes, FLEET, verdicts=verdicts).vehicle_rates.set_index("subject")
    assert ours.detours.to_dict() == rates.detours.to_dict()


def test_an_unknown_verdict_is_refused_by_the_library():
    with pytest.raises(tripmill.TripmillError, match="guilty"):
        tripmill.score_detours(ride(DIRECT, "cab"), verdicts=pd.DataFrame({"trip_id": ["t1"], "verdict": ["guilty"]}))
