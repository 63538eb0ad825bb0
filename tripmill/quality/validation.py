"""Great Expectations on an open DuckDB connection, so that no row leaves the database.

Importing this module imports Great Expectations, which takes seconds. No data context is made, so
nothing is stored or sent anywhere.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy
from duckdb_engine import ConnectionWrapper, Dialect
from great_expectations.core.batch import Batch
from great_expectations.execution_engine import SqlAlchemyExecutionEngine
from great_expectations.execution_engine.sqlalchemy_batch_data import SqlAlchemyBatchData
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
from great_expectations.validator.metric_configuration import MetricConfiguration
from great_expectations.validator.validator import Validator

from tripmill.errors import UsageError
from tripmill.quality.suites import BY_QUERY, Rule
from tripmill.warehouse.connection import Connection


class Verdict(NamedTuple):
    """Whether a rule holds, and how many rows break it, where that is known."""

    passed: bool
    failed: int | None


class BorrowedDialect(Dialect):  # type: ignore[misc]
    """Leaves the connection's transactions alone: Great Expectations fetches results after it has rolled back."""

    supports_statement_cache = False

    def do_begin(self, connection: Any) -> None: ...
    def do_commit(self, connection: Any) -> None: ...
    def do_rollback(self, connection: Any) -> None: ...
    def do_close(self, connection: Any) -> None: ...

    def get_columns(self, connection: Any, table_name: str, *_: Any, **__: Any) -> list[dict[str, Any]]:
        """PostgreSQL's catalog, which the base class asks, is slow in DuckDB and lacks temporary views."""
        described = connection.exec_driver_sql(f"DESCRIBE {table_name}").fetchall()
        return [{"name": name, "type": sqlalchemy.types.NullType()} for name, *_ in described]

    def get_pk_constraint(self, *_: Any, **__: Any) -> dict[str, Any]:
        return {}


class _QuietValidator(Validator):  # type: ignore[misc]
    def _determine_progress_bars(self) -> bool:
        """Only a data context can otherwise turn them off."""
        return False


sqlalchemy.dialects.registry.register("duckdb.borrowed", __name__, BorrowedDialect.__name__)


class Validation:
    """Judges a connection's tables and views by rules, whose `$PARAMETER`s come from `parameters`."""

    def __init__(self, connection: Connection, parameters: Mapping[str, Any]) -> None:
        engine = sqlalchemy.create_engine(
            "duckdb+borrowed://", creator=lambda: ConnectionWrapper(connection), poolclass=sqlalchemy.StaticPool
        )
        self._engine = SqlAlchemyExecutionEngine(engine=engine, create_temp_table=False, caching=False)
        self._connection, self._parameters = connection, dict(parameters)

    def verdicts(self, view: str, rules: Sequence[Rule], suite: str) -> list[Verdict]:
        """A verdict for each rule. A rule that cannot be run is an error in `suite`, never taken for bad data."""
        batch = Batch(data=SqlAlchemyBatchData(self._engine, table_name=view))
        validator = _QuietValidator(self._engine, batches=[batch])
        try:
            by_column = iter(self._by_column(validator, [rule for rule in rules if rule.type != BY_QUERY]))
            return [_by_query(validator, rule) if rule.type == BY_QUERY else next(by_column) for rule in rules]
        except Exception as error:
            cause = str(error).strip().split("\n[SQL")[0]
            raise UsageError(f"a rule in expectations/{suite}.json cannot be run: {cause}") from error
        finally:
            self._connection.abort()  # a result of which one row was fetched blocks the connection until it is dropped

    def _by_column(self, validator: Validator, rules: list[Rule]) -> list[Verdict]:
        """The rules share one pass over the rows. Only those that fail get a second, for their counts."""
        passed = [bool(result.success) for result in self._results(validator, rules, "BOOLEAN_ONLY")]
        broken = [rule for rule, holds in zip(rules, passed, strict=True) if not holds]
        counts = (result.result.get("unexpected_count") for result in self._results(validator, broken, "BASIC"))
        return [
            Verdict(True, None if "mostly" in rule.kwargs else 0) if holds else Verdict(False, next(counts))
            for rule, holds in zip(rules, passed, strict=True)
        ]

    def _results(self, validator: Validator, rules: list[Rule], detail: str) -> list[Any]:
        configurations = [ExpectationConfiguration(rule.type, dict(rule.kwargs)) for rule in rules]
        for configuration in configurations:
            configuration.process_suite_parameters(self._parameters)
        result_format = {"result_format": detail, "partial_unexpected_count": 0}  # no sample of people's values
        options = {"catch_exceptions": False, "result_format": result_format}
        return list(validator.graph_validate(configurations, options)) if rules else []


def _by_query(validator: Validator, rule: Rule) -> Verdict:
    """Ask for the count alone. The whole expectation would run its query again, to fetch rows that we never show."""
    query = {"unexpected_rows_query": rule.kwargs["unexpected_rows_query"].rstrip("; \n")}
    metric = MetricConfiguration("unexpected_rows_query.row_count", {"batch_id": validator.active_batch_id}, query)
    graph = validator.metrics_calculator.build_metric_dependency_graph([metric])
    counts, _ = validator.metrics_calculator.resolve_validation_graph(graph, {"catch_exceptions": False})
    return Verdict(counts[metric.id] == 0, int(counts[metric.id]))
