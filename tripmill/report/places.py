"""The pois, and the flows between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tripmill.report import basemap
from tripmill.report.charts import AMBER, BLUE, INK
from tripmill.report.scenes import Box, Layer, Note, Scene, Shapes, Style, arc
from tripmill.report.words import counted, distance, duration
from tripmill.warehouse import Database

MOST_POIS = 600
MOST_LISTED = 9
MOST_FLOWS = 40
_FRAMED_POIS = 100  # the map opens on the most important
_OFF_MAP_SHARE = 0.2
_IMPORTANCE = {
    "low": Style("Low importance", "#8fb2d4", 7),
    "medium": Style("Medium", "#5589bd", 10),
    "high": Style("High", "#24578c", 13),
}
_FLOW_STYLES = [Style("", AMBER + "70", 1), Style("", AMBER + "80", 1.8), Style("Flow", AMBER + "a0", 2.8)]


@dataclass(frozen=True)
class Places:
    """Both lists are in order of rank."""

    pois: list[dict[str, Any]]
    flows: list[dict[str, Any]]
    scene: Scene
    listed: int = MOST_LISTED


def places(database: Database, metrics: Mapping[str, float]) -> Places | None:
    """Where roads are lacking, the fixes themselves are the background."""
    if not (pois := database.records("report/pois", most=MOST_POIS)):
        return None
    flows = database.records("report/flows", most=MOST_FLOWS)
    centres = Shapes.dots([(poi["lon"], poi["lat"]) for poi in pois])
    importance = [list(_IMPORTANCE).index(poi["importance"]) for poi in pois]
    lacks_roads = not database.count("edges") or (metrics.get("match.off_map_share") or 0) > _OFF_MAP_SHARE
    layers = [
        *([basemap.traffic(database)] if lacks_roads else []),
        Layer("regions", "areas", Shapes.from_wkb([poi["geometry"] for poi in pois]), [Style("", BLUE + "50", 0.8)]),
        _flow_layer([flow for flow in flows if flow["ends"]]),
        Layer("poi", "dots", centres, list(_IMPORTANCE.values()), [importance], [_poi_note(poi) for poi in pois]),
        Layer("rank", "labels", Shapes.dots(centres.points[:MOST_LISTED]), [Style("", INK, 20)]),
    ]
    return Places(pois, flows, Scene(layers, Box.around_most(centres.points[:_FRAMED_POIS])))


def _poi_note(poi: dict[str, Any]) -> Note:
    facts = [counted(poi["subjects"], "subject"), counted(poi["visits"], "visit")]
    if poi["pick_ups"] or poi["drop_offs"]:
        facts += [counted(poi["pick_ups"], "pick-up"), counted(poi["drop_offs"], "drop-off")]
    if poi["typical_stay_s"] is not None:
        facts.append(f"typical stay {duration(poi['typical_stay_s'])}")
    return Note(poi["label"], " · ".join([*facts, f"{poi['lat']:.5f}, {poi['lon']:.5f}", f"poi {poi['poi_id']}"]))


def _flow_layer(flows: list[dict[str, Any]]) -> Layer:
    """Flows between zones have no line, since the warehouse keeps only the zones' names."""
    trips = np.array([flow["trips"] for flow in flows])
    weights = np.searchsorted([0.25, 0.6], trips / trips.max(initial=1)).tolist()
    arcs = Shapes.of([arc(*flow["ends"]) for flow in flows])
    return Layer("flow", "lines", arcs, _FLOW_STYLES, [weights], [_flow_note(flow) for flow in flows])


def _flow_note(flow: dict[str, Any]) -> Note:
    typical = f"about {distance(flow['distance_m'])} in {duration(flow['duration_s'])}"
    return Note(f"{flow['origin']} to {flow['destination']}", f"{counted(flow['trips'], 'trip')} · {typical}")
