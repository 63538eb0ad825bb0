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
        facts = self.facts
        driven = [facts["driven_geometry"]] if facts["driven_geometry"] else facts["routes"] or []
        fixes = Shapes.dots((fix["lon"] for fix in self.fixes), (fix["lat"] for fix in self.fixes))
        notes = [Note(f"Fix at {self.local(fix['time_s']):%H:%M:%S}", _position(fix, "")) for fix in self.fixes]
        return Scene.fitting(
            Layer("track", "lines", Shapes.of([] if driven else [fixes.points]), [Style("", GREY, 1.5)]),
            Layer(
                "best", "lines", Shapes.from_wkb([facts["reference_geometry"]]), [Style("Best route", GREEN + "70", 8)]
            ),
            Layer(
                "driven", "lines", Shapes.from_wkb(driven), [Style("Driven", RED if facts["is_detour"] else BLUE, 2.8)]
            ),
            Layer("fix", "dots", fixes, [Style("Fix", "#5c6776", 6)], notes=notes),
            self._landmarks(),
        )

    def _landmarks(self) -> Layer:
        known = [name for name in _LANDMARKS if self.facts[f"{name}_lat"] is not None]
        shapes = Shapes.dots(
            (self.facts[f"{name}_lon"] for name in known), (self.facts[f"{name}_lat"] for name in known)
        )
        styles = [_LANDMARKS[name] for name in known]
        notes = [Note(_TITLES.get(name, _LANDMARKS[name].label), _position(self.facts, f"{name}_")) for name in known]
        return Layer("landmark", "dots", shapes, styles, [list(range(len(known)))], notes)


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


def _position(row: dict[str, Any], prefix: str) -> str:
    return f"{row[prefix + 'lat']:.5f}, {row[prefix + 'lon']:.5f}"
