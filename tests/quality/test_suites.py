"""The suites themselves, on an empty warehouse into which faults are put."""

import json
import re

import pytest

from tripmill import Settings
from tripmill.errors import UsageError
from tripmill.quality.suites import Rule, suites
from tripmill.quality.validation import Validation
from tripmill.warehouse import TABLES, Writer
from tripmill.warehouse.connection import connect
from tripmill.warehouse.formats import create
from tripmill.warehouse.schema import listed

FILLERS = {"VARCHAR": "'a'", "BOOLEAN": "false", "DATE": "'2024-01-01'", "TIMESTAMPTZ": "'2024-01-01'", "BLOB": "''"}


@pytest.fixture(scope="module")
def warehouse():
    with connect() as connection:
        create(connection)
        yield connection


def broken(warehouse, folder, table, *rows):
    """The names of the rules that the rows break. Required columns that a row leaves out are filled."""
    warehouse.execute(f"DELETE FROM history.{table}")
    columns = TABLES[table].columns
    usual = {column.name: FILLERS.get(column.type, "1") if column.required else "NULL" for column in columns}
    values = ", ".join(f"({', '.join((usual | row).values())})" for row in rows)
    warehouse.execute(f"CREATE OR REPLACE TEMP VIEW faulty ({listed(usual)}) AS VALUES {values}")
    Writer(warehouse, 1).append(table, "faulty")
    rules = suites(folder)[table]
    outcomes = Validation(warehouse, Settings().quality.model_dump()).outcomes(table, rules, table)
    return {rule.meta.name for rule, outcome in zip(rules, outcomes, strict=True) if not outcome.passed}


def span(start, end):
    return {"started_at": f"'2024-01-01 {start}:00:00'", "finished_at": f"'2024-01-01 {end}:00:00'"}


def test_every_rule_runs_and_is_described(warehouse, tmp_path):
    validation = Validation(warehouse, Settings().quality.model_dump())
    for table, rules in suites(tmp_path).items():
        assert len(validation.outcomes(table, rules, table)) == len(rules)
        assert all(rule.description and (rule.is_critical or rule.meta.advice) for rule in rules)


@pytest.mark.parametrize(
    ("table", "rows", "expected"),
    [
        ("stops", [span(1, 2), span(2, 3)], set()),
        ("stops", [span(1, 5), span(2, 3)], {"no_overlap"}),
        ("stops", [span(1, 2) | {"lat": "'nan'"}], {"on_earth"}),
        ("stops", [span(1, 2) | {"stop_id": "NULL"}], {"required_values"}),
        ("trips", [span(2, 1) | {"status": "'lost'"}], {"forward_in_time", "known_status"}),
        ("legs", [span(5, 6) | {"mode": "'walk'", "confidence": "2"}], {"inside_trip", "possible_confidence"}),
        ("fixes", [{}, {"lat": "2"}], {"one_fix_at_a_time"}),
        ("traversals", [{"length_m": "-1"}], {"forward_in_time", "known_edge", "known_route"}),
    ],
)
def test_a_broken_invariant_is_found(warehouse, tmp_path, table, rows, expected):
    assert broken(warehouse, tmp_path, table, *rows) == expected


WORDY = ("value_set", "unexpected_rows_query")
LOW = {"VARCHAR": "'?'", "BOOLEAN": "false", "DATE": "'1800-01-01'", "TIMESTAMPTZ": "'1800-01-01'", "BLOB": "''"}
HIGH = {"VARCHAR": "'!'", "BOOLEAN": "true", "DATE": "'2800-01-01'", "TIMESTAMPTZ": "'2800-01-01'", "BLOB": "'x'"}


def nonsense(table, rules):
    """Sets of rows that are wrong in every generic way, and that hold each word which the rules mention."""
    columns = TABLES[table].columns
    low = {column.name: LOW.get(column.type, "-999999") for column in columns}
    high = {column.name: HIGH.get(column.type, "999999") for column in columns}
    one_wrong = [{name: value} for name in low for value in (low[name], high[name], "NULL")]
    words = set(re.findall(r"'(\w+)'", str([rule.kwargs.get(key) for rule in rules for key in WORDY])))
    texts = [column.name for column in columns if column.type == "VARCHAR"]
    worded = [high | dict.fromkeys(texts, f"'{word}'") for word in sorted(words)]
    overlapping = [span(1, 5), span(2, 3), span(7, 6)] if "finished_at" in low else []
    return [*one_wrong, *overlapping, {}, {}, *worded, *worded], [low], [high]


@pytest.mark.parametrize("table", [name for name, table in TABLES.items() if not table.is_log])
def test_each_rule_can_fail(warehouse, tmp_path, table):
    unbroken = {rule.meta.name for rule in suites(tmp_path)[table]}
    for rows in nonsense(table, suites(tmp_path)[table]):
        if unbroken:
            unbroken -= broken(warehouse, tmp_path, table, *rows)
    warehouse.execute(f"DELETE FROM history.{table}")
    assert unbroken == set()


def test_the_rows_that_break_a_rule_can_be_named_and_nothing_is_printed(warehouse, tmp_path, capfd):
    rule = Rule(type="expect_column_values_to_be_between", kwargs={"column": "lat", "max_value": 5})
    broken(warehouse, tmp_path, "stops", {"subject": "'north'", "lat": "9"}, {})
    query = Validation(warehouse, {}).unexpected_rows("stops", rule, ["subject"], "stops")
    assert warehouse.execute(f"SELECT subject FROM ({query})").fetchall() == [("north",)]
    assert capfd.readouterr().err == ""


def one_rule(kind, **kwargs):
    return json.dumps({"expectations": [{"type": kind, "kwargs": kwargs}]})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("stops", "{"),
        ("stops", '{"rules": []}'),
        ("stop", '{"expectations": []}'),
        ("stops", one_rule("expect_miracles")),
        ("stops", one_rule("expect_column_values_to_not_be_null", column="height")),
        ("stops", one_rule("unexpected_rows_expectation", unexpected_rows_query="SELECT height FROM {batch}")),
    ],
)
def test_a_faulty_suite_is_named_and_never_taken_for_bad_data(warehouse, tmp_path, name, text):
    (tmp_path / f"{name}.json").write_text(text)
    with pytest.raises(UsageError, match=f"expectations/{name}.json"):
        broken(warehouse, tmp_path, "stops", span(1, 2))


@pytest.mark.parametrize(
    ("kind", "column", "holds", "fails"),
    [
        ("values_to_be_unique", None, {"column": "started_at"}, {"column": "subject"}),
        ("mean_to_be_between", "lat", {"min_value": 0}, {"min_value": 2}),
        ("values_to_be_between", "started_at", {"min_value": "2023-01-01"}, {"min_value": "2025-01-01"}),
        ("value_lengths_to_equal", "subject", {"value": 1}, {"value": 3}),
    ],
)
def test_usual_expectations_work_in_duckdb(warehouse, tmp_path, kind, column, holds, fails):
    for kwargs, expected in ((holds, set()), (fails, {"project_rule_1"})):
        (tmp_path / "stops.json").write_text(one_rule(f"expect_column_{kind}", **{"column": column} | kwargs))
        assert broken(warehouse, tmp_path, "stops", span(1, 2), span(2, 3)) == expected
