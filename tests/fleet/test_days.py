"""A vehicle's day and the fleet's hours."""

import numpy as np
import pandas as pd
import pytest

import tripmill
from tests.detours.rides import TOWN

TARIFF = {"flag_fall": 3, "per_km": 2}


def shift(*spells, start="2024-05-06 08:00+02:00", every_s=30, noise_m=0, subject="cab"):
    """Spells of `(minutes, metres a second, meter)`, due east. A meter of "off" leaves no fixes."""
    speed_mps = np.concatenate([np.full(minutes * 60 // every_s, speed) for minutes, speed, _ in spells])
    meter = pd.Series([state for minutes, _, state in spells for _ in range(minutes * 60 // every_s)], dtype=object)
    points = np.column_stack([np.cumsum(speed_mps) * every_s, np.zeros(len(meter))])
    points += np.random.default_rng(0).normal(0, noise_m, points.shape)
    fixes = TOWN.fixes_at(points, every_s, subject).drop(columns="trip")
    fixes["time"] += pd.Timestamp(start) - fixes.time[0]
    return fixes[meter != "off"].assign(occupied=meter[meter != "off"].astype("boolean"))


def tables_of(fixes):
    return tripmill.process(fixes, tripmill.Settings(profile="fleet", tariff=TARIFF))


@pytest.mark.parametrize("every_s", [1, 30])
def test_a_day_has_its_fares_its_empty_running_and_its_time_in_use(every_s):
    spells = [(10, 5, False), (20, 10, True), (90, 0, False), (10, 10, True), (20, 0, False), (300, 0, "off")]
    tables = tables_of(shift(*spells, (10, 5, False), every_s=every_s, noise_m=2))
    [day] = tables.vehicle_days.itertuples()
    assert (day.day, day.fares, day.pick_ups) == (pd.Timestamp("2024-05-06"), 2, 2)
    assert (day.occupied_m, day.vacant_m, day.takings) == pytest.approx((18_000, 6000, 42), rel=0.05)
    assert (day.occupied_s, day.vacant_s) == pytest.approx((30 * 60, 130 * 60), abs=60)
    assert day.empty_share == pytest.approx(0.25, abs=0.01)
    assert (day.parked_s, day.in_use_s) == pytest.approx((110 * 60, 50 * 60), abs=120)

    hours = tables.fleet_hours.set_index("hour")
    assert hours.fares[hours.fares > 0].to_dict() == {8: 1, 10: 1}
    assert (hours.vacant_m.sum(), hours.in_use_s.sum()) == (day.vacant_m, day.in_use_s)


def test_a_fare_across_midnight_counts_once_and_its_distance_is_shared():
    days = tables_of(shift((5, 5, False), (20, 10, True), (5, 5, False), start="2024-05-06 23:50+02:00")).vehicle_days
    assert days.fares.tolist() == [1, 0]
    assert days.occupied_m.tolist() == pytest.approx([3000, 9000], abs=200)


def test_a_stuck_or_silent_meter_is_neither_occupied_nor_vacant():
    fixes = shift((10, 5, False), (150, 5, True), (10, 5, False), (10, 5, None))
    [day] = tables_of(fixes).vehicle_days.itertuples()
    assert (day.fares, day.pick_ups, day.occupied_s) == (0, 1, 0)
    assert day.unknown_s == pytest.approx(160 * 60, abs=30)


def test_nights_of_days_agree_with_one_load(project):
    project.configure("fleet", "[tariff]\nflag_fall = 3\nper_km = 2")
    project.only("fleet")
    spells = [(20, 5, False), (20, 8, True), (70, 0, False), (15, 8, True), (10, 3, False)]
    starts = ["2024-05-06 23:30+02:00", "2024-05-07 22:30+02:00", "2024-05-10 09:00+02:00"]
    fixes = pd.concat([shift(*spells, start=start, noise_m=8, subject=cab) for start in starts for cab in "ab"])
    is_late = (fixes.subject == "a") & fixes.time.between("2024-05-07 00:00+02:00", "2024-05-07 00:30+02:00")
    project.put("gps/first.csv", fixes[~is_late])
    project.run()
    project.put("gps/late.csv", fixes[is_late])
    project.run()
    assert project.metrics()["fleet.rows"] == 4 < len(project.table("vehicle_days"))
    at_once = tables_of(fixes)
    for name in ("vehicle_days", "fleet_hours"):
        stored = project.table(name)
        pd.testing.assert_frame_equal(stored, at_once[name][stored.columns], check_dtype=False, check_exact=True)


def test_a_fleet_with_no_fare_or_hardly_a_fix_has_valid_tables():
    for count in (1, 20):
        tables = tables_of(shift((10, 5, False))[:count])
        assert tables.vehicle_days.fares.tolist() == [0] and tables.vehicle_rates.empty
    settings = tripmill.Settings(profile="fleet")
    assert tripmill.tabulate_fleet(tables.fixes[:0], tables.stops, tables.trips, None, settings).vehicle_days.empty
