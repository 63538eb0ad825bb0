"""Points of interest, the visits to them, and the flows between them."""

import pandas as pd

from tripmill.arguments import checked_frame, checked_settings, checked_threads
from tripmill.attributes import reported_attributes, subject_attributes
from tripmill.checked_tables import checked_corrections
from tripmill.modes import correct_legs, infer_modes, main_modes
from tripmill.pois.evidence import PoiEvidence, checked_stops, checked_trips, choose_thresholds
from tripmill.pois.land import places_of
from tripmill.pois.layers import checked_layer
from tripmill.pois.stop_points import choose_speeds, speed_counts, sum_stop_points
from tripmill.pois.tables import PoiTables, UserLayers
from tripmill.settings import Settings
from tripmill.stops import detect_corrected_stops
from tripmill.tracks import FIX_COLUMNS, ordered
from tripmill.trips.corrected import detect_corrected_timeline

__all__ = ["PoiTables", "find_pois"]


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
        return places_of(observed, choose_thresholds(observed.evidence, rules), rules, layers).tables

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
