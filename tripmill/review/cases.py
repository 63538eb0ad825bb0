"""The queue of detour cases, the sheet on which a verdict is given, and the vehicles and drivers that have most."""

from dataclasses import replace

import pandas as pd
from fastapi import APIRouter, Response

from tripmill.detours.verdicts import checked_verdicts, last_words, on_present_trips
from tripmill.errors import UsageError
from tripmill.readers.survey_files import VERDICTS
from tripmill.report import words
from tripmill.report.close_up import find_trip
from tripmill.review.addresses import address
from tripmill.review.edits import verdicts_file
from tripmill.review.links import subject_link, trip_link
from tripmill.review.listings import Choice, Column, Listing, Row, list_page, moment
from tripmill.review.visits import Form, Visit, Visiting, onward

router = APIRouter()
_BY_VERDICT = {"open": "Not reviewed", "all": "All", "detour": "Upheld", "honest": "Cleared", "unsure": "Unsure"}
_money = "{:,.2f}".format

CASES = Listing(
    "cases",
    "Cases",
    "Those that would stand up best come first. A case is a question for the driver, not a finding.",
    [
        Column("started_at", "Began", moment, trip_link),
        Column("subject", "Vehicle", link=subject_link),
        Column("driver", "Driver"),
        Column("detour_score", "Score", "{:.2f}".format),
        Column("driven_m", "Driven", words.distance),
        Column("excess_m", "Excess", words.distance),
        Column("excess_fare", "Excess fare", _money),
        Column("pattern", "Pattern", words.words),
        Column("verdict", "Verdict", words.words),
    ],
    order="detour_score DESC NULLS LAST, driven_m DESC, trip_id",
    choices=[
        Choice("kind", "Kind", {"detour": "Long ways round", "multi_stop": "Rides with several stops"}),
        Choice("which", "Show", _BY_VERDICT),
    ],
)


def _rate_columns(key: str) -> list[Column]:
    def cases_link(row: Row) -> str:
        return address("cases", which="all", **{key: row[key]})

    return [
        Column("judged", "Judged", words.number),
        Column("detours", "Detours", words.number, cases_link),
        Column("rate", "Rate", words.percent),
        Column("rate_low", "At least", words.percent),
        Column("excess_fare", "Excess fares", _money),
        Column("upheld", "Upheld", words.number),
        Column("cleared", "Cleared", words.number),
    ]


_ABOUT_RATES = "They are ranked by the lower end of the rate's 95% interval, which a few rides cannot raise."
VEHICLES = Listing(
    "vehicles",
    "Vehicles",
    _ABOUT_RATES,
    [
        Column("subject", "Vehicle", link=subject_link),
        *_rate_columns("subject"),
        Column("fares", "Fares", words.number),
        Column("empty_share", "Ran empty", words.percent),
    ],
    order="rate_low DESC NULLS LAST, subject",
)
DRIVERS = Listing(
    "drivers",
    "Drivers",
    _ABOUT_RATES,
    [Column("driver", "Driver"), Column("vehicles", "Vehicles", words.number), *_rate_columns("driver")],
    order="rate_low DESC, driver",
)


@router.get("/cases")
def cases(visit: Visiting, subject: str | None = None, driver: str | None = None) -> Response:
    _show_present_verdicts(visit)
    title = f"Cases of {subject or driver}" if subject or driver else CASES.title
    listing = replace(CASES, title=title, fixed={"subject": subject, "driver": driver})
    return visit.page("list.html", page=list_page(visit.database, listing, visit.request.query_params))


@router.get("/vehicles")
def vehicles(visit: Visiting) -> Response:
    return _ranking(visit, VEHICLES)


@router.get("/drivers")
def drivers(visit: Visiting) -> Response:
    return _ranking(visit, DRIVERS)


@router.get("/trip")
def trip(visit: Visiting, trip: str, within: str | None = None, after: str | None = None) -> Response:
    """The sheet of any trip. The queue may be kept `within` one vehicle, and the reviewer may come `after` a case."""
    verdicts = _show_present_verdicts(visit).set_index("trip_id")
    view = find_trip(visit.database, trip, visit.project)
    return visit.page(
        "review_trip.html",
        [view.scene],
        trip=view,
        within=within,
        queue=visit.database.record("review/queue", trip=trip, within=within),
        own_verdict=verdicts.loc[trip].dropna().to_dict() if trip in verdicts.index else {},
        last_verdict={"trip_id": after, **verdicts.loc[after].dropna()} if after in verdicts.index else {},
    )


@router.post("/trip")
def judge(visit: Visiting, trip: str, form: Form, within: str | None = None) -> Response:
    """Write a verdict and go on to the next case, or with `undo` take one out."""
    if "undo" in form:
        verdicts_file(visit.project).remove(form["undo"])
        return onward("trip", trip=trip, within=within)
    _show_present_verdicts(visit)
    queue = visit.database.record("review/queue", trip=trip, within=within)
    if not queue:
        raise UsageError(f"the verdict was not saved, since there is no ride {trip} among those that were considered")
    if form.get("verdict") not in VERDICTS:
        raise UsageError(f"the verdict was not saved, since it must be one of {', '.join(VERDICTS)}")
    line = {"trip_id": trip, "verdict": form["verdict"], "note": form.get("note", "")}
    verdicts_file(visit.project).append(line, visit.reviewer)
    if queue["next_trip_id"]:
        return onward("trip", trip=queue["next_trip_id"], within=within, after=trip)
    return onward("trip", trip=trip, within=within)


def _ranking(visit: Visit, listing: Listing) -> Response:
    others = {"vehicles": "Vehicles", "drivers": "Drivers"} if visit.database.count("driver_rates") else {}
    return visit.page("list.html", page=list_page(visit.database, listing, visit.request.query_params), others=others)


def _show_present_verdicts(visit: Visit) -> pd.DataFrame:
    """Let this visit's queries see the verdicts as the file has them now, and give those rows."""
    rows = verdicts_file(visit.project).rows()
    if rows is None:
        rows = checked_verdicts(None)
    trips = visit.database.query("review/reviewed_trips", given=rows[["trip_id"]])
    verdicts = last_words(on_present_trips(rows, trips))
    visit.database.execute("review/present_verdicts", given=verdicts[["subject", "trip_id", "verdict", "note"]])
    return verdicts
