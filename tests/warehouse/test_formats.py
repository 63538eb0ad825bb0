"""A warehouse of any released format opens whole."""

import gzip
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import tripmill
from tripmill.errors import TripmillError
from tripmill.warehouse import TABLES, formats
from tripmill.warehouse.connection import connect, fetched
from tripmill.warehouse.schema import standing

HERE = Path(__file__).parent
RELEASED = sorted(HERE.glob("format-?.sql"))
COLUMNS = "SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE schema_name = 'history'"
SPARSE_COLUMNS = {(table.name, each.name, each.type) for table in TABLES.values() for each in table.sparse_columns}


@pytest.mark.parametrize("released", RELEASED, ids=lambda file: file.stem)
def test_migrating_a_released_format_gives_todays_tables(released):
    """Once a format's file is here, this fails when the schema changes and `FORMAT` does not."""
    with closing(connect()) as old, closing(connect()) as new:
        old.execute(released.read_text())
        formats.migrate(old)
        formats.create(new)
        migrated = set(old.sql(COLUMNS).fetchall())
        assert migrated - SPARSE_COLUMNS == set(new.sql(COLUMNS).fetchall())
    assert len(RELEASED) >= formats.FORMAT - 1


@pytest.fixture
def first_release(project):
    """A project whose warehouse 0.1.0 wrote and whose files are gone, with each table's rows after each run."""
    with connect(project.project.warehouse) as connection:
        connection.execute((HERE / "format-1.sql").read_text())
        connection.execute(gzip.decompress((HERE / "format-1-rows.sql.gz").read_bytes()).decode())
        tables = {table for table, *_ in connection.sql(COLUMNS).fetchall()} - {"format"}
        query = "SELECT * EXCLUDE (added_run, retired_run) FROM history.{} WHERE {} ORDER BY ALL"
        project.rows = {
            (table, run): fetched(connection.sql(query.format(table, standing(run))))
            for table in tables
            for run in (1, 2)
        }
    return project


def assert_old_runs_are_unchanged(project, runs):
    for run in runs:
        with tripmill.warehouse.reading(project.project, run) as database:
            for (table, of_run), rows in project.rows.items():
                if of_run == run:
                    columns = formats.columns_of_run(database, table, run)
                    added_by_other_tables = {"stops": ["purpose", "diary_purpose"], "trips": ["main_mode"]}.get(
                        table, []
                    )
                    assert columns == [*rows, *added_by_other_tables]
                    now = fetched(database.connection.sql(f"SELECT COLUMNS({list(rows)}) FROM {table} ORDER BY ALL"))
                    if not TABLES[table].is_log or run == runs[0] == 1:
                        pd.testing.assert_frame_equal(now[list(rows)], rows, obj=table)


def test_the_first_releases_runs_read_back_unchanged_before_and_after_an_upgrade(first_release, tmp_path):
    project = first_release
    untouched = project.project.warehouse.read_bytes()
    assert_old_runs_are_unchanged(project, [1, 2])
    assert project.project.warehouse.read_bytes() == untouched

    assert project.run().run_id == 3
    assert_old_runs_are_unchanged(project, [1, 2])
    assert project.command("export", "files", tmp_path / "files.csv", "--run", 2) == 0
    assert list(pd.read_csv(tmp_path / "files.csv")) == list(project.rows["files", 2])
    assert project.command("prune", "--keep", 2) == 0
    assert_old_runs_are_unchanged(project, [2])


def test_an_upgrade_brings_back_the_fixes_that_the_first_release_erased(first_release):
    delivered = pd.concat(first_release.rows["fixes", run] for run in (1, 2)).drop_duplicates(["subject", "time"])
    assert len(first_release.rows["fixes", 2]) < len(delivered)
    first_release.run()
    assert len(first_release.table("fixes")) == len(delivered)


def test_a_subject_can_be_forgotten_before_the_first_run_after_an_upgrade(first_release):
    gone, kept = first_release.rows["subjects", 2].subject
    assert first_release.command("forget", gone, "--yes") == 0
    assert first_release.table("subjects").subject.tolist() == [kept]


def test_a_warehouse_from_a_later_release_is_refused(first_release):
    with connect(first_release.project.warehouse) as connection:
        connection.execute("UPDATE history.format SET version = 99")
    with pytest.raises(TripmillError, match="later tripmill"):
        first_release.table("fixes")
