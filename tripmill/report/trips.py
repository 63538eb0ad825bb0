"""One trip as evidence: its fixes, the route that was driven, and the route that it is judged against."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from tripmill import clock
from tripmill.report.charts import AMBER, BLUE, GREEN, GREY, INK, RED
from tripmill.report.scenes import Layer, Note, Scene, Shapes, Style
from tripmill.warehouse import Database

MOST_FIXES = 400
MOST_ROADS = 20
_BEST_ROUTE = Style("Best route", GREEN + "70", 8)
_LANDMARKS = {
    "origin": Style("Start", "#ffffff", 13),
    "destination": Style("End", INK, 13),
    "parts": Style("Routes part and rejoin", AMBER, 9),
    "rejoins": Style("", AMBER, 9),
    "via": Style("A call here would explain it", "#8d55ad", 12),
}
_TITLES = {"parts": "The routes part", "rejoins": "The routes rejoin"}


@dataclass(frozen=True)
class Trip:
    """`facts` is a row of `sql/report/trips.sql`, `fixes` are thinned, and `roads` are names in the order driven."""

    facts: dict[str, Any]
    zone: ZoneInfo
    fixes: list[dict[str, float]]
    roads: list[str]

    def local(self, time_s: float) -> datetime:
        return datetime.fromtimestamp(time_s, self.zone)

    @cached_property
    def scene(self) -> Scene:
        """A case has the route that it was judged on. Any other trip has its matched route, or its bare track."""
        facts = self.facts
        driven = [facts["driven_geometry"]] if facts["driven_geometry"] else facts["routes"] or []
        colour = RED if facts["is_detour"] else BLUE
        fixes = Shapes.dots([(fix["lon"], fix["lat"]) for fix in self.fixes])
        times = [f"Fix at {self.local(fix['time_s']):%H:%M:%S}" for fix in self.fixes]
        return Scene.fitting(
            Layer("track", "lines", Shapes.of([] if driven else [fixes.points]), [Style("", GREY, 1.5)]),
            Layer("best", "lines", Shapes.from_wkb([facts["reference_geometry"]]), [_BEST_ROUTE]),
            Layer("driven", "lines", Shapes.from_wkb(driven), [Style("Driven", colour, 2.8)]),
            Layer("fix", "dots", fixes, [Style("Fix", "#5c6776", 6)], notes=_notes(times, fixes)),
            self._landmarks(),
        )

    def _landmarks(self) -> Layer:
        known = [name for name in _LANDMARKS if self.facts[f"{name}_lat"] is not None]
        dots = Shapes.dots([(self.facts[f"{name}_lon"], self.facts[f"{name}_lat"]) for name in known])
        styles = [_LANDMARKS[name] for name in known]
        titles = [_TITLES.get(name, _LANDMARKS[name].label) for name in known]
        return Layer("landmark", "dots", dots, styles, [list(range(len(known)))], _notes(titles, dots))


def trips(database: Database, trip_ids: list[str]) -> list[Trip]:
    """The trips of these ids that exist, in the same order."""
    if not trip_ids or not (rows := database.records("report/trips", trip_ids=trip_ids)):
        return []
    wanted = pd.DataFrame(rows, columns=["subject", "trip_id", "started_at", "finished_at"])
    fixes = dict(database.execute("report/trip_fixes", wanted=wanted, most=MOST_FIXES).fetchall())
    roads = dict(database.execute("report/trip_roads", wanted=wanted, most=MOST_ROADS).fetchall())
    zones = clock.zones(*np.array([(row["origin_lat"], row["origin_lon"]) for row in rows]).T)
    return [
        Trip(row, ZoneInfo(zone), fixes.get(row["trip_id"], []), roads.get(row["trip_id"], []))
        for row, zone in zip(rows, zones, strict=True)
    ]


def _notes(titles: list[str], dots: Shapes) -> list[Note]:
    return [Note(title, f"{lat:.5f}, {lon:.5f}") for title, (lon, lat) in zip(titles, dots.points, strict=True)]
