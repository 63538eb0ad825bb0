"""The quality of a run for the Prefect UI: counts and the checks' own words, never a subject, a place or a file."""

from base64 import b64encode
from typing import NamedTuple

from tripmill.report.page import render
from tripmill.report.trust import Trust
from tripmill.warehouse import Database


class Summary(NamedTuple):
    """The verdict in a line and as Markdown, and its charts as the `data:` address of an SVG image."""

    headline: str
    markdown: str
    charts: str


def summarise(database: Database, run_id: int) -> Summary:
    """The verdict, the kinds of finding, the fate of the records and the trend. No names and no advice."""
    trust = Trust.of(database, run_id)
    drawing = render("summary.svg", trust=trust, trends=trust.trend_charts)
    charts = f"data:image/svg+xml;base64,{b64encode(drawing.encode()).decode()}"
    return Summary(trust.verdict.headline, render("summary.md", trust=trust), charts)
