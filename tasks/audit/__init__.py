"""The audit stage: the last checks before publishing, and most of the warnings."""

from tripmill.quality import placement
from tripmill.quality.checks import OUR_FAULT, Check
from tripmill.tasks.audit.diaries import diary_checks
from tripmill.tasks.audit.readings import read_alike_check
from tripmill.tasks.audit.rules import Auditor
from tripmill.tasks.records import RAW, RETAINED
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work
from tripmill.warehouse import TABLES

_BOOKKEEPING = ("files", "admissions", "forgotten")
_UNCHECKED = ("findings", "models", *RETAINED)
_DATA = tuple(name for name, table in TABLES.items() if not table.is_log and name not in _UNCHECKED)


@stage(
    version=1, reads=_DATA, settings=("quality", "input.timezone", "input.date_order", "input.crs"), uses_suites=True
)
def audit(work: Work) -> Result:
    """Check each stage's output. A broken invariant stops the run; anything else becomes a finding."""
    auditor = Auditor.of(work)
    checks = [_counts_add_up(work)]
    new_rows = 0
    for table in auditor.filled(_DATA):
        rows = auditor.make_views(table)
        if table not in RAW:  # the gate has applied their critical rules
            checks += auditor.invariants(table, rows)
        checks += auditor.warnings(table, rows)
        if table not in (*RAW, *_BOOKKEEPING):
            new_rows += rows

    deliveries = work.query("audit/placed_deliveries")
    if not deliveries.empty:
        checks += placement.map_checks(deliveries, work.settings.quality.max_off_map_share)
        checks.append(placement.axes_check(deliveries))
    return Result(rows=new_rows, checks=[*checks, read_alike_check(work), *diary_checks(work)])


def _counts_add_up(work: Work) -> Check:
    counts = work.record("audit/accounts")
    unaccounted = counts["records"] - counts["accepted"] - counts["rejected"]
    miscounted = abs(unaccounted) + abs(counts["uncovered"])
    return Check(
        name="counts_add_up",
        description="Every record is in `fixes`, `diary` or `rejects`, and `coverage` counts every fix.",
        table_name="rejects",
        severity="error",
        passed=not miscounted,
        checked=counts["records"],
        failed=miscounted,
        advice=OUR_FAULT if miscounted else None,
    )
