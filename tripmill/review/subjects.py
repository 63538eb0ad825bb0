"""The list of people or ships, and the page of one subject."""

from fastapi import APIRouter, Response

from tripmill.errors import UsageError
from tripmill.report import words
from tripmill.report.phrases import phrase
from tripmill.review.addresses import address
from tripmill.review.links import day_link, place_link, subject_link, trip_link
from tripmill.review.listings import Column, Listing, list_page, moment, text
from tripmill.review.visits import Visiting
from tripmill.warehouse import Database
from tripmill.warehouse.subjects import attribute_columns

router = APIRouter()
NOUNS = {"people": ("Person", "People"), "fleet": ("Vehicle", "Vehicles"), "ships": ("Ship", "Ships")}
_plain_number = "{:.10g}".format
_MOST_ATTRIBUTES = 5  # in the list; a subject's own page has all

CALL_COLUMNS = [
    Column(
        "started_at",
        "Arrived",
        moment,
        day_link,
    ),
    Column("ship", "Ship", link=subject_link),
    Column("ship_type", "Type", words.words),
    Column("port", "Port", link=place_link),
    Column("wait_s", "Waited", words.duration),
    Column("berth_s", "At berth", words.duration),
    Column("status", "Seen", words.words),
    Column("next_port", "Next port", link=lambda row: address("place", place=row["next_poi_id"])),
]


def _attributes(database: Database) -> list[Column]:
    """The columns from the file of subjects, or from the ships' own reports."""
    return [
        Column(attribute.name, phrase(attribute.name), text if attribute.type == "VARCHAR" else _plain_number)
        for attribute in attribute_columns(database.connection)
    ]


@router.get("/subjects")
def subjects(visit: Visiting) -> Response:
    one, many = NOUNS[visit.settings.profile]
    columns = [
        Column("subject", one, link=subject_link),
        *_attributes(visit.database)[:_MOST_ATTRIBUTES],
        Column("days", "Days", words.number),
        Column("observed_s", "Observed", words.duration),
        Column("finished_at", "Last seen", words.day),
        Column("health", "Receiver", words.words),
    ]
    listing = Listing("subjects", many, "Everyone who has a fix or a diary.", columns, order="subject")
    return visit.page("list.html", page=list_page(visit.database, listing, visit.request.query_params))


@router.get("/subject")
def subject(visit: Visiting, subject: str, part: str = "days") -> Response:
    """A subject's facts, above one of its lists."""
    facts = visit.database.record("review/subject", subject=subject)
    parts = _parts(subject, visit.settings.profile)
    if not facts:
        raise UsageError(f"there is no subject {subject}")
    if part not in parts:
        raise UsageError(f"a subject has the lists {', '.join(parts)}")
    return visit.page(
        "subject.html",
        noun=NOUNS[visit.settings.profile][0],
        facts=facts,
        attributes=_attributes(visit.database),
        parts=parts,
        page=list_page(visit.database, parts[part], visit.request.query_params),
    )


def _parts(subject: str, profile: str) -> dict[str, Listing]:
    fixed = {"subject": subject}
    days = [
        Column("day", "Day", words.day, day_link),
        Column("fixes", "Fixes", words.number),
        Column("observed_s", "Observed", words.duration),
        Column("diary_entries", "In the diary", words.number),
        Column("status", "Status", words.words),
    ]
    trips = [
        Column("started_at", "Began", moment, trip_link),
        Column("origin", "From"),
        Column("destination", "To"),
        Column("distance_m", "Length", words.distance),
        Column("duration_s", "Took", words.duration),
        Column("outcome", "Result" if profile == "fleet" else "Mode", words.words),
    ]
    parts = {"days": Listing("subject_days", "Days", "", days, order="day DESC", fixed=fixed)}
    if profile == "ships":
        parts["calls"] = Listing("calls", "Calls", "", CALL_COLUMNS, "started_at DESC", fixed=fixed | {"place": None})
    else:
        parts["trips"] = Listing("subject_trips", "Trips", "", trips, order="started_at DESC", fixed=fixed)
    return parts
