"""The stage, through the flow."""

import pandas as pd
import pytest

from tests.projects import Sandbox
from tripmill import find_pois
from tripmill.pois import PoiTables
from tripmill.simulator import make_town, simulate_people, simulate_ships, simulate_taxis
from tripmill.tasks import pois as stage


def test_a_night_reads_only_its_own_fixes_and_a_retrain_equals_one_load(tmp_path, monkeypatch):
    sea = simulate_ships(ships=5, ports=3, days=10, interval_s=600)
    is_late = sea.fixes.time > sea.fixes.time.max() - pd.Timedelta("12h")
    nightly, whole = Sandbox(tmp_path / "nightly").only("pois"), Sandbox(tmp_path / "whole").only("evaluate")
    for project, fixes in ((nightly, sea.fixes[~is_late]), (whole, sea.fixes)):
        project.configure("ships", '[pois]\nnames = "ports.csv"\nname_column = "port"')
        project.put("ports.csv", sea.ports.to_csv(index=False) + "3,north,east\n")
        project.put("gps/first.csv", fixes)
        project.run()
    assert sorted(whole.table("pois").name) == ["0", "0 anchorage", "1", "1 anchorage", "2"]
    assert whole.findings("readable_places").line.tolist() == [5]
    assert whole.table("stops").kind.notna().all()
    assert whole.metrics()["evaluate.pois_f1"] == whole.metrics()["evaluate.pois_paper_f1"] == 1

    read, summed = [], stage.sum_stop_points
    monkeypatch.setattr(stage, "sum_stop_points", lambda fixes, *rest: read.append(len(fixes)) or summed(fixes, *rest))
    nightly.put("gps/late.csv", sea.fixes[is_late])
    nightly.run()
    assert is_late.sum() <= sum(read) < len(sea.fixes) / 5
    assert len(nightly.table("calls")) == len(whole.table("calls"))
    for table in ("moorings", "passages", "turnarounds", "heard_spans"):
        pd.testing.assert_frame_equal(nightly.table(table), whole.table(table), check_exact=True)

    nightly.run(retrain=True)
    for table in (*PoiTables._fields, "stop_points"):
        pd.testing.assert_frame_equal(nightly.table(table), whole.table(table), check_exact=True)


@pytest.mark.parametrize("profile", ["people", "fleet"])
def test_a_large_project_keeps_its_places_and_adds_each_night_to_them(project, monkeypatch, profile):
    monkeypatch.setattr(stage.land, "MOST_CLUSTERED_NIGHTLY", 0)
    town = make_town(blocks=10)
    if profile == "people":
        fixes = simulate_people(town, people=3, days=8, interval_s=60).fixes
    else:
        fixes = simulate_taxis(town, taxis=12, hours=8).fixes
    is_late = fixes.time > fixes.time.quantile(0.9)
    project.configure(profile)
    project.put("gps/first.csv", fixes[~is_late])
    project.only("pois").run()
    project.put("gps/late.csv", fixes[is_late])
    project.run()

    before, pois, visits = project.table("pois", run=1), project.table("pois"), project.table("visits")
    outlines = ["poi_id", "rank", "evidence", "geometry"]
    pd.testing.assert_frame_equal(pois[outlines], before[outlines])
    assert len(visits) > len(project.table("visits", run=1))
    assert visits.poi_id.value_counts().to_dict() == pois.query("visits > 0").set_index("poi_id").visits.to_dict()
    assert not visits.duplicated(["subject", "kind", "started_at"]).any()
    whole_trips = project.table("trips").query("status in ('complete', 'paid')")
    assert project.table("tracked_flows").trips.sum() == len(project.table("placed_trips")) == len(whole_trips)

    project.run(retrain=True)
    clustered_anew = find_pois(project.table("fixes"), settings=project.project.settings()).pois
    assert sorted(project.table("pois").evidence) == sorted(clustered_anew.evidence) != sorted(before.evidence)


def test_a_very_large_project_finds_its_places_in_its_newest_rows_and_counts_them_all(project, monkeypatch):
    monkeypatch.setattr(stage.land, "MOST_CLUSTERED", 100)
    project.put("gps/all.csv", simulate_people(make_town(blocks=10), people=3, days=10, interval_s=60).fixes)
    project.only("pois").run()
    stops, trips, visits = (project.table(name) for name in ("stops", "trips", "visits"))
    from_all = find_pois(project.table("fixes"))
    assert len(stops) + len(trips) > 150
    assert project.table("pois").evidence.sum() < from_all.pois.evidence.sum()
    assert visits.started_at.min() == stops.started_at.min()
    assert project.table("pois").visits.sum() == len(visits)
    assert project.table("tracked_flows").trips.sum() == from_all.flows.trips.sum()
    assert project.table("anchors").home_lat.tolist() == from_all.anchors.home_lat.tolist()


def test_an_excluded_day_leaves_the_flows(project):
    project.put(
        "gps/all.csv", simulate_people(make_town(blocks=10), people=1, days=2, interval_s=30).fixes.assign(subject="a")
    )
    project.put("corrections.csv", "subject,started_at,action\na,2024-05-07,exclude_day\n")
    project.configure("people", 'timezone = "UTC"\n[survey]\ncorrections = "corrections.csv"\n')
    project.only("flows").run()
    trips = project.table("trips").query("status == 'complete'")
    assert 0 < project.table("flows").trips.sum() == (trips.started_at.dt.day == 6).sum() < len(trips)


def test_the_library_gives_what_the_pipeline_gives(project):
    people = simulate_people(make_town(blocks=10), people=2, days=3, interval_s=30)
    first, second = people.fixes.subject.unique()
    ride = people.legs[(people.legs.subject == second) & (people.legs["mode"] != "walk")].iloc[0]
    stop = people.stops[people.stops.subject == second].iloc[4]
    lines = [
        "subject,started_at,finished_at,action,value",
        f"{first},2024-05-07,,exclude_day,",
        f"{second},{ride.started_at},{ride.finished_at},set_mode,other",
        f"{second},{stop.started_at},{stop.finished_at},remove_stop,",
    ]
    project.put("gps/all.csv", people.fixes)
    project.put("corrections.csv", "\n".join(lines))
    project.configure("people", '[survey]\ncorrections = "corrections.csv"\n')
    project.only("pois").run()

    found = find_pois(project.table("fixes"), corrections=project.table("corrections"))
    assert len(project.table("overruled_stops")) > 0
    assert found.flows["mode"].notna().all() and "other" in set(found.flows["mode"])
    for name in ("pois", "visits", "anchors", "flows"):
        ours, theirs = getattr(found, name), project.table("tracked_flows" if name == "flows" else name)
        columns = [column for column in ours if column != "geometry"]
        ours, theirs = (rows[columns].sort_values(columns, ignore_index=True) for rows in (ours, theirs))
        pd.testing.assert_frame_equal(ours, theirs.astype(ours.dtypes), obj=name)
