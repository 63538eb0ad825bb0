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
    rules = digest(work.lineage, work.record("roads/map").get("version"))
    is_forced = work.rebuild and work.run.request.start is not None
    records = work.record("quality/unjudged", rules=rules, all=is_forced)["records"]
    places = placement.places_of(work.query("quality/sample", size=_SAMPLE_SIZE, least=_LEAST_SAMPLE), roads_of(work))
    rule_refusals, checks = _break_rules(work)
    swap_refusals = dict.fromkeys(places.delivery_id[places.is_swapped], placement.SWAPPED_ON_MAP)
    refusals = swap_refusals | rule_refusals | _faulty(work)  # the last reason is the one given

    reasons = pd.DataFrame(refusals.items(), columns=["delivery_id", "reason"])
    reasons = reasons.astype({"delivery_id": "int64", "reason": "str"})
    work.execute("quality/admissions", rules=rules, reasons=reasons, places=places)
    work.replace("admissions", "fresh_admissions")
    return Result(rows=records, checks=checks)


def _faulty(work: Work) -> Refusals:
    """The deliveries that are unreadable or mostly invalid."""
    refusals = {}
    for row in work.records("quality/faulty", max_invalid_share=work.settings.quality.max_invalid_share):
        refusals[row["delivery_id"]] = row["problem"] or (
            f"{row['invalid']:,} of its {row['records']:,} records are invalid; "
            f"most often a record {_FAULTS[row['fault']]}"
        )
    return refusals


def _break_rules(work: Work) -> tuple[Refusals, list[Check]]:
    """The deliveries that break a critical rule on a raw table, and the result of each such rule."""
    rules = suites(work.project.suites)
    refusals: Refusals = {}
    checks = []
    for tables in RECORD_TABLES.values():
        for rule in filter(lambda rule: rule.is_critical, rules[tables.raw]):
            breakers = _breakers(work, tables.raw, rule)
            check = rule.check(tables.raw, "quarantine", not breakers, failed=len(breakers), culprits=pd.DataFrame())
            checks.append(check)
            refusals = dict.fromkeys(breakers, f'it breaks the rule "{check.description}" {check.advice}') | refusals
    return refusals, checks


def _breakers(work: Work, table: str, rule: Rule) -> list[int]:
    """The deliveries that break a rule when judged alone. If no row at all breaks it, none is asked alone."""
    from tripmill.quality.validation import Validation

    validation = Validation(work.connection, work.settings.quality.model_dump())

    def holds(rule: Rule, condition: str) -> bool:
        work.connection.execute(f"CREATE OR REPLACE TEMP VIEW batch AS FROM unjudged_{table} WHERE {condition}")
        return validation.outcomes("batch", [rule], table)[0].passed

    if rule.on_every_row and holds(rule.on_every_row, "true"):
        return []
    deliveries = work.connection.execute(f"SELECT DISTINCT delivery_id FROM unjudged_{table}").fetchall()
    return [delivery_id for (delivery_id,) in deliveries if not holds(rule, f"delivery_id = {delivery_id:d}")]
