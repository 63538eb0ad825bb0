"""`--where` and `--matrix`, and the release of a survey's trip file, flows and hours."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from pytest import approx

from tests.exports.conftest import write
from tests.exports.releases import first_trips, released, surveyed, tracked_people, with_long_trips, with_real_ids
from tests.projects import Sandbox
from tripmill.errors import UsageError
from tripmill.exports import export
from tripmill.exports.release_rules import REFUSALS

FLOWS = pd.DataFrame(
    {
        "origin": ["10", "10", "2", "=Old Town", None],
        "destination": ["2", "2", "=Old Town", "=Old Town", "10"],
        "mode": ["bus", "car", "car", "walk", "car"],
        "trips": [5, 6, 7, 8, 9],
        "subjects": [5, 5, 4, 5, 5],
        "trips_per_day": [0.5, 1.5, 3, 4, 5],
    }
).assign(day_type="weekday", period="07-10", median_duration_s=600, median_distance_m=900)


def exported(project, table, **options):
    export(project.folder, table, project.folder / "out.parquet", **options)
    return pd.read_parquet(project.folder / "out.parquet")


def test_a_condition_chooses_rows_and_may_ask_other_tables(town):
    trips = town.table("trips")
    words = ["trips", town.folder / "long.csv", "--where", "distance_m > 900 AND trips.status = 'complete' -- long"]
    assert town.command("export", *words) == 0
    wanted = trips.query("distance_m > 900 and status == 'complete'")
    assert set(pd.read_csv(town.folder / "long.csv").trip_id) == set(wanted.trip_id) != set(trips.trip_id)
    stops = exported(town, "stops", where="stop_id IN (SELECT origin_stop_id FROM trips WHERE subject = '007')")
    assert set(stops.subject) == {"007"}


@pytest.mark.parametrize(
    ("where", "complaint"),
    [
        ("true; COPY trips TO '{file}'", "one condition"),
        ("true); COPY trips TO '{file}'; SELECT (1", "one condition"),
        ("true) UNION SELECT 1 WHERE (true", "one condition"),
        ("subject IN (FROM read_csv('{file}'))", "no file"),
        ("subject IN (FROM '{file}')", "no file"),
        ("EXISTS (FROM trips JOIN glob('{file}') ON true)", "no file"),
        ("EXISTS (WITH stops AS (FROM read_text('{file}')) FROM stops)", "no file"),
        ("distance > 5", "The columns are subject, trip_id"),
        ("subject::INTEGER > 5", "cannot be applied"),
        ("distance_m >", "one condition"),
        ("", "one condition"),
    ],
)
def test_a_condition_that_does_more_or_makes_no_sense_is_refused(town, where, complaint):
    file = town.folder / "notes.csv"
    file.write_text("subject\n007\n")
    with pytest.raises(UsageError, match=complaint):
        exported(town, "trips", where=where.format(file=file))
    assert file.read_text() == "subject\n007\n"
    assert not (town.folder / "out.parquet").exists()


def test_flows_export_as_a_square(town):
    write(town, 2, flows=FLOWS)
    matrix = exported(town, "flows", matrix=True).set_index("origin \\ destination")
    assert list(matrix) == list(matrix.index) == ["2", "10", "=Old Town", "(elsewhere)"]
    assert matrix.to_numpy().tolist() == [[0, 0, 3, 0], [2, 0, 0, 0], [0, 0, 4, 0], [0, 5, 0, 0]]

    assert town.command("export", "flows", town.folder / "od.csv", "--matrix", "--where", "mode = 'bus'") == 0
    by_bus = pd.read_csv(town.folder / "od.csv", index_col=0)
    assert list(by_bus) == list(by_bus.index) == ["2", "10", "'=Old Town", "(elsewhere)"]
    assert by_bus.loc["10", "2"] == by_bus.sum(axis=None) == 0.5
    export(town.folder, "flows", town.folder / "od.xlsx", matrix=True)
    sheet = pd.read_excel(town.folder / "od.xlsx", index_col=0, engine="calamine")
    assert sheet.loc["=Old Town", "=Old Town"] == 4
    assert exported(town, "flows", matrix=True, cells="trips")["2"].tolist() == [0, 11, 0, 0]
    with pytest.raises(UsageError, match="--cells takes trips_per_day or trips"):
        exported(town, "flows", matrix=True, cells="subjects")
    with pytest.raises(UsageError, match="is for the table flows"):
        exported(town, "trips", matrix=True)


def test_a_released_matrix_of_unweighted_flows_is_empty_where_a_flow_may_be_hidden(town):
    write(town, 2, flows=FLOWS.drop(columns="trips_per_day"))
    matrix = released(town, "flows", matrix=True).set_index("origin \\ destination")
    assert matrix.loc["10", "2"] == 11
    assert matrix.loc["2"].isna().all()


@pytest.fixture(scope="module")
def tracked():
    eleven = tracked_people(seed=0, people=11, days=2)
    return with_long_trips(eleven | {"legs": eleven["legs"].assign(mode="walk")}, ["p03"])


@pytest.fixture(scope="module")
def survey(tracked, tmp_path_factory):
    """Everyone walks. One person has a weight of their own, and one makes a long trip."""
    project = Sandbox(tmp_path_factory.mktemp("survey") / "project")
    weights = pd.Series([2.0] * 10 + [7], tracked["trips"].subject.unique())
    zones = gpd.GeoDataFrame({"name": ["town"]}, geometry=[shapely.box(-180, -80, 180, 80)], crs=4326)
    write(project, 1, **surveyed(tracked, weights, zones))
    return project


def test_a_condition_on_a_release_sees_only_the_released_row(survey):
    assert released(survey, "days", where="weight > 3 OR subject = 'p11'").empty  # p11's days weigh 3.5
    assert len(released(survey, "days", where="weight IS NULL")) == 2
    for where in ("subject = pseudonym('p11')", "EXISTS (FROM trips WHERE distance_m > 9)"):
        with pytest.raises(UsageError):
            released(survey, "days", where=where)


def test_the_released_trip_file_shows_no_more_than_trips_and_days(survey, tracked):
    rows, trips, days = with_real_ids(survey, *(released(survey, name) for name in ("survey_trips", "trips", "days")))
    assert set(survey.table("survey_trips").trip_id) - set(rows.trip_id) == set(first_trips(tracked, ["p03"]))
    assert (rows.trip_number == rows.groupby(["subject", "day"]).cumcount() + 1).all()
    assert len(rows.merge(trips[["trip_id", "started_at", "distance_m", "main_mode"]])) == len(rows)
    assert len(rows.merge(days[["subject", "day", "weight"]])) == len(rows)
    assert rows.filter(regex="purpose|zone|tour|lat|lon").empty
    local = rows.dropna(subset="local_start")
    assert len(local) > 0.8 * len(rows)
    assert (local.local_start == local.started_at.dt.tz_convert("Europe/Berlin").dt.strftime("%F %T")).all()


def test_released_flows_give_away_no_hidden_weight_or_trip(survey):
    by_flow = survey.table("survey_trips").fillna({"destination_zone": "?"}).groupby(["period", "destination_zone"])
    flows = released(survey, "flows").fillna({"destination": "?"}).set_index(["period", "destination"])
    assert 0 < len(flows) < (by_flow.subject.nunique() >= 5).sum()
    for key, flow in flows.iterrows():
        trips = by_flow.get_group(key)
        assert set(trips.scope) == {"everyday"}
        assert flow.trips_per_day == approx(np.nan if "p11" in set(trips.subject) else trips.weight.sum(), nan_ok=True)


def test_five_people_stand_behind_each_released_hour_and_behind_the_rest(survey):
    trips = survey.table("survey_trips").query("scope == 'everyday'")
    hours = released(survey, "time_of_day")
    assert set(hours.scope) == {"everyday"}
    is_shown = trips.hour.isin(hours.hour)
    assert trips[is_shown].groupby("hour").subject.nunique().min() >= 5
    assert trips.subject[~is_shown].nunique() >= 5
    assert hours.per_day.sum() == approx(trips.weight[is_shown].sum() / 27, rel=0.005)


def test_the_hour_of_one_persons_trip_is_not_left_over(survey, project):
    tables = {name: survey.table(name) for name in ("trips", "trip_modes", "days", "survey_trips", "time_of_day")}
    trips = tables["survey_trips"]
    trips["hour"] = trips.trip_number.map({1: 8}).fillna(17).mask(trips.index == 1, 3)
    write(project, 1, **tables)
    assert released(project, "time_of_day").hour.tolist() == [17]


def test_a_run_with_totals_but_no_trip_file_is_released_as_it_was(survey, project):
    names = ("trips", "trip_modes", "legs", "days", "trip_rates", "mode_shares")
    write(project, 1, **{name: survey.table(name) for name in names})
    shares = released(project, "mode_shares")
    assert shares[["scope", "mode", "share"]].drop_duplicates().to_numpy().tolist() == [["everyday", "walk", 1]]


@pytest.mark.parametrize("table", REFUSALS)
def test_a_table_with_no_safe_form_is_refused_with_the_reason(survey, table):
    with pytest.raises(UsageError, match="safe for release, since"):
        released(survey, table)
