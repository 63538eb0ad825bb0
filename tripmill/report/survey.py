"""A travel survey's headline figures, and how the results compare with the diaries."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from tripmill.settings.modes import MODES
from tripmill.warehouse import Database


class Confusion(NamedTuple):
    """Legs by the diary's mode (rows) and the inferred one (columns)."""

    modes: list[str]
    legs: list[list[int]]
    is_held_out: bool


@dataclass(frozen=True)
class Survey:
    """`shares` rest on valid days, with weights, if `rates` has any; or else on all legs as they are."""

    rates: dict[str, dict[str, Any]]
    shares: list[dict[str, Any]]
    day_counts: list[dict[str, Any]]
    outcomes: list[dict[str, Any]]
    unreported: list[dict[str, Any]]
    confusion: Confusion | None


def survey(database: Database, metrics: Mapping[str, float]) -> Survey | None:
    """`metrics` are the run's, by `stage.name`. Where every leg has one mode there is nothing to tell."""
    shares = database.records("report/mode_shares") or database.records("report/leg_shares")
    day_counts = database.records("report/day_counts")
    if len(shares) < 2 and not day_counts:
        return None
    return Survey(
        {rate["measure"]: rate for rate in database.records("report/trip_rates")},
        shares,
        day_counts,
        database.records("report/outcomes"),
        database.records("report/unreported"),
        _confusion(database, metrics),
    )


def _confusion(database: Database, metrics: Mapping[str, float]) -> Confusion | None:
    """The held-out counts where there are any, since the model may have learned from the diaries."""
    pairs: list[tuple[str, str]] = [(reported, inferred) for reported in MODES for inferred in MODES]
    held_out = {pair: int(metrics.get("modes.held_out_{}_named_{}".format(*pair)) or 0) for pair in pairs}
    is_held_out = any(held_out.values())
    legs = held_out if is_held_out else {(row[0], row[1]): row[2] for row in database.read("mode_confusion").to_numpy()}
    modes: list[str] = [mode for mode in MODES if any(count and mode in pair for pair, count in legs.items())]
    rows = [[legs.get((reported, inferred), 0) for inferred in modes] for reported in modes]
    return Confusion(modes, rows, is_held_out) if modes else None
