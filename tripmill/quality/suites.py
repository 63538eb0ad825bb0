"""Suites of expectations: ours from `expectations/`, with a project's own laid over them."""

import json
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, ValidationError

from tripmill.errors import UsageError
from tripmill.quality.checks import OUR_FAULT, Check, Severity
from tripmill.warehouse import TABLES, Table

BY_QUERY = "unexpected_rows_expectation"


class Meta(BaseModel):
    """What tripmill reads from an expectation's `meta`."""

    name: str = ""
    title: str = ""
    advice: str = ""
    disabled: bool = False


class Rule(BaseModel):
    """An expectation as Great Expectations writes it to JSON."""

    type: str = ""
    kwargs: dict[str, Any] = {}
    description: str | None = None
    severity: Literal["critical", "warning", "info"] = "critical"
    meta: Meta = Meta()

    @property
    def is_critical(self) -> bool:
        return self.severity == "critical"

    @property
    def on_every_row(self) -> "Rule | None":
        """The rule without its `mostly`, if it is about each row's own values. That holds for any part of a table
        if it holds for the whole."""
        if not self.type.startswith(("expect_column_values_", "expect_column_pair_values_")):
            return None
        return self.model_copy(update={"kwargs": self.kwargs | {"mostly": 1.0}})

    def check(
        self,
        table: str,
        severity: Severity,
        passed: bool,
        *,
        checked: int | None = None,
        failed: int | None = None,
        culprits: pd.DataFrame | None = None,
    ) -> Check:
        """The rule's result as a check. A rule without a description is described by its type and columns."""
        columns = [str(value) for key, value in self.kwargs.items() if key.startswith("column")]
        description = self.description or " ".join([self.type.replace("_", " ").capitalize(), *columns])
        return Check(
            name=self.meta.name,
            description=description,
            table_name=table,
            severity=severity,
            passed=passed,
            checked=checked,
            failed=failed,
            advice=None if passed else self.meta.advice or OUR_FAULT,
            title=self.meta.title or f"Not met: {description}",
            culprits=culprits,
        )


class _Suite(BaseModel):
    expectations: list[Rule]


def suites(project_folder: Path) -> dict[str, list[Rule]]:
    """Each table's rules. A project's rule takes the place of ours of the same name, and otherwise joins them."""
    rules = {name: {"required_values": _required_values(table)} for name, table in TABLES.items()}
    for file in _suite_files(files("tripmill.expectations")):
        rules[file.name.removesuffix(".json")] |= {rule.meta.name: rule for rule in _read(file)}
    for file in _suite_files(project_folder) if project_folder.is_dir() else ():
        table = file.name.removesuffix(".json")
        if table not in TABLES or TABLES[table].is_log:
            raise UsageError(f"expectations/{file.name} must be named for a table of data, as in stops.json")
        for number, rule in enumerate(_read(file), 1):
            name = rule.meta.name or f"project_rule_{number}"
            advice = rule.meta.advice or f"This is the project's own rule, number {number} in expectations/{file.name}."
            rule.meta = rule.meta.model_copy(update={"name": name, "advice": advice})
            rules[table][name] = rule
    return {table: [rule for rule in named.values() if not rule.meta.disabled] for table, named in rules.items()}


def _required_values(table: Table) -> Rule:
    """One rule for all of a table's required columns, since each rule has a fixed cost."""
    holds_parsed_records = "problem" in table and "line" in table
    # A packed line would have to be built just to see that it is there.
    checked = [column for column in table.columns if column.required and not column.is_packed]
    lacking = " OR ".join(f'"{column.name}" IS NULL' for column in checked)
    return Rule(
        type=BY_QUERY,
        kwargs={"unexpected_rows_query": f"SELECT 1 FROM {{batch}} WHERE {lacking}"},
        description="Every required column has a value.",
        meta=Meta(name="required_values", disabled=holds_parsed_records or not lacking),
    )


def _suite_files(folder: Traversable) -> list[Traversable]:
    found = (file for file in folder.iterdir() if file.name.endswith(".json") and not file.name.startswith("."))
    return sorted(found, key=lambda file: file.name)


def _read(file: Traversable) -> list[Rule]:
    try:
        return _Suite.model_validate(json.loads(file.read_bytes())).expectations
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except ValueError as error:
        problem = str(error)
    raise UsageError(f"expectations/{file.name} is not a suite of expectations ({problem})")
