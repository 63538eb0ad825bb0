"""One trip as evidence: its fixes, the route that was driven, and the route that it is judged against."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from tripmill import clock
from tripmill.report.charts import AMBER, BLUE, GREEN, GREY, INK, RED, WHITE
from tripmill.report.scenes import Layer, MapShapes, Note, Scene, Style
from tripmill.warehouse import Database

MOST_FIXES = 400
MOST_ROADS = 20
_BEST_ROUTE = Style("Best route", GREEN + "70", 8)


class TripLandmark(NamedTuple):
    """A point that a trip's map marks. `prefix` begins the names of its `lat` and `lon` among the trip's facts."""

    prefix: str
    title: str
    style: Style


_LANDMARKS = [
    TripLandmark("origin_", "Start", Style("Start", WHITE, 13)),
    TripLandmark("destination_", "End", Style("End", INK, 13)),
    TripLandmark("parts_", "The routes part", Style("Routes part and rejoin", AMBER, 9)),
    TripLandmark("rejoins_", "The routes rejoin", Style("", AMBER, 9)),
    TripLandmark("via_", "A call here would explain it", Style("A call here would explain it", "#8d55ad", 12)),
]


@dataclass(frozen=True)
class TripView:
    """What a page shows of one trip.

    `facts` is a row of `sql/report/trips.sql`, `fixes` are thinned, and `roads` are names in the order driven.
    """

    facts: dict[str, Any]
    zone: ZoneInfo
    fixes: list[dict[str, float]]
    roads: list[str]

    def local_time(self, time_s: float) -> datetime:
        """Seconds since 1970 as a time in the zone where the trip began."""
        return datetime.fromtimestamp(time_s, self.zone)

    @cached_property
    def scene(self) -> Scene:
        """The trip's map. A trip with no route has a plain line through its fixes."""
        fixes = MapShapes.dots([(fix["lon"], fix["lat"]) for fix in self.fixes])
        fix_titles = [f"Fix at {self.local_time(fix['time_s']):%H:%M:%S}" for fix in self.fixes]
        routes = self._driven_routes()
        track = MapShapes.of([] if routes else [fixes.points])
        driven_colour = RED if self.facts["is_detour"] else BLUE
        return Scene.fitting(
            Layer("track", "lines", track, [Style("", GREY, 1.5)]),
            Layer("best", "lines", MapShapes.from_wkb([self.facts["reference_geometry"]]), [_BEST_ROUTE]),
            Layer("driven", "lines", MapShapes.from_wkb(routes), [Style("Driven", driven_colour, 2.8)]),
            Layer("fix", "dots", fixes, [Style("Fix", "#5c6776", 6)], notes=_position_notes(fix_titles, fixes)),
            self._landmark_layer(),
        )

    def _driven_routes(self) -> list[bytes]:
        """As WKB: for a case, the route that it was judged on, and for any other trip, its matched routes."""
        if self.facts["driven_geometry"]:
            return [self.facts["driven_geometry"]]
        return self.facts["routes"] or []

    def _landmark_layer(self) -> Layer:
        marks = [mark for mark in _LANDMARKS if self.facts[f"{mark.prefix}lat"] is not None]
        dots = MapShapes.dots([(self.facts[f"{mark.prefix}lon"], self.facts[f"{mark.prefix}lat"]) for mark in marks])
        styles = [mark.style for mark in marks]
        own_style = list(range(len(marks)))
        notes = _position_notes([mark.title for mark in marks], dots)
        return Layer("landmark", "dots", dots, styles, classes=[own_style], notes=notes)


def trips(database: Database, trip_ids: list[str]) -> list[TripView]:
    """The views of those of these trips that exist, in the same order."""
    rows = database.records("report/trips", trip_ids=trip_ids) if trip_ids else []
    if not rows:
        return []
    wanted = pd.DataFrame(rows, columns=["subject", "trip_id", "started_at", "finished_at"])
    fixes_by_trip = dict(database.execute("report/trip_fixes", wanted=wanted, most=MOST_FIXES).fetchall())
    roads_by_trip = dict(database.execute("report/trip_roads", wanted=wanted, most=MOST_ROADS).fetchall())
    origin_lat = np.array([row["origin_lat"] for row in rows])
    origin_lon = np.array([row["origin_lon"] for row in rows])
    return [
        TripView(row, ZoneInfo(zone), fixes_by_trip.get(row["trip_id"], []), roads_by_trip.get(row["trip_id"], []))
        for row, zone in zip(rows, clock.zones(origin_lat, origin_lon), strict=True)
    ]


def _position_notes(titles: list[str], dots: MapShapes) -> list[Note]:
    return [Note(title, f"{lat:.5f}, {lon:.5f}") for title, (lon, lat) in zip(titles, dots.points, strict=True)]
