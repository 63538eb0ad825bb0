"""Points of interest, the visits to them, and the flows between them."""

from functools import partial
from typing import NamedTuple

import pandas as pd

from tripmill.arguments import checked_frame, checked_settings, checked_threads
from tripmill.checked_tables import TRIP_ENDS, checked_corrections
from tripmill.clock import seconds
from tripmill.kernels import Floats
from tripmill.modes import correct_modes, infer_modes, main_modes
from tripmill.pois.anchors import find_anchors
from tripmill.pois.describe import described
from tripmill.pois.dmdo import EvidenceThresholds, Regions, dmdo
from tripmill.pois.evidence import PoiEvidence, choose_thresholds, points_of
from tripmill.pois.flows import WHOLE_TRIPS, Locator, count_flows
from tripmill.pois.layers import checked_layer, names_of, zones_at
from tripmill.pois.stop_points import choose_speeds, speed_counts, sum_stop_points
from tripmill.pois.voyages import calls_and_voyages
from tripmill.settings import Settings
from tripmill.settings.pois import PoiSettings
from tripmill.stops import detect_corrected_stops
from tripmill.tracks import FIX_COLUMNS, ordered
from tripmill.trips import detect_trips

_VISIT_COLUMNS = ["subject", "poi_id", "kind", "stop_id", "trip_id", "started_at", "finished_at", "duration_s"]


class PoiTables(NamedTuple):
    """Frames like the tables of the same names. Those that the profile does not ask for are empty."""

    pois: pd.DataFrame
    visits: pd.DataFrame
    calls: pd.DataFrame
    voyages: pd.DataFrame
    anchors: pd.DataFrame
    flows: pd.DataFrame


def find_pois(
    fixes: pd.DataFrame,
    stops: pd.DataFrame | None = None,
    trips: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    names: pd.DataFrame | None = None,
    zones: pd.DataFrame | None = None,
    corrections: pd.DataFrame | None = None,
    threads: int | None = None,
) -> PoiTables:
    """The pois among fixes, with their visits, calls, voyages, homes, workplaces and flows.

    Stops and trips are detected unless they are given. Trips that are detected get their main modes from the built-in
    model. Those that are given split the flows by mode only if they have a column `main_mode`.

    `names` is a GeoDataFrame of known places, or a frame with `lat` and `lon`. `zones` is a GeoDataFrame of polygons.
    `corrections` is a frame like that table. Its excluded days always leave the flows, and its other actions apply
    to the stops and trips that are detected here.
    """
    checked_frame(fixes, "fixes", FIX_COLUMNS)
    settings = checked_settings(settings)
    threads = checked_threads(threads)
    rules = settings.pois
    names = checked_layer(names, "names", rules.name_column)
    zones = checked_layer(zones, "zones", rules.zone_column)
    corrections = checked_corrections(corrections)

    if stops is None or trips is None:
        fixes = ordered(fixes).frame  # so that they are sorted only once
    if stops is None:
        stops = detect_corrected_stops(fixes, corrections, settings, threads=threads).stops
    if trips is None:
        trips = _trips_with_main_modes(fixes, stops, corrections, settings, threads)

    stop_points = None
    if rules.reads_fixes:
        speeds = choose_speeds(speed_counts(fixes), rules)
        stop_points = sum_stop_points(fixes, speeds, rules)
    observed = PoiEvidence.of(stops, trips, stop_points, rules, corrections)
    return places_of(observed, choose_thresholds(observed.evidence, rules), rules, names, zones)


def _trips_with_main_modes(
    fixes: pd.DataFrame, stops: pd.DataFrame, corrections: pd.DataFrame, settings: Settings, threads: int | None
) -> pd.DataFrame:
    trips = detect_trips(fixes, stops, settings, threads=threads)
    if settings.pois.voyages:
        return trips  # the flows then count voyages, which have no mode
    legs = correct_modes(infer_modes(fixes, stops, trips, settings, threads=threads), corrections)
    return trips.merge(main_modes(legs, settings)[["trip_id", "main_mode"]], how="left", on="trip_id")


def places_of(
    observed: PoiEvidence,
    thresholds: EvidenceThresholds,
    settings: PoiSettings,
    names: pd.DataFrame | None,
    zones: pd.DataFrame | None,
) -> PoiTables:
    """The tables of `find_pois`, under thresholds that are already chosen. The layers must come from `as_layer`."""
    regions = dmdo(points_of(observed.evidence, settings), thresholds, settings)
    visits = _inside(regions, observed.halts)
    visits["duration_s"] = seconds(visits.finished_at) - seconds(visits.started_at)
    pois = described(regions, visits, _inside(regions, observed.evidence))
    visits["poi_id"] = pois.poi_id.array[visits.region]
    if names is not None:
        pois["name"] = names_of(pois, names, settings.name_radius_m)

    def poi_at(lat: Floats, lon: Floats) -> pd.Index:
        return pd.Index(pois.poi_id.reindex(regions.locate(lat, lon)))

    port_width_m = settings.cell_m * settings.template_cells
    if settings.voyages:
        calls, voyages = calls_and_voyages(visits, observed.trips, port_width_m)
        counted = voyages
    else:
        calls, voyages = calls_and_voyages(visits.head(0), observed.trips.head(0), port_width_m)  # for the columns
        counted = observed.trips[observed.trips.status.isin(WHOLE_TRIPS)]
    place_at = poi_at if zones is None else partial(zones_at, zones)

    stops = observed.halts[observed.halts.kind == "stop"]
    anchors = find_anchors(stops if settings.anchors else stops.head(0), settings.anchor_days)
    return PoiTables(
        pois=pois.sort_values("rank", ignore_index=True),
        visits=visits[_VISIT_COLUMNS].reset_index(drop=True),
        calls=calls,
        voyages=voyages.drop(columns=TRIP_ENDS),
        anchors=_with_poi_ids(anchors, poi_at),
        flows=count_flows(counted, place_at, settings.period_starts_h),
    )


def _inside(regions: Regions, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows whose `lat, lon` lies in some region, each with the number of that `region`."""
    region = regions.locate(rows.lat, rows.lon)
    return rows.assign(region=region)[region >= 0]


def _with_poi_ids(anchors: pd.DataFrame, poi_at: Locator) -> pd.DataFrame:
    """The anchors with the poi in which each home and each workplace lies."""
    anchors = anchors.copy()
    for kind in ("home", "work"):
        known = anchors.dropna(subset=f"{kind}_lat")
        poi_id = poi_at(known[f"{kind}_lat"].to_numpy(), known[f"{kind}_lon"].to_numpy())
        anchors.insert(anchors.columns.get_loc(f"{kind}_days"), f"{kind}_poi_id", pd.Series(poi_id, known.index))
    return anchors
