"""The quality stage, or gate: each delivery is accepted or refused by itself, and anew when the rules change."""

import pandas as pd

from tripmill.digests import digest
from tripmill.quality import placement
from tripmill.quality.checks import Check
from tripmill.quality.suites import Rule, suites
from tripmill.readers.problems import ADVICE
from tripmill.tasks.records import RAW, RECORD_TABLES, RETAINED, make_kept_views
from tripmill.tasks.roads import roads_of
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work

# Both were set by judgement. A sample need only show whether a delivery lies on the map, and its cost must not grow.
_SAMPLE_SIZE = 5000  # positions from all the deliveries that are judged together
_LEAST_SAMPLE = 8  # positions from each of them
_FAULTS = ADVICE | {
    "swapped_axes": f"has a latitude past 90 degrees: {placement.SWAP_ADVICE}",
    "ends_before_start": "ends before it starts; check that the two columns are not swapped",
}
Refusals = dict[int, str]
"""Why each refused delivery is refused, by its id."""


@stage(
    version=1,
    reads=("files", *RAW, *RETAINED),
    rebuilds_on=("road_map",),
    writes=("admissions",),
    settings=("quality",),
    consults=("quality.expect_deliveries",),
    uses_suites=True,
)
def quality(work: Work) -> Result:
    """Refuse the deliveries that are unreadable, mostly invalid, swapped, or against one of the project's rules."""
    make_kept_views(work)
    map_version = work.record("roads/map").get("version")
    rules_digest = digest(work.lineage, map_version)
    is_forced = work.rebuild and work.run.request.start is not None
    # This step makes `unjudged`, `unjudged_raw_fixes` and `unjudged_raw_diary`, which every later one reads.
    record_count = work.record("quality/unjudged", rules=rules_digest, all=is_forced)["records"]

    sample = work.query("quality/sample", size=_SAMPLE_SIZE, least=_LEAST_SAMPLE)
    places = placement.places_of(sample, roads_of(work))
    rule_refusals, checks = _apply_critical_rules(work)
    swap_refusals = dict.fromkeys(places.delivery_id[places.is_swapped], placement.SWAPPED_ON_MAP)
    refusals = swap_refusals | rule_refusals | _faulty(work)  # the last reason is the one given

    reasons = pd.DataFrame(refusals.items(), columns=["delivery_id", "reason"])
    reasons = reasons.astype({"delivery_id": "int64", "reason": "str"})
    work.execute("quality/admissions", rules=rules_digest, reasons=reasons, places=places)
    work.replace("admissions", "fresh_admissions")
    return Result(rows=record_count, checks=checks)


def _faulty(work: Work) -> Refusals:
    """The deliveries that are unreadable or mostly invalid."""
    refusals = {}
    for row in work.records("quality/faulty", max_invalid_share=work.settings.quality.max_invalid_share):
        refusals[row["delivery_id"]] = row["problem"] or (
            f"{row['invalid']:,} of its {row['records']:,} records are invalid; "
            f"most often a record {_FAULTS[row['fault']]}"
        )
    return refusals


def _apply_critical_rules(work: Work) -> tuple[Refusals, list[Check]]:
    """The deliveries that break a critical rule on a raw table, and the result of each such rule."""
    rules = suites(work.project.suites)
    refusals: Refusals = {}
    checks = []
    for tables in RECORD_TABLES.values():
        critical_rules = [rule for rule in rules[tables.raw] if rule.is_critical]
        for rule in critical_rules:
            failing = _failing_deliveries(work, tables.raw, rule)
            check = rule.check(tables.raw, "quarantine", not failing, failed=len(failing), culprits=pd.DataFrame())
            checks.append(check)
            for delivery_id in failing:
                refusals.setdefault(delivery_id, f'it breaks the rule "{check.description}" {check.advice}')
    return refusals, checks


def _failing_deliveries(work: Work, table: str, rule: Rule) -> list[int]:
    """The unjudged deliveries that break a rule, each judged alone. If every row keeps it, one query shows that."""
    from tripmill.quality.validation import Validation

    validation = Validation(work.connection, work.settings.quality.model_dump())

    def holds(rule: Rule, condition: str) -> bool:
        work.connection.execute(f"CREATE OR REPLACE TEMP VIEW batch AS FROM unjudged_{table} WHERE {condition}")
        return validation.outcomes("batch", [rule], table)[0].passed

    if rule.on_every_row and holds(rule.on_every_row, "true"):
        return []
    deliveries = work.connection.execute(f"SELECT DISTINCT delivery_id FROM unjudged_{table}").fetchall()
    return [delivery_id for (delivery_id,) in deliveries if not holds(rule, f"delivery_id = {delivery_id:d}")]
