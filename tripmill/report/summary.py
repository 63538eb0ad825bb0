"""The quality of a run for the Prefect UI: counts and the checks' own words, never a subject, a place or a file."""

from base64 import b64encode
from typing import NamedTuple

from tripmill.report.page import render
from tripmill.report.trust import Trust
from tripmill.report.words import number
from tripmill.warehouse import Database


class Summary(NamedTuple):
    """The verdict in a line and as Markdown, the main totals by label, and charts as the address of an SVG image."""

    headline: str
    markdown: str
    headline_figures: list[tuple[str, str]]
    charts: str


def summarise(database: Database, run_id: int, report_address: str = "") -> Summary:
    """The verdict, the totals, the kinds of finding, the fate of the records and the trend. No names and no advice."""
    trust = Trust.of(database, run_id)
    figures = _headline_figures(database) if trust.run["status"] == "published" else []
    markdown = render("summary.md", trust=trust, figures=figures, report_address=report_address)
    drawing = render("summary.svg", trust=trust, trends=trust.trend_charts)
    charts = f"data:image/svg+xml;base64,{b64encode(drawing.encode()).decode()}"
    return Summary(trust.verdict.headline, markdown, figures, charts)


def _headline_figures(database: Database) -> list[tuple[str, str]]:
    counts = database.figures("report/headline_figures")
    return [(label, number(count)) for label, count in counts.items() if count]
