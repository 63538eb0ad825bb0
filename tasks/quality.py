"""The gate. Each new delivery of a file is judged by itself: quarantined, or accepted in place of what it corrects."""

import pandas as pd

from tripmill.quality import placement
from tripmill.quality.checks import Check
from tripmill.quality.faults import SWAPPED_ON_MAP, mostly_invalid
from tripmill.quality.suites import Rule
from tripmill.tasks.checking import RAW_TABLES, SUITES_FOLDER, Checker
from tripmill.tasks.roads import roads_of
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work
from tripmill.warehouse import TABLES

_SAMPLE = {"size": 5000, "least": 8}  # positions compared with the map: in all, and from each delivery
_RECENT_NIGHTS = 28


@Stage(
    reads=("files", "raw_fixes", "raw_diary"),
    writes=("quarantine",),
    settings=("input", "quality"),
    folders=(SUITES_FOLDER,),
    models=("roads",),
)
def quality(work: Work) -> None:
    """Quarantine the files that are unreadable or mostly invalid, and warn of what is odd in the others."""
    checker = Checker(work)
    deliveries = work.record("quality/arrivals", since_run=checker.since_run)["deliveries"]
    sizes = {table: checker.expose(table) for table in RAW_TABLES}
    refused = _faulty(work)
    checks = _volume(work)
    for table, rows in sizes.items():
        checks += _suite(checker, table, rows, refused) if rows else []
    checks += _placement(work, refused) if sizes["raw_fixes"] else []
    _settle(work, refused)
    quarantined = work.count("quarantine")
    checker.record([_all_accepted(deliveries, quarantined), *checks])
    work.metrics({"quarantined_files": quarantined})
    work.rows = sum(sizes.values())


def _faulty(work: Work) -> dict[int, str]:
    """The deliveries that are unreadable or mostly invalid, each with its reason."""
    faulty = work.execute("quality/faulty", max_invalid_share=work.settings.quality.max_invalid_share).fetchall()
    return {
        delivery: problem or mostly_invalid(invalid, records, fault)
        for delivery, records, problem, invalid, fault in faulty
    }


def _suite(checker: Checker, table: str, rows: int, refused: dict[int, str]) -> list[Check]:
    """Run a raw table's suite. The deliveries that break a critical rule are added to `refused`."""
    rules = checker.rules[table]
    checks = checker.suite(table, [rule for rule in rules if not rule.is_critical], rows, "warning")
    for rule in (rule for rule in rules if rule.is_critical):
        breakers = _breakers(checker, table, rule)
        checks.append(check := rule.outcome(table, "quarantine", not breakers, None, len(breakers)))
        for delivery in breakers:
            refused.setdefault(delivery, f'it breaks the rule "{check.description}" {check.advice}')
    return checks


def _breakers(checker: Checker, table: str, rule: Rule) -> list[int]:
    """The deliveries that break a rule when judged alone. If no row at all breaks it, they need not be asked."""
    connection = checker.work.connection

    def holds(rule: Rule, where: str) -> bool:
        connection.execute(f"CREATE OR REPLACE TEMP VIEW some_{table} AS FROM new_{table} WHERE {where}")
        return checker.validation.verdicts(f"some_{table}", [rule], table)[0].passed

    if rule.on_every_row and holds(rule.on_every_row, "true"):
        return []
    deliveries = connection.execute(f"SELECT DISTINCT delivery_id FROM new_{table}").fetchall()
    return [delivery for (delivery,) in deliveries if not holds(rule, f"delivery_id = {delivery:d}")]


def _placement(work: Work, refused: dict[int, str]) -> list[Check]:
    """Compare a sample with the road map, if there is one. Deliveries with swapped axes are added to `refused`."""
    if (roads := roads_of(work)) is None:
        return []
    sample = work.query("quality/sample", **_SAMPLE)
    for delivery in placement.swapped(sample, roads):
        refused.setdefault(delivery, SWAPPED_ON_MAP)
    sample = sample[~sample.delivery_id.isin(refused)]
    if sample.empty:
        return []
    return [
        placement.on_the_map(sample, roads, work.settings.quality.max_off_map_share),
        placement.datum(sample, roads),
    ]


def _volume(work: Work) -> list[Check]:
    night = work.record("quality/usual_volume", run=work.run_id, recent=_RECENT_NIGHTS)
    usual, tonight = night["usual"], night["tonight"]
    if usual is None or tonight is None:
        return []
    passed = tonight >= work.settings.quality.min_volume_share * usual
    advice = (
        f"This run brought {tonight:,} records, far fewer than the usual {usual:,.0f}. Is a file missing or cut short?"
    )
    description = "The run brings about the usual volume of records."
    return [
        Check("usual_volume", description, "raw_fixes", "warning", passed, tonight, None, None if passed else advice)
    ]


def _settle(work: Work, refused: dict[int, str]) -> None:
    """Bring `quarantine` up to date, and only then retire the records that accepted deliveries supersede."""
    reasons = pd.DataFrame(refused.items(), columns=["delivery_id", "reason"])
    reasons = reasons.astype({"delivery_id": "int64", "reason": "str"})
    accepted = work.record("quality/verdicts", refused=reasons, run=work.run_id)["accepted"]
    work.replace("quarantine", "fresh_quarantine")
    for table in RAW_TABLES:
        if accepted and (span := TABLES[table].span):
            columns = f"delivery_id, line, subject, {span[0]} AS started_at, {span[1]} AS finished_at"
            work.connection.execute(f"CREATE OR REPLACE TEMP VIEW spanning AS SELECT {columns} FROM {table}")
            work.execute("quality/superseded")
            work.retire(table, within="superseded")


def _all_accepted(deliveries: int, quarantined: int) -> Check:
    advice = "The table `quarantine` names each file and says why. Mend or remove it, or change the setting it names."
    description = "Every file can be read, and most of its records are valid."
    checked = max(deliveries, quarantined)
    return Check(
        "files_accepted",
        description,
        "files",
        "quarantine",
        not quarantined,
        checked,
        quarantined,
        advice if quarantined else None,
    )
