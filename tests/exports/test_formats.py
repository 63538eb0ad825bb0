"""Other tools read each export back as the warehouse has it."""

import duckdb
import geopandas as gpd
import pandas as pd
import pytest
import shapely

from tests.exports.conftest import ODD_NAMES, write
from tripmill import open_table
from tripmill.errors import TripmillError, UsageError
from tripmill.exports import export, formats, selection, workbook
from tripmill.warehouse import TABLES
from tripmill.warehouse.connection import connect

READERS = {"parquet": gpd.read_parquet, "gpkg": gpd.read_file, "geojson": gpd.read_file}


def exported(project, table, extension, **options):
    file = project.folder / f"{table}.{extension}"
    export(project.folder, table, file, **options)
    return file


def assert_same(found, expected):
    """Equal to the millisecond and the centimetre, with columns of the same kinds."""
    assert len(found) == len(expected) > 0
    for name in expected.columns.drop("geometry", errors="ignore"):
        ours, theirs = expected[name], found[name]
        if ours.isna().all():
            assert theirs.isna().all()
        elif ours.dtype.kind == "M":
            assert (ours - theirs).abs().max() <= pd.Timedelta("1ms")
        else:
            assert theirs.dtype.kind in {ours.dtype.kind, "i" if ours.dtype.kind == "f" else None}, name
            pd.testing.assert_series_equal(theirs, ours, check_dtype=False, rtol=1e-9)


@pytest.mark.parametrize("extension", READERS)
@pytest.mark.parametrize("table", ["stops", "pois", "trips"])
def test_geopandas_reads_types_times_and_crs(town, table, extension, monkeypatch):
    monkeypatch.setattr(selection, "BATCH_ROWS", 7)
    found, expected = READERS[extension](exported(town, table, extension)), open_table(town.folder, table)
    assert found.crs.to_epsg() == 4326
    assert_same(found, expected)
    assert shapely.hausdorff_distance(found.geometry.to_numpy(), expected.geometry.to_numpy()).max() < 1e-6


def test_a_table_opens_with_its_positions_as_geometry(town):
    stops, trips = open_table(town.folder, "stops"), open_table(town.folder, "trips")
    assert_same(stops, town.table("stops").sort_values(["subject", "started_at"], ignore_index=True))
    assert (stops.geometry.x == stops.lon).all()
    assert (shapely.get_y(shapely.get_point(trips.geometry, -1)) == trips.destination_lat).all()
    assert type(open_table(town.folder, "flows")) is pd.DataFrame


def test_duckdb_reads_types_times_and_crs(town):
    stops = open_table(town.folder, "stops")
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as client:
        parquet = client.read_parquet(str(exported(town, "stops", "parquet")))
        assert '"code":4326' in str(parquet.types[-1])
        assert_same(parquet.select("* EXCLUDE geometry").df(), stops)
        text = client.read_csv(str(exported(town, "stops", "csv"))).df()
    assert_same(text, stops.replace({"subject": {"=1+1": "'=1+1"}}))


def test_a_workbook_keeps_text_as_text(town):
    book = pd.read_excel(exported(town, "stops", "xlsx"), sheet_name=None, engine="calamine")
    found = book["stops"]
    found = found.assign(**{name: found[name].dt.tz_localize("UTC") for name in ("started_at", "finished_at")})
    assert set(ODD_NAMES) <= set(found.subject)
    assert_same(found, open_table(town.folder, "stops"))
    assert list(book["codebook"].column) == list(found)


@pytest.mark.parametrize("text", ["=A1", "+A1", "-1+A1", "@SUM(A1)", "\t=A1"])
def test_csv_holds_no_formula(town, text):
    write(town, 2, anchors=pd.DataFrame({"subject": [text, "-5"]}))
    assert set(pd.read_csv(exported(town, "anchors", "csv"), dtype=str).subject) == {f"'{text}", "-5"}


def test_every_table_exports_even_when_empty(town):
    for table in TABLES:
        assert len(pd.read_parquet(exported(town, table, "parquet"))) == len(town.table(table))
    for extension in ("csv", "gpkg", "geojson"):
        assert gpd.read_file(exported(town, "routes", extension)).empty


def test_the_codebook_explains_every_column(town):
    book = pd.read_csv(exported(town, "codebook", "csv"))
    assert book.meaning.notna().all()
    assert list(book.query("table == 'trips'").column) == list(town.table("trips"))


def test_an_earlier_run_lacks_the_columns_that_came_later(town):
    write(town, 2)
    with connect(town.project.warehouse) as connection:
        connection.execute("INSERT INTO history.added_columns VALUES ('stops', 'is_added', 2)")
    for run, has_column in ((1, False), (2, True), (None, True)):
        assert ("is_added" in open_table(town.folder, "stops", run=run)) == has_column
        assert (
            "is_added" in set(open_table(town.folder, "codebook", run=run).query("table == 'stops'").column)
        ) == has_column
        for anonymise in (False, True):
            rows = pd.read_csv(exported(town, "stops", "csv", run=run, anonymise=anonymise))
            assert ("is_added" in rows) == has_column


def test_an_earlier_run_reads_as_it_stood(town):
    stops = town.table("stops")
    write(town, 2, stops=stops[:3])
    assert len(pd.read_parquet(exported(town, "stops", "parquet"))) == 3
    assert len(pd.read_parquet(exported(town, "stops", "parquet", run=1))) == len(stops)


@pytest.mark.parametrize(
    ("table", "extension", "advice"),
    [("stop", "csv", "did you mean stops"), ("stops", "shp", ".gpkg"), ("flows", "geojson", "no positions")],
)
def test_a_wrong_request_says_what_would_do(town, table, extension, advice):
    with pytest.raises(UsageError, match=advice):
        exported(town, table, extension)


def test_more_rows_than_a_sheet_holds_are_refused(town, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 100)
    with pytest.raises(UsageError, match="a sheet holds 100"):
        exported(town, "fixes", "xlsx")


def test_a_failed_export_leaves_the_old_file_and_nothing_else(town, monkeypatch):
    def fill_the_disk(_, path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    file = exported(town, "stops", "csv")
    before = file.read_bytes(), set(town.folder.iterdir())
    monkeypatch.setitem(formats.WRITERS, ".csv", fill_the_disk)
    with pytest.raises(TripmillError, match="No space left"):
        exported(town, "stops", "csv")
    assert (file.read_bytes(), set(town.folder.iterdir())) == before


@pytest.mark.parametrize("name", ["gps/day.csv", "gps/new/stops.csv", "ports.csv", "link.csv", "store.csv"])
def test_no_input_is_overwritten(town, name):
    town.configure("people", '[pois]\nnames = "ports.csv"')
    write(town, 2)
    town.configure("people")
    for file in ("gps/day.csv", "ports.csv"):
        town.put(file, "kept")
    (town.folder / "link.csv").symlink_to("gps/day.csv")
    (town.folder / "store.csv").symlink_to("warehouse.duckdb")
    with pytest.raises(UsageError, match=r"an input|warehouse"):
        export(town.folder, "stops", town.folder / name)
    assert (town.folder / "gps/day.csv").read_text() == (town.folder / "ports.csv").read_text() == "kept"


def test_a_glob_guards_just_what_it_would_read(town):
    town.project.settings_file.write_text('[input]\ngps = ["*.csv", "inbox/**/*.parquet"]')
    for name in ("new.csv", "inbox/new.parquet", "inbox/may/new.parquet"):
        with pytest.raises(UsageError, match="an input"):
            export(town.folder, "stops", town.folder / name)
    assert export(town.folder, "stops", town.folder / "out/new.csv") == len(town.table("stops"))


@pytest.mark.parametrize(
    ("wrong", "advice"),
    [
        ({"project": None}, "the path of a project's folder"),
        ({"project": "nowhere"}, "not a project"),
        ({"table": ["stops"]}, "the name of a table"),
        ({"table": "STOPS"}, "did you mean stops"),
        ({"run": "1"}, "the number of a run"),
        ({"run": 1.5}, "the number of a run"),
        ({"run": True}, "the number of a run"),
        ({"run": 0}, "there is no run 0"),
        ({"run": 10**30}, "there is no run"),
    ],
)
def test_a_wrong_argument_to_open_table_is_named(town, wrong, advice):
    with pytest.raises(TripmillError, match=advice):
        open_table(**{"project": town.folder, "table": "stops"} | wrong)


def test_a_run_may_be_named_by_a_value_of_the_runs_table(town):
    run = open_table(town.folder, "runs").run_id.iloc[0]
    assert len(open_table(town.folder, "stops", run=run)) == len(town.table("stops"))
