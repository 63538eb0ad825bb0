"""The trip file, the rates, the shares, the profile and the flows agree, whatever the weights, groups and corrections.

The counting here is done with plain sums, and shares no code with the survey.
"""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from pytest import approx

import tripmill
from tripmill.simulator import make_town, simulate_people
from tripmill.survey.estimates import ratios

ZONE = "Europe/Berlin"


@pytest.fixture(scope="module")
def people():
    return simulate_people(make_town(blocks=10, zone=ZONE), people=6, days=7, interval_s=60)


def random_corrections(people, rng):
    def some(rows, action, value=None):
        chosen = rows.sample(4, random_state=rng)[["subject", "started_at", "finished_at"]]
        return chosen.assign(action=action, value=value)

    rides = people.legs[people.legs["mode"] != "walk"]
    return pd.concat(
        [
            some(people.legs, "exclude_day"),
            some(rides, "set_mode", ["air", "other", "bus", "air"]),
            some(rides, "add_stop", "errand"),
            some(people.stops, "remove_stop"),
            some(people.stops, "set_purpose", "visit"),
        ]
    )


@pytest.fixture(scope="module", params=[0, 1])
def survey(people, request):
    rng = np.random.default_rng(request.param)
    subjects = people.fixes.subject.unique()
    person_file = pd.DataFrame({"subject": subjects, "weight": rng.uniform(50, 400, 6), "cars": rng.integers(0, 2, 6)})
    person_file["area"] = rng.choice(["town", "village", None], 6)
    person_file.loc[rng.integers(6), "weight"] = rng.choice([0, np.nan])
    lon, lat = people.fixes.lon.median(), people.fixes.lat.median()
    boxes = [shapely.box(lon - 1, lat - 1, lon, lat + 1), shapely.box(lon, lat, lon + 1, lat + 1)]
    tables = tripmill.process(
        people.fixes.drop(people.fixes.index[rng.integers(2000) :][:900]),
        tripmill.Settings(survey={"day_start_h": [0, 4][request.param]}),
        subjects=person_file,
        corrections=random_corrections(people, rng),
        zones=gpd.GeoDataFrame({"name": ["west", "north-east"]}, geometry=boxes, crs=4326) if request.param else None,
    )
    tables["person_file"] = person_file.astype({"cars": "str"}).assign(all="all")
    return tables


def groups(survey, table):
    """The rows of each group in a table, with the group's weighted days and their trips."""
    days = survey.days[survey.days.weight > 0].merge(survey.person_file.drop(columns="weight")).fillna({"area": "?"})
    days["day_type"] = np.where(days.day.dt.day_of_week < 5, "weekday", "weekend")
    by_group = survey[f"{table}_by_group"].fillna({"value": "?"}).groupby(["attribute", "value", "day_type"])
    assert {attribute for attribute, _, _ in by_group.groups} == {"all", "cars", "area"}
    for (attribute, value, day_type), rows in by_group:
        own_days = days[(days[attribute] == value) & ((days.day_type == day_type) | (day_type == "all"))]
        yield rows, own_days, survey.survey_trips.merge(own_days[["subject", "day"]])


def test_the_trip_file_has_the_counted_trips_of_valid_days(survey):
    trips = survey.trips.merge(survey.days, on="subject", suffixes=("", "_of_day"))
    trips = trips[(trips.started_at >= trips.started_at_of_day) & (trips.started_at < trips.finished_at_of_day)]
    counted = trips[trips.is_valid & (trips.distance_m >= 100)]
    assert 0 < len(counted) < len(trips)
    columns = ["subject", "day", "trip_id", "weight", "main_mode", "distance_m"]
    assert survey.survey_trips[columns].to_numpy().tolist() == counted[columns].to_numpy().tolist()
    assert survey.survey_trips.trip_number.tolist() == (counted.groupby(["subject", "day"]).cumcount() + 1).tolist()
    local = counted.started_at.dt.tz_convert(ZONE).dt.strftime("%Y-%m-%d %H:%M:%S")
    assert survey.survey_trips.local_start.tolist() == local.tolist()


def test_the_rates_are_the_trip_files(survey):
    for rows, days, trips in groups(survey, "trip_rates"):
        trips = trips.assign(trips=1, travel_s=(trips.finished_at - trips.started_at).dt.total_seconds())
        for row in rows.itertuples():
            total = (trips.weight * trips[row.measure])[trips.scope == row.scope].sum()
            assert row.per_day == approx(total / days.weight.sum())
            assert (row.people, row.days) == (days.subject.nunique(), len(days))


def test_the_shares_are_the_trip_files(survey):
    for rows, _, trips in groups(survey, "mode_shares"):
        legs = survey.legs.merge(trips[["trip_id", "scope", "weight"]])
        by_basis = {"trips": trips.assign(mode=trips.main_mode), "legs": legs}
        by_basis["distance"] = legs.assign(weight=legs.weight * legs.distance_m)
        for (scope, basis), shares in rows.groupby(["scope", "basis"]):
            by_mode = by_basis[basis][by_basis[basis].scope == scope].groupby("mode").weight
            assert shares["share"].tolist() == approx((by_mode.sum() / by_mode.sum().sum()).tolist())
            assert shares.set_index("mode")["sample"].to_dict() == by_mode.size().to_dict()


def test_the_profile_is_the_trip_files(survey):
    for rows, days, trips in groups(survey, "time_of_day"):
        by_hour = trips.groupby(["scope", trips.started_at.dt.tz_convert(ZONE).dt.hour]).weight.sum()
        found = rows[rows.per_day > 0].set_index(["scope", "hour"]).per_day
        assert found.to_dict() == approx((by_hour / days.weight.sum()).to_dict())


@pytest.mark.parametrize("table", ["trip_rates", "mode_shares", "time_of_day"])
def test_a_plain_total_is_that_of_everyone_on_all_days(survey, table):
    of_everyone = survey[f"{table}_by_group"].query("attribute == 'all' and day_type == 'all'")
    of_everyone = of_everyone[~of_everyone.isin(["co2_g"]).any(axis=1)]
    pd.testing.assert_frame_equal(survey[table], of_everyone[survey[table].columns].reset_index(drop=True))


def test_the_flows_and_the_tours_are_the_trip_files(survey):
    trips = survey.survey_trips.fillna({"origin_zone": "?", "destination_zone": "?"})
    flows = survey.flows.fillna({"origin": "?", "destination": "?"}).groupby(["origin", "destination", "mode"])
    by_flow = trips.groupby(["origin_zone", "destination_zone", "main_mode"])
    assert flows.trips.sum().to_dict() == by_flow.size().to_dict()
    assert flows.trips_per_day.sum().to_dict() == approx(by_flow.weight.sum().to_dict())
    rate = survey.trip_rates.query("measure == 'trips'").per_day.sum()
    assert survey.flows.trips_per_day.sum() == approx(rate * survey.days.weight.sum())
    weekdays = survey.flows[survey.flows.day_type == "weekday"]
    rates = survey.trip_rates_by_group.query("attribute == 'all' and day_type == 'weekday' and measure == 'trips'")
    assert weekdays.trips_per_day_of_type.sum() == approx(rates.per_day.sum() * survey.days.weight.sum())

    by_tour = trips.groupby("tour_id")
    assert survey.tours.set_index("tour_id").trips.to_dict() == by_tour.size().to_dict() != {}
    weights = survey.person_file.set_index("subject").weight.fillna(0)
    mean = np.average(survey.mobility.trips_per_day, weights=weights[survey.mobility.subject])
    assert mean == approx(survey.trip_rates.query("measure == 'trips' and scope == 'everyday'").per_day.item())


@pytest.mark.parametrize("people", [8, 40])
@pytest.mark.parametrize("shares", [False, True])
def test_intervals_hold_the_truth_under_very_unequal_weights(people, shares):
    rng = np.random.default_rng(0)
    held = []
    for _ in range(40):
        weight = rng.lognormal(0, 1, (people, 1))
        trips = rng.integers(5, 25, (people, 1))
        by_car = rng.binomial(trips, rng.beta(1.6, 2.4, (people, 100)))
        found = ratios(pd.DataFrame(weight * by_car), pd.Series((weight * trips).ravel()), 0.95, shares=shares)
        held.append(((found.low < 0.4) & (found.high > 0.4)).mean())
    assert 0.93 < np.mean(held) < 0.985
