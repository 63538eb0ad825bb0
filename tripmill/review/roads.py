"""The list of roads by speed and hour, under the map of speeds."""

import calendar

from fastapi import APIRouter, Response

from tripmill.report import words
from tripmill.report.speeds import speeds
from tripmill.review.listings import Choice, Column, Listing, list_page
from tripmill.review.visits import Visiting

router = APIRouter()


def _hour_in_words(hour_of_week: int) -> str:
    weekday, hour = divmod(hour_of_week, 24)
    return f"{calendar.day_abbr[weekday]} {hour:02}:00"


ROADS = Listing(
    "roads",
    "Roads",
    "A row is one named road, in one direction and one hour of the week. The slowest come first.",
    [
        Column("name", "Road"),
        Column("direction", "Heading", words.words),
        Column("hour_of_week", "Hour", _hour_in_words),
        Column("p50_mps", "Median", words.speed),
        Column("p15_mps", "Slowest 15%", words.speed),
        Column("p85_mps", "Fastest 15%", words.speed),
        Column("passages", "Passages", words.number),
    ],
    order="p50_mps, name, direction, hour_of_week",
    choices=[
        Choice("weekday", "Day", {"any": "Any day"} | {str(day): calendar.day_name[day] for day in range(7)}),
        Choice("hour", "Hour", {"any": "Any hour"} | {str(hour): f"{hour:02}:00" for hour in range(24)}),
        Choice("least", "Passages", {"5": "5 passages or more", "30": "30 passages or more", "1": "Any passages"}),
    ],
)


@router.get("/roads")
def roads(visit: Visiting) -> Response:
    section = speeds(visit.database)
    scene = section.scene if section else None
    page = list_page(visit.database, ROADS, visit.request.query_params)
    return visit.page("list.html", [scene] if scene else [], page=page, scene=scene)
