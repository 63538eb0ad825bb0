"""Points of interest, the visits to them, and the flows between them."""

from functools import partial

import pandas as pd

from tripmill.arguments import checked_frame, checked_settings, checked_threads
from tripmill.attributes import reported_attributes, subject_attributes
from tripmill.checked_tables import checked_corrections
from tripmill.clock import seconds
from tripmill.kernels import Floats
from tripmill.modes import correct_legs, infer_modes, main_modes
from tripmill.pois.anchors import find_anchors
from tripmill.pois.depots import are_depots
from tripmill.pois.describe import described, ranked
from tripmill.pois.dmdo import EvidenceThresholds, dmdo
from tripmill.pois.evidence import PoiEvidence, checked_stops, checked_trips, choose_thresholds, points_of
from tripmill.pois.flows import WHOLE_TRIPS, Locator, count_flows
from tripmill.pois.layers import checked_layer, names_of, zones_at
from tripmill.pois.stop_points import choose_speeds, speed_counts, sum_stop_points
from tripmill.pois.tables import PoiTables, UserLayers
from tripmill.settings import Settings
from tripmill.settings.pois import PoiSettings
from tripmill.stops import detect_corrected_stops
from tripmill.tracks import FIX_COLUMNS, ordered
from tripmill.trips.corrected import detect_corrected_timeline

__all__ = ["PoiTables", "find_pois", "places_of"]


def find_pois(
    fixes: pd.DataFrame,
    stops: pd.DataFrame | None = None,
    trips: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    names: pd.DataFrame | None = None,
    zones: pd.DataFrame | None = None,
    land: pd.DataFrame | None = None,
    subjects: pd.DataFrame | None = None,
    corrections: pd.DataFrame | None = None,
    threads: int | None = None,
) -> PoiTables:
    """The pois among fixes, with their visits, homes, workplaces and flows; or, for ships, their calls and voyages.

    Stops and trips are detected unless they are given. Trips that are detected get their main modes from the built-in
    model. Those that are given split the flows by mode only if they have a column `main_mode`.

    `names` is a GeoDataFrame of known places, or a frame with `lat` and `lon`. `zones` is a GeoDataFrame of polygons.
    `corrections` is a frame like that table. Its excluded days always leave the flows, and its other actions apply
    to the stops and trips that are detected here.

    For ships, `land` is a GeoDataFrame of polygons that takes the place of the world's coast. Their types come from
    `subjects`, a frame with a row for each `subject`, or else from the column `ship_type` of the fixes.
    """
    checked_frame(fixes, "fixes", FIX_COLUMNS)
    settings = checked_settings(settings)
    threads = checked_threads(threads)
    rules = settings.pois
    names = checked_layer(names, "names", rules.name_column)
    zones = checked_layer(zones, "zones", rules.zone_column)
    land = checked_layer(land, "land", None)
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
    layers = UserLayers(names, zones)
    if not rules.voyages:
        observed = PoiEvidence.of(stops, trips, stop_points, rules, corrections)
        return places_of(observed, choose_thresholds(observed.evidence, rules), rules, layers)

    from tripmill.ships.coast import Coast
    from tripmill.ships.places import SeaEvidence, sea_tables
    from tripmill.ships.tracks import ShipTracks

    stops = checked_stops(stops)
    tracks = ShipTracks.of(ordered(fixes), stops, checked_trips(trips), Coast(settings.ships, land), settings.ships)
    at_sea = SeaEvidence.of(stops, tracks, stop_points, settings)
    attributes = subject_attributes(reported_attributes(fixes), subjects)
    return sea_tables(at_sea, choose_thresholds(at_sea.evidence, rules), settings, layers, attributes, corrections)


def _trips_with_main_modes(
    fixes: pd.DataFrame, stops: pd.DataFrame, corrections: pd.DataFrame, settings: Settings, threads: int | None
) -> pd.DataFrame:
    trips = detect_corrected_timeline(fixes, stops, corrections, settings, threads=threads).trips
    if settings.pois.voyages:
        return trips  # the flows then count voyages, which have no mode
    inferred_legs = infer_modes(fixes, stops, trips, settings, threads=threads)
    legs = correct_legs(inferred_legs, trips, corrections, fixes if settings.modes.fixed == "none" else None)
    return trips.merge(main_modes(legs, settings)[["trip_id", "main_mode"]], how="left", on="trip_id")


def places_of(
    observed: PoiEvidence, thresholds: EvidenceThresholds, settings: PoiSettings, layers: UserLayers
) -> PoiTables:
    """The tables of `find_pois` for people and fleets, under thresholds that are already chosen."""
    regions = dmdo(points_of(observed.evidence, settings), thresholds, settings)
    visits = regions.inside(observed.halts)
    visits["duration_s"] = seconds(visits.finished_at) - seconds(visits.started_at)
    pois = described(regions, visits, regions.inside(observed.evidence))
    visits["poi_id"] = pois.poi_id.array[visits.region]
    if settings.evidence == "fares":
        pois["kind"] = pd.Series("depot", pois.index, "str").where(are_depots(pois, visits))
    if layers.names is not None:
        pois["name"] = names_of(pois, layers.names, settings.name_radius_m)

    def poi_at(lat: Floats, lon: Floats) -> pd.Index:
        return pd.Index(pois.poi_id.reindex(regions.locate(lat, lon)))

    counted = observed.trips[observed.trips.status.isin(WHOLE_TRIPS)]
    place_at = poi_at if layers.zones is None else partial(zones_at, layers.zones)
    stops = observed.halts[observed.halts.kind == "stop"]
    anchors = find_anchors(stops if settings.anchors else stops.head(0), settings.anchor_days)
    return PoiTables.of(
        pois=ranked(pois),
        visits=visits,
        anchors=_with_poi_ids(anchors, poi_at),
        flows=count_flows(counted, place_at, settings.period_starts_h),
    )


def _with_poi_ids(anchors: pd.DataFrame, poi_at: Locator) -> pd.DataFrame:
    """The anchors with the poi in which each home and each workplace lies."""
    anchors = anchors.copy()
    for kind in ("home", "work"):
        known = anchors.dropna(subset=f"{kind}_lat")
        poi_id = poi_at(known[f"{kind}_lat"].to_numpy(), known[f"{kind}_lon"].to_numpy())
        anchors[f"{kind}_poi_id"] = pd.Series(poi_id, known.index)
    return anchors
