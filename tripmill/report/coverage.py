"""How well each subject's days were observed."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from tripmill.report.charts import AMBER, BLUE, RED, Figure, Series, columns
from tripmill.report.words import words
from tripmill.warehouse import Database

MOST_SUBJECTS = 60
MOST_ABSENT = 200
MOST_CELLS = 60
FEWEST_DAYS = 28  # a single night is seen beside the weeks before it
_HEALTH_COLOURS = {"ok": BLUE, "frozen": AMBER, "shared_id": RED}


@dataclass(frozen=True)
class CoverageSection:
    """The coverage of the newest days.

    Each of `subjects` is drawn as a strip of `cells` cells, and each cell stands for `days_per_cell` days.
    `absent` are the subjects with no fix in the period.
    `healths` sums up the days of each health, and `hours` is the chart of how long they were observed.
    """

    since: date
    until: date
    days_per_cell: int
    cells: int
    subjects: list[dict[str, Any]]
    absent: list[dict[str, Any]]
    healths: list[dict[str, Any]]
    hours: Figure


def coverage(database: Database) -> CoverageSection | None:
    """The section on coverage, or None if there are no fixes."""
    period = database.record("report/coverage_period", fewest_days=FEWEST_DAYS, most_cells=MOST_CELLS)
    if period["since"] is None:
        return None
    healths = database.records("report/coverage_hours", **period)
    stack = [Series(words(row["health"]), row["by_hours"], _HEALTH_COLOURS[row["health"]]) for row in healths]
    return CoverageSection(
        **period,
        subjects=database.records("report/coverage_subjects", most=MOST_SUBJECTS, **period),
        absent=database.records("report/coverage_absent", most=MOST_ABSENT, since=period["since"]),
        healths=healths,
        hours=columns(range(24), *stack, axis="Whole hours observed in the day"),
    )
