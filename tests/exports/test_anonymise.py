"""What a released table shows, and what it does not."""

import hmac
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.exports.conftest import write
from tripmill.errors import TripmillError, UsageError
from tripmill.exports import export
from tripmill.exports.anonymise import RELEASED_ROWS
from tripmill.geodesy import distances_m
from tripmill.warehouse import TABLES, Column


def released(project, table):
    export(project.folder, table, project.folder / "out.parquet", anonymise=True)
    return pd.read_parquet(project.folder / "out.parquet")


def pseudonym(project, text):
    return "x" + hmac.new((project.folder / "anonymise.key").read_bytes(), text.encode(), "sha256").hexdigest()[:20]


def test_no_released_table_holds_a_subject_an_id_or_a_position(town):
    sources = [town.table(name).filter(regex="^subject$|_id$|lat$|lon$") for name in ("stops", "trips", "pois")]
    secrets = {value for rows in sources for value in rows.to_numpy().ravel() if pd.notna(value)}
    for table in RELEASED_ROWS:
        assert not secrets & set(released(town, table).to_numpy().ravel()), table


def test_pseudonyms_are_keyed_and_join_across_tables(town):
    stops, trips = released(town, "stops"), released(town, "trips")
    assert set(stops.subject) == {pseudonym(town, name) for name in town.table("stops").subject}
    assert trips.origin_stop_id.dropna().isin(stops.stop_id).all()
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
    assert set(shown.subject) == {pseudonym(town, name) for name in "abcde"}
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


def test_small_counts_are_suppressed(town):
    pois = town.table("pois").sort_values("subjects").poi_id
    flows = town.table("flows")[:3].assign(origin=[pois.iloc[-1], "Old Town", "Farm"], destination=pois.iloc[0])
    write(town, 2, flows=flows.assign(subjects=[5, 9, 4]))
    shown = released(town, "pois")
    assert len(shown) == (town.table("pois").subjects >= 5).sum() > 0
    assert set(released(town, "flows").origin) == {pseudonym(town, pois.iloc[-1]), "Old Town"}
    assert released(town, "flows").destination.isna().all()


@pytest.mark.parametrize("table", ["fixes", "raw_fixes", "routes", "traversals", "visits", "diary", "runs", "models"])
def test_a_table_without_a_rule_is_refused(town, table):
    with pytest.raises(UsageError, match="no form that is safe"):
        released(town, table)


def test_a_column_without_a_rule_is_refused(town, monkeypatch):
    columns = (*TABLES["stops"].columns, Column("address", "VARCHAR", False, ""))
    monkeypatch.setitem(TABLES, "stops", replace(TABLES["stops"], columns=columns))
    with pytest.raises(UsageError, match="address"):
        released(town, "stops")
