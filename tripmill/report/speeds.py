"""The learned speeds of the roads, by period of the week."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tripmill.report.scenes import Box, Layer, Note, Scene, Shapes, Style
from tripmill.report.words import KMH_PER_MPS, counted, speed, words
from tripmill.warehouse import Database

MOST_EDGES = 6_000
_PERIODS = ["all", "night", "morning_peak", "midday", "evening_peak", "evening", "weekend"]
_BANDS_KMH = [50, 35, 25, 15]
_STYLES = [  # the slowest is drawn last, so it shows where two directions share a line
    Style("50 km/h or more", "#24578c", 2),
    Style("35\N{EN DASH}50", "#7fb0d6", 2),
    Style("25\N{EN DASH}35", "#e6c96b", 2),
    Style("15\N{EN DASH}25", "#e5873a", 2),
    Style("under 15", "#b52f27", 2),
]


@dataclass(frozen=True)
class Speeds:
    """The map has the `drawn` edges that were driven most; `periods` sums up them all."""

    periods: list[dict[str, Any]]
    drawn: int
    scene: Scene


def speeds(database: Database) -> Speeds | None:
    if not (periods := database.records("report/periods", order=_PERIODS)):
        return None
    names = [period["period"] for period in periods]
    edges = database.records("report/speeds", periods=names, most=MOST_EDGES)
    kmh = np.array([edge["speeds_mps"] for edge in edges], float).T * KMH_PER_MPS
    bands = np.where(np.isnan(kmh), -1, np.digitize(kmh, _BANDS_KMH)).tolist()
    shapes = Shapes.from_wkb([edge["geometry"] for edge in edges])
    views = [words(name) for name in names]
    layer = Layer("edge", "lines", shapes, _STYLES, bands, [_note(edge, views) for edge in edges])
    busiest = max(range(len(periods)), key=lambda place: periods[place]["samples"])
    return Speeds(periods, len(edges), Scene([layer], Box.around_most(shapes.points), views, busiest))


def _note(edge: dict[str, Any], periods: list[str]) -> Note:
    by_period = (f"{name} {speed(mps)}" for name, mps in zip(periods, edge["speeds_mps"], strict=True) if mps)
    title = edge["name"] or f"{words(edge['road_class'])} road"
    return Note(title, " · ".join([*by_period, counted(edge["samples"], "traversal")]))
