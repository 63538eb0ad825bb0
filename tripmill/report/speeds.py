"""The learned speeds of the roads, by period of the week."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from tripmill.fleet.speeds import DIRECTIONS
from tripmill.report.scenes import Box, Layer, MapShapes, Note, Scene, Style
from tripmill.report.words import KMH_PER_MPS, counted, speed, words
from tripmill.warehouse import Database

MOST_EDGES = 6_000
_PERIOD_ORDER = ["all", "night", "morning_peak", "midday", "evening_peak", "evening", "weekend"]
_BAND_BOUNDS_KMH = [50, 35, 25, 15]
_BAND_COLOURS = {
    "50 km/h or more": "#24578c",
    "35\N{EN DASH}50": "#7fb0d6",
    "25\N{EN DASH}35": "#e6c96b",
    "15\N{EN DASH}25": "#e5873a",
    "under 15": "#b52f27",
}
_BAND_STYLES = [Style(label, colour, 2, offset=1.5) for label, colour in _BAND_COLOURS.items()]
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
    notes = _notes(edges, period_names)
    layer = Layer("edge", "lines", lines, _BAND_STYLES, classes=_bands_by_period(edges), notes=notes)
    busiest_period = int(np.argmax([period["samples"] for period in periods]))
    scene = Scene([layer], Box.around_most(lines.points), views=period_names, first_view=busiest_period)
    return SpeedsSection(periods, len(edges), scene)


def _bands_by_period(edges: list[dict[str, Any]]) -> list[list[int]]:
    """For each period, the band of each edge's speed. An edge that was not driven then is not drawn."""
    speeds_kmh = np.array([edge["speeds_mps"] for edge in edges], float).T * KMH_PER_MPS
    bands = np.where(np.isnan(speeds_kmh), _NOT_DRAWN, np.digitize(speeds_kmh, _BAND_BOUNDS_KMH))
    return list(bands.tolist())


def _notes(edges: list[dict[str, Any]], period_names: list[str]) -> list[Note]:
    """Each edge's note gives its own direction first, and then the opposite one if that was driven too."""
    lines = shapely.from_wkb([edge["geometry"] for edge in edges])
    details = [_details(edge, heading, period_names) for edge, heading in zip(edges, _headings(lines), strict=True)]
    details_by_line = dict(zip(shapely.to_wkb(lines), details, strict=True))
    notes = []
    for edge, own, way_back in zip(edges, details, shapely.to_wkb(shapely.reverse(lines)), strict=True):
        title = edge["name"] or f"{words(edge['road_class'])} road"
        notes.append(Note(title, f"{own} {details_by_line.get(way_back, '')}".strip()))
    return notes


def _headings(lines: np.ndarray) -> list[str]:
    """The point of the compass from each line's start to its end."""
    start_lon, start_lat = shapely.get_coordinates(shapely.get_point(lines, 0)).T
    end_lon, end_lat = shapely.get_coordinates(shapely.get_point(lines, -1)).T
    east = ((end_lon - start_lon + 180) % 360 - 180) * np.cos(np.radians(start_lat))
    turns = np.arctan2(east, end_lat - start_lat) / (2 * np.pi)
    return [DIRECTIONS[round(turn * len(DIRECTIONS)) % len(DIRECTIONS)] for turn in turns]


def _details(edge: dict[str, Any], heading: str, period_names: list[str]) -> str:
    by_period = zip(period_names, edge["speeds_mps"], strict=True)
    listed = ", ".join(f"{name.lower()} {speed(mps)}" for name, mps in by_period if mps)
    return f"Going {heading}: {listed} ({counted(edge['samples'], 'passage')})."
