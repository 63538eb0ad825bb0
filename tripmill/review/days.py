"""The list of days to look at, and the page on which one day is corrected."""

from datetime import datetime, time, timedelta
from typing import Any

import pandas as pd
from fastapi import APIRouter, Response

from tripmill.errors import UsageError
from tripmill.report import words
from tripmill.report.days import DayView, bare_day, find_day
from tripmill.review.edits import corrections_file, started_corrections_file
from tripmill.review.links import day_link, subject_link
from tripmill.review.listings import Choice, Column, Listing, list_page
from tripmill.review.previews import show_corrected
from tripmill.review.visits import Form, Visit, Visiting, onward
from tripmill.settings.modes import MODES

router = APIRouter()

DAYS = Listing(
    "days",
    "Days",
    "Those whose trips and modes are most likely to be wrong come first.",
    [
        Column("day", "Day", words.day, day_link),
        Column("subject", "Person", link=subject_link),
        Column("doubt", "Doubt", words.percent),
        Column("doubt_reasons", "Why", words.words),
        Column("status", "Status", words.words),
        Column("trips", "Trips", words.number),
        Column("corrections", "Edits", words.number),
    ],
    order="doubt DESC NULLS LAST, subject, day",
    choices=[Choice("which", "Show", {"tracked": "Days with data", "valid": "Valid days", "all": "All days"})],
)


@router.get("/days")
def days(visit: Visiting) -> Response:
    return visit.page("list.html", page=list_page(visit.database, DAYS, visit.request.query_params))


@router.get("/day")
def day(visit: Visiting, subject: str, day: str) -> Response:
    bare = bare_day(visit.database, subject, day, visit.settings.input.timezone)
    neighbours = visit.database.record("review/neighbouring_days", subject=subject, day=bare.facts["day"])
    file = corrections_file(visit.project)
    corrections = file.rows() if file else None
    edits = []
    is_preview = False
    if corrections is not None:
        corrections = corrections[corrections.subject == subject]
        is_preview = show_corrected(visit.project, visit.database, bare, corrections)
        edits = _edits_on(bare, corrections)
    view = _day_view(visit, subject, day)
    return visit.page(
        "review_day.html",
        [view.scene] if view.scene else [],
        day=view,
        edits=edits,
        is_preview=is_preview,
        modes=MODES,
        neighbours=neighbours,
    )


@router.post("/day")
def correct(visit: Visiting, subject: str, day: str, form: Form) -> Response:
    """Write one correction, or with `undo` take one out."""
    view = _day_view(visit, subject, day)
    file = started_corrections_file(visit.project)
    if "undo" in form:
        file.remove(form["undo"])
    else:
        file.append(_correction(view, form), visit.reviewer)
    return onward("day", subject=subject, day=day)


def _day_view(visit: Visit, subject: str, day: str) -> DayView:
    return find_day(visit.database, subject, day, visit.settings.input.timezone)


def _correction(view: DayView, form: dict[str, str]) -> dict[str, str]:
    """A line of the file, from the form of an episode.

    The form has the episode's `start_s` and `end_s`, and may have the clock times `from` and `to`.
    """
    line = {"subject": view.facts["subject"], "action": form.get("action", ""), "value": form.get("value", "")}
    if line["action"] == "exclude_day":
        return line | {"started_at": view.facts["day"].isoformat()}
    try:
        start_s = max(float(form["start_s"]), view.span.since_s)
        end_s = min(float(form["end_s"]), view.span.until_s)
        middle = view.local_time(round((start_s + end_s) / 2))
        times = {"started_at": _nearest(form["from"], middle) if "from" in form else middle}
        if "to" in form:
            times["finished_at"] = _nearest(form["to"], middle)
    except (KeyError, ValueError, OverflowError):
        raise UsageError("the edit was not saved, since it lacks a time; write one as in 08:15") from None
    if line["action"] == "split_leg" and not start_s < times["started_at"].timestamp() < end_s:
        raise UsageError("the edit was not saved, since that time is not within the leg")
    return line | {column: when.isoformat() for column, when in times.items()}


def _nearest(clock_time: str, middle: datetime) -> datetime:
    """The instant nearest to the middle of an episode at which the clock there showed a time."""
    clock = time.fromisoformat(clock_time).replace(fold=middle.fold)
    on_that_date = datetime.combine(middle.date(), clock, middle.tzinfo)
    return min((on_that_date + timedelta(days=shift) for shift in (-1, 0, 1)), key=lambda when: abs(when - middle))


def _edits_on(view: DayView, corrections: pd.DataFrame) -> list[dict[str, Any]]:
    """The corrections that touch the day, the newest first."""
    since, until = pd.to_datetime([view.span.since_s, view.span.until_s], unit="s", utc=True)
    by_time = corrections.day.isna() & (corrections.started_at < until) & (corrections.finished_at >= since)
    by_date = corrections.day == pd.Timestamp(view.facts["day"])
    edits = corrections[by_time | by_date].sort_values("line", ascending=False)
    return list(edits.astype(object).where(edits.notna(), None).to_dict("records"))
