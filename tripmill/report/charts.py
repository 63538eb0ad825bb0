"""Charts as the plain data that plotly.js draws. Their labels are our own words, never a user's text."""

from collections.abc import Sequence
from typing import Any, NamedTuple

BLUE = "#2b6299"
PALE = "#a9c4de"
GREY = "#98a1ad"
INK = "#1b2430"
WHITE = "#ffffff"
GREEN = "#23805a"
AMBER = "#d9922b"
RED = "#c23b2e"
MODE_COLOURS = {
    "walk": "#2f9e73",
    "bike": "#d9a514",
    "bus": "#dd6a35",
    "car": "#2b6cb8",
    "rail": "#8d55ad",
    "air": "#3fb0c9",
    "other": "#66717f",
    "travel": BLUE,  # of no known mode
}

Figure = dict[str, Any]


class Series(NamedTuple):
    """The heights of one kind of bar."""

    name: str
    values: Sequence[float | None]
    colour: str = BLUE


def columns(labels: Sequence[object], *stack: Series, axis: str = "", digits: str = ",~r") -> Figure:
    """Upright bars, one stack for each label. `digits` is a d3 format for the heights."""
    shown = [series for series in stack if any(series.values)]
    if not shown:
        shown = list(stack[:1])  # an empty chart still needs a series to draw its axes
    x = [str(label) for label in labels]
    bars = [
        {"type": "bar", "name": series.name, "x": x, "y": list(series.values), "marker": {"color": series.colour}}
        for series in shown
    ]
    layout = {"xaxis": {"title": {"text": axis}}, "yaxis": {"hoverformat": digits}}
    return {"data": bars, "layout": layout, "has_legend": len(stack) > 1}
