"""The learned speeds of the roads, by period of the week."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tripmill.report.scenes import Box, Layer, MapShapes, Note, Scene, Style
from tripmill.report.words import KMH_PER_MPS, counted, speed, words
from tripmill.warehouse import Database

MOST_EDGES = 6_000
_PERIOD_ORDER = ["all", "night", "morning_peak", "midday", "evening_peak", "evening", "weekend"]
_BAND_BOUNDS_KMH = [50, 35, 25, 15]
_BAND_STYLES = [  # the slowest is drawn last, so it shows where two directions share a line
    Style("50 km/h or more", "#24578c", 2),
    Style("35\N{EN DASH}50", "#7fb0d6", 2),
    Style("25\N{EN DASH}35", "#e6c96b", 2),
    Style("15\N{EN DASH}25", "#e5873a", 2),
    Style("under 15", "#b52f27", 2),
]
_NOT_DRAWN = -1


@dataclass(frozen=True)
class SpeedsSection:
    """`periods` sums up all edges. The map has only those that were driven most, and `drawn_edges` counts them."""

    periods: list[dict[str, Any]]
    drawn_edges: int
    scene: Scene


def speeds(database: Database) -> SpeedsSection | None:
    """The section on road speeds, or None if none were learned. Its map has a view for each period."""
    periods = database.records("report/periods", order=_PERIOD_ORDER)
    if not periods:
        return None
    period_codes = [period["period"] for period in periods]
    period_names = [words(code) for code in period_codes]
    edges = database.records("report/speeds", periods=period_codes, most=MOST_EDGES)

    lines = MapShapes.from_wkb([edge["geometry"] for edge in edges])
    notes = [_edge_note(edge, period_names) for edge in edges]
    layer = Layer("edge", "lines", lines, _BAND_STYLES, classes=_bands_by_period(edges), notes=notes)
    busiest_period = int(np.argmax([period["samples"] for period in periods]))
    scene = Scene([layer], Box.around_most(lines.points), views=period_names, first_view=busiest_period)
    return SpeedsSection(periods, len(edges), scene)


def _bands_by_period(edges: list[dict[str, Any]]) -> list[list[int]]:
    """For each period, the band of each edge's speed. An edge that was not driven then is not drawn."""
    speeds_kmh = np.array([edge["speeds_mps"] for edge in edges], float).T * KMH_PER_MPS
    bands = np.where(np.isnan(speeds_kmh), _NOT_DRAWN, np.digitize(speeds_kmh, _BAND_BOUNDS_KMH))
    return list(bands.tolist())


def _edge_note(edge: dict[str, Any], period_names: list[str]) -> Note:
    title = edge["name"] or f"{words(edge['road_class'])} road"
    facts = [f"{name} {speed(mps)}" for name, mps in zip(period_names, edge["speeds_mps"], strict=True) if mps]
    facts.append(counted(edge["samples"], "traversal"))
    return Note(title, " · ".join(facts))
