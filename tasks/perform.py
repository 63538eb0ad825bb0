"""Running a stage if anything that it depends on has changed, and writing down what it did."""

import logging
import time
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import pandas as pd
import pyarrow as pa

from tripmill.errors import TripmillError
from tripmill.quality.checks import Check, check_rows, finding_rows
from tripmill.tasks.graph import StageGraph
from tripmill.tasks.keys import lineage, stage_key
from tripmill.tasks.run import Run
from tripmill.tasks.stage import Result, Stage
from tripmill.tasks.work import opened_for
from tripmill.warehouse import Writer

log = logging.getLogger("tripmill")
StageOutcome = Literal["computed", "updated", "reused", "skipped"]


class StageEntry(NamedTuple):
    """What the logs say of a stage, beside its `Result`."""

    position: int
    stage: str
    outcome: StageOutcome
    seconds: float
    key: str = ""


def perform(stage: Stage, graph: StageGraph, run: Run, warehouse: Writer) -> None:
    """Bring a stage's tables up to date."""
    started = time.perf_counter()
    last = warehouse.record("warehouse/last_stage", stage=stage.name)
    key = stage_key(stage, run, warehouse)
    has_new_key = key != last.get("key")
    is_stale = has_new_key or _is_forced(stage, graph, run) or warehouse.changed(*stage.rebuilds_on)
    is_retrained = run.request.retrain and bool(stage.fits)
    if is_stale or is_retrained or stage.always or warehouse.changed(*stage.reads):
        rebuild = is_stale or last["outcome"] == "skipped"
        with opened_for(stage, run, rebuild=rebuild, lineage=lineage(stage, graph, run)) as work:
            result = stage.body(work)
        _store(stage, result, warehouse)
        outcome = _outcome(stage, result, warehouse, rebuild=rebuild)
    else:
        result = _last_result(stage, last, warehouse)
        outcome = "skipped" if last["outcome"] == "skipped" else "reused"
    seconds = time.perf_counter() - started
    entry = StageEntry(graph.position(stage.name), stage.name, outcome, seconds, key)
    enter_stage(warehouse, entry, result)


def enter_stage(warehouse: Writer, entry: StageEntry, result: Result) -> None:
    """Enter a stage in the logs `stages` and `metrics`, and print its line."""
    note = _note(result)
    warehouse.append("stages", pa.Table.from_pylist([entry._asdict() | {"note": note or None}]))

    training_sizes = {f"{model.name}_model_training_size": model.training_size for model in result.models}
    figures = {**result.figures, **training_sizes, "seconds": entry.seconds, "rows": result.rows}
    values = pa.array(pd.Series(list(figures.values()), dtype="float64"))
    warehouse.append(
        "metrics", pa.table({"stage": [entry.stage] * len(figures), "name": list(figures), "value": values})
    )

    rows = f"{result.rows:,} rows" if result.rows else ""
    log.info(f"{entry.stage:<12}{entry.outcome:<9}{entry.seconds:6.1f} s {rows:>16}  {note}".rstrip())


def _is_forced(stage: Stage, graph: StageGraph, run: Run) -> bool:
    start = run.request.start
    return start is not None and graph.position(stage.name) >= graph.position(start)


def _store(stage: Stage, result: Result, warehouse: Writer) -> None:
    """Empty a skipped stage's tables, log its checks, and make its failed checks its findings."""
    if result.skipped:
        for table in stage.writes:
            warehouse.retire(table)
    if result.checks:
        warehouse.append("checks", check_rows(result.checks).assign(stage=stage.name))
    _stop_on_errors(result.checks)
    own_findings = pa.table({"stage": [stage.name]})
    findings = finding_rows(result.checks)
    if findings.empty:
        warehouse.retire("findings", within=own_findings)
    else:
        warehouse.replace("findings", findings.assign(stage=stage.name), within=own_findings)


def _stop_on_errors(checks: Sequence[Check]) -> None:
    errors = [check for check in checks if check.severity == "error" and not check.passed]
    if errors:
        sentences = (f'`{check.table_name}` breaks the rule "{check.description}" {check.advice}' for check in errors)
        raise TripmillError(f"nothing was published: {' '.join(sentences)}")


def _outcome(stage: Stage, result: Result, warehouse: Writer, *, rebuild: bool) -> StageOutcome:
    if result.skipped:
        return "skipped"
    if rebuild or any(model.changed for model in result.models):
        return "computed"
    tables = set(stage.writes or stage.reads)  # a stage that writes no table has worked if its inputs changed
    tables.discard("files")  # it changes even when a file is only touched or removed
    has_worked = result.rows > 0 or warehouse.changed(*tables)
    return "updated" if has_worked else "reused"


def _last_result(stage: Stage, last: dict[str, Any], warehouse: Writer) -> Result:
    """What was said of a stage's output still holds while that output is reused."""
    figures = warehouse.figures("warehouse/figures", run=last["run_id"], stage=stage.name)
    return Result(figures=figures, notes=[last["note"]] if last["note"] else [])


def _note(result: Result) -> str:
    parts = [result.skipped] if result.skipped else []
    parts += [f"{model.name} model {model.version}" for model in result.models]
    parts += result.notes
    warnings = [check.name for check in result.checks if check.severity == "warning" and not check.passed]
    if warnings:
        parts.append(f"warnings: {', '.join(warnings)}")
    return "; ".join(parts)
