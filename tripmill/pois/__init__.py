"""Points of interest, the visits to them, and the flows between them."""

from functools import partial
from typing import NamedTuple

import pandas as pd

from tripmill.clock import seconds
from tripmill.kernels import Floats
from tripmill.pois.anchors import find_anchors
from tripmill.pois.describe import described
from tripmill.pois.dmdo import Bars, dmdo
from tripmill.pois.evidence import choose_bars, evidence_of, halts_of, points_of
from tripmill.pois.flows import WHOLE_TRIPS, Locator, count_flows
from tripmill.pois.layers import as_layer, names_of, zones_at
from tripmill.pois.stop_points import choose_speeds, speed_counts, sum_stop_points
from tripmill.pois.voyages import calls_and_voyages
from tripmill.settings import Settings
from tripmill.settings.pois import PoiSettings
from tripmill.stops import detect_stops
from tripmill.trips import detect_trips

_VISIT = ["subject", "poi_id", "kind", "stop_id", "trip_id", "started_at", "finished_at", "duration_s"]


class Places(NamedTuple):
    """Frames like the tables of the same names. Those that the profile does not ask for are empty."""

    pois: pd.DataFrame
    visits: pd.DataFrame
    calls: pd.DataFrame
    voyages: pd.DataFrame
    anchors: pd.DataFrame
    flows: pd.DataFrame


class Sightings(NamedTuple):
    """What places are found from, all far smaller than the fixes."""

    trips: pd.DataFrame
    halts: pd.DataFrame
    evidence: pd.DataFrame

    @classmethod
    def of(
        cls, stops: pd.DataFrame, trips: pd.DataFrame, stop_points: pd.DataFrame | None, settings: PoiSettings
    ) -> "Sightings":
        """From frames like those tables, in any order. `stop_points` is None unless the settings read fixes."""
        stops, trips = (rows.astype({"subject": "str"}) for rows in (stops, trips))
        halts = halts_of(stops, trips, settings)
        return cls(trips, halts, evidence_of(halts, stop_points))


def find_pois(
    fixes: pd.DataFrame,
    stops: pd.DataFrame | None = None,
    trips: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    names: pd.DataFrame | None = None,
    zones: pd.DataFrame | None = None,
    threads: int | None = None,
) -> Places:
    """The pois among fixes, with their visits, calls, voyages, homes, workplaces and flows.

    Stops and trips are detected unless they are given; flows are split by the trips' `main_mode`, if they have one.
    `names` is a GeoDataFrame of known places, or a frame with `lat` and `lon`. `zones` is a GeoDataFrame of polygons.
    """
    settings = settings or Settings()
    own, stop_points = settings.pois, None
    stops = detect_stops(fixes, settings, threads=threads) if stops is None else stops
    trips = detect_trips(fixes, stops, settings, threads=threads) if trips is None else trips
    if own.reads_fixes:
        stop_points = sum_stop_points(fixes, choose_speeds(speed_counts(fixes), own), own)
    seen = Sightings.of(stops, trips, stop_points, own)
    names = None if names is None else as_layer(names, own.name_column)
    zones = None if zones is None else as_layer(zones, own.zone_column)
    return places_of(seen, choose_bars(seen.evidence, own), own, names, zones)


def places_of(
    seen: Sightings, bars: Bars, settings: PoiSettings, names: pd.DataFrame | None, zones: pd.DataFrame | None
) -> Places:
    """The same from thresholds that are already chosen, and layers that `as_layer` has prepared."""
    regions = dmdo(points_of(seen.evidence, settings), bars, settings)
    visits, evidence = (
        rows.assign(region=regions.locate(rows.lat, rows.lon)).query("region >= 0")
        for rows in (seen.halts, seen.evidence)
    )
    visits["duration_s"] = seconds(visits.finished_at) - seconds(visits.started_at)
    pois = described(regions, visits, evidence)
    visits["poi_id"] = pois.poi_id.array[visits.region]
    if names is not None:
        pois["name"] = names_of(pois, names, settings.name_radius_m)

    def poi_at(lat: Floats, lon: Floats) -> pd.Index:
        return pd.Index(pois.poi_id.reindex(regions.locate(lat, lon)))

    calls, voyages = calls_and_voyages(
        _if(settings.voyages, visits), _if(settings.voyages, seen.trips), settings.cell_m * settings.template_cells
    )
    journeys = voyages if settings.voyages else seen.trips[seen.trips.status.isin(WHOLE_TRIPS)]
    return Places(
        pois.sort_values("rank", ignore_index=True),
        visits[_VISIT].reset_index(drop=True),
        calls,
        voyages.drop(columns=voyages.filter(regex="_lat$|_lon$").columns),
        _anchors(_if(settings.anchors, seen.halts), poi_at, settings),
        count_flows(journeys, poi_at if zones is None else partial(zones_at, zones), settings.period_starts_h),
    )


def _anchors(halts: pd.DataFrame, poi_at: Locator, settings: PoiSettings) -> pd.DataFrame:
    anchors = find_anchors(halts[halts.kind == "stop"], settings.anchor_days)
    for kind in ("home", "work"):
        lat, lon = anchors[f"{kind}_lat"].dropna(), anchors[f"{kind}_lon"].dropna()
        poi_id = pd.Series(poi_at(lat.to_numpy(), lon.to_numpy()), lat.index)
        anchors.insert(anchors.columns.get_loc(f"{kind}_days"), f"{kind}_poi_id", poi_id)
    return anchors


def _if(wanted: bool, rows: pd.DataFrame) -> pd.DataFrame:
    return rows if wanted else rows.iloc[:0]
