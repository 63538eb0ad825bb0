"""Charts as the plain data that plotly.js draws. Their labels are our own words, never a user's text."""

from collections.abc import Sequence
from typing import Any, NamedTuple

BLUE, PALE, GREY, INK = "#2b6299", "#a9c4de", "#98a1ad", "#1b2430"
GREEN, AMBER, RED = "#23805a", "#d9922b", "#c23b2e"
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
    shown = [series for series in stack if any(series.values)] or stack[:1]
    bars = [
        {"type": "bar", "name": name, "x": list(map(str, labels)), "y": list(values), "marker": {"color": colour}}
        for name, values, colour in shown
    ]
    layout = {"xaxis": {"title": {"text": axis}}, "yaxis": {"hoverformat": digits}}
    return {"data": bars, "layout": layout, "has_legend": len(stack) > 1}
