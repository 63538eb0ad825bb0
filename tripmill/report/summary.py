"""The quality of a run for the Prefect UI: counts and the checks' own words, never a subject, a place or a file."""

from base64 import b64encode
from typing import NamedTuple

from tripmill.report.page import render
from tripmill.report.trust import Trust
from tripmill.warehouse import Database


class Summary(NamedTuple):
    """Markdown, and its charts as the `data:` address of an SVG image."""

    markdown: str
    charts: str


def summarise(database: Database, run_id: int) -> Summary:
    """The verdict, the checks, the fate of the records and the trend. Errors and advice may name files: left out."""
    trust = Trust.of(database, run_id)
    drawing = render("summary.svg", trust=trust, trends=trust.trend_charts)
    return Summary(
        render("summary.md", trust=trust), f"data:image/svg+xml;base64,{b64encode(drawing.encode()).decode()}"
    )
