"""A travel survey's headline figures, and how the results compare with the diaries."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from tripmill.settings.modes import MODES
from tripmill.warehouse import Database

MOST_PURPOSES = 8
MOST_DOUBTFUL_DAYS = 8
MOST_GROUPS = 40
MOST_VALUES = 10  # of one column of the person file

LegsByModes = dict[tuple[str, str], int]
"""The number of legs for each pair of a reported and an inferred mode."""


class ConfusionMatrix(NamedTuple):
    """Legs by the diary's mode (rows) and the inferred one (columns)."""

    modes: list[str]
    legs: list[list[int]]
    is_held_out: bool


@dataclass(frozen=True)
class SurveySection:
    """`rates` are by measure. `shares` are the survey's weighted ones, or with no valid day those of all legs."""

    rates: dict[str, dict[str, Any]]
    shares: list[dict[str, Any]]
    day_counts: list[dict[str, Any]]
    purposes: list[dict[str, Any]]
    groups: list[dict[str, Any]]
    doubtful_days: list[dict[str, Any]]
    outcomes: list[dict[str, Any]]
    unreported: list[dict[str, Any]]
    confusion: ConfusionMatrix | None


def survey(database: Database, metrics: Mapping[str, float]) -> SurveySection | None:
    """The section on the survey, or None if there are no days and only one mode. `metrics` are by `stage.name`."""
    shares = database.records("report/mode_shares") or database.records("report/leg_shares")
    day_counts = database.records("report/day_counts")
    if len(shares) < 2 and not day_counts:
        return None
    return SurveySection(
        rates={rate["measure"]: rate for rate in database.records("report/trip_rates")},
        shares=shares,
        day_counts=day_counts,
        purposes=database.records("report/purposes", most=MOST_PURPOSES),
        groups=database.records("report/groups", most=MOST_GROUPS, most_values=MOST_VALUES),
        doubtful_days=database.records("report/doubtful_days", most=MOST_DOUBTFUL_DAYS),
        outcomes=database.records("report/outcomes"),
        unreported=database.records("report/unreported"),
        confusion=_confusion_matrix(database, metrics),
    )


def _confusion_matrix(database: Database, metrics: Mapping[str, float]) -> ConfusionMatrix | None:
    """The held-out counts are preferred, since the model may have learned from the diaries."""
    held_out = _held_out_legs(metrics)
    legs = held_out or _compared_legs(database)
    if not legs:
        return None
    used = {mode for pair in legs for mode in pair}
    modes: list[str] = [mode for mode in MODES if mode in used]
    rows = [[legs.get((reported, inferred), 0) for inferred in modes] for reported in modes]
    return ConfusionMatrix(modes, rows, is_held_out=bool(held_out))


def _held_out_legs(metrics: Mapping[str, float]) -> LegsByModes:
    legs: LegsByModes = {}
    for reported, inferred in product(MODES, MODES):
        count = metrics.get(f"modes.held_out_{reported}_named_{inferred}")
        if count:
            legs[reported, inferred] = int(count)
    return legs


def _compared_legs(database: Database) -> LegsByModes:
    return {(row.diary_mode, row.inferred_mode): row.legs for row in database.read("mode_confusion").itertuples()}
