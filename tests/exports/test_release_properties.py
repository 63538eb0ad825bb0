"""On simulated projects, five subjects stand behind every released figure, and no table shows what another hides.

The counting here is done in pandas from the warehouse's own rows, and shares no code with the release.
"""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from tests.exports.conftest import write
from tests.exports.releases import ZONE, random_fleet, random_sea, random_survey, released, with_real_ids
from tests.projects import Sandbox
from tripmill.exports.release_rules import RELEASE_RULES

FIVE = 5
POSITIONS = [("stops", "stop_id", ""), ("trips", "trip_id", "origin_"), ("trips", "trip_id", "destination_")]
POSITIONS += [("anchors", "subject", "home_"), ("anchors", "subject", "work_")]


def release_of(project, tables):
    """`whole` has the warehouse's tables, and `shown` the released ones with their real ids."""
    write(project, 1, **tables)
    whole = {name: project.table(name) for name in {*RELEASE_RULES, *tables, "visits"}}
    names = [name for name in RELEASE_RULES if name != "edges" and len(whole[name])]
    releases = with_real_ids(project, *(released(project, name) for name in names))
    empty = {name: whole[name] for name in RELEASE_RULES}
    return SimpleNamespace(**whole), SimpleNamespace(**empty | dict(zip(names, releases, strict=True)))


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """Gives the release of a profile and a seed, which is made once."""
    made = {}

    def release(profile, seed):
        if (profile, seed) not in made:
            project = Sandbox(tmp_path_factory.mktemp("release") / "project", profile)
            makers = {
                "people": random_survey,
                "ships": random_sea,
                "fleet": partial(random_fleet, folder=project.folder),
            }
            made[profile, seed] = release_of(project, makers[profile](seed))
        return made[profile, seed]

    return release


SURVEYS = [("people", 1), *(pytest.param(("people", seed), marks=pytest.mark.slow) for seed in (2, 3))]
FLEETS = [("fleet", 1)]
SEAS = [("ships", 1)]
on_surveys = pytest.mark.parametrize("simulated", SURVEYS, ids=str)
on_fleets = pytest.mark.parametrize("simulated", FLEETS, ids=str)
on_seas = pytest.mark.parametrize("simulated", SEAS, ids=str)
on_all = pytest.mark.parametrize("simulated", SURVEYS + FLEETS + SEAS, ids=str)


def fewest_subjects(rows, by):
    """The number of distinct subjects in the smallest group."""
    return min(rows.groupby(by).subject.nunique(), default=FIVE)


def positions(whole, shown):
    """Every released position column in one frame, as the true `lat, lon` and the released `cell_lat, cell_lon`."""
    frames = []
    for table, key, prefix in POSITIONS:
        true = getattr(whole, table).set_index(key, drop=False)
        rows = getattr(shown, table)
        true = true.loc[rows[key]].reset_index(drop=True)
        columns = {axis: true[prefix + axis] for axis in ("lat", "lon")}
        columns |= {f"cell_{axis}": rows[prefix + axis] for axis in ("lat", "lon")}
        frames.append(pd.DataFrame(columns).astype(float).assign(subject=true.subject, column=table + prefix))
    return pd.concat(frames, ignore_index=True).dropna(subset="lat")


def metres_apart(pairs, one, other):
    """The larger of the distances to the north and to the east."""
    north = pairs[f"{one}lat"] - pairs[f"{other}lat"]
    east = (pairs[f"{one}lon"] - pairs[f"{other}lon"]) * np.cos(np.radians(pairs[f"{one}lat"]))
    return 111_195 * np.maximum(north.abs(), east.abs())


@on_all
def test_five_subjects_share_each_cell_in_each_column(releases, simulated):
    seen = positions(*releases(*simulated)).dropna()
    assert len(seen) > 0
    assert fewest_subjects(seen, ["column", "cell_lat", "cell_lon"]) >= FIVE
    assert metres_apart(seen, "", "cell_").max() < 510


@pytest.mark.parametrize("simulated", FLEETS + SEAS, ids=str)
def test_a_subject_is_hidden_in_the_whole_of_a_cell_or_in_none_of_it(releases, simulated):
    every = positions(*releases(*simulated))
    hidden = every.loc[every.cell_lat.isna(), ["subject", "lat", "lon"]]
    cells = every[["subject", "cell_lat", "cell_lon"]].dropna().drop_duplicates()
    assert metres_apart(hidden.merge(cells), "", "cell_").min() > 495


@pytest.mark.parametrize("simulated", SURVEYS + SEAS, ids=str)
def test_a_position_is_hidden_in_every_table_or_in_none(releases, simulated):
    every = positions(*releases(*simulated))
    is_shown = every.cell_lat.notna().groupby([every.subject, every.lat, every.lon])
    assert (is_shown.size() > 1).any()
    assert (is_shown.nunique() == 1).all()


@on_surveys
def test_nothing_shows_a_subject_at_their_hidden_home_or_workplace(releases, simulated):
    whole, shown = releases(*simulated)
    every = positions(whole, shown)
    hidden = every[every.column.str.startswith("anchors") & every.cell_lat.isna()]
    pairs = every.dropna().merge(
        hidden[["subject", "lat", "lon"]].add_prefix("anchor_"), "inner", None, "subject", "anchor_subject"
    )
    assert len(pairs) > 0
    assert metres_apart(pairs, "anchor_", "cell_").min() > 495
    assert metres_apart(pairs, "anchor_", "").min() > 170

    local = {end: whole.stops[end].dt.tz_convert(ZONE) - pd.Timedelta("3h") for end in ("started_at", "finished_at")}
    at_three = whole.stops.stop_id[local["started_at"].dt.date < local["finished_at"].dt.date]
    assert fewest_subjects(shown.stops[shown.stops.stop_id.isin(at_three)], ["lat", "lon"]) >= FIVE


@on_all
def test_no_length_leads_from_a_shown_place_to_a_hidden_one(releases, simulated):
    _, shown = releases(*simulated)
    trips = shown.trips
    half_hidden = trips.trip_id[trips.origin_lat.isna() != trips.destination_lat.isna()]
    assert trips.distance_m.count() > 0
    assert trips.distance_m[trips.trip_id.isin(half_hidden)].isna().all()
    assert not shown.legs.dropna(subset="distance_m").trip_id.isin(trips.trip_id[trips.distance_m.isna()]).any()


def whole_trips(whole):
    """The trips or voyages that `flows` counts, each with the columns that name its flow."""
    if len(whole.voyages):
        trips = whole.voyages.query("status == 'complete'")
        trips = trips.assign(origin=trips.origin_poi_id, destination=trips.destination_poi_id)
        zone = "Europe/Rome"
    else:
        trips = whole.trips[whole.trips.status.isin(["complete", "paid"])]
        by_stop = whole.visits.dropna(subset="stop_id").set_index("stop_id").poi_id
        for end, kind in (("origin", "pick_up"), ("destination", "drop_off")):
            by_fare = whole.visits[whole.visits.kind == kind].set_index("trip_id").poi_id
            poi = trips.trip_id.map(by_fare).where(trips.status == "paid", trips[f"{end}_stop_id"].map(by_stop))
            trips = trips.assign(**{end: poi})
        zone = ZONE
    start = trips.started_at.dt.tz_convert(zone)
    periods = {hour: name for name in whole.flows.period for hour in range(int(name[:2]), int(name[3:]))}
    return trips.assign(
        day_type=np.where(start.dt.day_of_week < 5, "weekday", "weekend"),
        period=start.dt.hour.map(periods),
        mode=trips.get("main_mode"),
        ship_type=trips.get("ship_type"),
        duration_s=(trips.finished_at - trips.started_at).dt.total_seconds(),
    )


def trips_of_released_flows(whole, shown):
    """Each released flow that has two known ends, with its trips."""
    keys = ["origin", "destination", "day_type", "period", "mode", "ship_type"]
    trips = whole_trips(whole)
    names = trips[keys].astype("str").fillna("")
    flows = shown.flows.astype(dict.fromkeys(keys, "str")).fillna(dict.fromkeys(keys, ""))
    for flow in flows.itertuples():
        own = trips[(names == [getattr(flow, key) for key in keys]).all(axis=1)]
        if flow.origin and flow.destination:
            assert len(own) == flow.trips
        if len(own) == flow.trips:  # an empty end may stand for a hidden poi
            yield flow, own


def assert_five_on_each_side(rows, column, median, rounding):
    assert rows.subject[rows[column] <= median + rounding].nunique() >= FIVE
    assert rows.subject[rows[column] >= median - rounding].nunique() >= FIVE


@on_all
def test_five_subjects_stand_behind_each_flow_and_on_each_side_of_its_medians(releases, simulated):
    whole, shown = releases(*simulated)
    flows = list(trips_of_released_flows(whole, shown))
    assert len(flows) >= 0.8 * len(shown.flows)
    assert (shown.flows.subjects >= FIVE).all()
    for flow, trips in flows:
        assert trips.subject.nunique() >= FIVE
        if pd.notna(flow.median_duration_s):
            assert_five_on_each_side(trips, "duration_s", flow.median_duration_s, 30)
            assert_five_on_each_side(trips, "distance_m", flow.median_distance_m, 50)


@on_all
def test_five_subjects_stand_behind_each_figure_of_a_poi(releases, simulated):
    whole, shown = releases(*simulated)
    in_flows = pd.concat([whole.trips[:0], *(trips for _, trips in trips_of_released_flows(whole, shown))])
    assert list(shown.pois["rank"]) == list(range(1, len(shown.pois) + 1)) != []
    for poi in shown.pois.itertuples():
        visits = whole.visits[whole.visits.poi_id == poi.poi_id].replace({"kind": {"turnaround": "stop"}})
        by_kind = {kind: visits[visits.kind == kind] for kind in ("stop", "pick_up", "drop_off")}
        assert FIVE <= poi.subjects <= visits.subject.nunique()
        counts = {"pick_up": poi.pick_ups, "drop_off": poi.drop_offs, "stop": poi.visits - poi.pick_ups - poi.drop_offs}
        assert pd.isna(poi.visits) or pd.notna(counts["stop"])
        for kind, count in counts.items():
            if count > 0:
                assert by_kind[kind].subject.nunique() >= FIVE
            if count == len(by_kind[kind]) and kind != "stop":
                beyond_flows = by_kind[kind][~by_kind[kind].trip_id.isin(in_flows.trip_id)]
                assert beyond_flows.empty or beyond_flows.subject.nunique() >= FIVE
        if pd.notna(poi.typical_stay_s):
            stays = whole.calls[whole.calls.poi_id == poi.poi_id] if str(poi.kind) == "port" else by_kind["stop"]
            assert_five_on_each_side(stays.query("status == 'complete'"), "duration_s", poi.typical_stay_s, 30)


@on_all
def test_a_hidden_poi_is_named_in_no_table(releases, simulated):
    whole, shown = releases(*simulated)
    hidden = set(whole.pois.poi_id) - set(shown.pois.poi_id)
    assert hidden or simulated in FLEETS
    for rows in (shown.pois, shown.stops, shown.trips, shown.anchors, shown.calls, shown.voyages, shown.flows):
        assert not rows.isin(hidden).any(axis=None)


@on_seas
def test_calls_voyages_and_pois_agree_on_who_was_in_each_port(releases, simulated):
    _, shown = releases(*simulated)
    callers = shown.calls.groupby("poi_id").subject.nunique()
    assert callers.to_dict() == shown.pois.query("kind == 'port'").set_index("poi_id").subjects.to_dict()
    for rows, prefix, name in [(shown.calls, "", "port_name"), (shown.voyages, "origin_", "origin_name")]:
        assert rows[name].notna().any()
        assert rows[name][rows[f"{prefix}poi_id"].isna()].isna().all()
    assert "ship_type" not in {*shown.calls, *shown.voyages}
    in_calls = set(zip(shown.calls.subject, shown.calls.poi_id, strict=True))
    for end in ("origin_poi_id", "destination_poi_id"):
        ends = shown.voyages.dropna(subset=end)
        assert set(zip(ends.subject, ends[end], strict=True)) <= in_calls
    half_hidden = shown.voyages.origin_poi_id.isna() != shown.voyages.destination_poi_id.isna()
    assert half_hidden.any()
    assert shown.voyages.distance_m[half_hidden].isna().all()


def counted_travel(whole):
    """The trips and the legs of weighted days, each with its `scope` and `mode`."""
    days = whole.days[whole.days.weight > 0]
    trips = whole.trips.assign(day=whole.trips.started_at.dt.tz_convert(ZONE).dt.tz_localize(None).dt.normalize())
    trips = trips.merge(days[["subject", "day"]].astype({"day": trips.day.dtype})).query("distance_m >= 100")
    is_long = trips.is_long_distance | trips.trip_id.isin(whole.legs.trip_id[whole.legs["mode"] == "air"])
    trips = trips.assign(scope=np.where(is_long, "long_distance", "everyday"), mode=trips.main_mode)
    return trips, whole.legs.merge(trips[["trip_id", "scope"]])


@on_surveys
def test_five_people_stand_behind_each_rate_and_a_hidden_scope_has_no_trips(releases, simulated):
    whole, shown = releases(*simulated)
    trips, _ = counted_travel(whole)
    for scope, own in trips.groupby("scope"):
        is_released = own.subject.nunique() >= FIVE
        assert (shown.trip_rates.scope == scope).sum() == (4 if is_released else 0)
        assert shown.trips.trip_id.isin(own.trip_id).any() == is_released
        assert shown.legs.trip_id.isin(own.trip_id).any() == is_released


@on_surveys
def test_five_people_stand_behind_each_share_and_behind_what_is_left(releases, simulated):
    whole, shown = releases(*simulated)
    trips, legs = counted_travel(whole)
    assert (shown.mode_shares.scope == "everyday").sum() >= 6
    for (scope, basis), shares in shown.mode_shares.groupby(["scope", "basis"]):
        rows = trips if basis == "trips" else legs
        rows = rows[rows.scope == scope]
        is_released = rows["mode"].isin(shares["mode"])
        assert rows["mode"][is_released].value_counts().to_dict() == shares.set_index("mode")["sample"].to_dict()
        assert fewest_subjects(rows[is_released], "mode") >= FIVE
        assert is_released.all() or rows.subject[~is_released].nunique() >= FIVE


@on_surveys
def test_trips_and_legs_show_just_the_modes_that_the_shares_show(releases, simulated):
    whole, shown = releases(*simulated)
    trips, legs = counted_travel(whole)
    shared = set(zip(shown.mode_shares.scope, shown.mode_shares["mode"], strict=True))
    for true, rows, key, column in ((trips, shown.trips, "trip_id", "main_mode"), (legs, shown.legs, "leg_id", "mode")):
        is_shared = [pair in shared for pair in zip(true.scope, true["mode"], strict=True)]
        assert not all(is_shared)
        assert true[key].map(rows.set_index(key)[column]).notna().tolist() == is_shared
    assert shown.legs[shown.legs["mode"].isna()][["inferred_mode", "distance_m"]].isna().all(axis=None)
    assert fewest_subjects(shown.legs, "mode") >= FIVE

    lengthless = legs[legs.leg_id.isin(shown.legs.leg_id[shown.legs.distance_m.isna() & shown.legs["mode"].notna()])]
    assert fewest_subjects(lengthless, ["scope", "mode"]) >= FIVE


@on_surveys
def test_five_people_share_each_weight(releases, simulated):
    whole, shown = releases(*simulated)
    true = whole.days.groupby("subject").weight.sum().round(6)
    weights = shown.days.groupby("subject").weight.sum(skipna=False).round(6)
    assert (weights.isna() | (weights != true)).any()
    assert weights[weights > 0].value_counts().min() >= FIVE
    assert weights.sum() == pytest.approx(true[weights.notna()].sum())


@on_surveys
def test_five_diarists_stand_behind_each_pair_of_modes(releases, simulated):
    whole, shown = releases(*simulated)
    pairs = whole.diary.reset_index(names="entry").merge(whole.legs, on="subject", suffixes=("_told", ""))
    start = pairs[["started_at_told", "started_at"]].max(axis=1)
    finish = pairs[["finished_at_told", "finished_at"]].min(axis=1)
    pairs = pairs.assign(shared=finish - start)[finish > start]
    shared = pairs.groupby(["entry", "subject", "mode_told", "inferred_mode"], as_index=False).shared.sum()
    named = shared.sort_values("shared").drop_duplicates("entry", keep="last")
    diarists = named.groupby(["mode_told", "inferred_mode"]).subject.nunique()
    assert diarists.min() < FIVE
    released_pairs = zip(shown.mode_confusion.diary_mode, shown.mode_confusion.inferred_mode, strict=True)
    assert set(released_pairs) == set(diarists.index[diarists >= FIVE])


@on_fleets
def test_five_vehicles_stand_behind_each_road_cost(releases, simulated):
    whole, shown = releases(*simulated)
    sure_trips = whole.routes.groupby("trip_id").confidence.min().loc[lambda least: least >= 0.4].index
    passages = whole.traversals[~whole.traversals.partial & whole.traversals.trip_id.isin(sure_trips)]
    hour = passages.entered_at.dt.tz_convert(ZONE).dt.hour
    period = pd.cut(hour, [0, 7, 10, 16], right=False, labels=["night", "morning_peak", "midday"]).astype("str")
    vehicles = passages.groupby(["edge_id", period]).subject.nunique()
    costs = shown.road_costs.set_index(["edge_id", "period"])
    assert vehicles[costs.index].min() >= FIVE
    assert len(costs) > 0.9 * (vehicles >= FIVE).sum() > 0
    assert (costs.edge_samples == costs.samples.groupby("edge_id").transform("sum")).all()
