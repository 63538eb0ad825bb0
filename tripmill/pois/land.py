"""The places of people and fleets: finding them, and saying which stops, fares and trips belong to which."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Floats
from tripmill.pois.anchors import find_anchors
from tripmill.pois.depots import are_depots
from tripmill.pois.describe import described, ranked
from tripmill.pois.dilation import OccupiedCells
from tripmill.pois.dmdo import EvidenceThresholds, dmdo, regions_at
from tripmill.pois.evidence import PoiEvidence, points_of
from tripmill.pois.flows import count_flows, placed_trips
from tripmill.pois.grid import grid_of
from tripmill.pois.layers import names_of, zones_at
from tripmill.pois.tables import PoiTables, UserLayers
from tripmill.settings.pois import PoiSettings


class PoiMap(NamedTuple):
    """Where the pois lie. `cells` is a frame like `poi_cells`, in order of `cell`."""

    cells: pd.DataFrame
    settings: PoiSettings

    def poi_at(self, lat: Floats, lon: Floats) -> pd.Index:
        """The id of the poi that covers each position, or a null."""
        grid = grid_of(self.settings.cell_m, even=self.settings.even_cells)
        cells = OccupiedCells(grid, np.array(self.cells.cell, np.int64), np.array(self.cells.evidence, np.float64))
        row = regions_at(cells, np.arange(len(self.cells)), self.settings.template_cells, lat, lon)
        return pd.Index(self.cells.poi_id.array.take(row, allow_fill=True), dtype="str")

    def visits(self, halts: pd.DataFrame) -> pd.DataFrame:
        """Those rows of `halts_of` that lie in a poi, each with its `poi_id`."""
        return halts.assign(poi_id=self.poi_at(halts.lat, halts.lon)).dropna(subset="poi_id")

    def placed_trips(self, trips: pd.DataFrame, zones: pd.DataFrame | None) -> pd.DataFrame:
        """A frame like `placed_trips`. The ends are placed in the zones if there are any, and else in the pois."""
        place_at = self.poi_at if zones is None else partial(zones_at, zones)
        return placed_trips(trips, place_at, self.settings.period_starts_h)

    def anchors(self, stops: pd.DataFrame) -> pd.DataFrame:
        """A frame like `anchors`, from all the stops of some subjects, in order."""
        anchors = find_anchors(stops if self.settings.anchors else stops.head(0), self.settings.anchor_days)
        for kind in ("home", "work"):
            known = anchors.dropna(subset=f"{kind}_lat")
            poi_id = self.poi_at(known[f"{kind}_lat"].to_numpy(), known[f"{kind}_lon"].to_numpy())
            anchors[f"{kind}_poi_id"] = pd.Series(poi_id, known.index)
        return anchors


class LandPlaces(NamedTuple):
    """The tables of `find_pois`, and what is needed to add later stops and trips to them."""

    tables: PoiTables
    poi_map: PoiMap
    placed_trips: pd.DataFrame


def places_of(
    observed: PoiEvidence, thresholds: EvidenceThresholds, settings: PoiSettings, layers: UserLayers
) -> LandPlaces:
    """Find the pois, under thresholds that are already chosen."""
    regions = dmdo(points_of(observed.evidence, settings), thresholds, settings)
    halts_in_regions = regions.inside(observed.halts)
    pois = described(regions, halts_in_regions, regions.inside(observed.evidence))
    if settings.evidence == "fares":
        pois["kind"] = pd.Series("depot", pois.index, "str").where(are_depots(pois, halts_in_regions))
    if layers.names is not None:
        pois["name"] = names_of(pois, layers.names, settings.name_radius_m)

    cells = {"cell": regions.cells.keys, "evidence": regions.cells.weight, "poi_id": pois.poi_id.array[regions.region]}
    poi_map = PoiMap(pd.DataFrame(cells), settings)
    placed = poi_map.placed_trips(observed.trips, layers.zones)
    tables = PoiTables.of(
        pois=ranked(pois),
        visits=poi_map.visits(observed.halts),
        anchors=poi_map.anchors(observed.halts[observed.halts.kind == "stop"]),
        flows=count_flows(placed),
    )
    return LandPlaces(tables, poi_map, placed)
