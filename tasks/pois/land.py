"""The places of people and fleets. A large project keeps its places between refits, and only adds to them."""

import pandas as pd

from tripmill.pois.describe import with_counts
from tripmill.pois.dmdo import EvidenceThresholds
from tripmill.pois.evidence import PoiEvidence, choose_thresholds
from tripmill.pois.land import PoiMap, places_of
from tripmill.pois.tables import PoiTables, UserLayers
from tripmill.tasks.batches import all_time
from tripmill.tasks.models import FrozenModel, frozen_model, is_refit_due, stored_model
from tripmill.tasks.scopes import starting_in, touched_windows
from tripmill.tasks.work import Work
from tripmill.warehouse.connection import fetched

MOST_CLUSTERED_NIGHTLY = 250_000  # stops and trips; so many are clustered in about half a second
MOST_CLUSTERED = 500_000  # the newest stops and trips; this bounds the memory of a refit
PLACE_TABLES = tuple("tracked_flows" if name == "flows" else name for name in PoiTables._fields)
LAND_TABLES = ("poi_cells", "placed_trips")


def on_land(work: Work, stop_points: pd.DataFrame | None, layers: UserLayers) -> FrozenModel:
    """Bring the tables up to date, and give the model of the thresholds."""
    size = work.count("stops") + work.count("trips") if stop_points is None else len(stop_points)
    stored = stored_model(work, "pois")
    may_keep_places = stop_points is None and size > MOST_CLUSTERED_NIGHTLY and not work.rebuild
    if may_keep_places and stored and not is_refit_due(work, stored, size):
        _add_to_places(work, layers)
        return stored

    settings = work.settings.pois
    is_too_large = stop_points is None and size > MOST_CLUSTERED
    if is_too_large:
        work.execute("pois/newest", most=MOST_CLUSTERED)
        observed = _observed(work, "newest_stops", "newest_trips")
    else:
        observed = _observed(work, "stops", "trips", stop_points)
    model = frozen_model(work, "pois", size, lambda: choose_thresholds(observed.evidence, settings)._asdict())
    places = places_of(observed, EvidenceThresholds(**model.content), settings, layers)
    work.replace("poi_cells", places.poi_map.cells)
    if is_too_large:
        _place_everything(work, places.poi_map, layers)
        _count(work, places.tables.pois)
    else:
        store_places(work, places.tables)
        work.replace("placed_trips", places.placed_trips)
    return model


def store_places(work: Work, places: PoiTables) -> None:
    """Replace all the rows of the `PLACE_TABLES`."""
    for table, rows in zip(PLACE_TABLES, places, strict=True):
        work.replace(table, rows)


def _add_to_places(work: Work, layers: UserLayers) -> None:
    """Place the stops and trips that this run has touched, and count again."""
    poi_map = PoiMap(work.read("poi_cells"), work.settings.pois)
    windows = touched_windows(work, ["stops", "trips", "trip_modes"])
    corrected = fetched(work.connection.sql(work.changes("corrections"))).subject
    windows = pd.concat([all_time(corrected), windows]).drop_duplicates("subject")
    _place(work, poi_map, windows, layers)
    _count(work, work.read("pois"))


def _place_everything(work: Work, poi_map: PoiMap, layers: UserLayers) -> None:
    """Place all stops and trips anew, some subjects at a time."""
    subjects = work.query("pois/subjects")
    for _, some in subjects.groupby(subjects["size"].cumsum() // (MOST_CLUSTERED // 2)):
        _place(work, poi_map, all_time(some.subject), layers)


def _place(work: Work, poi_map: PoiMap, windows: pd.DataFrame, layers: UserLayers) -> None:
    work.execute("pois/wanted", windows=windows)
    observed = _observed(work, "wanted_stops", "wanted_trips")
    work.replace("visits", starting_in(poi_map.visits(observed.halts), windows), windows)
    work.replace("placed_trips", starting_in(poi_map.placed_trips(observed.trips, layers.zones), windows), windows)
    if work.settings.pois.anchors:
        anchors = poi_map.anchors(work.query("pois/stops", stops="stops_of_touched"))
        work.replace("anchors", anchors, windows[["subject"]])


def _count(work: Work, pois: pd.DataFrame) -> None:
    """Store the pois and the flows, with the counts of what is placed."""
    no_sightings = pd.DataFrame(columns=["poi_id", "subject"], dtype="str")
    work.replace("pois", with_counts(pois, work.query("pois/counts", sightings=no_sightings)))
    work.replace("tracked_flows", work.query("pois/flows"))


def _observed(work: Work, stops: str, trips: str, stop_points: pd.DataFrame | None = None) -> PoiEvidence:
    """The evidence in two tables or views."""
    stop_rows = work.query("pois/stops", stops=stops)
    trip_rows = work.query("pois/trips", trips=trips)
    return PoiEvidence.of(stop_rows, trip_rows, stop_points, work.settings.pois, work.read("corrections"))
