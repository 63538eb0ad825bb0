"""One trip as evidence: its fixes, the way that it drove, the route that it is judged against, and its peers."""

import json
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import shapely

from tripmill import clock
from tripmill.detours.courses import trace_rides
from tripmill.detours.fares import excess_fares
from tripmill.kernels import Floats
from tripmill.names import Gazetteer
from tripmill.project import Project
from tripmill.report.charts import AMBER, BLUE, GREEN, GREY, INK, RED, WHITE
from tripmill.report.comparisons import best_route, tracks_of_peers
from tripmill.report.itineraries import ON_ROUTE_M, ON_TRACK_M, Itineraries
from tripmill.report.scenes import Box, Layer, MapShapes, Note, Scene, Style
from tripmill.settings import Settings
from tripmill.tracks import Ordered, ordered
from tripmill.warehouse import Database

MOST_FIXES = 400
_TIMED_FIXES = 4  # this many fixes on the way have their times written on the map
_MARGIN_DEGREES = 0.005  # a street this far outside the map may still name an end
_PEER = Style("Other vehicles", "#d9911480", 1.4)
_VIA = "A call here would explain it"


class TripLandmark(NamedTuple):
    """A point that a trip's map marks. `prefix` begins the names of its `lat` and `lon` among the trip's facts."""

    prefix: str
    title: str
    style: Style


_LANDMARKS = [
    TripLandmark("parts_", "The routes part", Style("Routes part and rejoin", AMBER, 9)),
    TripLandmark("rejoins_", "The routes rejoin", Style("", AMBER, 9)),
    TripLandmark("via_", _VIA, Style(_VIA, "#8d55ad", 12)),
    TripLandmark("origin_", "Start", Style("Start", WHITE, 13)),
    TripLandmark("destination_", "End", Style("End", INK, 13)),
]


class TripNames(NamedTuple):
    """What the map calls a trip's ends, and the streets along its two lines."""

    origin: str | None
    destination: str | None
    driven: list[str]
    reference: list[str]


@dataclass(frozen=True)
class TripDrawing:
    """What a trip's map shows.

    `facts` is a row of `sql/report/trips.sql`. Where it has both a `driven_geometry` and a `reference_geometry`, its
    distances are the lengths of those lines. `fixes` has rows of longitude, latitude and seconds since 1970.
    """

    facts: dict[str, Any]
    zone: ZoneInfo
    fixes: Floats
    peers: list[Floats]

    def local_time(self, time_s: float) -> datetime:
        """Seconds since 1970 as a time in the zone where the trip began."""
        return datetime.fromtimestamp(time_s, self.zone)

    @property
    def driven_lines(self) -> list[bytes]:
        """As WKB: the line that the trip was measured along, or else its matched routes."""
        if self.facts["driven_geometry"]:
            return [self.facts["driven_geometry"]]
        return self.facts["routes"] or []

    @cached_property
    def scene(self) -> Scene:
        """The map. A trip with no route has a plain line through its fixes."""
        track = MapShapes.of([] if self.driven_lines else [self.fixes[:, :2]])
        reference = Style(self.facts["reference_title"], GREEN + "70", 8)
        driven = Style("Driven", RED if self.facts["is_detour"] else BLUE, 2.8, arrows=True)
        return Scene.fitting(
            Layer("peer", "lines", MapShapes.of(self.peers), [_PEER]),
            Layer("track", "lines", track, [Style("", GREY, 1.5, arrows=True)]),
            Layer("best", "lines", MapShapes.from_wkb([self.facts["reference_geometry"]]), [reference]),
            Layer("driven", "lines", MapShapes.from_wkb(self.driven_lines), [driven]),
            self._fix_layer(),
            self._landmark_layer(),
        )

    def _fix_layer(self) -> Layer:
        dots = MapShapes.dots(self.fixes[:, :2])
        times = [self.local_time(time_s) for time_s in self.fixes[:, 2]]
        timed = set(np.linspace(0, len(times) - 1, _TIMED_FIXES + 2).round().astype(int)) - {0, len(times) - 1}
        names = [f"{time:%H:%M}" if fix in timed else "" for fix, time in enumerate(times)]
        notes = _position_notes([f"Fix at {time:%H:%M:%S}" for time in times], dots)
        return Layer("fix", "dots", dots, [Style("Fix", "#5c6776", 6)], notes=notes, names=names)

    def _landmark_layer(self) -> Layer:
        marks = [mark for mark in _LANDMARKS if self.facts[f"{mark.prefix}lat"] is not None]
        dots = MapShapes.dots([(self.facts[f"{mark.prefix}lon"], self.facts[f"{mark.prefix}lat"]) for mark in marks])
        time_s = {"Start": self.facts["start_s"], "End": self.facts["end_s"]}
        titles = [mark.title for mark in marks]
        names = [f"{title} {self.local_time(time_s[title]):%H:%M}" if title in time_s else "" for title in titles]
        styles = [mark.style for mark in marks]
        own_style = list(range(len(marks)))
        return Layer("landmark", "dots", dots, styles, [own_style], _position_notes(titles, dots), names)


@dataclass(frozen=True)
class TripView(TripDrawing):
    """What a page shows of one trip. `settings` are those that it was judged under."""

    names: TripNames
    settings: Settings


def trips(database: Database, trip_ids: list[str], project: Project | None = None) -> list[TripView]:
    """The views of those of these trips that exist, in the same order.

    With the `project`, whose cache holds the map, a ride that is no case gets its best route too.
    """
    rows = database.records("report/trips", trip_ids=trip_ids) if trip_ids else []
    if not rows:
        return []
    ran_with = json.loads(database.record("report/last_settings")["settings"])
    settings = Settings(**{group: ran_with[group] for group in ("detours", "tariff") if group in ran_with})
    wanted = pd.DataFrame(rows, columns=["subject", "trip_id", "started_at", "finished_at"])
    fixes = ordered(database.query("report/trip_fixes", wanted=wanted))
    drawings = [_drawing(database, project, row, fixes, wanted.iloc[[n]], settings) for n, row in enumerate(rows)]

    outlines = [outline for drawing in drawings for outline in _outlines(drawing.scene.box)]
    streets = database.query("report/trip_streets", windows=pd.DataFrame({"outline": shapely.to_wkb(outlines)}))
    gazetteer = Gazetteer(database.read("features"), streets)
    itineraries = Itineraries(streets)
    return [
        TripView(each.facts, each.zone, each.fixes, each.peers, _names(each, gazetteer, itineraries), settings)
        for each in drawings
    ]


def _drawing(
    database: Database,
    project: Project | None,
    row: dict[str, Any],
    fixes: Ordered,
    trip: pd.DataFrame,
    settings: Settings,
) -> TripDrawing:
    ride = trace_rides(fixes, trip)
    is_by_peers = row["is_detour"] and row["basis"] == "peers"
    facts = row | {
        "track_m": ride.courses.length_m.sum(),
        "follows_fixes": is_by_peers or row["reason"] == "multi_stop",
        "reference_title": "A typical ride" if is_by_peers else "Best route",
    }
    was_considered = row["reason"] is not None and len(ride.trips) > 0
    if project and was_considered and not row["is_detour"]:
        best = best_route(database, project, fixes, ride, row["period"], settings.detours)
        facts |= _beside_best(facts, best._asdict(), settings) if best else {}

    tracks, _ = fixes.within(trip)
    shown = np.unique(np.linspace(0, len(tracks.lat) - 1, min(len(tracks.lat), MOST_FIXES)).astype(int))
    [zone] = clock.zones(np.array([row["origin_lat"]]), np.array([row["origin_lon"]]))
    peers = tracks_of_peers(database, ride) if row["peer_distance_m"] is not None else []
    return TripDrawing(facts, ZoneInfo(zone), np.column_stack([tracks.lon, tracks.lat, tracks.time_s])[shown], peers)


def _beside_best(facts: dict[str, Any], best: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """The facts that change once a ride has its best route. One with several stops keeps the line through its fixes."""
    if facts["follows_fixes"]:
        best |= {name: facts[name] for name in ("driven_geometry", "driven_m")}
    excess_s = max(best["expected_s"] - best["reference_s"], 0)
    excess_fare = excess_fares(best["driven_m"], best["reference_m"], np.asarray(excess_s), settings.tariff)
    return best | {
        "excess_m": max(best["driven_m"] - best["reference_m"], 0),
        "excess_s": excess_s,
        "excess_fare": float(excess_fare),
    }


def _outlines(box: Box) -> list[shapely.Polygon]:
    """A box with a margin. It is given again a whole turn to the west, since it may reach past the 180th meridian."""
    return [
        shapely.box(box.west - turn, box.south, box.east - turn, box.north).buffer(_MARGIN_DEGREES) for turn in (0, 360)
    ]


def _names(drawing: TripDrawing, gazetteer: Gazetteer, itineraries: Itineraries) -> TripNames:
    facts = drawing.facts
    ends = gazetteer.names(
        [facts["origin_lat"], facts["destination_lat"]], [facts["origin_lon"], facts["destination_lon"]]
    )
    origin, destination = (name if isinstance(name, str) else None for name in ends)
    driven = itineraries.along(drawing.driven_lines, ON_TRACK_M if facts["follows_fixes"] else ON_ROUTE_M)
    references = [facts["reference_geometry"]] if facts["reference_geometry"] else []
    is_a_track = facts["is_detour"] and facts["follows_fixes"]
    return TripNames(
        origin, destination, driven, itineraries.along(references, ON_TRACK_M if is_a_track else ON_ROUTE_M)
    )


def _position_notes(titles: list[str], dots: MapShapes) -> list[Note]:
    return [Note(title, f"{lat:.5f}, {lon:.5f}") for title, (lon, lat) in zip(titles, dots.points, strict=True)]
