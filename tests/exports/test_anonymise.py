"""What a released table shows, and what it does not."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely

from tests.exports.conftest import write
from tests.exports.releases import (
    first_trips,
    pseudonyms,
    released,
    surveyed,
    tracked_people,
    with_long_trips,
    with_mode,
    with_real_ids,
)
from tripmill.errors import TripmillError, UsageError
from tripmill.exports.release_rules import RELEASE_RULES
from tripmill.geodesy import distances_m
from tripmill.warehouse import TABLES, Column

MONDAY = pd.Timestamp("2024-05-06", tz="UTC")
VISITORS = list("abcde")
# Places on the prime meridian, where the sun keeps UTC. They lie 5 km apart.
MARKET = {"lat": 51.5035, "lon": 0.006}
STATION = {"lat": 51.5485, "lon": 0.006}
COTTAGE = {"lat": 51.5935, "lon": 0.006}


def stops_of(subjects, place, from_h, to_h, **more):
    """One stop for each of the subjects, between two hours that are counted from a Monday's midnight."""
    rows = pd.DataFrame({"subject": list(subjects), **place})
    return rows.assign(
        stop_id=rows.subject + f" stops at {from_h}",
        started_at=MONDAY + pd.Timedelta(hours=from_h),
        finished_at=MONDAY + pd.Timedelta(hours=to_h),
        **{"radius_m": 20, "observed_s": 60, "is_transfer": False, "status": "complete", "is_added": False} | more,
    )


def trips_of(subjects, origin, destination, from_h, to_h):
    rows = stops_of(subjects, {}, from_h, to_h, distance_m=5040, is_long_distance=False)
    ends = {f"origin_{axis}": origin[axis] for axis in origin}
    ends |= {f"destination_{axis}": destination[axis] for axis in destination}
    return rows.assign(trip_id=rows.subject + f" leaves at {from_h}", **ends)


def poi_of(stops, place, **more):
    """The tables of one poi, `the poi`, at which all these stops lie."""
    duration_s = (stops.finished_at - stops.started_at).dt.total_seconds()
    figures = {"subjects": stops.subject.nunique(), "visits": len(stops), "pick_ups": 0, "drop_offs": 0}
    figures |= {"typical_stay_s": duration_s.median(), "evidence": 9.0, "rank": 1, "importance": "high"}
    pois = pd.DataFrame([{"poi_id": "the poi", "geometry": shapely.Point(0, 51).wkb, **place, **figures, **more}])
    return {"stops": stops, "pois": pois, "visits": stops.assign(poi_id="the poi", kind="stop", duration_s=duration_s)}


def flows_of(**columns):
    usual = {"day_type": "weekday", "period": "07-10", "median_duration_s": 610, "median_distance_m": 5040}
    return pd.DataFrame(usual | columns)


def shown_subjects(project, table, column):
    [rows] = with_real_ids(project, released(project, table))
    return set(rows.dropna(subset=column).subject)


@pytest.fixture(scope="module")
def eleven():
    return tracked_people(seed=0, people=11, days=2)


def test_no_released_table_holds_a_subject_an_id_or_a_position(town):
    sources = [town.table(name).filter(regex="^subject$|_id$|lat$|lon$") for name in ("stops", "trips", "pois")]
    secrets = {value for rows in sources for value in rows.to_numpy().ravel() if pd.notna(value)}
    for table in RELEASE_RULES:
        assert not secrets & set(released(town, table).to_numpy().ravel()), table


def test_pseudonyms_are_keyed_and_join_across_tables(town):
    stops = released(town, "stops")
    assert set(stops.subject) == set(pseudonyms(town, town.table("stops").subject))
    assert released(town, "trips").origin_stop_id.dropna().isin(stops.stop_id).all()
    assert stops.subject.is_monotonic_increasing  # the order of the real names is gone
    key = town.folder / "anonymise.key"
    assert key.stat().st_mode & 0o077 == 0
    key.unlink()
    assert not set(released(town, "stops").subject) & set(stops.subject)
    key.write_bytes(b"")
    with pytest.raises(TripmillError, match="damaged"):
        released(town, "stops")


@pytest.mark.parametrize(("lat", "lon"), [(0.003, 0.003), (69.65, 18.96), (-17.0, 180.0), (90.0, 0.0)])
def test_a_home_is_coarse_in_a_crowd_and_hidden_alone(town, lat, lon):
    crowd = pd.DataFrame({"subject": list("abcde"), "home_lat": lat, "home_lon": lon})
    apart = pd.DataFrame({"subject": list("fghi"), "home_lat": 45.0, "home_lon": 7.0})
    write(town, 2, anchors=pd.concat([crowd, apart]))
    homes = released(town, "anchors")
    shown = homes.dropna(subset="home_lat")
    assert set(shown.subject) == set(pseudonyms(town, "abcde"))
    assert homes.home_lon.count() == homes.geometry.count() == 5
    assert homes.work_lat.count() == homes.work_lon.count() == 0
    moved_m = distances_m(np.full(5, lat), np.full(5, lon), np.array(shown.home_lat), np.array(shown.home_lon))
    assert ((moved_m > 10) & (moved_m < 1200)).all()


def test_each_shown_trip_end_is_shared_and_each_time_is_round(town):
    trips = released(town, "trips")
    assert len(trips) == len(town.table("trips"))
    assert 0 < trips.origin_lat.count() < len(trips)
    assert trips.groupby(["origin_lat", "origin_lon"]).subject.nunique().min() >= 5
    assert (trips.started_at == trips.started_at.dt.floor("15min")).all()


def test_one_long_distance_traveller_among_eleven_is_in_no_table(project, eleven):
    write(project, 1, **surveyed(with_long_trips(eleven, ["p03"])))
    true = project.table("trip_rates").set_index(["scope", "measure"]).per_day
    assert true["long_distance", "distance_m"] > 0

    rates = released(project, "trip_rates").set_index(["scope", "measure"]).per_day
    assert rates.to_dict() == pytest.approx(true[["everyday"]].to_dict(), rel=0.005)
    assert "long_distance" not in set(released(project, "mode_shares").scope)
    trips, legs, days = with_real_ids(project, *(released(project, table) for table in ("trips", "legs", "days")))
    assert set(project.table("trips").trip_id) - set(trips.trip_id) == set(first_trips(eleven, ["p03"]))
    assert set(legs.trip_id) == set(trips.trip_id)
    assert days.long_distance_trips.isna().all()
    assert list(days.subject[days.travelling_s.isna()]) == ["p03"]


def test_five_long_distance_travellers_have_rates_as_of_the_run_that_had_them(project, eleven):
    five = ["p01", "p02", "p03", "p04", "p05"]
    write(project, 1, **surveyed(with_long_trips(eleven, five)))
    write(project, 2, **surveyed(with_long_trips(eleven, five[:4])))
    assert len(released(project, "trip_rates", run=1)) == 8
    assert len(released(project, "trip_rates")) == 4


def test_a_traveller_with_no_weight_stands_behind_no_rate(project, eleven):
    weights = pd.Series(1.0, eleven["trips"].subject.unique()).drop("p05")
    write(project, 1, **surveyed(with_long_trips(eleven, ["p01", "p02", "p03", "p04", "p05"]), weights))
    assert set(released(project, "trip_rates").scope) == {"everyday"}


def test_the_share_of_two_peoples_mode_is_neither_shown_nor_left_over(project, eleven):
    walkers = eleven | {"legs": eleven["legs"].assign(mode="walk")}
    tracked = with_mode(walkers, ["p01", "p02", "p03", "p04", "p05"], "bus")
    legs = tracked["legs"].copy()
    legs.loc[legs.subject.isin(["p10", "p11"]), "mode"] = "bike"
    write(project, 1, **surveyed(tracked))
    write(project, 2, **surveyed(tracked | {"legs": legs}))
    assert project.table("mode_shares").query("mode == 'bike'")["sample"].min() >= 5

    assert set(released(project, "mode_shares", run=1)["mode"]) == {"walk", "bus"}
    assert set(released(project, "mode_shares")["mode"]) == {"walk"}
    assert set(released(project, "legs")["mode"].dropna()) == {"walk"}
    assert set(released(project, "trips").main_mode.dropna()) == {"walk"}


def test_a_rare_weight_is_pooled_or_hidden(project, eleven):
    subjects = eleven["trips"].subject.unique()
    write(project, 1, **surveyed(eleven, pd.Series([2.0] * 6 + [1, 3, 4, 5, 7], subjects)))
    write(project, 2, **surveyed(eleven, pd.Series([2.0] * 10 + [7], subjects)))
    pooled, hidden = with_real_ids(project, released(project, "days", run=1), released(project, "days"))
    assert list(pooled.groupby("subject").weight.sum()) == [2] * 6 + [4] * 5
    assert set(hidden.subject[hidden.weight.isna()]) == {"p11"}


def test_a_midnight_does_not_tell_one_persons_time_zone(project, eleven):
    tables = surveyed(eleven)
    days = tables["days"]
    days.loc[days.subject == "p04", ["started_at", "finished_at"]] += pd.Timedelta("9h")
    write(project, 1, **tables)
    assert set(days.subject) - shown_subjects(project, "days", "started_at") == {"p04"}


def write_road(project, run, drivers, *, samples=None, walkers=""):
    """One edge, which these `drivers` drove in each period. With `samples`, the costs are fitted in this run."""
    hours = {"morning_peak": 8, "midday": 12}
    passages = [(subject, hours[period]) for period, subjects in drivers.items() for subject in subjects]
    traversals = pd.DataFrame(
        {"subject": subject, "sequence": number, "entered_at": MONDAY + pd.Timedelta(hours=hour)}
        for number, (subject, hour) in enumerate(passages)
    )
    line = shapely.LineString([(0, 51.5), (0.001, 51.5)]).wkb
    edge = {"edge_id": 7, "road_class": "primary", "length_m": 70, "speed_mps": 7, "wrong_way": False}
    traversals["mode"] = np.where(traversals.subject.isin(list(walkers)), "walk", "car")
    same = {"trip_id": "", "piece": 0, "left_at": MONDAY, "offset_m": 0, "partial": False}
    tables = {
        "edges": pd.DataFrame([edge]).assign(restricted=False, modes="car", geometry=line),
        "traversals": traversals.assign(**edge, **same),
    }
    if samples:
        costs = pd.DataFrame({"mode": "car", "period": list(samples), "samples": list(samples.values())})
        tables["road_costs"] = costs.assign(**edge, travel_time_s=10, cost=10, edge_samples=costs.samples.sum())
        model = {"name": "costs", "version": str(run), "training_size": 1, "lineage": "", "content": "{}"}
        tables["models"] = pd.DataFrame([model])
    write(project, run, **tables)


def test_a_road_cost_of_two_drivers_is_neither_shown_nor_left_over(project):
    write_road(project, 1, {"morning_peak": "ababab", "midday": "abcde"}, samples={"morning_peak": 6, "midday": 5})
    costs = released(project, "road_costs")
    assert costs[["period", "samples", "edge_samples"]].to_numpy().tolist() == [["midday", 5, 5]]


def test_those_who_walked_along_a_road_do_not_stand_behind_its_cost_for_cars(project):
    write_road(project, 1, {"midday": "abababcdefg"}, samples={"midday": 6}, walkers="cdefg")
    assert released(project, "road_costs").empty


def test_only_the_drivers_that_a_road_cost_was_learned_from_stand_behind_it(project):
    write_road(project, 1, {"midday": "ababab"}, samples={"midday": 6})
    write_road(project, 2, {"midday": "abababcde"})  # the model is frozen
    write_road(project, 3, {"midday": "abababcde"}, samples={"midday": 8})  # one was parked
    write_road(project, 4, {"midday": "abababcde"}, samples={"midday": 9})
    assert [len(released(project, "road_costs", run=run)) for run in (1, 2, 3, 4)] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("hours", "status", "has_anchor"),
    [((20, 31), "complete", True), ((20, 31), "complete", False), ((7, 8), "start_unseen", False)],
)
def test_a_home_among_visitors_is_in_no_table(project, hours, status, has_anchor):
    at_home = pd.concat([stops_of("z", MARKET, *hours, status=status), stops_of("z", MARKET, 36, 37)])
    tables = poi_of(pd.concat([stops_of(VISITORS, MARKET, 12, 13), at_home]), MARKET)
    anchors = pd.DataFrame([{"subject": "z", "home_lat": MARKET["lat"], "home_lon": MARKET["lon"]}])
    trips = trips_of([*VISITORS, "z"], MARKET, STATION, 37, 38)
    write(project, 1, **tables, trips=trips, anchors=anchors if has_anchor else anchors[:0])

    assert shown_subjects(project, "anchors", "home_lat") == set()
    assert shown_subjects(project, "stops", "lat") == set(VISITORS)
    assert shown_subjects(project, "trips", "origin_lat") == set(VISITORS)
    assert shown_subjects(project, "trips", "distance_m") == set(VISITORS)
    assert shown_subjects(project, "trips", "destination_lat") == {*VISITORS, "z"}
    assert released(project, "pois")[["subjects", "visits"]].to_numpy().tolist() == [[5, 5]]


def test_a_cell_is_counted_again_without_its_hidden_resident(project):
    write(project, 1, stops=pd.concat([stops_of("abcd", MARKET, 12, 13), stops_of("z", MARKET, 20, 31)]))
    assert shown_subjects(project, "stops", "lat") == set()


def test_a_home_at_the_edge_of_its_cell_does_not_show_in_the_next(project):
    south_of_edge = {"lat": 51.5076, "lon": 0.006}
    north_of_edge = {"lat": 51.5085, "lon": 0.006}
    stops = pd.concat([stops_of([*VISITORS, "z"], north_of_edge, 12, 13), stops_of("fghij", south_of_edge, 12, 13)])
    anchors = pd.DataFrame([{"subject": "z", "home_lat": south_of_edge["lat"], "home_lon": south_of_edge["lon"]}])
    write(project, 1, stops=stops, anchors=anchors)
    assert released(project, "stops").lat.nunique() == 2
    assert shown_subjects(project, "stops", "lat") == set("abcdefghij")


def test_the_station_on_the_way_from_a_hidden_place_is_hidden(project):
    trips = pd.concat([trips_of(VISITORS, MARKET, MARKET, 8, 10), trips_of("z", COTTAGE, MARKET, 8, 10)])
    write(project, 1, stops=stops_of([*VISITORS, "z"], STATION, 9, 9.1, is_transfer=True), trips=trips)
    assert shown_subjects(project, "stops", "lat") == set(VISITORS)


def test_one_hidden_length_is_not_the_total_less_the_others(project, eleven):
    trips = eleven["trips"].assign(origin_lat=48.3, origin_lon=11.2, destination_lat=48.3, destination_lon=11.2)
    tracked = eleven | {"trips": trips, "legs": eleven["legs"].assign(mode="walk")}
    tables = surveyed(tracked)
    write(project, 1, **tables | {"stops": tables["stops"][:0], "anchors": tables["anchors"][:0]})
    trips.loc[trips.distance_m.idxmax(), "origin_lat"] = 48.4
    write(project, 2, trips=trips)
    assert released(project, "trips", run=1).distance_m.notna().all()
    assert released(project, "trips").distance_m.isna().all()


def test_a_median_stay_is_not_one_persons(project):
    regular = pd.concat([stops_of("z", MARKET, 24 * day + 8, 24 * day + 16) for day in range(7)])
    write(project, 1, **poi_of(pd.concat([stops_of(VISITORS, MARKET, 12, 13), regular]), MARKET))
    write(project, 2, **poi_of(stops_of(VISITORS, MARKET, 12, 13), MARKET))
    assert released(project, "pois", run=1).typical_stay_s.isna().all()
    assert list(released(project, "pois").typical_stay_s) == [3600]


def test_a_pois_visits_less_its_fares_or_flows_are_not_one_subjects(project):
    fares = trips_of("abcdef", MARKET, STATION, 8, 9)
    tables = poi_of(stops_of("a", MARKET, 12, 13), MARKET)
    pick_ups = fares.assign(poi_id="the poi", kind="pick_up", stop_id=None, duration_s=0)
    tables["stops"] = pd.concat([tables["stops"], stops_of("bcde", MARKET, 14, 15)])  # in the cell, but at no poi
    tables["visits"] = pd.concat([tables["visits"], pick_ups])
    write(project, 1, **tables, trips=fares)
    write(project, 2, flows=flows_of(origin=["the poi"], trips=5, subjects=5))

    [poi] = released(project, "pois", run=1).itertuples()
    assert (poi.subjects, poi.pick_ups, poi.drop_offs) == (6, 6, 0)
    assert pd.isna(poi.visits) and pd.isna(poi.typical_stay_s)
    assert released(project, "pois").pick_ups.isna().all()


def test_a_poi_that_is_a_home_loses_its_name(project):
    write(project, 1, **poi_of(stops_of(VISITORS, MARKET, 12, 13), MARKET, name="4 Mill Lane"))
    write(project, 2, anchors=pd.DataFrame([{"subject": "z", "home_poi_id": "the poi"}]))
    assert list(released(project, "pois", run=1).name) == ["4 Mill Lane"]
    assert released(project, "pois").name.isna().tolist() == [True]


def test_small_flows_are_left_out_and_hidden_pois_are_empty(project):
    tables = poi_of(stops_of(VISITORS, MARKET, 12, 13), MARKET)
    tables["pois"] = pd.concat([tables["pois"], tables["pois"].assign(poi_id="a farm", subjects=1, rank=0)])
    flows = flows_of(origin=["the poi", "Old Town", "Docks"], destination="a farm", trips=9, subjects=[5, 9, 4])
    write(project, 1, **tables, flows=flows)
    shown = released(project, "flows").set_index("origin")
    [poi] = pseudonyms(project, ["the poi"])
    assert released(project, "pois")[["poi_id", "rank"]].to_numpy().tolist() == [[poi, 1]]
    assert set(shown.index) == {poi, "Old Town"}
    assert shown.destination.isna().all()
    assert shown.median_duration_s.dropna().to_dict() == {"Old Town": 600}


def test_the_settings_say_how_many_subjects_are_enough(project):
    write(project, 1, **poi_of(stops_of("abc", MARKET, 12, 13), MARKET))
    assert released(project, "pois").empty
    project.configure("people", "[export]\nmin_subjects = 3")
    assert list(released(project, "pois").visits) == [3]
    assert shown_subjects(project, "stops", "lat") == set("abc")


@pytest.mark.parametrize("table", ["fixes", "raw_fixes", "routes", "traversals", "visits", "diary", "runs", "models"])
def test_a_table_without_a_rule_is_refused(town, table):
    with pytest.raises(UsageError, match="no form that is safe"):
        released(town, table)


def test_a_column_without_a_rule_is_refused(town, monkeypatch):
    columns = (*TABLES["stops"].columns, Column("address", "VARCHAR", False, ""))
    monkeypatch.setitem(TABLES, "stops", replace(TABLES["stops"], columns=columns))
    with pytest.raises(UsageError, match="address"):
        released(town, "stops")
