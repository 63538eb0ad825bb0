"""Every run can be read back, and an unchanged row is stored once."""

from contextlib import closing

import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from tripmill.warehouse import TABLES, Writer, formats
from tripmill.warehouse.connection import connect

NOON = pd.Timestamp("2024-05-06 12:00Z")


@pytest.fixture(scope="module")
def connection():
    with closing(connect()) as connection:
        formats.create(connection)
        yield connection


def fixes(rows):
    frame = pd.DataFrame(sorted(rows, key=str), columns=["subject", "minute", "trip"]).astype({"subject": "str"})
    return frame.assign(time=NOON + pd.to_timedelta(frame.minute, unit="min"), lat=1.0, lon=2.0, day=NOON.date())


def standing(connection, run):
    query = f"SELECT subject, minute(time), trip FROM ({TABLES['fixes'].select(run)})"
    return sorted(connection.sql(query).fetchall(), key=str)


ROWS = st.sets(st.tuples(st.sampled_from(["007", "a'b"]), st.integers(0, 4), st.sampled_from([None, "x"])), min_size=1)


@settings(max_examples=15)
@given(st.lists(ROWS, min_size=2, max_size=4))
def test_each_run_reads_back_and_only_differences_are_stored(connection, states):
    connection.execute("DELETE FROM history.fixes")
    for run, rows in enumerate(states, 1):
        Writer(connection, run).replace("fixes", fixes(rows))
    for run, rows in enumerate(states, 1):
        assert standing(connection, run) == sorted(rows, key=str)
    novel = sum(len(after - before) for before, after in zip([set(), *states], states, strict=False))
    assert connection.sql("SELECT count(*) FROM history.fixes").fetchall() == [(novel,)]


def test_a_window_limits_what_is_replaced(connection):
    connection.execute("DELETE FROM history.fixes")
    Writer(connection, 1).append("fixes", fixes((s, m, None) for s in "ab" for m in range(4)))
    window = pd.DataFrame(
        {"subject": ["a"], "since": NOON + pd.Timedelta("1min"), "until": NOON + pd.Timedelta("2min")}
    )
    writer = Writer(connection, 2)
    writer.replace("fixes", fixes([("a", 2, "new")]), within=window)
    expected = [("a", 0, None), ("a", 2, "new"), ("a", 3, None), *(("b", m, None) for m in range(4))]
    assert standing(connection, None) == expected
    assert writer.changed("fixes")
    assert not Writer(connection, 3).changed("fixes")


LINES = st.lists(st.tuples(st.floats(-180, 180), st.floats(-90, 90)), min_size=2, max_size=5).map(shapely.LineString)


@settings(max_examples=10)
@given(st.lists(LINES, max_size=4))
def test_lines_read_back_as_they_were_given_and_are_stored_once(connection, lines):
    connection.execute("DELETE FROM history.routes")
    numbers = [column.name for column in TABLES["routes"].columns if column.type == "DOUBLE"]
    routes = pd.DataFrame({"piece": range(len(lines)), "geometry": pd.Series(lines, dtype=object)})
    routes = routes.assign(subject="a", trip_id="t", mode="car", started_at=NOON, finished_at=NOON)
    for run in (1, 2):
        Writer(connection, run).replace("routes", routes.assign(**dict.fromkeys(numbers, 0.0)))
    stored = connection.sql("SELECT geometry FROM routes ORDER BY piece").fetchall()
    assert [shapely.from_wkb(wkb) for (wkb,) in stored] == lines
    assert connection.sql("SELECT count(*) FROM history.routes").fetchall() == [(len(lines),)]


def test_a_column_is_stored_only_once_a_row_fills_it():
    with closing(connect()) as connection:
        formats.create(connection)
        Writer(connection, 1).replace("fixes", fixes([("a", 0, None)]))
        assert "trip" in connection.table("fixes").columns and "trip" not in connection.table("history.fixes").columns
        Writer(connection, 2).replace("fixes", fixes([("a", 0, None), ("a", 1, "x")]))
        assert connection.sql("SELECT trip FROM fixes ORDER BY time").fetchall() == [(None,), ("x",)]
        assert connection.sql("SELECT count(*) FROM history.fixes").fetchall() == [(2,)]


def test_every_column_in_the_schema_files_is_understood_and_commented(connection):
    from tripmill.warehouse.schema import SQL

    for table in TABLES.values():
        with closing(connect()) as plain:
            plain.execute((SQL / f"schema/{table.name}.sql").read_text("utf-8"))
            assert plain.table(table.name).columns == table.names
    bare = "FROM duckdb_columns() WHERE database_name = 'memory' AND schema_name = 'main' AND comment IS NULL"
    assert connection.sql(bare).fetchall() == []
