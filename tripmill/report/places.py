"""The pois, and the flows between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tripmill.report.basemap import fix_layer
from tripmill.report.charts import AMBER, BLUE
from tripmill.report.ports import Shipping
from tripmill.report.scenes import Box, Layer, MapShapes, Note, Scene, Style, arc
from tripmill.report.words import counted, distance, duration
from tripmill.warehouse import Database

MOST_POIS = 600
MOST_LISTED = 9
MOST_FLOWS = 40
_FRAMED_POIS = 100  # the map opens on this many of the most important
_OFF_MAP_SHARE = 0.2  # with more travel than this off the roads, they are too poor a background
_STYLE_BY_IMPORTANCE = {
    "low": Style("Low importance", "#8fb2d4", 7),
    "medium": Style("Medium", "#5589bd", 10),
    "high": Style("High", "#24578c", 13),
}
_STYLE_BY_KIND = {"anchorage": Style("Anchorage", "#3f9e8f", 8), "offshore": Style("Offshore", "#8d6cab", 8)}
# Two more hex digits after a colour are its opacity.
_FLOW_STYLES = [Style("", AMBER + "70", 1), Style("", AMBER + "80", 1.8), Style("Flow", AMBER + "a0", 2.8, arrows=True)]
_FLOW_STYLE_BOUNDS = [0.25, 0.6]  # as shares of the busiest flow's trips


@dataclass(frozen=True)
class PlacesSection:
    """The pois in order of rank, the flows from the busiest down, and the map of both."""

    pois: list[dict[str, Any]]
    flows: list[dict[str, Any]]
    scene: Scene
    shipping: Shipping | None
    most_listed: int = MOST_LISTED


def places(database: Database, metrics: Mapping[str, float]) -> PlacesSection | None:
    """The section on places, or None if there is no poi. `metrics` are the run's, by `stage.name`."""
    pois = database.records("report/pois", most=MOST_POIS)
    if not pois:
        return None
    flows = database.records("report/flows", most=MOST_FLOWS)
    centres = MapShapes.dots([(poi["lon"], poi["lat"]) for poi in pois])
    outlines = MapShapes.from_wkb([poi["geometry"] for poi in pois])
    layers = [
        Layer("regions", "areas", outlines, [Style("", BLUE + "50", 0.8)]),
        _flow_layer(flows),
        _poi_layer(pois, centres),
    ]
    shipping = Shipping.of(database) if pois[0]["kind"] not in (None, "depot") else None
    if shipping:
        layers.insert(1, shipping.silence_layer())
    off_map_share = metrics.get("match.off_map_share") or 0
    if not database.count("edges") or off_map_share > _OFF_MAP_SHARE:
        layers.insert(0, fix_layer(database))
    opening_box = Box.around_most(centres.points[:_FRAMED_POIS])
    return PlacesSection(pois, flows, Scene(layers, opening_box), shipping)


def _poi_layer(pois: list[dict[str, Any]], centres: MapShapes) -> Layer:
    styles = _STYLE_BY_IMPORTANCE | _STYLE_BY_KIND
    words = list(styles)
    classes = [words.index(poi["kind"] if poi["kind"] in _STYLE_BY_KIND else poi["importance"]) for poi in pois]
    notes = [_poi_note(poi) for poi in pois]
    names = [poi["label"] for poi in pois]
    return Layer("poi", "dots", centres, list(styles.values()), classes=[classes], notes=notes, names=names)


def _poi_note(poi: dict[str, Any]) -> Note:
    facts = [counted(poi["subjects"], "subject"), counted(poi["visits"], "visit")]
    if poi["kind"]:
        facts.insert(0, poi["kind"])
    if poi["pick_ups"] or poi["drop_offs"]:
        facts += [counted(poi["pick_ups"], "pick-up"), counted(poi["drop_offs"], "drop-off")]
    if poi["typical_stay_s"] is not None:
        facts.append(f"typical stay {duration(poi['typical_stay_s'])}")
    facts.append(f"{poi['lat']:.5f}, {poi['lon']:.5f}")
    facts.append(f"poi {poi['poi_id']}")
    return Note(poi["label"], " · ".join(facts))


def _flow_layer(flows: list[dict[str, Any]]) -> Layer:
    """Flows between zones have no line, since the warehouse keeps only the zones' names."""
    drawn = [flow for flow in flows if flow["ends"]]
    trips = np.array([flow["trips"] for flow in drawn])
    share_of_busiest = trips / trips.max(initial=1)
    thickness = np.searchsorted(_FLOW_STYLE_BOUNDS, share_of_busiest).tolist()
    arcs = MapShapes.of([arc(*flow["ends"]) for flow in drawn])
    return Layer("flow", "lines", arcs, _FLOW_STYLES, classes=[thickness], notes=[_flow_note(flow) for flow in drawn])


def _flow_note(flow: dict[str, Any]) -> Note:
    typical = f"about {distance(flow['distance_m'])} in {duration(flow['duration_s'])}"
    return Note(f"{flow['origin']} to {flow['destination']}", f"{counted(flow['trips'], 'trip')} · {typical}")
