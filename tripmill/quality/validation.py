"""Great Expectations on an open DuckDB connection, so that no row leaves the database.

This is the only module that imports Great Expectations, which takes seconds. It makes no data context, so nothing is
stored or sent anywhere. For that it uses classes below the public interface; tests/quality/test_suites.py covers each.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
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


class RuleOutcome(NamedTuple):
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
        """The base class asks PostgreSQL's catalog, which is slow in DuckDB and lacks temporary views."""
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
    """Judges a connection's tables and views by rules, whose `$PARAMETER`s come from `parameters`.

    A rule that cannot be run is an error in its `suite`, and is never taken for bad data.
    """

    def __init__(self, connection: Connection, parameters: Mapping[str, Any]) -> None:
        engine = sqlalchemy.create_engine(
            "duckdb+borrowed://", creator=lambda: ConnectionWrapper(connection), poolclass=sqlalchemy.StaticPool
        )
        self._engine = SqlAlchemyExecutionEngine(engine=engine, create_temp_table=False, caching=False)
        self._connection = connection
        self._parameters = dict(parameters)

    def outcomes(self, view: str, rules: Sequence[Rule], suite: str) -> list[RuleOutcome]:
        """The outcome of each rule on a view."""
        with self._validator(view, suite) as validator:
            column_outcomes = iter(self._by_column(validator, [rule for rule in rules if rule.type != BY_QUERY]))
            return [_by_query(validator, rule) if rule.type == BY_QUERY else next(column_outcomes) for rule in rules]

    def unexpected_rows(self, view: str, rule: Rule, columns: Sequence[str], suite: str) -> str | None:
        """A query for the rows of a view that break a rule, or None for a rule about a whole column, such as its mean.

        The rows have `columns`, unless the rule is itself a query. Then they have the columns that it selects.
        """
        if rule.type == BY_QUERY:
            return _query_of(rule).replace("{batch}", view)
        if not columns:
            return None
        with self._validator(view, suite) as validator:
            wanted = {"unexpected_index_column_names": list(columns), "return_unexpected_index_query": True}
            (result,) = self._results(validator, [rule], "BASIC", wanted)
        query: str | None = result.result.get("unexpected_index_query")
        return query and query.rstrip(";")

    @contextmanager
    def _validator(self, view: str, suite: str) -> Iterator[Validator]:
        batch = Batch(data=SqlAlchemyBatchData(self._engine, table_name=view))
        try:
            yield _QuietValidator(self._engine, batches=[batch])
        except Exception as error:
            cause = str(error).strip().split("\n[SQL")[0]
            raise UsageError(f"a rule in expectations/{suite}.json cannot be run: {cause}") from error
        finally:
            self._connection.abort()  # a result of which one row was fetched blocks the connection until it is dropped

    def _by_column(self, validator: Validator, rules: list[Rule]) -> list[RuleOutcome]:
        """The rules share one pass over the rows. Only those that fail get a second, for their counts."""
        passed = [bool(result.success) for result in self._results(validator, rules, "BOOLEAN_ONLY")]
        broken = [rule for rule, holds in zip(rules, passed, strict=True) if not holds]
        counts = (result.result.get("unexpected_count") for result in self._results(validator, broken, "BASIC"))
        outcomes = []
        for rule, holds in zip(rules, passed, strict=True):
            if holds:
                outcomes.append(RuleOutcome(True, None if "mostly" in rule.kwargs else 0))
            else:
                outcomes.append(RuleOutcome(False, next(counts)))
        return outcomes

    def _results(
        self, validator: Validator, rules: list[Rule], detail: str, extras: Mapping[str, Any] | None = None
    ) -> list[Any]:
        if not rules:
            return []
        configurations = [ExpectationConfiguration(rule.type, dict(rule.kwargs)) for rule in rules]
        for configuration in configurations:
            configuration.process_suite_parameters(self._parameters)
        no_samples = {"partial_unexpected_count": 0}  # they would be people's values
        result_format = {"result_format": detail, **no_samples, **(extras or {})}
        options = {"catch_exceptions": False, "result_format": result_format}
        return list(validator.graph_validate(configurations, options))


def _by_query(validator: Validator, rule: Rule) -> RuleOutcome:
    """Ask for the count alone. The whole expectation would run its query again, to fetch a sample of the rows."""
    batch = {"batch_id": validator.active_batch_id}
    metric = MetricConfiguration("unexpected_rows_query.row_count", batch, {"unexpected_rows_query": _query_of(rule)})
    graph = validator.metrics_calculator.build_metric_dependency_graph([metric])
    counts, _ = validator.metrics_calculator.resolve_validation_graph(graph, {"catch_exceptions": False})
    return RuleOutcome(counts[metric.id] == 0, int(counts[metric.id]))


def _query_of(rule: Rule) -> str:
    return str(rule.kwargs["unexpected_rows_query"]).rstrip("; \n")
