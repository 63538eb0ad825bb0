"""The simulator's sea, against its truth."""

import pandas as pd
import pytest

import tripmill
from tests.pois.test_places import metres_to
from tripmill.ships.coast import Coast
from tripmill.simulator import simulate_ships

SHIPS = tripmill.Settings(profile="ships")
MISSING = pd.Interval(pd.Timestamp("2024-05-09", tz="UTC"), pd.Timestamp("2024-05-10", tz="UTC"))


@pytest.mark.parametrize("moved_to", [None, (78, 180)], ids=str)
def test_every_port_anchorage_and_call_is_found_on_any_sea(moved_to):
    sea = simulate_ships(interval_s=300, **dict(zip(("lat", "lon"), moved_to or (), strict=False)))
    found = tripmill.process(sea.fixes, SHIPS, land=sea.land if moved_to else None)
    ports, anchorages = (found.pois[found.pois.kind == kind] for kind in ("port", "anchorage"))
    assert (len(ports), len(anchorages), len(found.pois)) == (5, 2, 7)
    assert metres_to(sea.ports, ports).max() < 100
    assert metres_to(sea.anchorages, anchorages).max() < 600
    assert metres_to(sea.ports[:2], ports[ports.poi_id.isin(anchorages.port_id)]).max() < 100
    assert set(found.stops.kind) == {"berth", "anchorage"}
    assert found.subjects.type.value_counts().to_dict() == {"cargo": 6, "tanker": 6, "passenger": 1}

    margin = pd.Timedelta("30min")
    start, end = sea.fixes.time.min(), sea.fixes.time.max()
    before = (sea.calls.started_at > start + margin) & (sea.calls.finished_at < MISSING.left - margin)
    after = (sea.calls.started_at > MISSING.right + margin) & (sea.calls.finished_at < end - margin)
    true, ours = (calls.sort_values("started_at") for calls in (sea.calls[before | after], found.calls))
    pairs = pd.merge_asof(true, ours, "started_at", by="subject", direction="nearest", tolerance=margin)
    assert (pairs.status == "complete").all()
    assert len(true) <= (found.calls.status == "complete").sum() <= len(true) + 8
    assert (pairs.wait_s_x - pairs.wait_s_y).abs().max() < 1000 < pairs.wait_s_x.max()
    assert (pairs.berth_s_x - pairs.berth_s_y).abs().max() < 1000

    voyages = found.voyages
    assert not ((voyages.started_at < MISSING.mid) & (voyages.finished_at > MISSING.mid)).any()
    assert found.flows.trips.sum() == (voyages.status == "complete").sum()
    assert voyages.distance_m[voyages.status == "complete"].between(25_000, 150_000).all()
    assert (found.silences.outage_s > 23 * 3600).all()
    assert found.port_days.heard_s.min() < 23 * 3600


def test_subjects_have_what_each_ship_last_reported_and_the_register_wins():
    fixes = simulate_ships(days=1, ships=1, interval_s=1200).fixes
    fixes["imo"] = fixes.subject.map({"s01": "9295268"})
    fixes["draught_m"] = (fixes.time.dt.hour < 12).map({True: 11.5, False: 7.5})
    register = pd.DataFrame({"subject": ["s02"], "name": "Stella"})
    subjects = tripmill.process(fixes, SHIPS, subjects=register).subjects
    assert subjects[["name", "type", "draught_m"]].to_numpy().tolist() == [
        ["CARGO 1", "cargo", 7.5],
        ["Stella", "passenger", 7.5],
    ]
    assert list(subjects.imo.fillna("")) == ["9295268", ""]


def test_no_fixes_give_empty_tables():
    tables = tripmill.process(simulate_ships(days=1, ships=1).fixes[:0], SHIPS)
    assert {"subjects", "calls", "port_days"} <= set(tables)
    assert all(rows.empty for rows in tables.values())


def test_each_harbour_lies_on_the_worlds_coast_and_no_ship_crosses_land():
    sea = simulate_ships(ports=10, ships=20, days=3, interval_s=600)
    coast = Coast(SHIPS.ships)
    assert set(sea.calls.port) == set(range(10))
    assert abs(coast.shore_m(sea.ports.lat, sea.ports.lon)).max() < 60
    assert coast.shore_m(sea.anchorages.lat, sea.anchorages.lon).min() > 1500
    assert coast.shore_m(sea.fixes.lat[::5], sea.fixes.lon[::5]).min() > -200
