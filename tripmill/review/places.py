"""The list of places or ports, the page of one of them, and the ships' silences."""

from typing import Any

from fastapi import APIRouter, Response

from tripmill.errors import UsageError
from tripmill.report import words
from tripmill.report.charts import AMBER, BLUE, INK
from tripmill.report.scenes import Box, Layer, MapShapes, Note, Scene, Style
from tripmill.review.links import day_link, place_link, subject_link
from tripmill.review.listings import Choice, Column, Listing, Row, list_page, moment
from tripmill.review.subjects import CALL_COLUMNS, NOUNS
from tripmill.review.visits import Visiting

router = APIRouter()
_KINDS = Choice("kind", "Show", {"port": "Ports", "anchorage": "Anchorages", "offshore": "Offshore", "all": "All"})


SILENCES = Listing(
    "silences",
    "Silences at sea",
    "The ship may have switched off, or sailed out of range. Time in which no ship at all was heard is given apart.",
    [
        Column(
            "started_at",
            "Last heard",
            moment,
            day_link,
        ),
        Column("ship", "Ship", link=subject_link),
        Column("duration_s", "Silent for", words.duration),
        Column("outage_s", "Nobody heard", words.duration),
        Column("distance_m", "Moved", words.distance),
        Column("shore_m", "From shore", words.distance),
    ],
    order="duration_s - outage_s DESC, subject, started_at",
)


@router.get("/places")
def places(visit: Visiting) -> Response:
    page = list_page(visit.database, _places(visit.settings.profile), visit.request.query_params)
    scene = _scene_of(page.rows) if page.rows else None
    return visit.page("list.html", [scene] if scene else [], page=page, scene=scene)


@router.get("/place")
def place(visit: Visiting, place: str, part: str | None = None) -> Response:
    """A place on the map, above one of its lists."""
    facts = visit.database.record("review/place", place=place)
    if not facts:
        raise UsageError("there is no such place; a later run may have merged it with another")
    parts = _parts(facts, visit.settings.profile)
    if part not in (None, *parts):
        raise UsageError(f"this place has the lists {', '.join(parts)}")
    outlines = MapShapes.from_wkb([facts["geometry"], *facts["anchorages"]])
    is_anchorage = [0] + [1] * len(facts["anchorages"])
    styles = [Style("", BLUE, 1.5), Style("Anchorage", AMBER, 1.5)]
    centre = MapShapes.dots([(facts["lon"], facts["lat"])])
    scene = Scene.fitting(
        Layer("region", "areas", outlines, styles, [is_anchorage]),
        Layer("centre", "dots", centre, [Style("", INK, 10)], names=[facts["label"]]),
    )
    page = list_page(visit.database, parts[part or next(iter(parts))], visit.request.query_params)
    return visit.page("place.html", [scene], facts=facts, scene=scene, parts=parts, page=page)


@router.get("/silences")
def silences(visit: Visiting) -> Response:
    return visit.page("list.html", page=list_page(visit.database, SILENCES, visit.request.query_params))


def _places(profile: str) -> Listing:
    columns = [
        Column("label", "Name", link=place_link),
        Column("rank", "Rank", words.number),
        Column("subjects", NOUNS[profile][1], words.number),
    ]
    stay = Column("typical_stay_s", "Typical stay", words.duration)
    about = "The map shows those on this page."
    if profile == "ships":
        columns += [Column("calls", "Calls", words.number), Column("wait_s", "Typical wait", words.duration), stay]
        return Listing("places", "Ports", about, columns, "rank", [_KINDS])
    if profile == "fleet":
        columns += [Column("pick_ups", "Pick-ups", words.number), Column("drop_offs", "Drop-offs", words.number)]
    else:
        columns += [Column("visits", "Visits", words.number), stay]
    return Listing("places", "Places", about, columns, "rank", fixed={"kind": "all"})


def _parts(facts: dict[str, Any], profile: str) -> dict[str, Listing]:
    fixed = {"place": facts["poi_id"]}
    onward = [
        Column("label", "To", link=place_link),
        Column("trips", "Voyages" if profile == "ships" else "Trips", words.number),
        Column("distance_m", "Typical length", words.distance),
        Column("duration_s", "Typical time", words.duration),
    ]
    visits = [
        Column(
            "started_at",
            "When",
            moment,
            day_link,
        ),
        Column("subject", NOUNS[profile][0], link=subject_link),
        Column("kind", "What", words.words),
        Column("duration_s", "Stayed", words.duration),
    ]
    visited = Listing("visits", "Visits", "", visits, "started_at DESC, subject, kind", fixed=fixed)
    title = "Next ports" if profile == "ships" else "Where next"
    next_places = Listing("onward", title, "", onward, "trips DESC, label", fixed=fixed)
    if profile != "ships":
        return {"visits": visited, "onward": next_places}
    if facts["kind"] != "port":
        return {"visits": visited}

    calls = [column for column in CALL_COLUMNS if column.key != "port"]
    days = [
        Column("day", "Day", words.day),
        Column("arrivals", "Arrivals", words.number),
        Column("departures", "Departures", words.number),
        Column("ships_at_anchor", "At anchor", words.number),
        Column("ships_at_berth", "At berth", words.number),
        Column("median_wait_s", "Typical wait", words.duration),
        Column("heard_s", "Data covers", words.duration),
    ]
    return {
        "calls": Listing("calls", "Calls", "", calls, "started_at DESC, subject", fixed=fixed | {"subject": None}),
        "onward": next_places,
        "days": Listing("port_days", "By day", "", days, "day DESC", fixed=fixed),
    }


def _scene_of(places: list[Row]) -> Scene:
    centres = MapShapes.dots([(place["lon"], place["lat"]) for place in places])
    labels = [place["label"] for place in places]
    notes = [Note(place["label"], words.counted(place["visits"], "visit")) for place in places]
    layer = Layer("row", "dots", centres, [Style("", BLUE, 10)], notes=notes, names=labels)
    return Scene([layer], Box.around_most(centres.points))
