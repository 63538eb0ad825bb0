"""The suites themselves, on an empty warehouse into which faults are put."""

import json

import pytest

from tripmill import Settings
from tripmill.errors import UsageError
from tripmill.quality.suites import suites
from tripmill.quality.validation import Validation
from tripmill.warehouse import TABLES
from tripmill.warehouse.connection import connect
from tripmill.warehouse.formats import create

FILLERS = {"VARCHAR": "'a'", "BOOLEAN": "false", "DATE": "'2024-01-01'", "TIMESTAMPTZ": "'2024-01-01'", "BLOB": "''"}


@pytest.fixture(scope="module")
def warehouse():
    with connect() as connection:
        create(connection)
        yield connection


def broken(warehouse, folder, table, *rows):
    """The names of the rules that the rows break. Required columns that a row leaves out are filled."""
    warehouse.execute(f"DELETE FROM history.{table}")
    for row in rows:
        values = {column.name: FILLERS.get(column.type, "1") for column in TABLES[table].columns if column.required}
        listed = ", ".join(f'{value} AS "{name}"' for name, value in (values | row).items())
        warehouse.execute(f"INSERT INTO history.{table} BY NAME SELECT {listed}, 1 AS added_run")
    rules = suites(folder)[table]
    verdicts = Validation(warehouse, Settings().quality.model_dump()).verdicts(table, rules, table)
    return {rule.meta.name for rule, verdict in zip(rules, verdicts, strict=True) if not verdict.passed}


def span(start, end):
    return {"started_at": f"'2024-01-01 {start}:00:00'", "finished_at": f"'2024-01-01 {end}:00:00'"}


def test_every_rule_runs_and_is_described(warehouse, tmp_path):
    validation = Validation(warehouse, Settings().quality.model_dump())
    for table, rules in suites(tmp_path).items():
        assert len(validation.verdicts(table, rules, table)) == len(rules)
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
